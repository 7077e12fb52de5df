"""The forward function of each primitive, on a whole vector at once.

The C library's `exp` and `log` take one number at a time, so they are written out here, to within
a few units in the last place. Every function lets a nan through.
"""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ....engine import ops
from ....engine.op import Op
from .code import Register

_LN2_HIGH = 0.6931471803691238  # ends in zeros, so its whole multiples are exact
_LN2_LOW = 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, and leaves that in the lowest bits
_BITS_OF_SQRT_HALF = 0x3FE6A09E667F3BCD
_PADE = [math.comb(6, n) / math.perm(12, n) for n in range(7)]

LONG_CHAINS = (ops.EXP, ops.EXPM1, ops.TANH, ops.SIGMOID)


def multiply_add(a: Register, b: Any, c: Any) -> Register:
    """`a·b + c`, in one step where the processor has one."""
    return a.code.intrinsic("fmuladd", a, b, c)


def _where(test: Register, a: Any, b: Any) -> Register:
    return test.code.select(test, a, b)


def _polynomial(x: Register, coefficients: Sequence[Any]) -> Any:
    """By Estrin's scheme: neighbouring terms are paired, so few steps wait for one another."""
    terms = list(coefficients)
    while len(terms) > 1:
        pairs = [multiply_add(x, b, a) for a, b in zip(terms[::2], terms[1::2], strict=False)]
        terms, x = pairs + terms[2 * len(pairs) :], x * x
    return terms[0]


def _reduced(x: Register) -> tuple[Register, Register]:
    """A whole `k` and a small `r`, with `eˣ = 2ᵏ·eʳ`. `k` is in the lowest 32 bits."""
    shifted = multiply_add(x, 1 / math.log(2), _ROUNDER)
    k = shifted - _ROUNDER
    r = multiply_add(k, -_LN2_LOW, multiply_add(k, -_LN2_HIGH, x))
    return shifted.converted("bitcast", "i64"), r


def _expm1_of_small(r: Register) -> Register:
    series = _polynomial(r, [1 / math.factorial(n) for n in range(2, 14)])
    return multiply_add(r * r, series, r)


def _power_of_two(k: Register) -> Register:
    power: Register = (k + 1023) << 52
    return power.converted("bitcast", "double")


def _clipped(x: Register, low: float, high: float) -> Register:
    x = _where(x < low, low, x)
    return _where(x > high, high, x)


def _scaled(x: Register, k: Register) -> Any:
    """`x·2ᵏ`, in two steps, since `2ᵏ` itself may not fit in a float."""
    half = k >> 1
    return x * _power_of_two(half) * _power_of_two(k - half)


def _exp(x: Register) -> Any:
    k, r = _reduced(_clipped(x, -750.0, 710.0))
    return _scaled(_expm1_of_small(r) + 1.0, k)


def _expm1(x: Register) -> Register:
    k, r = _reduced(_clipped(x, -40.0, 40.0))
    power = _power_of_two(k)
    moderate = multiply_add(power, _expm1_of_small(r), power - 1.0)
    return _where(x.equals(0.0), x, _where(x > 40.0, _exp(x), moderate))


def _exp_as_fraction(x: Register) -> tuple[Register, Any, Any]:
    """`2ᵏ`, `even` and `odd`, with `eˣ = 2ᵏ·(even + odd) / (even - odd)`: Padé's approximation.

    It takes half the terms of the series, and is for a function that has to divide anyway.
    """
    k, r = _reduced(x)
    even, odd = (_polynomial(r * r, _PADE[start::2]) for start in (0, 1))
    return _power_of_two(k), even, r * odd


def _tanh(x: Register) -> Register:
    size = abs(x)
    power, even, odd = _exp_as_fraction(_where(size > 20.0, 40.0, size + size))
    more, less = power + 1.0, power - 1.0
    is_near_one = size > 0.55  # there, find the small gap to 1, so that only one step rounds
    above = _where(is_near_one, 2.0 * (odd - even), multiply_add(even, less, odd * more))
    quotient = above / multiply_add(even, more, odd * less)
    return x.code.intrinsic("copysign", quotient + _where(is_near_one, 1.0, 0.0), x)


def _sigmoid(x: Register) -> Any:
    small = _exp(-abs(x))
    return _where(x >= 0.0, 1.0, small) / (small + 1.0)


def _log(x: Register) -> Register:
    is_tiny = x < sys.float_info.min
    bits = _where(is_tiny, x * 2.0**54, x).converted("bitcast", "i64")
    exponent = (bits - _BITS_OF_SQRT_HALF) >> 52
    m = (bits - (exponent << 52)).converted("bitcast", "double")  # x = 2ᵏ·m, with m near 1
    k = exponent.converted("trunc", "i32").converted("sitofp", "double")
    k = k - _where(is_tiny, 54.0, 0.0)
    s = (m - 1.0) / (m + 1.0)  # log(m) = 2·atanh(s)
    series = _polynomial(s * s, [2 / n for n in range(3, 23, 2)])
    small = multiply_add(s * s * s, series, multiply_add(k, _LN2_LOW, s + s))
    result = _where(x < math.inf, multiply_add(k, _LN2_HIGH, small), x)
    return _where(x <= 0.0, _where(x < 0.0, math.nan, -math.inf), result)


def _log1p(x: Register) -> Any:
    rounded = x + 1.0
    correction = (x - (rounded - 1.0)) / rounded  # for what that sum lost
    logarithm = _log(rounded) + _where(abs(correction) < 1.0, correction, 0.0)
    return _where(x.equals(0.0), x, logarithm)


def _as_number(compare: Callable[[Any, Any], Any]) -> Callable[..., Register]:
    return lambda a, b: _where(compare(a, b), 1.0, 0.0)


def apply_primitive(op: Op, *operands: Register) -> Any:
    """LLVM knows any that is not listed here, such as `sqrt` or `sin`, by the op's own name."""
    if op in _WRITTEN_OUT:
        return _WRITTEN_OUT[op](*operands)
    return operands[0].code.intrinsic(op.name, *operands)


_WRITTEN_OUT: dict[Op, Callable[..., Any]] = {
    ops.ADD: operator.add,
    ops.SUB: operator.sub,
    ops.NEG: operator.neg,
    ops.MUL: operator.mul,
    ops.DIV: operator.truediv,
    ops.ABS: abs,
    ops.EXP: _exp,
    ops.EXPM1: _expm1,
    ops.LOG: _log,
    ops.LOG1P: _log1p,
    ops.TANH: _tanh,
    ops.SIGMOID: _sigmoid,
    ops.RELU: lambda x: _where(x <= 0.0, 0.0, x),
    ops.STEP: lambda x: _where(x >= 0.0, 1.0, _where(x < 0.0, 0.0, x)),
    ops.MAXIMUM: lambda a, b: _where((a >= b) | a.differs(a), a, b),
    ops.MINIMUM: lambda a, b: _where((a <= b) | a.differs(a), a, b),
    ops.WHERE: lambda test, a, b: _where(test.differs(0.0), a, b),
    ops.SIGN: lambda x: _where(x > 0.0, 1.0, _where(x < 0.0, -1.0, x)),
    ops.GREATER: _as_number(operator.gt),
    ops.GREATER_EQUAL: _as_number(operator.ge),
    ops.LESS: _as_number(operator.lt),
    ops.LESS_EQUAL: _as_number(operator.le),
    ops.EQUAL: _as_number(Register.equals),
    ops.NOT_EQUAL: _as_number(Register.differs),
}
