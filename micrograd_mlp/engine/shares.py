"""Asking the chain rule what it would do, without touching any `.grad`.

Each function here runs the engine's own `pass_back`, on a stand-in whose operands only keep count.
So the debugger, pictures, higher derivatives and the compiler have no chain rule of their own.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .backward import computed_nodes
from .op import Op
from .ops import DOT, FLOATS, Namespace
from .value import Value, Wide


class _Zero:
    """Nothing yet, whatever the kind of number."""

    def __add__(self, share: Any) -> Any:
        return share


class _Tally:
    """Stands in for an operand."""

    _grad: Any = _Zero()


class _ThroughGate(NamedTuple):
    """A gradient at a gate. Over `m`, a slope's number may not be known yet, so `m` must choose."""

    m: Namespace
    gradient: Any

    def __mul__(self, slope: Any) -> Any:
        return self.m.where(slope, self.gradient * slope, 0.0)


def shares_over(
    m: Namespace, op: Op, held: Sequence[Any], out: Any, upstream: Any, positions: Iterable[int]
) -> dict[int, Any]:
    """What the operands at `positions` gain when `upstream` arrives, on the numbers of `m`.

    One that has no derivative, as behind a comparison, is left out.
    """
    arguments = (*held, out)
    tallies = {position: _Tally() for position in positions}
    node: Any = object.__new__(Wide)
    node._grad = _ThroughGate(m, upstream) if op.gate else upstream
    node._edges = [(tally, op.slope(m, at, arguments)) for at, tally in tallies.items()]
    node.pass_back()
    return {at: tally._grad for at, tally in tallies.items() if tally._grad is not _Tally._grad}


def shares(node: Value, upstream: float) -> list[float]:
    """What each operand of `node` gains when the gradient `upstream` arrives; 0 for a number."""
    if node.op is None:
        return []
    operands = node.operands
    positions = [index for index, operand in enumerate(operands) if type(operand) is not float]
    gained = shares_over(FLOATS, node.op, node.held, node.out, upstream, positions)
    return [gained.get(index, 0.0) for index in range(len(operands))]


def edge_order(node: Value) -> Iterable[int]:
    """The operands' places, as `pass_back` takes them: a weighted sum goes product by product."""
    if node.op is not DOT:
        return range(len(node.operands))
    n = len(node.xs)
    return [*(index for term in range(n) for index in (term, n + term)), 2 * n]


def gradients(
    result: Value, upstream: float = 1.0, stop_at: Iterable[Value] = ()
) -> dict[Value, float]:
    """What one backward pass from `result` gives each Value behind it, starting from 0.

    `upstream` is the result's own gradient. The pass does not go on behind the nodes in `stop_at`.
    """
    totals: dict[Value, float] = defaultdict(float, {result: upstream})
    for node in reversed(computed_nodes(result, set(stop_at))):
        operands, gained = node.operands, shares(node, totals[node])
        for index in edge_order(node):
            if type(operands[index]) is not float:
                totals[operands[index]] += gained[index]
    return dict(totals)
