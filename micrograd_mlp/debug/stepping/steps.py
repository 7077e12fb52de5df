"""The forward and the backward pass as one list of records, which every front end reads."""

import gc
import math
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

from ...engine import Value, ops
from ...engine.shares import shares
from ...graph.structure import open_sum
from ...graph.text import number
from .arithmetic import Given, application, derivative, equals, in_symbols
from .graph import Graph, is_variable
from .sources import Line


@dataclass(eq=False, repr=False, slots=True)
class Step:
    """A forward step computes `node`. A backward step adds to the gradient of `node`.

    The fields from `source` on are None in a forward step. The first backward step has no
    `source` either: it sets the result's own gradient to 1.
    """

    phase: ClassVar[str] = "forward"

    _graph: Graph
    position: int
    """The debugger's position once this step is done, so the first step has 1."""
    node: Value
    source: Value | None = None
    """The node that the gradient comes from, of which `node` is an operand."""
    operand: Any = None
    """Which of `source.inputs` it is."""
    upstream: Any = None
    """The gradient of `source`."""
    local: Any = None
    """How `source` changes with this operand."""
    contribution: Any = None
    """`upstream` times `local`, or exactly 0 behind a closed gate."""
    before: Any = None
    """The gradient of `node` so far; None if this is the first to arrive."""
    total: Any = None
    """The gradient of `node` with this contribution."""

    @property
    def at(self) -> Value:
        """The node whose operation is at work: the one computed, or the one gone back through."""
        return self.node if self.source is None else self.source

    @property
    def number(self) -> float:
        """The number that it writes: the node's value, or its gradient so far."""
        return self.node.out

    @property
    def is_finite(self) -> bool:
        """False if it writes inf or nan."""
        return math.isfinite(self.number)

    @property
    def is_blocked(self) -> bool:
        """Whether it follows an edge that passes exactly 0, whatever arrives."""
        op: Any = self.at.op
        return self.local == 0 and (op.gate or not self._has_rule)

    @property
    def _has_rule(self) -> bool:
        op: Any = self.at.op
        return op is ops.DOT or op.derivatives[self.operand] is not None

    @property
    def line(self) -> Line | None:
        """The line of code that made the operation, if the Debugger was given a function."""
        return self._graph.sources.line_of(self.at)

    @property
    def definition(self) -> str:
        """The operation at work, in symbols alone."""
        return in_symbols(*_operation(self._graph, self.at), self.operand or 0)

    @property
    def headline(self) -> str:
        """The first line of its text."""
        arithmetic = application(*_operation(self._graph, self.node), self.number)
        return f"{self._graph.names[self.node]} = {arithmetic}"

    @property
    def working(self) -> dict[str, str]:
        """The lines of the chain rule, by their captions."""
        return {}

    def __str__(self) -> str:
        rows = {**self.working, **({"code": str(self.line)} if self.line else {})}
        return "\n".join([self.headline, *(f"  {key:<14}{text}" for key, text in rows.items())])

    def __repr__(self) -> str:
        return f"<step {self.position}, {self.phase}: {self.headline}>"


class BackwardStep(Step):
    """The chain rule along one edge."""

    __slots__ = ()
    phase = "backward"

    @property
    def number(self) -> float:
        return float(self.total)

    @property
    def headline(self) -> str:
        graph, name = self._graph, self._graph.names[self.node]
        if self.source is None:
            return f"{graph.slope_name(self.node, self.node)} = 1: the backward pass starts here"
        operands = self.source.operands
        uses = [index for index, operand in enumerate(operands) if operand is self.node]
        which = f" (use {uses.index(self.operand) + 1} of {len(uses)})" if len(uses) > 1 else ""
        source = graph.names[self.source]
        return f"from {source} back to {name}{which}, where {source} = {self.definition}"

    @property
    def working(self) -> dict[str, str]:
        if self.source is None:
            return {}
        graph, source = self._graph, self.source
        op: Any = source.op
        arrives, local = graph.slope_name(graph.result, source), graph.slope_name(source, self.node)
        if self._has_rule:
            slope = derivative(op, self.operand, graph.arguments(source), self.local)
        else:
            slope = f"0, since no gradient flows this way through {op.name}"
        product = _plain(ops.MUL, self.upstream, self.local, self.contribution)
        if self.is_blocked and not math.isfinite(self.upstream):
            product = f"0: a closed gate stops even {number(self.upstream)}"
        total = equals(self.total)
        if self.before is not None:
            total = f"= {_plain(ops.ADD, self.before, self.contribution, self.total)}"
        return {
            "arrives": f"{arrives} {equals(self.upstream)}",
            "local": f"{local} = {slope}",
            "contribution": f"{arrives} · {local} = {product}",
            "total": f"{graph.slope_name(graph.result, self.node)} {total}{self._how_far()}",
        }

    def _how_far(self) -> str:
        arrivals = self._graph.arrivals[self.node]
        if len(arrivals) == 1:
            return ""
        return f"  (contribution {bisect(arrivals, self.position):,} of {len(arrivals):,})"


@contextmanager
def _collector_paused() -> Iterator[None]:
    """No step is garbage, yet on a large graph, searching them for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def list_steps(graph: Graph) -> list[Step]:
    """Every step. This is `backward` once more, but it writes to the steps and not to `.grad`."""
    steps = [Step(graph, position, node) for position, node in enumerate(graph.nodes, 1)]
    steps.append(
        BackwardStep(graph, len(steps) + 1, graph.result, None, None, 1.0, 1.0, 1.0, None, 1.0)
    )
    totals, arrivals = graph.gradients, graph.arrivals
    totals[graph.result] = 1.0
    arrivals[graph.result].append(len(steps))
    for node in reversed(graph.nodes):
        upstream, operands, slopes = totals[node], node.operands, node.slopes
        gained = shares(node, upstream)
        for index in _edge_order(node):
            target = operands[index]
            if not is_variable(target):
                continue
            local, share = slopes[index] or 0.0, gained[index]
            before = totals.get(target)
            total = totals[target] = (before or 0.0) + share
            position = len(steps) + 1
            arrivals[target].append(position)
            steps.append(
                BackwardStep(
                    graph, position, target, node, index, upstream, local, share, before, total
                )
            )
    return steps


def _edge_order(node: Any) -> Iterable[int]:
    """The operands' places. A weighted sum goes product by product."""
    if node.op is not ops.DOT:
        return range(len(node.operands))
    n = len(node.xs)
    return [*(index for term in range(n) for index in (term, n + term)), 2 * n]


def _operation(graph: Graph, node: Any) -> tuple[Any, list[Given]]:
    """A node's op and operands, without the 0 that stands in for a missing bias."""
    operands = graph.arguments(node)[:-1]
    if node.op is ops.DOT and len(operands) > 1 and open_sum(node).bias is None:
        operands.pop()
    return node.op, operands


def _plain(op: Any, a: float, b: float, result: float) -> str:
    return application(op, [(None, a), (None, b)], result)
