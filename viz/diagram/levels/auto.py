"""Chooses what to show, at which level and in which direction, by measuring what would fit."""

import math
from dataclasses import dataclass
from itertools import islice

from micrograd_mlp.engine import Value

from ...style import WIDEST_GRAPH
from ..layout.positions import Placement
from ..scene import Scene
from .graph import Graph
from .layer import LayerLevel
from .neuron import NeuronLevel
from .numerals import Numbers
from .scalar import scalar_scene
from .stages import Stages, stages_of_graph
from .subgraph import everything, nearest, with_constants

MAX_BOXES, MAX_EDGES = 2_000, 10_000
"""A level that needs more is refused."""

# What "auto" takes to be readable.
_ALWAYS_WHOLE, _MOST_BOXES, _MOST_EDGES, _MOST_LAYERS = 60, 150, 1_500, 100
_TALLEST_SCALAR, _TALLEST = 1_300, 2_400
_PARTS = (40, 28, 20, 14, 9)  # how many Values to try to show of a graph that is too large
_TERMS_IN_A_PART = 5


@dataclass
class Chooser:
    """Each method gives the best placement of one kind of thing."""

    numbers: Numbers
    direction: str

    def graph(self, graph: Graph, level: str) -> Placement:
        if level == "scalar":
            return self._whole(graph)
        if not graph.passes:
            if level != "auto":
                raise ValueError(
                    f"no Neuron, Layer or MLP is in this graph, so it has no {level} level: "
                    'use level="auto"'
                )
            return self._whole_if_readable(graph) or self.part(graph)

        stages = stages_of_graph(graph)
        if level == "auto" and len(stages.layers) + len(stages.results) > _MOST_LAYERS:
            return self.part(graph)
        whole = self._whole_if_readable(graph) if level == "auto" and stages.samples == 1 else None
        return whole or self.network(stages, graph, level)

    def network(self, stages: Stages, graph: Graph | None, level: str) -> Placement:
        layers = stages.layers
        boxes = (
            len(layers[0].sources) + sum(len(stage.units) for stage in layers) + len(stages.results)
        )
        edges = sum(len(stage.units) * sum(map(len, stage.sources)) for stage in layers)
        if level == "neuron":
            _refuse_past_limit("neuron", boxes, edges, 'level="layer"')
            return self._place(NeuronLevel(stages, graph, self.numbers).build())
        if level == "auto" and boxes <= _MOST_BOXES and edges <= _MOST_EDGES:
            placement = self.network(stages, graph, "neuron")
            if _fits(placement, _TALLEST):
                return placement
        if graph is not None:  # a network by itself is one row of boxes, however deep it is
            _refuse_past_limit("layer", len(layers) + len(stages.results), 0, 'level="auto"')
        return self._place(LayerLevel(stages, graph, self.numbers).build())

    def part(self, graph: Graph, around: Value | None = None, radius: int = MAX_BOXES) -> Placement:
        """As much as fits of what lies nearest to `around`, or to the result."""
        found = list(islice(nearest(graph, around, radius), _PARTS[0]))
        for count in _PARTS:
            shown = with_constants(found[:count])
            placement = self._place(scalar_scene(graph, self.numbers, shown, _TERMS_IN_A_PART))
            if _fits(placement, _TALLEST_SCALAR):
                break
        return placement

    def _whole(self, graph: Graph) -> Placement:
        layers = {one.layer for one in graph.passes}
        is_small = sum(layer.nin * layer.width for layer in layers) <= _MOST_EDGES
        coarser = 'level="neuron" or ' if is_small else 'level="layer" or '
        instead = f'{coarser if layers else ""}level="auto"'
        _refuse_past_limit("scalar", len(graph.nodes) + graph.product_count, 0, instead)
        shown = everything(graph)
        _refuse_past_limit("scalar", len(shown) + graph.product_count, graph.edge_count, instead)
        return self._place(scalar_scene(graph, self.numbers, shown), may_turn=not graph.passes)

    def _whole_if_readable(self, graph: Graph) -> Placement | None:
        if len(graph.nodes) + graph.product_count > _MOST_BOXES:
            return None
        whole = self._whole(graph)
        if graph.passes:  # there is a coarser level to go to, so be strict
            return whole if _fits(whole, _TALLEST_SCALAR) else None
        return whole if len(whole.cards) <= _ALWAYS_WHOLE or _fits(whole, _TALLEST) else None

    def _place(self, scene: Scene, may_turn: bool = True) -> Placement:
        """The first arrangement that fits a page, or else the first of all."""
        directions = [self.direction]
        if self.direction == "auto":
            directions = ["LR", "TB"] if may_turn else ["LR"]
        tried = []
        for direction in directions:
            for labels in (True, False) if scene.level == "neuron" else (False,):
                tried.append(Placement(scene, direction, labels))
                if _fits(tried[-1]) or len(scene.boxes) > _MOST_BOXES:
                    return tried[-1]
        return tried[0]


def _fits(placement: Placement, tallest: float = math.inf) -> bool:
    return placement.width <= WIDEST_GRAPH and placement.height <= tallest


def _refuse_past_limit(level: str, boxes: int, edges: int, instead: str) -> None:
    for count, limit, things in ((boxes, MAX_BOXES, "boxes"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise ValueError(
                f"the {level} level would need at least {count:,} {things}, and the limit is "
                f"{limit:,}: use {instead}"
            )
