"""The op table: every operation, with its derivatives beside it. Each is written only here."""

import math
import operator
from collections.abc import Callable, Sequence
from math import inf, nan
from typing import TYPE_CHECKING, Any

from .op import BUILT_IN, Dot, Op, Rule, Sharpness, never_raising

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


def primitive(
    name: str,
    forward: Rule,
    *derivatives: Rule | None,
    gate: bool = False,
    sharp: Sharpness = "",
    otherwise: Rule | None = None,
) -> Op:
    """Add an op whose forward function works on floats. Where that raises, `otherwise` answers."""
    if otherwise:
        forward = never_raising(forward, otherwise, len(derivatives))
    return BUILT_IN.setdefault(name, Op(name, forward, derivatives, gate, sharp=sharp))


def comparison(name: str, test: Callable[[float, float], bool]) -> Op:
    """Add an op that gives 1 or 0, and passes no gradient."""
    return primitive(name, lambda a, b: 1.0 if test(a, b) else 0.0, None, None, sharp="kink")


def composite(
    name: str,
    definition: Rule,
    *derivatives: Rule | None,
    gate: bool = False,
    sharp: Sharpness = "",
) -> Op:
    """Add an op whose forward function is a formula over `m`. It needs no other code anywhere."""
    op = Op(
        name, lambda *numbers: definition(FLOATS, *numbers), derivatives, gate, definition, sharp
    )
    return BUILT_IN.setdefault(name, op)


# Arithmetic. Rules divide with `m.div`, which gives inf at 0, where `/` would raise.

ADD = primitive("add", operator.add, lambda m, a, b, out: 1.0, lambda m, a, b, out: 1.0)
SUB = primitive("sub", operator.sub, lambda m, a, b, out: 1.0, lambda m, a, b, out: -1.0)
MUL = primitive("mul", operator.mul, lambda m, a, b, out: b, lambda m, a, b, out: a)
DIV = primitive(
    "div",
    operator.truediv,
    lambda m, a, b, out: m.div(1, b),
    lambda m, a, b, out: m.div(-out, b),
    otherwise=lambda a, zero: a * math.copysign(inf, zero),
)
NEG = primitive("neg", operator.neg, lambda m, x, out: -1.0)
ABS = primitive("abs", abs, lambda m, x, out: m.sign(x), sharp="kink")  # at the kink: 0


def _unbounded_power(a: float, b: float) -> float:
    if a < 0 and b % 1:
        return nan  # the true result is complex
    return math.copysign(inf, a) if b % 2 == 1 else inf


POW = primitive(
    "pow",
    math.pow,
    # a⁰ is flat at a = 0, and so is 0ᵇ, but the formulas would give 0 × inf: there, use a = 1.
    lambda m, a, b, out: b * m.pow(m.where(b, a, m.where(a, a, 1)), b - 1),
    lambda m, a, b, out: out * m.log(m.where(m.equal(a, 0), 1, a)),
    otherwise=_unbounded_power,
)

# A neuron's weighted sum

ROUNDING = 2.0**-51
"""A product of two decimals is off by less than this share: each factor is rounded, and it is."""


def weighted_sum(parameters: Sequence[float], xs: Sequence[float], size: float = inf) -> float:
    """`w·x + b`, where `parameters` has the weights and then `b`. No partial sum exceeds `size`.

    On paper 0.2 + 0.7 - 0.9 is 0, and a step unit fires. Floats hold those decimals only nearly,
    and give -1e-16. So a sum within the rounding of its terms is 0. Whole numbers are exact.
    """
    total: float = sum(map(operator.mul, parameters, xs, strict=False), parameters[-1])
    if 0 < abs(total) <= ROUNDING * size:
        terms = zip(parameters, (*xs, 1.0), strict=True)
        if abs(total) <= ROUNDING * sum(abs(w * x) for w, x in terms if w % 1 or x % 1) < inf:
            return 0.0
    return total


def _dot(*numbers: float) -> float:
    n = len(numbers) // 2
    return weighted_sum((*numbers[:n], numbers[-1]), numbers[n:-1])


DOT = BUILT_IN["dot"] = Dot("dot", _dot, ())

# Functions

EXP = primitive("exp", math.exp, lambda m, x, out: out, otherwise=lambda x: inf)
EXPM1 = primitive("expm1", math.expm1, lambda m, x, out: m.exp(x), otherwise=lambda x: inf)
LOG = primitive(
    "log", math.log, lambda m, x, out: m.div(1, x), otherwise=lambda x: -inf if x == 0 else nan
)
LOG1P = primitive(
    "log1p",
    math.log1p,
    lambda m, x, out: m.div(1, 1 + x),
    otherwise=lambda x: -inf if x == -1 else nan,
)
SQRT = primitive("sqrt", math.sqrt, lambda m, x, out: m.div(0.5, out), otherwise=lambda x: nan)
SIN = primitive("sin", math.sin, lambda m, x, out: m.cos(x), otherwise=lambda x: nan)
COS = primitive("cos", math.cos, lambda m, x, out: -m.sin(x), otherwise=lambda x: nan)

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
    sharp="kink",
)
STEP = primitive(
    "step",
    lambda x: 1.0 if x >= 0 else 0.0 if x < 0 else x,
    lambda m, x, out: 0.0,  # at the jump too
    gate=True,
    sharp="jump",
)
SIGN_STEP = composite(
    "sign_step", lambda m, x: 2 * m.step(x) - 1, lambda m, x, out: 0.0, gate=True, sharp="jump"
)
LEAKY_RELU = composite(
    "leaky_relu",
    lambda m, x, alpha: m.where(m.greater(x, 0), x, alpha * x),
    lambda m, x, alpha, out: m.where(m.greater(x, 0), 1.0, alpha),  # at the kink: alpha
    lambda m, x, alpha, out: _left_of_0(m, x),
    sharp="kink",
)
ELU = composite(  # at the kink: alpha
    "elu",
    lambda m, x, alpha: m.where(m.greater(x, 0), x, alpha * m.expm1(_left_of_0(m, x))),
    lambda m, x, alpha, out: m.where(m.greater(x, 0), 1.0, alpha * m.exp(_left_of_0(m, x))),
    lambda m, x, alpha, out: m.expm1(_left_of_0(m, x)),
    sharp="kink",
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
    sharp="kink",
)
MINIMUM = primitive(
    "minimum",
    lambda a, b: a if a <= b or math.isnan(a) else b,
    lambda m, a, b, out: _share(m, b, a),
    lambda m, a, b, out: _share(m, a, b),
    gate=True,
    sharp="kink",
)
WHERE = primitive(
    "where",
    lambda condition, a, b: a if condition else b,
    None,
    lambda m, condition, a, b, out: m.where(condition, 1.0, 0.0),
    lambda m, condition, a, b, out: m.where(condition, 0.0, 1.0),
    gate=True,
)

# Binary cross-entropy, of a probability `p` or of the `z` behind a sigmoid, for the target `t`


def _is_probability(m: Namespace, p: Any) -> Any:
    return m.greater_equal(p, 0) * m.less_equal(p, 1)


def _bce_of_probability(m: Namespace, p: Any, t: Any) -> Any:
    # A term whose weight is 0 is 0, even where its logarithm is not finite.
    loss = -t * m.log(m.where(t, p, 1)) - (1 - t) * m.log1p(-m.where(1 - t, p, 0))
    return m.where(_is_probability(m, p) * _is_probability(m, t), loss, nan)


def _bce_of_logit(m: Namespace, z: Any, t: Any) -> Any:
    return m.where(_is_probability(m, t), m.relu(z) - z * t + m.log1p(m.exp(-abs(z))), nan)


BCE = composite(
    "bce",
    _bce_of_probability,
    lambda m, p, t, out: m.div(1 - t, m.where(1 - t, 1 - p, 1)) - m.div(t, m.where(t, p, 1)),
    lambda m, p, t, out: m.log1p(-p) - m.log(p),
)
SIGMOID_BCE = composite(
    "sigmoid_bce", _bce_of_logit, lambda m, z, t, out: m.sigmoid(z) - t, lambda m, z, t, out: -z
)

# Ops that pass no gradient

SIGN = primitive("sign", lambda x: 1.0 if x > 0 else -1.0 if x < 0 else x, None, sharp="jump")
DETACH = composite("detach", lambda m, x: x, None)
GREATER = comparison("greater", operator.gt)
GREATER_EQUAL = comparison("greater_equal", operator.ge)
LESS = comparison("less", operator.lt)
LESS_EQUAL = comparison("less_equal", operator.le)
EQUAL = comparison("equal", operator.eq)
NOT_EQUAL = comparison("not_equal", operator.ne)

FLOATS = Namespace(lambda op: op.forward)

SYMBOLS = {ADD: "+", SUB: "-", MUL: "*", DIV: "/", POW: "**", NEG: "-"}
