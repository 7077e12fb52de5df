"""Numbers and users' labels, as text that is safe to show."""

import math
import re
import unicodedata

MINUS = "−"
MAX_LABEL = 40


def number(x: float, digits: int = 4, minus: str = "-") -> str:
    """`x` to so many significant digits. A small number never shows as 0.

    >>> number(0.46211715), number(3e-6), number(-0.0), number(12345.6)
    ('0.4621', '3e-6', '0', '12346')
    """
    text = f"{x + 0.0:.{digits}g}"
    if "e+" in text and abs(x) < 1e6:
        text = f"{x:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", minus)


def is_exact(x: float, digits: int = 4) -> bool:
    """Whether `number` shows all of `x`, but for the noise of floating point: "=" and not "≈"."""
    return not math.isfinite(x) or math.isclose(float(number(x, digits)), x, rel_tol=1e-12)


def printable(text: object, limit: int = MAX_LABEL) -> str:
    """A user's text on one line, with no control characters, and shortened to `limit`.

    It still needs the escaping of whatever it is written into: DOT, SVG or HTML.
    """
    shown = str(text)
    if len(shown) > limit:
        shown = shown[: limit - 1] + "…"
    if shown.isprintable():
        return shown
    return "".join(c if c.isprintable() else _stand_in(c) for c in shown)


def _stand_in(character: str) -> str:
    return " " if character in "\t\n\r" or unicodedata.category(character) == "Zs" else "\ufffd"
