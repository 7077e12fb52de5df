"""Functions of several Values."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import reduce
from typing import Any, NamedTuple

from . import ops
from .checks import as_float, describe
from .op import Op, Rule
from .row import Row
from .value import Operand, Value, WeightedSum, Wide, binary, checked, unary


class Constant(Value):
    """A plain number that took part in an operation."""

    __slots__ = ()


def as_value(operand: Any, what: str = "an operand") -> Value:
    """A Value as it is, and a number as a `Constant`."""
    return operand if isinstance(operand, Value) else Constant(as_float(operand, what))


def apply(op: Op, *given: Any) -> Value:
    """Any op on Values and plain numbers, as a new node."""
    if op is ops.DOT:
        n = len(given) // 2
        return dot(given[:n], given[n:-1], given[-1])
    what = f"an operand of {op.name}"
    operands: tuple[Any, ...] = tuple(
        [v if isinstance(v, Value) else as_float(v, what) for v in given]
    )
    if len(operands) > 2:
        held = tuple([v._data if isinstance(v, Value) else v for v in operands])
        return checked(Wide(op, operands, held))
    if len(operands) == 1:
        return unary(op)(as_value(operands[0]))
    a, b = operands
    is_reflected = isinstance(b, Value) and not isinstance(a, Value)
    return binary(op, reflected=True)(b, a) if is_reflected else binary(op)(as_value(a), b)


def dot(ws: Iterable[Operand], xs: Iterable[Operand], bias: Operand = 0) -> Value:
    """The weighted sum `w1·x1 + … + wn·xn + bias`, as one node.

    >>> dot([Value(2.0), Value(-1.0)], [3, 4], bias=0.5).data
    2.5
    """
    ws, xs = as_sequence(ws, "the weights"), as_sequence(xs, "the inputs")
    if len(ws) != len(xs):
        raise ValueError(f"{len(ws)} weight(s) need as many inputs, but got {len(xs)}")
    parameters = Row(tuple([as_value(w, "a weight or bias") for w in (*ws, bias)]))
    return checked(
        WeightedSum(parameters, Row(tuple([as_value(x, "an input of dot") for x in xs])))
    )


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
        vars(probability)["softmax"] = SoftmaxParts(index, shifted, powers, total)
    return probabilities


class SoftmaxParts(NamedTuple):
    """How a probability came about: it is `powers[position] / total`, each power `exp(logit)`."""

    position: int
    logits: Sequence[Value]
    """With the largest taken off each."""
    powers: Sequence[Value]
    total: Value


def softmax_parts(value: Value) -> SoftmaxParts | None:
    """None unless `value` is one of the results of `softmax`."""
    return getattr(value, "softmax", None)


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
        return op.forward(*map(float, operands))

    return function


VALUES = ops.Namespace(_on_values)
"""The `m` that builds a graph. What depends on plain numbers alone stays a plain number."""
