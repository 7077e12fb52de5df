"""Adding an operation of one's own."""

import inspect
from collections.abc import Sequence
from functools import partial
from typing import Any

from .checks import describe
from .functions import apply
from .op import USER_DEFINED, Op, Rule
from .operators import Operators
from .ops import FLOATS, Namespace
from .value import Value


class CustomOp:
    """What `define_op` returns: call it on Values as you would any function."""

    def __init__(self, op: Op) -> None:
        self.op = op
        self.__name__ = op.name

    def __call__(self, *operands: Value | float) -> Value:
        name, rules = self.op.name, self.op.derivatives
        if len(operands) != len(rules):
            raise TypeError(f"{name} takes {len(rules)} operand(s), but got {len(operands)}")
        for position, (operand, rule) in enumerate(zip(operands, rules, strict=True), 1):
            if rule is None and isinstance(operand, Value):
                raise TypeError(
                    f"operand {position} of {name} has no derivative, so it must be a number: "
                    "pass its .data, or give define_op a rule for it"
                )
        return apply(self.op, *operands)

    def __repr__(self) -> str:
        return f"<op {self.op.name!r}>"


def define_op(name: str, forward: Rule, derivatives: Sequence[Rule | None]) -> CustomOp:
    """Make a new operation, which can be differentiated, drawn, stepped through and compiled.

    `forward(m, *operands)` gives the result. `derivatives` holds, for each operand, its local
    derivative `rule(m, *operands, out)`, or None for a setting that is always a plain number.
    Write both with arithmetic and the functions of `m`, and choose with `m.where`, not `if`.

    >>> cube = define_op("cube", lambda m, x: x**3, [lambda m, x, out: 3 * x**2])
    >>> x = Value(2.0)
    >>> cube(x).backward()
    >>> x.grad
    12.0
    """
    if not isinstance(name, str) or not name:
        raise TypeError(f"an op's name must be some text, but got {describe(name)}")
    if not isinstance(derivatives, (list, tuple)) or not derivatives:
        raise TypeError(f"derivatives must be a list with one rule for each operand of {name}")
    operands = [f"x{position}" for position in range(1, len(derivatives) + 1)]
    _check_signature(forward, f"the forward function of {name}", ["m", *operands])
    for rule in filter(None, derivatives):
        _check_signature(rule, f"each derivative of {name}", ["m", *operands, "out"])

    rules = tuple(rule and _never_raising(rule) for rule in derivatives)
    op = Op(name, lambda *numbers: _evaluate(forward, numbers), rules, definition=forward)
    USER_DEFINED[name] = op
    return CustomOp(op)


def _check_signature(function: Any, what: str, parameters: list[str]) -> None:
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError, ValueError:
        raise TypeError(
            f"{what} must be a function of ({', '.join(parameters)}), "
            "with one operand for each entry of derivatives"
        ) from None


def _never_raising(rule: Rule) -> Rule:
    return lambda m, *numbers: _evaluate(rule, numbers) if m is FLOATS else rule(m, *numbers)


def _evaluate(formula: Rule, numbers: Sequence[float]) -> float:
    return float(formula(_NAMESPACE, *map(_Float, numbers)))


class _Float(Operators, float):  # type: ignore[misc]
    """On this, a user's `1 / x` or `x ** 0.5` gives inf or nan, and never raises or is complex."""

    @classmethod
    def apply(cls, op: Op, *operands: Any) -> _Float:
        return cls(op.forward(*map(float, operands)))


class _Namespace(Namespace):
    """The first `m` that a user's own formula meets."""

    def __getattr__(self, name: str) -> Rule:
        refusal = AttributeError if name.startswith("_") else TypeError
        raise refusal(f"m has no function {name!r}, only {', '.join(sorted(vars(self)))}")


_NAMESPACE = _Namespace(lambda op: partial(_Float.apply, op))
