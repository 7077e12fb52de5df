"""The debugger's page: the picture of the graph, and for each step what to light and to fill in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...engine import Value
from ...engine.ops import DOT
from ...graph.structure import open_sum
from ...graph.text import MINUS, number
from ...viz import Page, Picture, Place, Product, draw_midway, make_page
from .graph import Graph
from .steps import Step

if TYPE_CHECKING:
    from .debugger import Debugger

MOST_FRAMES = 2_000
"""With more steps than this, a frame holds all the steps of one box."""

_MOST_OPERATIONS = 300  # without a network there is no coarser level, so let the picture scroll
_MOST_LEAVES, _MOST_WHYS, _MOST_PATHS = 12, 3, 6
_NOWHERE = Place("")


def picture_of(graph: Graph, gradients: Mapping[Value, float | None], note: str = "") -> Picture:
    """The graph with these gradients, whatever `.grad` holds."""
    size = sum(len(node.xs) + 1 if node.op is DOT else 1 for node in graph.nodes)
    level = "scalar" if size <= (14 if graph.passes else _MOST_OPERATIONS) else "auto"
    return draw_midway(graph.result, level, graph.names, gradients, note)


def page_of(debugger: Debugger, lr: float) -> Page:
    """The page. If the graph has a network in it, it ends on the update with this `lr`."""
    graph = debugger._graph  # noqa: SLF001
    picture = picture_of(graph, graph.gradients)
    script = _Script(graph, picture, debugger.steps)
    leaves = graph.parameters or graph.leaves
    ending = [(graph.names[graph.result], number(graph.numbers[graph.result]))]
    ending += [
        (graph.slope_name(graph.result, leaf), number(graph.gradients[leaf]))
        for leaf in leaves[:_MOST_LEAVES]
    ]
    if len(leaves) > _MOST_LEAVES:
        ending.append(("…", f"and {len(leaves) - _MOST_LEAVES:,} more"))
    endings = [{"headline": "The result and its gradients", "rows": ending}]
    if graph.parameters:
        update = debugger.update(lr)
        endings.append({"headline": update.headline, "rows": update.rows})
    data = {
        "frames": script.frames,
        "computedAt": script.computed_at,
        "completeAt": script.complete_at,
        "whys": _whys(debugger, picture),
        "endings": endings,
        "note": script.note,
    }
    title = f"The forward and backward pass of {graph.names[graph.result]}"
    return make_page("debugger", title, data, picture.svg)


class _Script:
    """The frames: for each its text, what it lights, and the numbers that it writes."""

    def __init__(self, graph: Graph, picture: Picture, steps: Sequence[Step]) -> None:
        self.graph, self.places, self.edges = graph, picture.places, picture.edges
        self.computed_at: dict[str, int] = {}
        """For each box, the last frame that computes a Value in it."""
        self.complete_at: dict[str, int] = {}
        """And the last that adds to a gradient in it."""
        self.note = ""
        if len(steps) <= MOST_FRAMES:
            groups = [[step] for step in steps]
        else:
            groups = self._by_box(steps)
            self.note = (
                f"There are {len(steps):,} steps, so this page takes a whole box at a time. "
                "For single steps, use interact()."
            )
        self._last_arrival = {s.node: at for at, group in enumerate(groups, 1) for s in group}
        self.frames = [self._frame(at, group) for at, group in enumerate(groups, 1)]

    def _box(self, value: Value) -> str:
        """The box of a Value, or else of the neuron or layer that it is a part of."""
        if value not in self.places and value in self.graph.layer_of:
            firing = self.graph.neuron_of.get(value) or self.graph.layer_of[value].firings[-1]
            value = firing.z
        return self.places.get(value, _NOWHERE).box

    def _by_box(self, steps: Sequence[Step]) -> list[list[Step]]:
        """A batch goes sample by sample. Here it goes box by box, with all samples at once."""
        groups: dict[tuple[str, bool, str], list[Step]] = defaultdict(list)
        for step in steps:
            groups[step.phase, step.source is None, self._box(step.at)].append(step)

        def turn(group: list[Step]) -> int:
            is_left_out = group[0].phase == "forward" and not self._box(group[0].at)
            return group[0 if is_left_out else -1].position

        return sorted(groups.values(), key=turn)

    def _frame(self, at: int, group: list[Step]) -> dict[str, Any]:
        lit: dict[str, None] = {}
        writes: dict[str | None, float] = {}
        for step in group:
            box, place = self._box(step.node), self.places.get(step.node, _NOWHERE)
            lit.update(dict.fromkeys([box, self._box(step.at), *self._edges_of(step)]))
            if step.phase == "forward":
                self.computed_at[box], writes[place.value] = at, step.number
            else:
                self.complete_at[box] = at
                if not self.note:
                    writes[place.grad] = step.number
                elif self._last_arrival[step.node] == at:  # out of order, only the end is true
                    writes[place.grad] = self.graph.gradients[step.node]
            for product, handle, x in self._products_of(step):
                lit[product], writes[handle] = None, x
        first = group[0]
        return {
            "phase": first.phase,
            "lead": self._lead(group),
            "headline": first.headline,
            "rows": list(first.working.items()),
            "line": str(first.line or ""),
            "lit": list(filter(None, lit)),
            "target": self._box(first.node if len(group) == 1 else first.at),
            "writes": {handle: number(x, minus=MINUS) for handle, x in writes.items() if handle},
        }

    def _lead(self, group: list[Step]) -> str:
        if len(group) == 1:
            return ""
        where = "in this box" if self._box(group[0].at) else "that the picture leaves out"
        return f"{len(group):,} steps {where}. The first is:"

    def _edges_of(self, step: Step) -> Sequence[str]:
        by_operand = self.edges.get(step.at, ())
        if step.phase == "forward":
            return [edge for edges in by_operand for edge in edges]
        return by_operand[step.operand] if by_operand and step.source is not None else ()

    def _products_of(self, step: Step) -> Iterator[tuple[str, str | None, float]]:
        """The opened products that a step passes: each one's box, and a number for it."""
        node = step.at
        if node.op is not DOT or Product(node, 0) not in self.places:
            return
        for index, term in enumerate(open_sum(node).terms):
            place = self.places.get(Product(node, index))
            if place and step.phase == "forward":
                yield place.box, place.value, term.product
            elif place and step.operand in (index, index + len(node.xs)):
                yield place.box, place.grad, step.upstream


def _whys(debugger: Debugger, picture: Picture) -> dict[str, list[dict[str, Any]]]:
    """For each box or edge, `why` for its Values. Of many, it takes the largest gradients."""
    graph = debugger._graph  # noqa: SLF001
    members: dict[str, list[Value]] = defaultdict(list)
    for key, place in picture.places.items():
        shown = open_sum(key.sum).terms[key.term][:2] if isinstance(key, Product) else [key]
        members[place.box] += [value for value in shown if value in graph.gradients]

    def explained(values: list[Value]) -> Iterator[dict[str, Any]]:
        if len(values) > _MOST_WHYS:
            leaves = [value for value in values if value.op is None]
            values = sorted(leaves or values, key=lambda v: -abs(graph.gradients[v]))[:_MOST_WHYS]
        for value in values:
            why = debugger.why(value, _MOST_PATHS)
            yield {"headline": why.headline, "rows": why.rows}

    return {box: list(explained(values)) for box, values in members.items() if values}
