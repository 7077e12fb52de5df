"""The operations that an engine may have, and the small expressions that try each one."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .cases import Case

# No kinks, where engines may rightly differ. No a = 2 at first, where a·a, a + a and 2ᵃ all agree.
_ANY = ((3, 5), (-1.5, 0.5), (0, -4))
_NOT_ZERO = ((3, 5), (-1.5, 0.5), (0.5, -4))
_POSITIVE = ((3, 5), (0.5, -1.5))
_NEAR_ZERO = ((0.5, 0), (-1.5, 0), (3, 0))


class Operation(NamedTuple):
    method: str
    form: str
    """How it is written, with the Values `a` and perhaps `b`."""
    points: Sequence[tuple[float, float]]
    is_extra: bool = False
    """A further use of a method, which an engine may refuse: micrograd has no `a ** b`."""

    @property
    def operands(self) -> list[str]:
        return re.findall(r"\b[ab]\b", self.form)

    @property
    def is_reflected(self) -> bool:
        return self.method.startswith("__r")

    def on(self, **names: str) -> str:
        """The form, with other names for its operands."""
        return re.sub(r"\b[ab]\b", lambda found: names.get(found[0], found[0]), self.form)

    def alone(self) -> list[Case]:
        return [self._case(f"y = {self.form}", point=point) for point in range(len(self.points))]

    def swapped(self, case: Case) -> Case:
        """`a - 2` in place of `2 - a`."""
        return case._replace(lines=(f"y = {' '.join(reversed(self.form.split()))}",))

    def scaled(self) -> list[Case]:
        """The gradient that arrives from above is not 1."""
        lines = (f"h = {self.form}", "y = h * c")
        return [self._case(*lines, point=i, c=c) for i in range(2) for c in (10, -10)]

    def on_one_value(self) -> list[Case]:
        """Both operands are the same Value."""
        is_binary = len(self.operands) == 2
        return [Case({"a": self.points[0][0]}, (f"y = {self.on(b='a')}",))] if is_binary else []

    def twice(self) -> list[Case]:
        """Each operand gets two shares of gradient."""
        lines = (f"h = {self.form}", f"k = {self.form}", "y = h + k")
        return [self._case(*lines, point=i) for i in range(2)]

    def on_results(self) -> Iterator[Case]:
        """An operand is no leaf, so the gradient has to travel on beyond it."""
        for name in self.operands:
            yield self._case(f"h = {name} + c", f"y = {self.on(**{name: 'h'})}", c=1)

    def _case(self, *lines: str, point: int = 0, **others: float) -> Case:
        return Case(dict(zip(self.operands, self.points[point], strict=False)) | others, lines)


ADD, MULTIPLY = Operation("__add__", "a + b", _ANY), Operation("__mul__", "a * b", _ANY)

# Each comes after those from which it is usually built.
OPERATIONS = (
    ADD,
    MULTIPLY,
    Operation("__add__", "a + 2", _ANY, is_extra=True),
    Operation("__mul__", "a * 2", _ANY, is_extra=True),
    Operation("__radd__", "2 + a", _ANY),
    Operation("__rmul__", "2 * a", _ANY),
    Operation("__pow__", "a ** 2", _ANY),
    Operation("__pow__", "a ** 3", _ANY, is_extra=True),
    Operation("__pow__", "a ** -1", _NOT_ZERO, is_extra=True),
    Operation("__pow__", "a ** 0.5", _POSITIVE, is_extra=True),
    Operation("__neg__", "-a", _ANY),
    Operation("__sub__", "a - b", _ANY),
    Operation("__sub__", "a - 2", _ANY, is_extra=True),
    Operation("__rsub__", "2 - a", _ANY),
    Operation("__truediv__", "a / b", _ANY),
    Operation("__truediv__", "a / 2", _ANY, is_extra=True),
    Operation("__rtruediv__", "2 / a", _NOT_ZERO),
    Operation("exp", "a.exp()", _NEAR_ZERO),
    Operation("log", "a.log()", _POSITIVE),
    Operation("__pow__", "a ** b", _POSITIVE, is_extra=True),
    Operation("__rpow__", "2 ** a", _ANY),
    Operation("sqrt", "a.sqrt()", _POSITIVE),
    Operation("sin", "a.sin()", _NEAR_ZERO),
    Operation("cos", "a.cos()", _NEAR_ZERO),
    Operation("relu", "a.relu()", _NEAR_ZERO),
    Operation("__abs__", "abs(a)", _NEAR_ZERO),
    Operation("tanh", "a.tanh()", _NEAR_ZERO),
    Operation("sigmoid", "a.sigmoid()", _NEAR_ZERO),
)

CHAIN = Case({"a": 3, "b": 5, "c": 4}, ("h = a + b", "y = h + c"))
EQUAL_NUMBERS = Case(dict.fromkeys("abcd", 3), ("h = a + b", "k = c + d", "y = h + k"))


def tangles(operations: Sequence[Operation]) -> list[Case]:
    """Graphs in which results are used again, the smallest first.

    There are many, as an engine that walks a set may find a right order by luck.
    """
    rng, cases = random.Random(0), []
    for size in (2, 3, 4, 5, 6, 8):
        for _ in range(30):
            results = [*"hkmnpqr"[: size - 1], "y"]
            lines = [f"h = {rng.choice(operations).form}"]
            for count, name in enumerate(results[1:], 1):
                pair = [results[count - 1], rng.choice([*results[:count], "a"])]
                rng.shuffle(pair)
                lines.append(f"{name} = {rng.choice(operations).on(a=pair[0], b=pair[1])}")
            numbers = {"a": 2, "b": 3} if size < 5 else {"a": 0.75, "b": 0.5}
            cases.append(Case(numbers, tuple(lines)))
    return cases
