"""`draw`: chooses what to show, at which level, and in which direction."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.checks import describe
from micrograd_mlp.nn import Module
from micrograd_mlp.nn.initial import whole_number
from micrograd_mlp.reading.names import caller_variables

from .graph import Graph
from .layer_level import LayerLevel
from .neuron_level import NeuronLevel
from .numerals import Numbers
from .painting import MARGIN
from .picture import Picture
from .placing import Placement
from .scalar_level import everything, nearest, scalar_scene
from .scene import Scene
from .stages import Stages, stages_of_graph, stages_of_network
from .style import READABLE_WIDTH

MAX_BOXES, MAX_EDGES = 2_000, 10_000
"""A level that needs more is refused."""

# What "auto" takes to be readable.
_ALWAYS_WHOLE, _MOST_BOXES, _MOST_EDGES, _MOST_LAYERS = 60, 150, 1_500, 100
_TALLEST_SCALAR, _TALLEST = 1_300, 2_400
_PARTS = (40, 28, 20, 14, 9)  # how many Values to try to show of a graph that is too large


def draw(
    what: Value | Iterable[Value] | Module,
    level: str = "auto",
    *,
    blank: str | None = None,
    around: Value | None = None,
    radius: int = 2,
    direction: str = "auto",
    digits: int = 4,
    grads: bool | None = None,
    names: Mapping[Value, str] | None = None,
) -> Picture:
    """A picture of how a Value, or a list of Values, was computed; or of a network's weights.

    level: "scalar", "neuron" or "layer". "auto" is the finest that stays readable.
    blank: "grads" leaves the gradients to be filled in, and "all" the computed values too.
    around, radius: show only what lies within `radius` edges of this Value of the graph.
    direction: "LR" (left to right) or "TB" (top to bottom). "auto" goes down only to fit a page.
    digits: how many significant digits to show. Hovering gives all of them.
    grads: whether to show gradients. None shows them, but not on a network that has none.
    names: for Values without a label, in place of the names of the caller's variables.

    >>> w, x = Value(-3.0), Value(2.0)
    >>> y = (w * x + 6.5).tanh()
    >>> y.backward()
    >>> draw(y).level
    'scalar'
    """
    _one_of("level", level, ("auto", "scalar", "neuron", "layer"))
    _one_of("blank", blank, (None, "grads", "all"))
    _one_of("direction", direction, ("auto", "LR", "TB"))
    if whole_number(digits, "digits") > 17:
        raise ValueError(f"digits can be at most 17, which is all of a float, but got {digits}")
    if around is not None and not isinstance(around, Value):
        raise TypeError(f"around= takes a Value of the graph, but got {describe(around)}")
    if around is not None and level not in ("auto", "scalar"):
        raise ValueError(f"around= shows single operations: leave out level={level!r}")

    if isinstance(what, Module):
        if level == "scalar" or around is not None:
            raise ValueError("a network has no operations until it has an input: draw net(x)")
        stages = stages_of_network(what)
        shows_grads = (stages.has_gradients or blank is not None) if grads is None else grads
        chooser = _Chooser(Numbers(int(digits), blank, shows_grads), direction)
        return Picture(chooser.network(stages, None, level))

    graph = Graph(_results(what), caller_variables() if names is None else names)
    chooser = _Chooser(Numbers(int(digits), blank, grads is None or grads), direction)
    if around is not None:
        return Picture(chooser.part(graph, around, whole_number(radius, "radius")))
    return Picture(chooser.graph(graph, level))


def _one_of(name: str, given: object, choices: tuple[str | None, ...]) -> None:
    if given not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {given!r}")


def _results(what: Any) -> list[Value]:
    is_many = isinstance(what, (list, tuple)) or getattr(what, "ndim", 0) == 1
    results = list(what) if is_many else [what]
    if not results or not all(isinstance(result, Value) for result in results):
        raise TypeError(
            f"draw takes a Value, a list of Values or a network, but got {describe(what)}"
        )
    return results


class _Chooser:
    """Tries the levels from the finest on, and measures each until one fits."""

    def __init__(self, numbers: Numbers, direction: str) -> None:
        self.numbers, self.direction = numbers, direction

    def graph(self, graph: Graph, level: str) -> Placement:
        if level == "scalar":
            instead = (
                'level="neuron", "layer" or "auto"' if graph.passes else 'level="auto", or around='
            )
            _refuse_past_limit("scalar", len(graph.nodes) + graph.product_count, 0, instead)
            shown = everything(graph)
            _refuse_past_limit(
                "scalar", len(shown) + graph.product_count, graph.edge_count, instead
            )
            return self._place(scalar_scene(graph, self.numbers, shown))
        if level != "auto" and not graph.passes:
            raise ValueError(
                f'no Neuron, Layer or MLP is in this graph, so it has no {level} level: use level="auto"'
            )

        stages = stages_of_graph(graph) if graph.passes else None
        if level == "auto" and (stages is None or stages.samples == 1):
            if whole := self._whole_if_readable(graph):
                return whole
        if stages is None or (
            level == "auto" and len(stages.layers) + len(stages.results) > _MOST_LAYERS
        ):
            return self.part(graph, None, MAX_BOXES)
        return self.network(stages, graph, level)

    def _whole_if_readable(self, graph: Graph) -> Placement | None:
        if len(graph.nodes) + graph.product_count > _MOST_BOXES:
            return None
        scene = scalar_scene(graph, self.numbers, everything(graph))
        if graph.passes:
            placement = self._place(scene, may_turn=False)
            return placement if _fits(placement, _TALLEST_SCALAR) else None
        placement = self._place(scene)
        return (
            placement if len(scene.boxes) <= _ALWAYS_WHOLE or _fits(placement, _TALLEST) else None
        )

    def network(self, stages: Stages, graph: Graph | None, level: str) -> Placement:
        layers = stages.layers
        if level != "layer":
            boxes = (
                layers[0].tag.nin + sum(len(stage.units) for stage in layers) + len(stages.results)
            )
            edges = sum(len(stage.units) * sum(map(len, stage.sources)) for stage in layers)
            if level == "neuron":
                _refuse_past_limit("neuron", boxes, edges, 'level="layer"')
            if level == "neuron" or (boxes <= _MOST_BOXES and edges <= _MOST_EDGES):
                placement = self._place(NeuronLevel(stages, graph, self.numbers).build())
                if level == "neuron" or _fits(placement, _TALLEST):
                    return placement
        _refuse_past_limit("layer", len(layers) + len(stages.results), 0, 'level="auto"')
        return self._place(LayerLevel(stages, graph, self.numbers).build())

    def part(self, graph: Graph, around: Value | None, radius: int) -> Placement:
        found = list(islice(nearest(graph, around, radius), _ALWAYS_WHOLE))
        for count in _PARTS if around is None else (_ALWAYS_WHOLE, *_PARTS):
            placement = self._place(scalar_scene(graph, self.numbers, set(found[:count])))
            if _fits(placement, _TALLEST_SCALAR):
                break
        return placement

    def _place(self, scene: Scene, may_turn: bool = True) -> Placement:
        """The first arrangement that fits a page, or else the first of all."""
        directions = [self.direction] if self.direction != "auto" else ["LR", "TB"][: 1 + may_turn]
        tried = []
        for direction in directions:
            for labels in (True, False) if scene.level == "neuron" else (False,):
                tried.append(Placement(scene, direction, labels))
                if _fits(tried[-1]) or len(scene.boxes) > _MOST_BOXES:
                    return tried[-1]
        return tried[0]


def _fits(placement: Placement, tallest: float = float("inf")) -> bool:
    return placement.width + 2 * MARGIN <= READABLE_WIDTH and placement.height <= tallest


def _refuse_past_limit(level: str, boxes: int, edges: int, instead: str) -> None:
    for count, limit, things in ((boxes, MAX_BOXES, "boxes"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise ValueError(
                f"the {level} level would need at least {count:,} {things}, and the limit is "
                f"{limit:,}: use {instead}"
            )
