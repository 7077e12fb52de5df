"""Gradients as Values: the backward pass, itself recorded, so that it can be differentiated."""

from collections.abc import Iterable
from typing import Any

from .backward import computed_nodes
from .checks import describe
from .functions import VALUES, as_sequence
from .recording import refuse_unrecorded
from .shares import shares_over
from .value import Unrecorded, Value


def grad(result: Value, inputs: Iterable[Value]) -> list[Value]:
    """The derivative of `result` for each of `inputs`, as Values. No `.grad` is touched.

    >>> x = Value(2.0)
    >>> (slope,) = grad(x**3, [x])
    >>> (curvature,) = grad(slope, [x])
    >>> slope.data, curvature.data
    (12.0, 12.0)
    """
    inputs = as_sequence(inputs, "the inputs of grad")
    for value in (result, *inputs):
        if not isinstance(value, Value):
            raise TypeError(f"grad works on Values, but got {describe(value)}")
    if isinstance(result, Unrecorded):
        refuse_unrecorded(result)

    nodes = computed_nodes(result)
    wanted = set(inputs)  # and then all that depends on them
    for node in nodes:
        if not wanted.isdisjoint(node.operands):
            wanted.add(node)

    totals: dict[Value, Any] = {result: 1.0}
    for node in reversed(nodes):
        if node not in totals or node.op is None:
            continue
        operands = node.operands
        *held, out = map(as_it_was, (*operands, node), (*node.held, node.out), strict=True)
        positions = [index for index, operand in enumerate(operands) if operand in wanted]
        for index, share in shares_over(
            VALUES, node.op, held, out, totals[node], positions
        ).items():
            operand = operands[index]
            totals[operand] = totals[operand] + share if operand in totals else share

    gradients = [totals.get(value, 0.0) for value in inputs]
    return [total if isinstance(total, Value) else Value(total) for total in gradients]


def as_it_was(value: Any, number: float) -> Any:
    """`value`, or a stand-in that holds its old number if `.data` has been assigned since."""
    if type(value) is float or value._data is number or value._data == number:
        return value
    stand_in = Value(number) + 0.0
    stand_in._a = value  # the gradient still goes to it
    return stand_in
