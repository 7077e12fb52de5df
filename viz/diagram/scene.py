"""What a picture says, before anything has a position: boxes, edges, and groups of boxes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from micrograd_mlp.engine import Value


class Product(NamedTuple):
    """A product within a weighted sum, which has a box but is no Value. Terms count from 0."""

    sum: Value
    term: int


class Place(NamedTuple):
    """The SVG classes of a Value's box, and of the texts of its number and gradient, if shown."""

    box: str
    value: str | None = None
    grad: str | None = None


class Number(NamedTuple):
    """A number as it is shown, and as hovering gives it. Its room never depends on its digits."""

    handle: str
    text: str
    exact: str
    room: float
    is_given: bool = False


class Row(NamedTuple):
    """One line of a box, or the numbers on an edge."""

    label: str = ""
    value: Number | None = None
    grad: Number | None = None
    symbol: str = ""
    """What it is within its neuron: "w2", "b", "z" or "a"."""
    is_named: bool = False
    """Whether the label is not the usual one for that place, as when a user has given it."""


@dataclass(eq=False)
class Box:
    """A Value, a neuron or a layer."""

    handle: str
    role: str
    name: str
    formula: str = ""
    column: Hashable = None
    """Boxes with the same column line up, in the order in which they were added."""
    rows: list[Row] = field(default_factory=list)
    detail: str = ""
    """The class that an output stands for, or the column that an input comes from."""
    flag: str = ""
    """What is amiss with it, in a word or two."""

    @property
    def title(self) -> str:
        return f"{self.name} = {self.formula}" if self.formula else self.name


@dataclass(eq=False)
class Edge:
    """An arrow from an operand to what is computed from it."""

    handle: str
    source: Box
    target: Box
    row: Row | None = None
    weight: float | None = None
    indirect: bool = False
    """Whether it stands for operations that are not shown."""


@dataclass(eq=False)
class Group:
    """A weighted sum, opened."""

    label: str
    products: list[Box]
    total: Box
    output: Box | None
    column: Hashable = None


class Caption(NamedTuple):
    """What a column of neurons is: "hidden layer", and "tanh"."""

    name: str
    detail: str = ""


@dataclass(eq=False)
class Scene:
    """All that one picture shows."""

    level: str
    boxes: list[Box] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    beside: dict[Box, Box] = field(default_factory=dict)
    """For a box, a weight or a constant that only it uses, and that therefore stands by it."""
    captions: dict[Hashable, Caption] = field(default_factory=dict)
    """For each `Box.column` that is a layer."""
    notes: list[str] = field(default_factory=list)
    gradient_note: str = ""
    omits: str = ""
    """What it leaves out that one would need to work its numbers by hand."""
    places: dict[Value | Product, Place] = field(default_factory=dict)
    wires: dict[Value, Sequence[tuple[str, ...]]] = field(default_factory=dict)

    def add_box(self, role: str, name: str, formula: str = "", column: Hashable = None) -> Box:
        self.boxes.append(Box(f"n{len(self.boxes)}", role, name, formula, column))
        return self.boxes[-1]

    def add_edge(
        self,
        source: Box,
        target: Box,
        row: Row | None = None,
        weight: float | None = None,
        indirect: bool = False,
    ) -> Edge:
        self.edges.append(Edge(f"e{len(self.edges)}", source, target, row, weight, indirect))
        return self.edges[-1]

    def members(self, group: Group) -> list[Box]:
        chain = [*group.products, group.total, *([group.output] if group.output else [])]
        return [*chain, *(self.beside[box] for box in chain if box in self.beside)]

    def columns(self) -> dict[Hashable, list[Box]]:
        """The boxes of each column."""
        found: dict[Hashable, list[Box]] = {}
        for box in self.boxes:
            if box.column is not None:
                found.setdefault(box.column, []).append(box)
        return found


def place_of(owner: Box | Edge, *rows: Row) -> Place:
    """The place of a Value whose number and gradient are in these rows."""
    value = next((row.value.handle for row in rows if row.value), None)
    return Place(owner.handle, value, next((row.grad.handle for row in rows if row.grad), None))
