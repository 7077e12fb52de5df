"""Which numbers a picture may show, and how. All pass through here, so a blank hides them all."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

from micrograd_mlp.graph.text import MINUS, number, printable
from micrograd_mlp.nn.activations import saturated

from ...style import text_width
from ..scene import Box, Number, Row

BLANK, UNKNOWN, NOT_FINITE, WRONG = "_________", "?", "not finite", "wrong"


@dataclass
class Numbers:
    """The settings of `draw` that concern numbers."""

    digits: int
    blank: str | None
    grads: bool
    marked: dict[int, str] = field(default_factory=dict)
    """The Values to show as wrong, by `id`, each with its note."""

    def __post_init__(self) -> None:
        self._serial = count()

    def text(self, x: float) -> str:
        return number(x, self.digits, MINUS)

    def value(self, x: float, computed: bool = False) -> Number:
        """A given number, or a computed one, which `blank="all"` hides."""
        shown = self._number("v", x, hidden=computed and self.blank == "all")
        return shown._replace(is_given=not computed)

    def grad(self, x: float | None) -> Number | None:
        """A gradient, where None is one that is not known yet."""
        return self._number("g", x, hidden=self.blank is not None) if self.grads else None

    def rows(self, x: float, gradient: float | None, computed: bool) -> list[Row]:
        """A Value's number, and under it its gradient."""
        value, grad = self.value(x, computed), self.grad(gradient)
        return [Row(value=value), *([Row(grad=grad)] if grad else [])]

    def span(self, xs: Sequence[float], computed: bool) -> Number:
        """The range of a number over a batch."""
        low, high = (math.nan, math.nan) if any(map(math.isnan, xs)) else (min(xs), max(xs))
        digits = max(self.digits - 1, 1)
        text = " … ".join(dict.fromkeys(number(x, digits, MINUS) for x in (low, high)))
        exact = f"from {low!r} to {high!r}"
        if computed and self.blank == "all":
            text, exact = BLANK, ""
        return Number(f"v{next(self._serial)}", text, exact, 2 * _room(digits) + text_width(" …"))

    def flag(
        self, values: Iterable[float], grads: Iterable[float | None], trouble: str = ""
    ) -> str:
        """What should stand out on a box, unless that would give away an answer."""
        if self.blank == "all":
            return ""
        shown = [*values, *filter(None, grads if self.grads and not self.blank else ())]
        return trouble if all(map(math.isfinite, shown)) else NOT_FINITE

    def mark(self, box: Box, value: object) -> None:
        """Show the box as wrong, if its Value is one of those marked."""
        if (note := self.marked.get(id(value))) is not None:
            box.flag = WRONG
            box.rows += [Row(printable(note))] if note else []

    def _number(self, kind: str, x: float | None, hidden: bool) -> Number:
        if hidden:
            text, exact = BLANK, ""
        else:
            text, exact = (UNKNOWN, "not known yet") if x is None else (self.text(x), repr(x))
        return Number(f"{kind}{next(self._serial)}", text, exact, _room(self.digits))


def trouble_with(activation: str, sums: Sequence[float]) -> str:
    """Whether a unit is dead or saturated at each of these sums. One sample proves little."""
    if sums and activation == "relu" and all(z <= 0 for z in sums):
        return "dead" if len(sums) > 1 else "dead here"
    return "saturated" if sums and all(saturated(activation, z) for z in sums) else ""


def _room(digits: int) -> float:
    return max(text_width(BLANK), text_width(f"{MINUS}0.000{'0' * digits}"))
