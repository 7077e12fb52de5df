"""Puts a picture together: the paper, what the layout has placed on it, and the legend."""

from collections.abc import Iterator
from math import ceil

from ...style import (
    GRADIENT,
    LINE_HEIGHT,
    LOOKS,
    MARGIN,
    MUTED,
    NEGATIVE,
    NEGATIVE_DASH,
    PAPER,
    POSITIVE,
    RULE,
    text_width,
    tint,
    wrapped,
)
from ..layout.matrix import DARKEST_TINT
from ..marks import Drawing, Layout, Mark, Part, Path, Rect, Run, Text
from ..scene import Scene

_LEAST_WIDTH = 460
_GRADIENT_NOTE = 370  # whatever it says, so that a sheet is the size of its answer
_ROW = LINE_HEIGHT + 3


def paint(layout: Layout, legend: bool) -> Drawing:
    """The drawing. Its origin is the graph's top left corner, so the margins lie below zero."""
    scene, (paper, marks) = layout.scene, paper_and_legend(layout, legend)
    parts = [Part("paper", [paper]), *layout.parts, Part("legend", marks)]
    results = ", ".join(box.name for box in scene.boxes if box.role == "result") or "a Value"
    return Drawing(paper, parts, f"How {results} is computed, at the {scene.level} level")


def paper_and_legend(layout: Layout, legend: bool) -> tuple[Rect, list[Mark]]:
    legend = legend and layout.scene.level != "architecture"
    width = max(layout.width, _LEAST_WIDTH * legend)
    left = (layout.width - width) / 2
    marks = _legend(layout.scene, left, layout.height + 14, width) if legend else []
    bottom = max([layout.height, *(m.y + LINE_HEIGHT / 2 for m in marks if isinstance(m, Text))])
    size = ceil(width + 2 * MARGIN), ceil(bottom - layout.top + 2 * MARGIN)
    return Rect(round(left - MARGIN), round(layout.top - MARGIN), *size, 10, PAPER), marks


def _legend(scene: Scene, left: float, top: float, width: float) -> list[Mark]:
    """The keys and then the notes, as many to a line as fit."""
    marks: list[Mark] = [Path((left, top), [((left + width, top),)], stroke=RULE, thickness=1)]
    items: list[tuple[Rect | Path | None, Run]] = [(k, Run(w, MUTED)) for k, w in _keys(scene)]
    for note, colour in [*((n, MUTED) for n in scene.notes), (scene.gradient_note, GRADIENT)]:
        items += [(None, Run(line, colour)) for line in wrapped(note, width) if line]
    x, y = left, top + _ROW - 3
    for swatch, run in items:
        indent = 0 if swatch is None else 30
        room = indent + max(text_width(run.text), _GRADIENT_NOTE * (run.colour == GRADIENT))
        if x > left and x + room > left + width:
            x, y = left, y + _ROW
        if isinstance(swatch, Rect):
            marks.append(swatch._replace(x=x, y=y - swatch.height / 2))
        elif swatch is not None:
            marks.append(swatch._replace(start=(x, y), steps=[((x + 24, y),)]))
        marks.append(Text(x + indent, y, [run]))
        x += room + 18
    return marks


def _keys(scene: Scene) -> Iterator[tuple[Rect | Path, str]]:
    if scene.level == "matrix":
        yield Rect(0, 0, 24, 15, 0, tint(POSITIVE, DARKEST_TINT)), "positive weight"
        yield Rect(0, 0, 24, 15, 0, tint(NEGATIVE, DARKEST_TINT)), "negative"
        return
    roles = {box.role for box in scene.boxes} - {"left out"}
    for role, look in LOOKS.items():
        if role in roles:
            yield (
                Rect(0, 0, 24, 15, look.radius / 2.3, look.fill, look.stroke, dash=look.dash),
                role,
            )
    if any(edge.weight is not None for edge in scene.edges):
        yield Path((0, 0), [], "none", POSITIVE, 2.6), "positive weight"
        yield Path((0, 0), [], "none", NEGATIVE, 2.6, NEGATIVE_DASH), "negative (thicker is larger)"
