"""Arithmetic that gives inf or nan, as NumPy and PyTorch do, where Python's floats would raise.

The fast paths work on ordinary floats, and come here only when those have raised.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from . import ops
from .op import Op, Rule

FLOAT_ERRORS = (ArithmeticError, ValueError)


def _unbounded_power(a: float, b: float) -> float:
    if a < 0 and b % 1:
        return math.nan  # the true result is complex
    return math.copysign(math.inf, a) if b % 2 == 1 else math.inf


# What each op gives where Python refuses. For any other, such as sqrt(-1), that is nan.
_INSTEAD: dict[Op, Callable[..., float]] = {
    ops.DIV: lambda a, zero: a * math.copysign(math.inf, zero),
    ops.POW: _unbounded_power,
    ops.EXP: lambda x: math.inf,
    ops.EXPM1: lambda x: math.inf,
    ops.LOG: lambda x: -math.inf if x == 0 else math.nan,
    ops.LOG1P: lambda x: -math.inf if x == -1 else math.nan,
}


def forward(op: Op, numbers: Sequence[float]) -> float:
    """The result of `op` on these numbers."""
    if op.definition is not None:
        return evaluate(op.definition, numbers)
    try:
        return float(op.forward(*numbers))
    except FLOAT_ERRORS:
        return _INSTEAD[op](*numbers) if op in _INSTEAD else math.nan


def evaluate(formula: Rule, numbers: Sequence[float]) -> float:
    """The result of `formula(m, *numbers)`."""
    return float(formula(_NAMESPACE, *map(_Float, numbers)))


def slope(op: Op, index: int, numbers: Sequence[float]) -> float | None:
    """The local derivative for one operand, given `(*operands, out)`; None if it has none."""
    try:
        local = op.slope(ops.FLOATS, index, numbers)
    except FLOAT_ERRORS:
        local = op.slope(_NAMESPACE, index, [_Float(number) for number in numbers])
    return None if local is None else float(local)


def _calculate(op: Op, *numbers: float) -> _Float:
    return _Float(forward(op, [float(number) for number in numbers]))


def _operators(op: Op) -> tuple[Rule, Rule]:
    return lambda a, b: _calculate(op, a, b), lambda b, a: _calculate(op, a, b)


class _Float(float):
    """A float whose operators never raise, and never turn complex."""

    __add__, __radd__ = _operators(ops.ADD)
    __sub__, __rsub__ = _operators(ops.SUB)
    __mul__, __rmul__ = _operators(ops.MUL)
    __truediv__, __rtruediv__ = _operators(ops.DIV)
    __pow__, __rpow__ = _operators(ops.POW)

    def __neg__(self) -> _Float:
        return _calculate(ops.NEG, self)

    def __abs__(self) -> _Float:
        return _calculate(ops.ABS, self)


class _Namespace(ops.Namespace):
    """The first `m` that a user's own formula meets."""

    def __getattr__(self, name: str) -> Rule:
        raise TypeError(f"m has no function {name!r}, only {', '.join(sorted(vars(self)))}")


_NAMESPACE = _Namespace(lambda op: partial(_calculate, op))
