"""Routes each edge between the placed cards, and draws it."""

import math
from collections.abc import Iterator
from itertools import pairwise

from ...style import ALARM, MUTED, NEGATIVE, NEGATIVE_DASH, POSITIVE, WIRE
from ..marks import Mark, Path, Point, Run, Text
from ..scene import Box, Edge, Row
from .cards import grad_runs, value_runs
from .positions import Placement

INDIRECT_DASH = (2, 4)
_PORT_PITCH = 14
_MOST_ARROWHEADS = 6  # into one box
_MOST_THICK_EDGES = 48


class Arrows:
    """The edges of a placement. As there, a point is (along the flow, across it)."""

    def __init__(self, placement: Placement) -> None:
        self.placed = placement
        sizes = [abs(edge.weight) for edge in placement.scene.edges if edge.weight]
        self._largest = max(filter(math.isfinite, sizes), default=1.0)
        self._is_crowded = len(placement.scene.edges) > _MOST_THICK_EDGES

    def marks(self) -> Iterator[tuple[Edge, list[Mark]]]:
        placed = self.placed
        for box, edges in placed.edges_into.items():
            yield from self._into(box, edges)
        beside = set(placed.scene.beside.values())
        for edge in placed.scene.edges:
            if edge.source in beside:
                yield edge, self._sideways(edge)

    def _into(self, box: Box, edges: list[Edge]) -> Iterator[tuple[Edge, list[Mark]]]:
        """The edges enter side by side, in the order that keeps them from crossing."""
        placed = self.placed
        (along, top), breadth = placed.corner(box), placed.size(box)[1]
        run, pitch = placed.label_size.get(box, (0, 0))
        is_dense = len(edges) > _MOST_ARROWHEADS
        spread = pitch or min(_PORT_PITCH, (breadth - 24) / max(len(edges), 1))
        approaches = {edge: self._approach(edge) for edge in edges}
        for index, edge in enumerate(sorted(edges, key=lambda edge: approaches[edge][-1][1])):
            points = approaches[edge]
            across = top + breadth / 2 + (index - (len(edges) - 1) / 2) * spread
            across = placed.row_of_weight.get(edge, across)
            if run and placed.direction == "TB":
                across -= pitch / 2 - 12  # its label goes to the right of it
            if edge in placed.links and box not in placed.side_entrance:
                points.append((placed.spans[placed.block[box].rank][0], across))
            points.append((along, across))
            marks = list(self._arrow(edge, points, head=not is_dense))
            if run and edge.row:
                marks += self._label(edge.row, along - run, along, across)
            yield edge, marks

    def _approach(self, edge: Edge) -> list[Point]:
        """The way from the source up to the last bend."""
        placed = self.placed
        (along, top), (length, breadth) = placed.corner(edge.source), placed.size(edge.source)
        points = [(along + length, top + breadth / 2)]
        if link := placed.links.get(edge):
            points.append((placed.spans[link.source.rank][1], points[0][1]))
            points += [(at, lane.across) for lane in link.lanes for at in placed.spans[lane.rank]]
            if entrance := placed.side_entrance.get(edge.target):
                start, top = placed.start(link.target)
                ends = placed.spans[link.target.rank][0], start + entrance[0]
                points += [(at, top + entrance[1]) for at in ends]
        return points

    def _sideways(self, edge: Edge) -> list[Mark]:
        """The short arrow from a leaf to the box that it stands beside."""
        placed = self.placed
        (along, source), (_, target) = placed.corner(edge.source), placed.corner(edge.target)
        length, breadth = placed.size(edge.source)
        ends = (
            (source + breadth, target)
            if source < target
            else (source, target + placed.size(edge.target)[1])
        )
        start, tip = (placed.turn((along + length / 2, across)) for across in ends)
        head, base = _arrowhead(start, tip, 8, WIRE)
        return [Path(start, [(base,)], stroke=WIRE), head]

    def _arrow(self, edge: Edge, points: list[Point], head: bool) -> Iterator[Mark]:
        turn = self.placed.turn
        colour, thickness, dash = self._pen(edge)
        tip, size = points[-1], 7 + thickness
        if head:
            base = tip[0] - size
            points = [*(p for p in points[:-1] if p[0] < base or p is points[0]), (base, tip[1])]
        steps: list[tuple[Point, ...]] = []
        for (along, across), end in pairwise(points):
            if abs(end[1] - across) > 0.05:
                middle = (along + end[0]) / 2
                steps.append((turn((middle, across)), turn((middle, end[1])), turn(end)))
            elif steps and len(steps[-1]) == 1:
                steps[-1] = (turn(end),)
            elif end[0] > along:
                steps.append((turn(end),))
        yield Path(turn(points[0]), steps, "none", colour, thickness, dash)
        if head:
            yield _arrowhead(turn(points[-1]), turn(tip), size, colour)[0]

    def _pen(self, edge: Edge) -> tuple[str, float, tuple[float, ...]]:
        if edge.weight is None:
            return WIRE, 1.4, INDIRECT_DASH if edge.indirect else ()
        if not math.isfinite(edge.weight):
            return ALARM, 4.0, INDIRECT_DASH
        share = abs(edge.weight) / self._largest
        thickness = 0.3 + 2.2 * share if self._is_crowded else 1 + 3.2 * share
        if edge.weight < 0:
            return NEGATIVE, thickness, NEGATIVE_DASH
        return POSITIVE if edge.weight else WIRE, thickness, ()

    def _label(self, row: Row, start: float, end: float, across: float) -> list[Mark]:
        """The weight above the edge and its gradient below, or both beside an edge going down."""
        half = self.placed.row_height / 2
        if self.placed.direction == "LR":
            x, y, apart, anchor = (start + end - 10) / 2, across, half + 2, "middle"
        else:
            x, y, apart, anchor = across + 9, (start + end) / 2, half, "start"
        weight = [Run(f"{row.label} = ", MUTED), *value_runs(row.value)]
        texts: list[Mark] = [Text(x, y - apart, weight, anchor)]
        return [*texts, Text(x, y + apart, grad_runs(row.grad), anchor)] if row.grad else texts


def _arrowhead(start: Point, tip: Point, size: float, colour: str) -> tuple[Path, Point]:
    """A triangle at `tip` that points away from `start`, and the middle of its base."""
    distance = math.dist(start, tip)
    dx, dy = ((to - at) / distance * size for at, to in zip(start, tip, strict=True))
    x, y = tip[0] - dx, tip[1] - dy
    corners = [((x - 0.45 * dy, y + 0.45 * dx),), ((x + 0.45 * dy, y - 0.45 * dx),)]
    return Path(tip, corners, fill=colour), (x, y)
