"""A calculation written out twice, in symbols and in numbers: `1 - y² = 1 - 0.4621² ≈ 0.7864`.

A derivative's formula is stored nowhere. It appears when the op's rule, the same one that
`backward` calls on floats, is called on `Quantity`s, which write down what is done to them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...engine import ops
from ...engine.op import Op, Rule
from ...engine.operators import Operators
from ...graph.formulas import SUM, Formula, atom, formula
from ...graph.text import is_exact, number

type Given = tuple[str | None, float]
"""A name and its number. A plain number has no name."""

_MOST_TERMS = 6
_DIGITS = (4, 5, 6, 8, 10, 13, 17)
_CLOSE_ENOUGH = 2e-3
_OPPOSITE = {
    ops.GREATER: ops.LESS_EQUAL,
    ops.LESS: ops.GREATER_EQUAL,
    ops.EQUAL: ops.NOT_EQUAL,
}
_OPPOSITE |= {opposite: op for op, opposite in _OPPOSITE.items()}
_CHANGES_NOTHING = {ops.ADD: 0, ops.SUB: 0, ops.MUL: 1, ops.DIV: 1, ops.POW: 1}


def application(op: Op, operands: Sequence[Given], result: float) -> str:
    """`op` at work on its operands.

    >>> application(ops.DIV, [("a", 1.0), (None, 3.0)], 1 / 3)
    'a / 3 = 1 / 3 ≈ 0.3333'
    """
    return worked(lambda m, *given: _written(op, given), operands, result)


def in_symbols(op: Op, operands: Sequence[Given], index: int) -> str:
    """`op` on its operands' names. Of a long weighted sum, only the term with operand `index`."""
    names, n = [atom(name or number(x)) for name, x in operands], len(operands) // 2
    if op is not ops.DOT or n <= _MOST_TERMS:
        return formula(op, names).text
    if index == 2 * n:
        return f"… + {names[index]}"
    return f"… + {formula(ops.MUL, [names[index % n], names[n + index % n]])} + …"


def derivative(rule: Rule, arguments: Sequence[Given], local: float) -> str:
    """The local derivative that `rule(m, *arguments)` gives; its number alone if that is another.

    >>> derivative(ops.RELU.derivatives[0], [("z", -2.0), ("y", 0.0)], 0.0)
    '0, since z ≤ 0 (-2 ≤ 0)'
    """
    try:
        is_the_rule = _agree(_calculated(rule, arguments).exact, local, _CLOSE_ENOUGH)
    except TypeError, AttributeError:  # a user's rule that works on floats alone has no formula
        is_the_rule = False
    return worked(rule, arguments, local) if is_the_rule else number(local)


def symbols_of(rule: Rule, given: Sequence[Given]) -> str:
    """`rule(m, *given)` in symbols alone."""
    return _calculated(rule, given).symbols.text


def total(terms: Sequence[Quantity]) -> Quantity:
    """Their sum. Of many, it writes the first and the last."""
    if len(terms) <= _MOST_TERMS:
        return sum(terms[1:], terms[0])
    first, last = terms[0], terms[-1]
    return Quantity(
        Formula(f"{first.symbols} + … + {last.symbols}", SUM),
        Formula(f"{first.figures} + … + {last.figures}", SUM),
        sum(term.exact for term in terms),
        sum(term.from_figures for term in terms),
    )


def equals(x: float) -> str:
    """`= 0.5`, or `≈ 0.3333` where the digits shown are not all."""
    return f"{'=' if is_exact(x) else '≈'} {number(x)}"


def worked(rule: Rule, given: Sequence[Given], result: float) -> str:
    """`rule(m, *given)` in symbols, in numbers, and as its result.

    The numbers get more digits until a reader who works from them finds the same result. If none
    would, as when a probability has rounded to 1, they are left out.
    """
    for digits in _DIGITS:
        found = _calculated(rule, given, digits)
        if _agree(found.from_figures, result, _CLOSE_ENOUGH):
            break
    else:
        return f"{found.symbols} {equals(result)}"
    symbols, figures, shown = found.symbols.text, found.figures.text, number(result)
    if figures == shown:
        text = shown if symbols == shown else f"{symbols} {equals(result)}"
    else:
        sign = "=" if _agree(found.from_figures, float(shown), 1e-12) else "≈"
        text = " = ".join(dict.fromkeys([symbols, figures])) + f" {sign} {shown}"
    return f"{text}, since {' and '.join(found.reasons)}" if found.reasons else text


def _calculated(rule: Rule, given: Sequence[Given], digits: int = 4) -> Quantity:
    return _lift(rule(_QUANTITIES, *[Quantity.of(name, x, digits) for name, x in given]))


def _agree(a: float, b: float, tolerance: float) -> bool:
    return math.isclose(a, b, rel_tol=tolerance) or (math.isnan(a) and math.isnan(b))


@dataclass(frozen=True, eq=False)
class Quantity(Operators):
    """A number, and how it came about."""

    symbols: Formula
    figures: Formula
    exact: float
    from_figures: float
    """What a reader gets who works from the rounded figures."""
    is_plain: bool = False
    """Whether it is a plain number, with no name in it."""
    reasons: tuple[str, ...] = ()
    """The conditions that chose this formula over another."""
    compares: tuple[Op, Quantity, Quantity] | None = None

    @classmethod
    def of(cls, name: str | None, x: float, digits: int = 4) -> Quantity:
        shown = number(x, digits)
        rounded = math.copysign(float(shown), x)  # 1 / -0.0 is -inf
        return cls(atom(name or shown), atom(shown), x, rounded, is_plain=not name)

    @classmethod
    def apply(cls, op: Op, *operands: Any) -> Quantity:
        return _simplified(op, *operands)

    def __bool__(self, *_: object) -> bool:
        raise TypeError("a formula cannot show a choice that is made without m.where")

    __eq__ = __bool__


def _lift(x: Quantity | float) -> Quantity:
    return x if isinstance(x, Quantity) else Quantity.of(None, float(x))


def _formula(op: Op, operands: Sequence[Formula]) -> Formula:
    n = len(operands) // 2
    if op is not ops.DOT or n <= _MOST_TERMS:
        return formula(op, operands)
    start = formula(op, [*operands[:2], *operands[n : n + 2]])
    end = formula(op, [operands[n - 1], *operands[2 * n - 1 :]])
    return formula(ops.ADD, [Formula(f"{start} + …", SUM), end])


def _written(op: Op, operands: Sequence[Quantity]) -> Quantity:
    no_bias = [0.0] if op is ops.DOT and len(operands) % 2 == 0 else []
    return Quantity(
        _formula(op, [q.symbols for q in operands]),
        _formula(op, [q.figures for q in operands]),
        op.forward(*[q.exact for q in operands], *no_bias),
        op.forward(*[q.from_figures for q in operands], *no_bias),
        compares=(op, operands[0], operands[1]) if op in _OPPOSITE else None,
    )


def _simplified(op: Op, *given: Any) -> Quantity:
    """`op` as a person would write it: `2·x` for `2·x^(2 - 1)`, and `y²` for `y·y`."""
    operands = [_lift(x) for x in given]
    if op is ops.WHERE:
        return _chosen(*operands)
    a, b = operands[0], operands[-1]
    if all(q.is_plain for q in operands):
        found = _lift(op.forward(*[q.exact for q in operands]))
    elif b.is_plain and b.exact == _CHANGES_NOTHING.get(op):
        found = a
    elif a.is_plain and a.exact == _CHANGES_NOTHING.get(op) and op in (ops.ADD, ops.MUL):
        found = b
    elif a.is_plain and a.exact == 0 and op is ops.SUB:
        found = -b
    elif a is b and op is ops.MUL:
        found = a**2
    else:
        found = _written(op, operands)
    return replace(found, reasons=_each_once(*[q.reasons for q in operands]))


def _chosen(condition: Quantity, if_true: Quantity, if_false: Quantity) -> Quantity:
    """The branch that is taken, with the reason."""
    holds = bool(condition.exact)
    branch = if_true if holds else if_false
    if condition.is_plain:
        return branch
    op, a, b = condition.compares or (ops.NOT_EQUAL, condition, _lift(0))
    fact = _written(op if holds else _OPPOSITE[op], (a, b))
    reason = f"{fact.symbols} ({fact.figures})" if fact.exact else "it is nan"
    misleads = fact.from_figures != fact.exact  # as in 1 < 1, for 1.00001 < 1.00002
    return replace(
        branch,
        from_figures=math.nan if misleads else branch.from_figures,
        reasons=_each_once([reason], branch.reasons),
    )


def _each_once(*groups: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reason for group in groups for reason in group))


_QUANTITIES = ops.Namespace(lambda op: partial(_simplified, op))
