"""`Picture`: what `draw` returns."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from micrograd_mlp.engine import Value
from micrograd_mlp.files import PathLike, write_atomically
from micrograd_mlp.graph.markup import Markup

from .marks import Drawing, Layout
from .render.notebook import for_a_notebook
from .render.painter import paint
from .render.svg import to_svg
from .scene import Place, Product


class Picture:
    """A graph or a network, as it was when it was drawn. It shows itself in a notebook.

    A page can bring the SVG to life through its classes. It has no ids, so look within one `<svg>`:

    - `g.node` is a box, and `g.edge` an edge. Each also has a class of its own, such as `n3` or
      `e7`. A box's first `rect` is its outline, and its `title` is the hover text. An edge's first
      `path` is its line. A badge such as "dead" is `g.flag.n3-flag`.
    - `tspan.value` and `tspan.grad` hold a number and nothing else, and have a class of their own,
      such as `v4` or `g5`. There is room in each for any number of `digits` digits. One
      that is not computed is also `.given`.
    - The matrix view has the classes of the neuron level. Where it repeats a neuron's output as an
      input of the next layer, they are `n3-copy` and `v4-copy`.
    - `places` and `edges` tell which of these belong to which Value.

    >>> from micrograd_mlp import Value
    >>> from micrograd_mlp.viz import draw
    >>> x = Value(2.0)
    >>> y = x.tanh()
    >>> picture = draw(y)
    >>> picture.places[x], picture.edges[y]
    (Place(box='n0', value='v0', grad='g1'), [('e0',)])
    """

    level: str
    """"scalar", "neuron", "matrix", "layer" or "architecture"."""
    drawing: Drawing
    """Its marks, which every file format is written from."""
    places: Mapping[Value | Product, Place]
    """Where each Value is shown, and at the scalar level each `Product(sum, term)`.

    At coarser levels several Values share a box, and `value` and `grad` are None for those
    whose own numbers are not shown. At the neuron level a weight's `box` is its edge; where the
    edge has no room for numbers, the SVG lacks those two texts. A Value left out has no place.
    """
    edges: Mapping[Value, Sequence[tuple[str, ...]]]
    """For a node, and for each of its `inputs` in turn, the edges from that operand to the node.

    In an opened weighted sum there are two: to the product, and from there to the sum. At the
    neuron level only weighted sums have an entry, and at the layer level nothing does.
    """

    def __init__(self, layout: Layout, legend: bool = True) -> None:
        self._scene, self._direction = layout.scene, layout.direction
        self.drawing = paint(layout, legend)
        self.level = self._scene.level
        self.places, self.edges = self._scene.places, self._scene.wires

    @property
    def width(self) -> int:
        """In px."""
        return int(self.drawing.bounds.width)

    @property
    def height(self) -> int:
        """In px."""
        return int(self.drawing.bounds.height)

    def with_drawing(self, drawing: Drawing) -> Self:
        """The same picture with other marks, such as those of one step of the debugger."""
        other = copy(self)
        vars(other).pop("svg", None)
        other.drawing = drawing
        return other

    @cached_property
    def svg(self) -> Markup:
        """The picture as SVG text."""
        return to_svg(self.drawing)

    @cached_property
    def dot(self) -> Any:
        """The same boxes and edges as a `graphviz.Digraph`, which Graphviz lays out its own way."""
        from .render.digraph import to_dot

        return to_dot(self._scene, self._direction)

    def save(self, path: PathLike) -> Path:
        """Write one file, as .svg, .png, .pdf or .dot according to its name. Returns its path."""
        match Path(path).suffix.lower():
            case ".svg":
                return write_atomically(path, self.svg)
            case ".dot" | ".gv":
                return write_atomically(path, self.dot.source)
            case ".png" | ".pdf" as kind:
                from .render.png_pdf import to_pdf, to_png  # here, as matplotlib is slow to import

                content = to_png(self.drawing) if kind == ".png" else to_pdf([self.drawing])
                return write_atomically(path, content)
        raise ValueError(f"cannot save {str(path)!r}: end the name with .svg, .png, .pdf or .dot")

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return for_a_notebook(self.drawing, self.svg)

    def __repr__(self) -> str:
        return (
            f"<Picture at the {self.level} level, {self.width}×{self.height} px: see .save(path)>"
        )
