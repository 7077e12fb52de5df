"""A finished drawing: rectangles, paths and text, each in its place. Every file format reads it."""

from collections.abc import Iterable, Iterator, Sequence
from math import sumprod
from typing import NamedTuple

from ..style import INK, text_width
from .scene import Scene

type Point = tuple[float, float]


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

    def covers(self, point: Point) -> bool:
        return 0 <= point[0] - self.x <= self.width and 0 <= point[1] - self.y <= self.height


class Path(NamedTuple):
    """From `start`, each step is one point, for a line, or three, for a cubic curve."""

    start: Point
    steps: Sequence[tuple[Point, ...]]
    fill: str = "none"
    stroke: str = "none"
    thickness: float = 1.4
    dash: tuple[float, ...] = ()

    def points(self) -> Iterator[Point]:
        """Some points along it."""
        at = self.start
        for step in self.steps:
            controls = (at, *step) if len(step) == 3 else (at, at, *step, *step)
            for t in (i / 16 for i in range(17)):
                weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
                x, y = (sumprod(weights, axis) for axis in zip(*controls, strict=True))
                yield x, y
            at = step[-1]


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


type Mark = Rect | Path | Text


class Part(NamedTuple):
    """The marks of one box, one edge or the legend, and what hovering over them tells."""

    classes: str
    marks: Sequence[Mark]
    hover: str = ""


class Layout(NamedTuple):
    """A scene with everything in its place. The parts are made only if they are asked for, once."""

    scene: Scene
    direction: str
    width: float
    height: float
    parts: Iterable[Part]
    top: float = 0


class Drawing(NamedTuple):
    bounds: Rect
    parts: Sequence[Part]
    description: str


def width_of(runs: Sequence[Run]) -> float:
    return sum(text_width(run.text, run.bold) for run in runs)
