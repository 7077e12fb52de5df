"""`why`: a gradient is the sum, over every path to the Value, of the product along that path."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from ...engine import Value
from ...graph.formulas import PRODUCT, atom
from ...graph.text import number
from .arithmetic import equals
from .graph import Graph
from .steps import Step

MOST_PATHS = 10_000
_MOST_EDGES_SHOWN = 12
_HUGE = 1e9  # stands in for the logarithm of inf, so that sums of logarithms still compare


class Path(NamedTuple):
    """One way from the result back to a Value: the backward steps along it, and their product."""

    steps: list[Step]
    product: float


@dataclass(frozen=True, repr=False)
class Why:
    """The paths behind one gradient, largest first. Print it to see them."""

    _graph: Graph
    value: Value
    paths: list[Path]
    count: float
    """How many paths there are in all."""
    remainder: float
    """The sum over those that are not listed."""
    total: float
    """The gradient."""

    @property
    def headline(self) -> str:
        graph, n = self._graph, _how_many(self.count)
        return f"{graph.slope_name(graph.result, self.value)} {equals(self.total)}, from {n} " + (
            "path" if self.count == 1 else "paths"
        )

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Each path's route and product, then the remainder and the sum."""
        rows = [(self._route(path), _product(path)) for path in self.paths]
        if (others := self.count - len(self.paths)) > 0:
            rows.append((f"{_how_many(others)} more", number(self.remainder)))
        return [*rows, ("sum", number(self.total))] if len(rows) > 1 else rows

    def _route(self, path: Path) -> str:
        values = [self._graph.result, *(step.node for step in _ends(path.steps))]
        return " → ".join(_with_gap([self._graph.names[v] for v in values], path, extra=1))

    def __str__(self) -> str:
        rows = self.rows
        width = max(len(route) for route, _ in rows)
        if width + max(len(product) for _, product in rows) < 80:
            lines = [f"  {route:<{width}}   {product}" for route, product in rows]
        else:
            lines = [f"  {route}:" + ("\n      " if "·" in x else " ") + x for route, x in rows]
        return "\n".join([self.headline, *lines])

    __repr__ = __str__


class PathFinder:
    """Finds the largest paths without listing the rest, of which there may be astronomically many.

    One sweep notes, for every Value, how many paths lead to it and the size of the largest. A
    search from a Value towards the result then always knows which edge to take.
    """

    def __init__(self, graph: Graph, steps: Sequence[Step]) -> None:
        self._graph, self._steps = graph, steps
        self._counts = {graph.result: 1.0}
        self._costs = {graph.result: 0.0}
        self._best_edge: dict[Value, Step] = {}
        for step in steps:
            if step.source is not None:
                node, cost = step.node, self._costs[step.source] + _cost(step)
                self._counts[node] = self._counts.get(node, 0) + self._counts[step.source]
                if cost <= self._costs.get(node, math.inf):
                    self._costs[node], self._best_edge[node] = cost, step

    def why(self, value: Value, limit: int) -> Why:
        """Up to `limit` paths to `value`."""
        name = self._graph.names[value]
        if value not in self._counts:
            raise ValueError(f"{name} has no gradient: the loss goes straight back to the sums")
        if min(limit, self._counts[value]) > MOST_PATHS:
            raise ValueError(
                f"{name} has {_how_many(self._counts[value])} paths, and why lists at most "
                f"{MOST_PATHS:,}: lower the limit, and it sums the rest"
            )
        # A branch stands for all the paths that end in the same edges. `tail` links those edges.
        ticket = count()
        branches: list[tuple[float, int, float, Value, Any]] = [(0.0, 0, 0.0, value, None)]
        paths: list[Path] = []
        while branches and len(paths) < limit:
            _, _, cost, node, tail = heapq.heappop(branches)
            while node is not self._graph.result:
                best = self._best_edge[node]
                for edge in self._edges_into(node):
                    if edge is not best:
                        so_far, source = cost + _cost(edge), edge.at
                        at_best = so_far + self._costs[source]
                        branch = at_best, next(ticket), so_far, source, _link(edge, tail)
                        heapq.heappush(branches, branch)
                cost, node, tail = cost + _cost(best), best.at, _link(best, tail)
            edges = _unlinked(tail)
            paths.append(Path(edges, _along(1.0, edges)))
        remainder = sum((self._sum_over(node, tail) for *_, node, tail in branches), 0.0)
        total = self._total(value)
        return Why(self._graph, value, paths, self._counts[value], remainder, total)

    def _total(self, node: Value) -> float:
        return self._steps[self._graph.arrivals[node][-1] - 1].number

    def _edges_into(self, node: Value) -> list[Step]:
        return [self._steps[position - 1] for position in self._graph.arrivals[node]]

    def _sum_over(self, node: Value, tail: _Tail) -> float:
        return (1.0 if tail.blocked else self._total(node)) * tail.product


class _Tail(NamedTuple):
    """The last edges of a path, as a linked list, so that branches can share them."""

    edge: Step
    rest: Any
    product: float
    blocked: bool
    """Whether there is a closed gate on it, so that what arrives at its start does not matter."""


def _link(edge: Step, rest: _Tail | None) -> _Tail:
    if rest and rest.blocked:
        return _Tail(edge, rest, rest.product, True)
    return _Tail(edge, rest, edge.local * (rest.product if rest else 1.0), edge.is_blocked)


def _unlinked(tail: _Tail | None) -> list[Step]:
    edges = []
    while tail:
        edges.append(tail.edge)
        tail = tail.rest
    return edges


def _along(product: float, edges: list[Step]) -> float:
    for edge in edges:
        product = 0.0 if edge.is_blocked else product * edge.local
    return product


def _cost(edge: Step) -> float:
    """Minus the logarithm of its size, and a little more, so that a tie goes to a shorter path."""
    if not math.isfinite(edge.local):
        return -_HUGE
    return 1e-9 - math.log(abs(edge.local)) if edge.local else _HUGE


def _ends(edges: list[Step]) -> list[Step]:
    half = _MOST_EDGES_SHOWN // 2
    return edges if len(edges) <= _MOST_EDGES_SHOWN else edges[:half] + edges[-half:]


def _with_gap(shown: list[str], path: Path, extra: int = 0) -> list[str]:
    if len(path.steps) > _MOST_EDGES_SHOWN:
        shown.insert(_MOST_EDGES_SHOWN // 2 + extra, "…")
    return shown


def _product(path: Path) -> str:
    figures = [number(edge.local) for edge in _ends(path.steps)]
    if len(figures) < 2:
        return number(path.product)
    factors = [figures[0], *(atom(figure).within(PRODUCT) for figure in figures[1:])]
    shown = number(path.product)
    sign = "=" if math.isclose(math.prod(map(float, figures)), float(shown)) else "≈"
    return f"{' · '.join(_with_gap(factors, path))} {sign} {shown}"


def _how_many(n: float) -> str:
    if n < 2**53:
        return f"{n:,.0f}"
    return f"about {number(n)}" if math.isfinite(n) else "over 1e308"
