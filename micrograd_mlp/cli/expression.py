"""Mathematics typed on the command line, as a graph. It is parsed here, and never run as Python."""

import argparse
import difflib
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..engine import Value, ops
from ..engine.checks import quietly
from ..engine.functions import Constant, apply
from ..engine.op import BUILT_IN, Op
from ..graph.text import printable
from ..nn.activations import DEFAULT_ALPHA

MAX_NESTING = 100

# Each op that is a method of Value, and some that Python spells otherwise.
FUNCTIONS = {name: op for name, op in BUILT_IN.items() if hasattr(Value, name)} | {
    "abs": ops.ABS,
    "ln": ops.LOG,
    "pow": ops.POW,
    "max": ops.MAXIMUM,
    "min": ops.MINIMUM,
    "maximum": ops.MAXIMUM,
    "minimum": ops.MINIMUM,
}
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_SUMS = {"+": ops.ADD, "-": ops.SUB, "−": ops.SUB}
_PRODUCTS = {"*": ops.MUL, "·": ops.MUL, "×": ops.MUL, "/": ops.DIV}

_NAME = r"[^\W\d²³][^\W²³]*"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?P<name>{_NAME})|(?P<sign>\*\*|\S)|(?P<end>\Z)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Take an expression, and a number for each of its names."""
    parser.add_argument(
        "expression",
        help=f'in quotes, as in "tanh(w*x + b)", with + - * / ^ and {", ".join(FUNCTIONS)}',
    )
    parser.add_argument("values", nargs="*", metavar="name=value", help="as in w=-3 x=2 b=6.5")
    parser._negative_number_matcher = re.compile("-[^-]")  # "-x^2" is no option  # noqa: SLF001


def parse(expression: str, leaves: Mapping[str, Value]) -> Value:
    """The graph of an expression over these leaves, each of which it must use.

    >>> parse("-x^2 + 1", {"x": Value(3.0)}).data
    -8.0
    """
    parser = _Parser(expression, leaves)
    with quietly():  # an inf or a nan is there to be seen
        result = parser.sum()
    parser.expect("", "an operator such as + or *")
    if unused := [name for name in leaves if name not in parser.used]:
        raise ValueError(f"{unused[0]} has a value, but the expression does not use it")
    if result.op is not None:
        result.label = next((name for name in ("y", "out", "result") if name not in leaves), "")
    return result


def leaves_from(assignments: Sequence[str]) -> dict[str, Value]:
    """A labelled Value for each `name=value`."""
    leaves = {}
    for assignment in assignments:
        found = re.fullmatch(rf"\s*({_NAME})\s*=\s*([-+]?{_NUMBER})\s*", assignment)
        if not found or not math.isfinite(float(found[2])):
            raise ValueError(
                f"cannot read {printable(assignment)!r}: put the expression in quotes, "
                "and then give each name a finite number, as in w=-3"
            )
        if found[1] in leaves:
            raise ValueError(f"{found[1]} is given two values: keep one")
        leaves[found[1]] = Value(float(found[2]), label=found[1])
    return leaves


class _Token(NamedTuple):
    kind: str | None
    text: str
    start: int


class _Parser:
    """Recursive descent, with one method for each level of precedence, loosest first."""

    def __init__(self, text: str, leaves: Mapping[str, Value]) -> None:
        self.text, self.leaves = text, leaves
        self.ahead = [_Token(t.lastgroup, t[0], t.start()) for t in _TOKEN.finditer(text)][::-1]
        self.used: set[str] = set()
        self.nesting = 0

    def sum(self) -> Value:
        return self._chain(_SUMS, self.product)

    def product(self) -> Value:
        return self._chain(_PRODUCTS, self.signed)

    def signed(self) -> Value:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self._fault(self.ahead[-1], f"it nests more than {MAX_NESTING} deep")
        if self._take("-", "−"):
            value = self.signed()
            value = Constant(-value.data) if isinstance(value, Constant) else apply(ops.NEG, value)
        else:
            value = self.signed() if self._take("+") else self.power()
        self.nesting -= 1
        return value

    def power(self) -> Value:
        base = self.atom()
        if raised := self._take("²", "³"):
            return apply(ops.POW, base, 2 if raised == "²" else 3)
        return apply(ops.POW, base, self.signed()) if self._take("^", "**") else base

    def atom(self) -> Value:
        if self._take("("):
            inner = self.sum()
            self.expect(")", "an operator or )")
            return inner
        token = self.ahead.pop()
        if token.kind == "number":
            return Constant(float(token.text))
        if token.kind != "name":
            raise self._fault(token, "expected a number, a name or (")
        return self._call(token) if self._take("(") else self._leaf(token)

    def expect(self, text: str, wanted: str) -> None:
        if self.ahead[-1].text != text:
            raise self._fault(self.ahead[-1], f"expected {wanted}")
        self.ahead.pop()

    def _chain(self, operators: Mapping[str, Op], operand: Callable[[], Value]) -> Value:
        value = operand()
        while symbol := self._take(*operators):
            value = apply(operators[symbol], value, operand())
        return value

    def _leaf(self, token: _Token) -> Value:
        name = token.text
        if name in self.leaves:
            self.used.add(name)
            return self.leaves[name]
        if name in CONSTANTS:
            return Constant(CONSTANTS[name])
        if name in FUNCTIONS:
            raise self._fault(token, f"{name} is a function: write {name}(x)")
        raise self._fault(token, f"{name} has no value: add one, as in {name}=2")

    def _call(self, token: _Token) -> Value:
        name = token.text
        if name not in FUNCTIONS:
            close = difflib.get_close_matches(name, FUNCTIONS, n=1)
            hint = f"did you mean {close[0]}?" if close else f"use {', '.join(FUNCTIONS)}"
            raise self._fault(token, f"{name} is not a function: {hint}")
        op, operands = FUNCTIONS[name], [self.sum()]
        while self._take(","):
            operands.append(self.sum())
        self.expect(")", "an operator or )")
        if op.name in DEFAULT_ALPHA and len(operands) == 1:
            operands.append(Constant(DEFAULT_ALPHA[op.name]))
        if len(operands) != len(op.derivatives):
            count = len(op.derivatives)
            raise self._fault(token, f"{name} takes {count} operand(s), not {len(operands)}")
        return apply(op, *operands)

    def _take(self, *texts: str) -> str:
        return self.ahead.pop().text if self.ahead[-1].text in texts else ""

    def _fault(self, token: _Token, problem: str) -> ValueError:
        """An error on one line, with the place marked: `w*x + >>$<< b`."""
        end = token.start + len(token.text)
        before, after = self.text[: token.start][-30:], self.text[end : end + 30]
        marked = f"{before}>>{printable(token.text) or ' '}<<{after}"
        return ValueError(f"at column {token.start + 1} of {printable(marked, 120)} : {problem}")
