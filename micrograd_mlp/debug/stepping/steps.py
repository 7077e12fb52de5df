"""The forward and the backward pass as one list of records, which every front end reads."""

import gc
import math
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

from ...engine import Value, ops
from ...graph.text import number
from .arithmetic import application, equals
from .graph import Graph
from .operations import Operation, is_variable
from .sources import SourceLine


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
    """Which of those operands it is."""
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
    def operation(self) -> Operation:
        return self._graph.operation(self.at)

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
        return self.local == 0 and self.operation.can_close(self.operand)

    @property
    def line(self) -> SourceLine | None:
        """The line of code that made the operation, if the Debugger was given a function."""
        return self._graph.sources.line_of(self.at)

    @property
    def definition(self) -> str:
        """The operation at work, in symbols alone."""
        return self.operation.definition(self.operand or 0)

    @property
    def headline(self) -> str:
        """The first line of its text."""
        return f"{self._graph.names[self.node]} = {self.operation.forward_text()}"

    @property
    def working(self) -> dict[str, str]:
        """The other lines, by their captions."""
        return self.operation.facts()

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
        operands = self.operation.operands
        uses = [index for index, operand in enumerate(operands) if operand is self.node]
        which = f" (use {uses.index(self.operand) + 1} of {len(uses)})" if len(uses) > 1 else ""
        source = graph.names[self.source]
        return f"from {source} back to {name}{which}, where {source} = {self.definition}"

    @property
    def working(self) -> dict[str, str]:
        if self.source is None:
            return {}
        graph, source = self._graph, self.source
        arrives, local = graph.slope_name(graph.result, source), graph.slope_name(source, self.node)
        slope = self.operation.slope_text(self.operand, self.local)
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
def collector_paused() -> Iterator[None]:
    """No step is garbage, yet on a large graph, searching them for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def list_steps(graph: Graph) -> list[Step]:
    """Every step. Each share and each finished gradient in them is the engine's."""
    steps = [Step(graph, position, node) for position, node in enumerate(graph.nodes, 1)]
    steps.append(
        BackwardStep(graph, len(steps) + 1, graph.result, None, None, 1.0, 1.0, 1.0, None, 1.0)
    )
    totals, arrivals = {graph.result: 1.0}, graph.arrivals
    arrivals[graph.result].append(len(steps))
    # Through a softmax the engine adds in another order, which can change the last digit.
    finished = graph.gradients if graph.has_softmax else totals
    for node in reversed(graph.nodes):
        if node not in totals:
            continue  # a prediction that the loss's gradient skips
        operation, upstream = graph.operation(node), finished[node]
        operands, slopes, shares = (
            operation.operands,
            operation.slopes(),
            operation.shares(upstream),
        )
        for index in operation.order():
            if not is_variable(target := operands[index]):
                continue
            local, share, before = slopes[index] or 0.0, shares[index], totals.get(target)
            total = totals[target] = (before or 0.0) + share
            position = len(steps) + 1
            arrivals[target].append(position)
            steps.append(
                BackwardStep(
                    graph, position, target, node, index, upstream, local, share, before, total
                )
            )
    for value, positions in arrivals.items():
        steps[positions[-1] - 1].total = finished[value]
    return steps


def _plain(op: Any, a: float, b: float, result: float) -> str:
    return application(op, [(None, a), (None, b)], result)
