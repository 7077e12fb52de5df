"""The picture of a pass at any position: which numbers it shows, and which boxes are lit.

A picture refers to its boxes and numbers by handles, such as `n3` and `v4`. A batch is drawn as one
row, so a handle may stand for a different Value in each row.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from ...engine import Value
from ...engine.ops import DOT
from ...graph.structure import open_sum
from ...graph.text import MINUS, number
from ...viz import Blanks, Picture, Place, Product, draw_midway
from .graph import Graph
from .groups import Group
from .steps import Step
from .timeline import Timeline

type Shown = Value | Product

LEVELS = ("auto", "scalar", "neuron", "matrix", "layer")
UNKNOWN = "?"
_MOST_AS_SCALARS, _MOST_AS_NEURONS = 14, 200  # operations and products, in a network
_MOST_OPERATIONS = 300  # without a network there is no coarser level, so let the picture scroll


def picture_of(graph: Graph, level: str, note: str = "") -> Picture:
    """The finished pass, whatever `.grad` holds."""
    if level not in LEVELS:
        raise ValueError(f"level must be one of {', '.join(map(repr, LEVELS))}, not {level!r}")
    size = sum(len(node.xs) + 1 if node.op is DOT else 1 for node in graph.nodes)
    if level == "auto" and size <= (_MOST_AS_SCALARS if graph.passes else _MOST_OPERATIONS):
        # The scalar level would open a softmax, which the steps take as one.
        level = "neuron" if graph.passes and (graph.has_softmax or graph.rows > 1) else "scalar"
    elif level == "auto" and graph.passes and size <= _MOST_AS_NEURONS:
        level = "neuron"
    return draw_midway(graph.result, level, graph.names, graph.gradients, note)


class View:
    """A picture, and any `cells` that show the same Values in another way."""

    def __init__(
        self, timeline: Timeline, picture: Picture, cells: Iterable[tuple[Value, Place]] = ()
    ) -> None:
        self.timeline, self.graph, self.picture = timeline, timeline.graph, picture
        self.blanks = Blanks(picture)
        self.members: dict[str, list[Shown]] = defaultdict(list)
        """What each box holds."""
        self._boxes: dict[Shown, list[str]] = defaultdict(list)
        self._numbers: dict[str, dict[int, Shown]] = defaultdict(dict)
        self._gradient_handles: set[str] = set()
        self._operations: dict[Value, Iterable[str]] = {}
        for shown, place in [*picture.places.items(), *cells]:
            if _value(shown) not in self.graph.numbers:
                continue  # such as another output of a softmax, which no step computes
            self.members[place.box].append(shown)
            self._boxes[shown].append(place.box)
            for handle in filter(None, (place.value, place.grad)):
                self._numbers[handle] |= dict.fromkeys(self.rows_of(shown), shown)
            self._gradient_handles.update(filter(None, [place.grad]))

    # The numbers

    @cached_property
    def handles(self) -> list[str]:
        return [*self._numbers, *self._summaries]

    def text(self, handle: str, position: int, row: int) -> str:
        if handle not in self._numbers:
            text, known_from = self._summaries[handle]
            return text if position >= known_from else UNKNOWN
        shown = self._shown(handle, row)
        x = None if shown is None else self._number(handle, shown, position)
        return UNKNOWN if x is None else number(x, minus=MINUS)

    def moments(self, handle: str, rows: Iterable[int]) -> Iterator[int]:
        """The positions at which a number may change, other than by a change of row."""
        if handle not in self._numbers:
            yield self._summaries[handle][1]
            return
        for shown in {self._shown(handle, row) for row in rows}:
            if shown is not None:
                yield from self._changes(shown, handle in self._gradient_handles)

    def varies_by_row(self, handle: str) -> bool:
        return len(self._numbers.get(handle, ())) > 1

    @cached_property
    def flags(self) -> dict[str, int]:
        """For each box with a badge, the position from which on it shows."""
        return {box: self._flag_from(box) for box in self.blanks.flagged()}

    def _flag_from(self, box: str) -> int:
        """With the box's numbers, or with the gradient that it is about."""
        gradients = [self.graph.gradients.get(_value(shown), 0.0) for shown in self.members[box]]
        values = [self.graph.numbers.get(_value(shown), 0.0) for shown in self.members[box]]
        is_backward = all(map(math.isfinite, values)) and not all(map(math.isfinite, gradients))
        return self._done_at(box, is_backward)

    def rows_of(self, shown: Shown) -> Sequence[int]:
        """The rows that it is part of. What all rows share, such as a weight, counts as row 0."""
        value = _value(shown)
        return self._rows_of_inputs.get(value) or [self.graph.row_of.get(value, 0)]

    def _shown(self, handle: str, row: int) -> Shown | None:
        by_row = self._numbers[handle]
        return by_row.get(row) if len(by_row) > 1 else next(iter(by_row.values()))

    def _number(self, handle: str, shown: Shown, position: int) -> float | None:
        is_gradient = handle in self._gradient_handles
        if isinstance(shown, Value):
            return (self.timeline.grad if is_gradient else self.timeline.data)(shown, position)
        if position < min(self._changes(shown, is_gradient), default=math.inf):
            return None
        if is_gradient:
            return self.graph.gradients[shown.sum]
        return open_sum(shown.sum).terms[shown.term].product

    def _changes(self, shown: Shown, is_gradient: bool) -> Sequence[int]:
        timeline = self.timeline
        if not is_gradient:
            return [timeline.computed_at(_value(shown))]
        if isinstance(shown, Value):
            return timeline.arrivals(shown)
        steps = (timeline.steps[at - 1] for at in timeline.departures.get(shown.sum, ()))
        reaching = [step.position for step in steps if _term_of(step) >= shown.term]
        return reaching[:1] or [len(timeline.steps)]

    def _done_at(self, box: str, is_gradient: bool) -> int:
        last = (at for shown in self.members[box] for at in self._changes(shown, is_gradient)[-1:])
        return max(last, default=len(self.timeline.steps) if is_gradient else 0)

    @cached_property
    def _summaries(self) -> dict[str, tuple[str, int]]:
        """The numbers that are no one Value's, such as a layer's mean: each with when it is due."""
        return {
            one.handle: (one.text, 0 if one.is_given else self._done_at(one.box, one.is_gradient))
            for one in self.blanks.numbers()
            if one.handle not in self._numbers
        }

    @cached_property
    def _rows_of_inputs(self) -> dict[Value, list[int]]:
        found: dict[Value, list[int]] = defaultdict(list)
        for one, row in self.graph.row_of_pass.items():
            for x in one.inputs:
                if x not in self.graph.layer_of:
                    found[x].append(row)
        return found

    # The lights

    def boxes(self, shown: Shown) -> list[str]:
        """Its boxes, or else those of the neuron or layer that it is a part of."""
        if shown not in self._boxes and isinstance(shown, Value) and shown in self.graph.layer_of:
            firing = self.graph.neuron_of.get(shown) or self.graph.layer_of[shown].firings[-1]
            shown = firing.z
        return self._boxes.get(shown, [])

    def lit(self, steps: Iterable[Step]) -> list[str]:
        """The boxes and edges that these steps go through."""
        return list(dict.fromkeys(handle for step in steps for handle in self._lit_by(step)))

    def targets(self, group: Group) -> list[str]:
        """The box to watch. Within a neuron it stays put, while its edges light up in turn."""
        step = group[-1]
        follows_edges = self.picture.level == "scalar" and len(group) == 1
        in_picture = self.boxes(step.node if follows_edges else step.at)
        return list(dict.fromkeys([*in_picture, *self.boxes(step.at)[1:]]))

    def _lit_by(self, step: Step) -> Iterator[str]:
        node = step.at
        yield from self.boxes(step.node)
        yield from self.boxes(node)
        if step.phase == "forward" or (step.source is not None and node in self.graph.compounds):
            yield from self._all_of(node)
        elif step.source is not None:
            if by_operand := self.picture.edges.get(node):
                yield from by_operand[step.operand]
            if node.op is DOT:
                yield from self._boxes.get(Product(node, _term_of(step)), ())

    def _all_of(self, node: Value) -> Iterable[str]:
        """Every box and edge of a node's operation."""
        if node not in self._operations:
            inside = self.graph.operation(node).inside
            products = [Product(node, i) for i in range(len(node.xs))] if node.op is DOT else []
            parts: list[Shown] = [*inside, *products]
            boxes = [self._boxes.get(part, ()) for part in parts]
            edges = [some for part in inside for some in self.picture.edges.get(part, ())]
            self._operations[node] = dict.fromkeys(chain(*boxes, *edges))
        return self._operations[node]


def _value(shown: Shown) -> Value:
    return shown.sum if isinstance(shown, Product) else shown


def _term_of(step: Step) -> int:
    """Which product of a weighted sum a backward step goes through. The bias comes after all."""
    count = len(step.at.xs)
    return count if step.operand == 2 * count else int(step.operand % count)
