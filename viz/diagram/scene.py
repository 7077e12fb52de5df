"""What a picture says, before anything has a position: boxes, edges, and groups of boxes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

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


class Line(NamedTuple):
    """One line of a box, or the numbers on an edge."""

    label: str = ""
    value: Number | None = None
    grad: Number | None = None


@dataclass(eq=False)
class Box:
    """A Value, a neuron or a layer."""

    handle: str
    role: str
    name: str
    formula: str = ""
    lines: Sequence[Line] = ()
    flag: str = ""
    """What is amiss with it, in a word or two."""
    column: Hashable = None
    """Boxes with the same column line up, in the order in which they were added."""

    @property
    def title(self) -> str:
        return f"{self.name} = {self.formula}" if self.formula else self.name


@dataclass(eq=False)
class Edge:
    """An arrow from an operand to what is computed from it."""

    handle: str
    source: Box
    target: Box
    line: Line | None = None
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


@dataclass(eq=False)
class Scene:
    """All that one picture shows."""

    level: str
    boxes: list[Box] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    beside: dict[Box, Box] = field(default_factory=dict)
    """For a box, a weight or a constant that only it uses, and that therefore stands by it."""
    captions: dict[Hashable, str] = field(default_factory=dict)
    """A heading for each `Box.column` that has one."""
    notes: list[str] = field(default_factory=list)
    gradient_note: str = ""
    places: dict[Value | Product, Place] = field(default_factory=dict)
    wires: dict[Value, Sequence[tuple[str, ...]]] = field(default_factory=dict)

    def add_box(self, role: str, name: str, formula: str = "", **rest: Any) -> Box:
        self.boxes.append(Box(f"n{len(self.boxes)}", role, name, formula, **rest))
        return self.boxes[-1]

    def members(self, group: Group) -> list[Box]:
        chain = [*group.products, group.total, *([group.output] if group.output else [])]
        return [*chain, *(self.beside[box] for box in chain if box in self.beside)]

    def add_edge(self, source: Box, target: Box, **rest: Any) -> Edge:
        self.edges.append(Edge(f"e{len(self.edges)}", source, target, **rest))
        return self.edges[-1]


def place_of(owner: Box | Edge, *lines: Line) -> Place:
    """The place of a Value whose number and gradient are in these lines."""
    value = next((line.value.handle for line in lines if line.value), None)
    return Place(owner.handle, value, next((line.grad.handle for line in lines if line.grad), None))
