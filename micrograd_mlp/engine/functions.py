"""Functions of several Values."""

from collections.abc import Iterable, Mapping, Set
from functools import reduce
from math import isfinite
from typing import Any

from . import ieee, ops
from .checks import describe
from .op import Op, Rule
from .recording import is_recording, paused_threads
from .value import Value, apply, as_value, new_node, unrecorded

Operand = Value | float


def dot(ws: Iterable[Operand], xs: Iterable[Operand], bias: Operand = 0) -> Value:
    """The weighted sum `w1·x1 + … + wn·xn + bias`, as one node.

    >>> dot([Value(2.0), Value(-1.0)], [3, 4], bias=0.5).data
    2.5
    """
    ws, xs = as_sequence(ws, "the weights"), as_sequence(xs, "the inputs")
    inputs = tuple([as_value(x, "an input of dot") for x in xs])
    return weighted_sums([(*ws, bias)], inputs)[0]


def weighted_sums(rows: Iterable[tuple[Any, ...]], inputs: tuple[Value, ...]) -> list[Value]:
    """A `dot` for each row of `(*weights, bias)`. A layer's nodes share one copy of the inputs."""
    xs = tuple([x._data for x in inputs])
    sums = []
    for row in rows:
        if len(row) != len(xs) + 1:
            raise ValueError(f"{len(row) - 1} weight(s) need as many inputs, but got {len(xs)}")
        try:
            ws = tuple([w._data for w in row])
        except AttributeError:  # some are plain numbers
            row = tuple([as_value(w, "a weight or bias") for w in row])
            ws = tuple([w._data for w in row])
        out = ops.weighted_sum(ws, xs, ws[-1])
        if not isfinite(out):
            sums.append(apply(ops.DOT, *row[:-1], *inputs, row[-1]))
        elif paused_threads and not is_recording():
            sums.append(unrecorded(ops.DOT, ws[0], out))
        else:
            sums.append(new_node(ops.DOT, row, inputs, ws, xs, out))
    return sums


def maximum(a: Operand, b: Operand) -> Value:
    """The larger of two, as a node. The gradient goes to the winner; a tie splits it.

    >>> maximum(Value(-1.0), 0).data
    0.0
    """
    return apply(ops.MAXIMUM, a, b)


def minimum(a: Operand, b: Operand) -> Value:
    """The smaller of two, as a node. The gradient goes to the winner; a tie splits it.

    >>> minimum(Value(-1.0), 0).data
    -1.0
    """
    return apply(ops.MINIMUM, a, b)


def softmax(logits: Iterable[Operand]) -> list[Value]:
    """Probabilities in proportion to `exp(logit)`. It cannot overflow.

    >>> [p.data for p in softmax([Value(1000), Value(1000)])]
    [0.5, 0.5]
    """
    scores = [as_value(logit, "a logit") for logit in as_sequence(logits, "the logits")]
    if not scores:
        raise ValueError("softmax needs at least one logit")
    # Taking the same amount off every logit changes nothing, so no gradient goes that way.
    largest = apply(ops.DETACH, reduce(maximum, scores))
    shifted = [score - largest for score in scores]
    powers = [exponent.exp() for exponent in shifted]
    total = sum(powers[1:], powers[0])
    probabilities = [power / total for power in powers]
    for index, probability in enumerate(probabilities):
        probability._softmax = shifted, index, total
    return probabilities


def as_sequence(items: Any, what: str) -> list[Any] | tuple[Any, ...]:
    """A list, tuple, array or generator as a list or tuple."""
    if type(items) is list or type(items) is tuple:
        return items
    has_no_order = isinstance(items, (str, bytes, Set, Mapping))
    if has_no_order or not isinstance(items, Iterable) or getattr(items, "ndim", 1) != 1:
        raise TypeError(f"{what} must be a flat list, tuple or array, but got {describe(items)}")
    return list(items)


def _on_values(op: Op) -> Rule:
    def function(*operands: Any) -> Any:
        if op is ops.WHERE and not isinstance(operands[0], Value):
            return operands[1] if operands[0] else operands[2]
        if any(isinstance(operand, Value) for operand in operands):
            return apply(op, *operands)
        return ieee.forward(op, [float(operand) for operand in operands])

    return function


VALUES = ops.Namespace(_on_values)
"""The `m` that builds a graph. What depends on plain numbers alone stays a plain number."""
