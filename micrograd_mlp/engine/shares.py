"""Asking the chain rule what it would do, without touching any `.grad`.

Each function here runs a node's own `pass_back`, on a stand-in whose operands only keep count. So
the debugger, pictures, higher derivatives and the compiler have no chain rule of their own.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from .backward import computed_nodes
from .functions import kind_of_node
from .op import Op
from .ops import FLOATS, Namespace
from .value import Binary, Value, WeightedSum


class _Tally:
    """Stands in for an operand. One is also the zero that they start from, for any `m`."""

    __slots__ = ("_grad",)
    _grad: Any

    def __add__(self, share: Any) -> Any:
        return share


_NOTHING = _Tally()


def shares_over(
    m: Namespace, op: Op, held: Sequence[Any], out: Any, upstream: Any, positions: Iterable[int]
) -> dict[int, Any]:
    """What the operands at `positions` gain when `upstream` arrives, on the numbers of `m`.

    One that gains nothing, as behind a comparison, is left out.
    """
    kind = kind_of_node(op)
    tallies = {position: _Tally() for position in positions}
    spare = _Tally()
    for tally in (spare, *tallies.values()):
        tally._grad = _NOTHING
    # A plain number gets no share. A weighted sum has none, so what is not asked for goes spare.
    unasked = spare if kind is WeightedSum else 0.0
    operands = [tallies.get(position, unasked) for position in range(len(held))]

    node: Any = object.__new__(kind)
    node.out, node._grad = out, upstream
    if kind is WeightedSum:
        n = len(held) // 2
        node.parameters, node.xs = [*operands[:n], operands[-1]], operands[n:-1]
        node.parameters_held, node.xs_held = held[:n], held[n:-1]
    elif kind is Binary:
        node.op, (node.a, node.b), (node.x, node.y) = op, operands, held
    else:
        node.op, node.operands, node.held = op, operands, held
    node.pass_back(m)
    return {position: t._grad for position, t in tallies.items() if t._grad is not _NOTHING}


def shares(node: Value, upstream: float) -> list[float]:
    """What each operand of `node` gains when the gradient `upstream` arrives; 0 for a number."""
    if node.op is None:
        return []
    operands = node.operands
    positions = [index for index, operand in enumerate(operands) if type(operand) is not float]
    gained = shares_over(FLOATS, node.op, node.held, node.out, upstream, positions)
    return [gained.get(index, 0.0) for index in range(len(operands))]


def gradients(result: Value) -> dict[Value, float]:
    """What one backward pass from `result` gives each Value behind it, starting from 0."""
    totals: dict[Value, float] = defaultdict(float, {result: 1.0})
    for node in reversed(computed_nodes(result)):
        for operand, share in zip(node.operands, shares(node, totals[node]), strict=True):
            if type(operand) is not float:
                totals[operand] += share
    return dict(totals)
