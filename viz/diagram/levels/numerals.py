"""Which numbers a picture may show, and how. All pass through here, so a blank hides them all."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from micrograd_mlp.graph.text import MINUS, number

from ...style import text_width
from ..scene import Number

BLANK, UNKNOWN, NOT_FINITE = "_______", "?", "not finite"
_SATURATED_BEYOND = {"tanh": (-0.98, 0.98), "sigmoid": (0.01, 0.99)}  # 4% of the steepest slope


@dataclass
class Numbers:
    """The settings of `draw` that concern numbers."""

    digits: int
    blank: str | None
    grads: bool

    def __post_init__(self) -> None:
        self._serial = count()

    def text(self, x: float) -> str:
        return number(x, self.digits, MINUS)

    def value(self, x: float, computed: bool = False) -> Number:
        """A given number, or a computed one, which `blank="all"` hides."""
        return self._number("v", x, hidden=computed and self.blank == "all")

    def grad(self, x: float | None) -> Number | None:
        """A gradient, where None is one that is not known yet."""
        return self._number("g", x, hidden=self.blank is not None) if self.grads else None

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

    def _number(self, kind: str, x: float | None, hidden: bool) -> Number:
        if hidden:
            text, exact = BLANK, ""
        else:
            text, exact = (UNKNOWN, "not known yet") if x is None else (self.text(x), repr(x))
        return Number(f"{kind}{next(self._serial)}", text, exact, _room(self.digits))


def trouble_with(activation: str, outputs: Sequence[float]) -> str:
    """Whether a unit is dead or saturated in each of these outputs. One sample proves little."""
    if outputs and activation == "relu" and not any(outputs):
        return "dead" if len(outputs) > 1 else "dead here"
    if outputs and activation in _SATURATED_BEYOND:
        low, high = _SATURATED_BEYOND[activation]
        return "saturated" if all(a < low or a > high for a in outputs) else ""
    return ""


def _room(digits: int) -> float:
    return max(text_width(BLANK), text_width(f"{MINUS}0.000{'0' * digits}"))
