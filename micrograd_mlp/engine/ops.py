"""The op table: every operation, with its derivatives beside it. Each is written only here."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .op import BUILT_IN, Op, Rule, WeightedSum

LEAKY_RELU_ALPHA = 0.01
ELU_ALPHA = 1.0


class Namespace:
    """The `m` of a rule: each op of the table as a function, on one kind of number."""

    def __init__(self, function_for: Callable[[Op], Rule]) -> None:
        for name, op in BUILT_IN.items():
            setattr(self, name, function_for(op))
        leaky_relu, elu = function_for(LEAKY_RELU), function_for(ELU)
        self.leaky_relu: Rule = lambda x, alpha=LEAKY_RELU_ALPHA: leaky_relu(x, alpha)
        self.elu: Rule = lambda x, alpha=ELU_ALPHA: elu(x, alpha)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Rule: ...


def primitive(name: str, forward: Rule, *derivatives: Rule | None, gate: bool = False) -> Op:
    """Add an op whose forward function works on floats."""
    return BUILT_IN.setdefault(name, Op(name, forward, derivatives, gate))


def linear(name: str, forward: Rule, slope_a: float, slope_b: float) -> Op:
    """Add a primitive of two operands whose derivatives are plain numbers."""
    rules = (lambda m, a, b, out: slope_a, lambda m, a, b, out: slope_b)
    return BUILT_IN.setdefault(name, Op(name, forward, rules, fixed_slopes=(slope_a, slope_b)))


def composite(name: str, definition: Rule, *derivatives: Rule | None) -> Op:
    """Add an op whose forward function is a formula over `m`."""
    op = Op(name, lambda *numbers: definition(FLOATS, *numbers), derivatives, False, definition)
    return BUILT_IN.setdefault(name, op)


# Arithmetic


def _pow_slope_for_base(m: Namespace, a: Any, b: Any, out: Any) -> Any:
    # a⁰ is flat at a = 0 too, where the formula would give 0 × inf: there, use another base.
    both_zero = m.where(m.equal(b, 0), m.equal(a, 0), 0)
    return b * m.pow(m.where(both_zero, 1, a), b - 1)


def _pow_slope_for_exponent(m: Namespace, a: Any, b: Any, out: Any) -> Any:
    # 0ᵇ is flat, where the formula would give 0 × log(0).
    return out * m.log(m.where(m.equal(a, 0), 1, a))


def weighted_sum(ws: Sequence[float], xs: Sequence[float], bias: float) -> float:
    total: float = sum(map(operator.mul, ws, xs, strict=False), bias)
    return total


def _dot(*numbers: float) -> float:
    n = len(numbers) // 2
    return weighted_sum(numbers[:n], numbers[n:], numbers[-1])


ADD = linear("add", operator.add, 1.0, 1.0)
SUB = linear("sub", operator.sub, 1.0, -1.0)
NEG = primitive("neg", operator.neg, lambda m, x, out: -1.0)
MUL = primitive("mul", operator.mul, lambda m, a, b, out: b, lambda m, a, b, out: a)
DIV = primitive("div", operator.truediv, lambda m, a, b, out: 1 / b, lambda m, a, b, out: -out / b)
POW = primitive("pow", math.pow, _pow_slope_for_base, _pow_slope_for_exponent)
ABS = primitive("abs", abs, lambda m, x, out: m.sign(x))  # at the kink: 0
DOT = BUILT_IN["dot"] = WeightedSum("dot", _dot, ())

# Functions

EXP = primitive("exp", math.exp, lambda m, x, out: out)
EXPM1 = primitive("expm1", math.expm1, lambda m, x, out: m.exp(x))
LOG = primitive("log", math.log, lambda m, x, out: 1 / x)
LOG1P = primitive("log1p", math.log1p, lambda m, x, out: 1 / (1 + x))
SQRT = primitive("sqrt", math.sqrt, lambda m, x, out: 0.5 / out)
SIN = primitive("sin", math.sin, lambda m, x, out: m.cos(x))
COS = primitive("cos", math.cos, lambda m, x, out: -m.sin(x))

# Activations. Each lets a nan through, so that no mistake hides behind a plausible number.


def _sigmoid(x: float) -> float:
    small = math.exp(-abs(x))  # cannot overflow
    return (1.0 if x >= 0 else small) / (1 + small)


def _left_of_0(m: Namespace, x: Any) -> Any:
    """Both sides of a `where` are computed, and the side not taken must not overflow."""
    return m.where(m.greater(x, 0), 0.0, x)


TANH = primitive("tanh", math.tanh, lambda m, x, out: 1 - out * out)
SIGMOID = primitive("sigmoid", _sigmoid, lambda m, x, out: out * (1 - out))
RELU = primitive(
    "relu",
    lambda x: 0.0 if x <= 0 else x,
    lambda m, x, out: m.where(m.less_equal(x, 0), 0.0, 1.0),  # at the kink: 0
    gate=True,
)
STEP = primitive(
    "step",
    lambda x: 1.0 if x >= 0 else 0.0 if x < 0 else x,
    lambda m, x, out: 0.0,  # at the jump too
    gate=True,
)
LEAKY_RELU = composite(
    "leaky_relu",
    lambda m, x, alpha: m.where(m.greater(x, 0), x, alpha * x),
    lambda m, x, alpha, out: m.where(m.greater(x, 0), 1.0, alpha),  # at the kink: alpha
    lambda m, x, alpha, out: _left_of_0(m, x),
)
ELU = composite(  # at the kink: alpha
    "elu",
    lambda m, x, alpha: m.where(m.greater(x, 0), x, alpha * m.expm1(_left_of_0(m, x))),
    lambda m, x, alpha, out: m.where(m.greater(x, 0), 1.0, alpha * m.exp(_left_of_0(m, x))),
    lambda m, x, alpha, out: m.expm1(_left_of_0(m, x)),
)

# Choices


def _share(m: Namespace, mine: Any, other: Any) -> Any:
    """How much of the gradient goes to `mine` when the larger one wins. A tie splits it."""
    return m.where(m.less(mine, other), 0.0, m.where(m.equal(mine, other), 0.5, 1.0))


MAXIMUM = primitive(
    "maximum",
    lambda a, b: a if a >= b or math.isnan(a) else b,
    lambda m, a, b, out: _share(m, a, b),
    lambda m, a, b, out: _share(m, b, a),
    gate=True,
)
MINIMUM = primitive(
    "minimum",
    lambda a, b: a if a <= b or math.isnan(a) else b,
    lambda m, a, b, out: _share(m, b, a),
    lambda m, a, b, out: _share(m, a, b),
    gate=True,
)
WHERE = primitive(
    "where",
    lambda condition, a, b: a if condition else b,
    None,
    lambda m, condition, a, b, out: m.where(condition, 1.0, 0.0),
    lambda m, condition, a, b, out: m.where(condition, 0.0, 1.0),
    gate=True,
)

# Ops that pass no gradient. A comparison gives 1 or 0.

SIGN = primitive("sign", lambda x: 1.0 if x > 0 else -1.0 if x < 0 else x, None)
DETACH = composite("detach", lambda m, x: x, None)
GREATER = primitive("greater", operator.gt, None, None)
GREATER_EQUAL = primitive("greater_equal", operator.ge, None, None)
LESS = primitive("less", operator.lt, None, None)
LESS_EQUAL = primitive("less_equal", operator.le, None, None)
EQUAL = primitive("equal", operator.eq, None, None)
NOT_EQUAL = primitive("not_equal", operator.ne, None, None)

FLOATS = Namespace(lambda op: op.forward)

SYMBOLS = {ADD: "+", SUB: "-", MUL: "*", DIV: "/", POW: "**", NEG: "-"}
