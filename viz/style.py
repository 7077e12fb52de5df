"""One look for every picture and plot.

The hues are told apart by colour-blind readers, and no meaning rests on hue alone: each role has
its own outline, and a negative weight is dashed. So a picture also prints in grey.
"""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

PAPER, INK, MUTED, RULE = "#ffffff", "#1b2430", "#566170", "#d9dee5"
PANEL, WIRE = "#f5f7fa", "#7d8896"
GRADIENT, POSITIVE, NEGATIVE = "#7b2fa3", "#0072b2", "#d55e00"
WARNING, ALARM = "#a84a00", "#b3122f"
LIT = "#ffe94d"  # what the debugger is at
SERIES = (POSITIVE, NEGATIVE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#555555")
NEGATIVE_DASH = (7, 3)

FONTS = ("Helvetica", "Arial", "Liberation Sans", "Arimo")  # all of the same widths
FONT_SIZE = 14
LINE_HEIGHT = 17
BASELINE = 4.9  # below the middle of a line
MARGIN = 18


class Canvas(NamedTuple):
    """How large a picture may be, if it is to be read once it has been shrunk to its place."""

    width: float
    height: float
    row_height: float = LINE_HEIGHT
    """Of a line that holds a number."""

    @property
    def graph_width(self) -> float:
        return self.width - 2 * MARGIN - 1


_SHRINK = FONT_SIZE / 12  # to text of 12 px, which on paper is 9 pt
SLIDE = Canvas(1280 * _SHRINK, 720 * _SHRINK)
COLUMN = Canvas(1000 * _SHRINK, 1400)
LONG_COLUMN = Canvas(COLUMN.width, 2500)
NARROW_SLIDE = Canvas(COLUMN.width, SLIDE.height)
HANDOUT = Canvas(680 * _SHRINK, 945 * _SHRINK, 27)  # 180 by 250 mm, with lines of 6 mm


class Look(NamedTuple):
    """How the boxes of one role are drawn."""

    fill: str
    stroke: str
    radius: float
    ink: str = INK
    dash: tuple[float, ...] = ()


LOOKS = {
    "input": Look("#d6e9f8", "#4a90c4", 17),
    "parameter": Look("#fdebbd", "#c99412", 2),
    "constant": Look(PAPER, "#8a94a1", 13, MUTED, (3, 3)),
    "operation": Look("#e7ebf0", "#9aa5b3", 8),
    "neuron": Look("#e7ebf0", "#9aa5b3", 8),
    "layer": Look("#e7ebf0", "#9aa5b3", 8),
    "result": Look("#0b6b57", "#0b6b57", 8, PAPER),
    "left out": Look(PANEL, PANEL, 13, MUTED),
}

_CHARACTERS_BY_WIDTH = {
    0.28: " !',./:;I[\\]ftijl|·",
    0.36: '()-`r{}²³"',
    0.50: "*^Jcksvxyz∂",
    0.56: "#$0123456789?L_abdeghnopqu≥≤≠",
    0.62: "+<=>~−×FTZΣ",
    0.73: "&ABEKPSVXYCDHNRUw∇αβγδεθλμνπστ₀₁₂₃₄₅₆₇₈₉",
    0.84: "GOQMm",
}
_EMS = {c: ems for ems, characters in _CHARACTERS_BY_WIDTH.items() for c in characters}


@lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False) -> float:
    """The room that text needs, from a table and not a font, so it is the same on any machine."""
    ems = sum(_EMS.get(c) or (1.3 if unicodedata.east_asian_width(c) == "W" else 1.0) for c in text)
    return FONT_SIZE * (ems + (0.06 * len(text) if bold else 0))


def tint(colour: str, share: float) -> str:
    """So much of a colour on white."""
    return "#" + bytes(round(255 - share * (255 - c)) for c in bytes.fromhex(colour[1:])).hex()


def wrapped(text: str, width: float) -> list[str]:
    """`text` broken at spaces into lines of at most `width`, where its words allow."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and (len(lines[-1]) < 2 or text_width(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
