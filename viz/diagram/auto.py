"""Chooses what to show, at which level and in which direction, by measuring what would fit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from micrograd_mlp.engine import Value
from micrograd_mlp.graph.matrices import refuse_a_batch
from micrograd_mlp.graph.network import NetworkInGraph

from ..style import COLUMN, HANDOUT, LONG_COLUMN, NARROW_SLIDE, SLIDE, Canvas
from .layout.circles import lay_out_circles
from .layout.flow import lay_out_flow
from .layout.matrix import lay_out_matrices
from .layout.positions import Arrangement
from .levels.architecture import architecture_scene
from .levels.graph import Graph
from .levels.layer import LayerLevel
from .levels.neuron import NeuronLevel
from .levels.numerals import Numbers
from .levels.scalar import scalar_scene
from .levels.subgraph import everything, nearest, with_constants
from .marks import Layout
from .render.painter import paper_and_legend
from .scene import Scene

MAX_BOXES, MAX_EDGES = 2_000, 10_000
"""A level that needs more is refused."""

# What "auto" takes to be readable.
_ALWAYS_WHOLE, _MOST_BOXES, _MOST_EDGES, _MOST_LAYERS = 60, 150, 1_500, 100
_PARTS = (40, 28, 20, 14, 9)  # how many Values to try to show of a graph that is too large
_TERMS_IN_A_PART = 5
_MOST_WEIGHTS_PRINTED = 400  # more cannot fit, so it is not worth trying
_SLIDES = (NARROW_SLIDE, SLIDE)
_ANY_HEIGHT = COLUMN._replace(height=float("inf"))
_WITH_WEIGHTS = [Arrangement(way, where) for way in ("LR", "TB") for where in ("edges", "cards")]


@dataclass
class Chooser:
    """Each public method gives the best layout of one kind of thing."""

    numbers: Numbers
    direction: str = "auto"
    handwriting: bool = False
    names: Mapping[Value, str] = field(default_factory=dict)
    """For the parameters of a network by itself. A graph has its own."""
    may_scroll: bool = False
    """For the debugger's page, which needs no slide, and has a matrix view of its own."""

    def graph(self, graph: Graph, level: str) -> Layout:
        if level == "scalar":
            return self._whole(graph)
        if not graph.passes:
            if level != "auto":
                raise ValueError(
                    f"no Neuron, Layer or MLP is in this graph, so it has no {level} level: "
                    'use level="auto"'
                )
            return self.operations(graph)
        network = graph.network
        if level == "auto" and len(network.layers) + len(network.results) > _MOST_LAYERS:
            return self.part(graph)
        if level == "auto" and network.samples == 1:
            return self._one_sample(graph)
        return self.network(network, graph, level)

    def network(self, network: NetworkInGraph, graph: Graph | None, level: str) -> Layout:
        boxes, edges = _size_at_the_neuron_level(network)
        if level == "architecture":
            _refuse_past_limit(level, 10 * len(network.layers), 0, 'level="layer"')
            return lay_out_circles(architecture_scene(network))
        if level in ("neuron", "matrix"):
            _refuse_past_limit(level, boxes, edges, 'level="layer"')
            scene = NeuronLevel(network, graph, self.numbers, self.names).build()
            if level == "matrix":
                refuse_a_batch(network.samples)
                return lay_out_matrices(scene, self._canvases(SLIDE)[0])
            slides = _SLIDES if network.samples == 1 else ()
            return self._neurons(scene, self._canvases(*slides, COLUMN))
        if level == "auto" and boxes <= _MOST_BOXES and edges <= _MOST_EDGES:
            layout = self.network(network, graph, "neuron")
            if self._is_sheet or _fits(layout, LONG_COLUMN):
                return layout
        if graph is not None:  # a network by itself is one row of boxes, however deep it is
            rest = len(network.layers) + len(network.results)
            _refuse_past_limit("layer", rest, 0, 'level="auto"')
        return self.scene(LayerLevel(network, graph, self.numbers, self.names).build())

    def operations(self, graph: Graph, near: Value | None = None) -> Layout:
        """The scalar level: all of it if that is readable, or else what lies `near` a Value."""
        if graph.box_count <= _MOST_BOXES:
            whole = self._whole(graph)
            is_small = len(whole.scene.boxes) <= _ALWAYS_WHOLE
            if is_small or self._is_sheet or _fits(whole, LONG_COLUMN):
                return whole
        return self.part(graph, near)

    def part(self, graph: Graph, around: Value | None = None, radius: int = MAX_BOXES) -> Layout:
        """As much as fits of what lies nearest to `around`, or to the result."""
        found = list(islice(nearest(graph, around, radius), _PARTS[0]))
        for count in _PARTS:
            shown = with_constants(found[:count])
            layout = self.scene(scalar_scene(graph, self.numbers, shown, _TERMS_IN_A_PART))
            if _fits(layout, COLUMN):
                break
        return layout

    def scene(self, scene: Scene) -> Layout:
        """A scene that has no weights on its edges, in the direction that suits it."""
        one_row = scene.level == "scalar" and not scene.groups and len(scene.boxes) <= _ALWAYS_WHOLE
        ways = [Arrangement("LR"), *[Arrangement("TB", one_row=True)] * one_row, Arrangement("TB")]
        canvases = self._canvases(NARROW_SLIDE, COLUMN, _ANY_HEIGHT)
        return self._best(scene, ways, canvases)

    def _one_sample(self, graph: Graph) -> Layout:
        """The finest level that fits a slide with every weight printed."""
        canvases = self._canvases(*_SLIDES)
        if graph.box_count <= _ALWAYS_WHOLE and _fits(whole := self._whole(graph), canvases[-1]):
            return whole
        boxes, edges = _size_at_the_neuron_level(graph.network)
        if self.may_scroll or boxes > _MOST_BOXES or edges > _MOST_EDGES:
            return self.network(graph.network, graph, "auto")
        scene = NeuronLevel(graph.network, graph, self.numbers, self.names).build()
        layout = self._best(scene, _WITH_WEIGHTS, canvases)
        if self._is_sheet and scene.omits and graph.box_count <= _MOST_BOXES:
            return self._whole(graph)  # which has every given
        if _fits(layout, canvases[-1]):
            return layout
        for compact in (False, True):
            layout = lay_out_matrices(scene, canvases[-1], compact)
            if self._is_sheet or _fits(layout, canvases[-1]):
                return layout
        return self.network(graph.network, graph, "layer")

    def _whole(self, graph: Graph) -> Layout:
        layers = {one.layer for one in graph.passes}
        is_small = sum(layer.nin * layer.width for layer in layers) <= _MOST_EDGES
        coarser = 'level="neuron" or ' if is_small else 'level="layer" or '
        instead = f'{coarser if layers else ""}level="auto"'
        _refuse_past_limit("scalar", graph.box_count, 0, instead)
        shown = everything(graph)
        _refuse_past_limit("scalar", len(shown) + graph.product_count, graph.edge_count, instead)
        scene = scalar_scene(graph, self.numbers, shown)
        if not layers:
            return self.scene(scene)
        # A lone neuron may turn, with its inputs side by side. A network reads from left to right.
        may_turn = len(scene.groups) == 1 or self.direction == "TB" or self.handwriting
        ways = [Arrangement("LR"), *[Arrangement("TB")] * may_turn]
        return self._best(scene, ways, self._canvases(*_SLIDES))

    def _neurons(self, scene: Scene, canvases: Sequence[Canvas]) -> Layout:
        if self._is_sheet or len(scene.edges) <= _MOST_WEIGHTS_PRINTED:
            layout = self._best(scene, _WITH_WEIGHTS, canvases)
            if self._is_sheet or any(_fits(layout, canvas) for canvas in canvases):
                return layout
        return self._best(scene, [Arrangement("LR"), Arrangement("TB")], [_ANY_HEIGHT])

    def _best(
        self, scene: Scene, ways: Sequence[Arrangement], canvases: Sequence[Canvas]
    ) -> Layout:
        """The first way that fits the first canvas, or the second, …; or else the narrowest."""
        ways = [
            way for way in ways if self.direction in ("auto", way.direction) and way.suits(scene)
        ]
        lay_out: Callable[[Arrangement], Layout] = cache(lambda w: lay_out_flow(scene, w, canvases))
        if len(scene.boxes) > _MOST_BOXES:
            return lay_out(ways[0])  # each try would take a while
        for canvas in canvases:
            for way in ways:
                if _fits(lay_out(way), canvas):
                    return lay_out(way)
        return min(map(lay_out, ways), key=lambda layout: layout.width)

    def _canvases(self, *usual: Canvas) -> Sequence[Canvas]:
        return [HANDOUT] if self.handwriting else usual

    @property
    def _is_sheet(self) -> bool:
        return self.handwriting or self.numbers.blank is not None


def _size_at_the_neuron_level(network: NetworkInGraph) -> tuple[int, int]:
    """How many boxes, and how many edges."""
    layers = network.layers
    boxes = len(layers[0].sources) + sum(len(layer.units) for layer in layers)
    edges = sum(len(layer.units) * sum(map(len, layer.sources)) for layer in layers)
    return boxes + len(network.results), edges


def _fits(layout: Layout, canvas: Canvas) -> bool:
    """With its legend, so that leaving that out changes nothing else."""
    paper, _ = paper_and_legend(layout, legend=True)
    return paper.width <= canvas.width and paper.height <= canvas.height


def _refuse_past_limit(level: str, boxes: int, edges: int, instead: str) -> None:
    for count, limit, things in ((boxes, MAX_BOXES, "boxes"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise ValueError(
                f"the {level} level would need at least {count:,} {things}, and the limit is "
                f"{limit:,}: use {instead}"
            )
