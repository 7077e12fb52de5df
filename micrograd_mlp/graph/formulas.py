"""Operations written as mathematics, with no more brackets than they need."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..engine import ops
from ..engine.op import Op
from .text import printable

COMPARISON, SUM, SIGNED, PRODUCT, POWER, ATOM = range(6)


class Formula(NamedTuple):
    """Some mathematics, and how tightly its outermost operator binds."""

    text: str
    binding: int = ATOM

    def __str__(self) -> str:
        return self.text

    def within(self, binding: int) -> str:
        """The text, in brackets if it binds more loosely than its place needs."""
        return self.text if self.binding >= binding else f"({self.text})"


# The symbol, how tightly it binds, and what its left and right operands need.
_INFIX = {
    ops.ADD: (" + ", SUM, SUM, SUM),
    ops.SUB: (" - ", SUM, SUM, PRODUCT),
    ops.MUL: ("·", PRODUCT, SIGNED, PRODUCT),
    ops.DIV: (" / ", PRODUCT, SIGNED, POWER),
    ops.POW: ("^", POWER, ATOM, ATOM),
    ops.GREATER: (" > ", COMPARISON, SUM, SUM),
    ops.GREATER_EQUAL: (" ≥ ", COMPARISON, SUM, SUM),
    ops.LESS: (" < ", COMPARISON, SUM, SUM),
    ops.LESS_EQUAL: (" ≤ ", COMPARISON, SUM, SUM),
    ops.EQUAL: (" = ", COMPARISON, SUM, SUM),
    ops.NOT_EQUAL: (" ≠ ", COMPARISON, SUM, SUM),
}
_RAISED = {"2": "²", "3": "³"}
_NUMBER = re.compile(r"[-−]?([\d.]+(e[-−]?\d+)?|inf)")
_OPERATOR = re.compile(r"[-−+*·×/^=<> ]")


def atom(text: str) -> Formula:
    """A name or a number. A label that is itself a formula, such as `a+b`, will get brackets."""
    if _NUMBER.fullmatch(text):
        return Formula(text, SIGNED if text[0] in "-−" else POWER if "e" in text else ATOM)
    return Formula(text, COMPARISON if _OPERATOR.search(text) else ATOM)


def formula(op: Op, operands: Sequence[Formula], minus: str = "-") -> Formula:
    """`op` applied to its operands. A weighted sum may come without its bias.

    >>> str(formula(ops.DOT, [atom(text) for text in ("-3", "1", "2", "0", "6.5")]))
    '-3·2 + 1·0 + 6.5'
    """
    if op is ops.DOT:
        n = len(operands) // 2
        terms = [formula(ops.MUL, (operands[i], operands[n + i])) for i in range(n)]
        first, *rest = terms + list(operands[2 * n :])
        return Formula(" + ".join([first.text, *map(_after_a_sign, rest)]), SUM)
    if op is ops.NEG:
        return Formula(minus + operands[0].within(PRODUCT), SIGNED)
    if op is ops.ABS:
        return Formula(f"|{operands[0]}|")
    if op is ops.SIGMOID_BCE:
        return Formula(f"bce(sigmoid({operands[0]}), {operands[1]})")
    if op not in _INFIX:
        return Formula(f"{printable(op.name)}({', '.join(map(str, operands))})")
    symbol, binding, needs_left, needs_right = _INFIX[op]
    left, right = operands[0].within(needs_left), operands[1].within(needs_right)
    if op is ops.POW and right in _RAISED:
        return Formula(left + _RAISED[right], POWER)
    if op is ops.ADD:
        right = _after_a_sign(operands[1])
    if binding == PRODUCT and operands[0].binding == SIGNED:
        binding = SIGNED
    return Formula(left + symbol.replace("-", minus) + right, binding)


def _after_a_sign(term: Formula) -> str:
    return f"({term})" if term.binding in (SIGNED, COMPARISON) else term.text
