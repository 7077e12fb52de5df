"""A finished drawing: rectangles, paths and text, each in its place. Every file format reads it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..style import INK, text_width

Point = tuple[float, float]


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    radius: float = 0
    fill: str = "none"
    stroke: str = "none"
    thickness: float = 1.2
    dash: tuple[float, ...] = ()


class Path(NamedTuple):
    """From `start`, each step is one point, for a line, or three, for a cubic curve."""

    start: Point
    steps: Sequence[tuple[Point, ...]]
    fill: str = "none"
    stroke: str = "none"
    thickness: float = 1.4
    dash: tuple[float, ...] = ()


class Run(NamedTuple):
    """Some text of one colour and weight."""

    text: str
    colour: str = INK
    bold: bool = False
    classes: str = ""


class Text(NamedTuple):
    """One line, whose middle is at the height `y`."""

    x: float
    y: float
    runs: Sequence[Run]
    anchor: str = "start"


Mark = Rect | Path | Text


class Part(NamedTuple):
    """The marks of one box, one edge or the legend, and what hovering over them tells."""

    classes: str
    marks: Sequence[Mark]
    hover: str = ""


class Drawing(NamedTuple):
    bounds: Rect
    parts: Sequence[Part]
    description: str


def width_of(runs: Sequence[Run]) -> float:
    return sum(text_width(run.text, run.bold) for run in runs)
