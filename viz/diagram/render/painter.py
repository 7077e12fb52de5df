"""Puts a picture together: the paper, the groups, the edges, the cards, and the legend."""

from collections.abc import Iterator
from math import ceil

from ...style import (
    GRADIENT,
    LINE_HEIGHT,
    LOOKS,
    MARGIN,
    MUTED,
    NEGATIVE,
    PANEL,
    PAPER,
    POSITIVE,
    RULE,
    text_width,
    wrapped,
)
from ..layout.arrows import NEGATIVE_DASH, Arrows
from ..layout.positions import Placement
from ..marks import Drawing, Mark, Part, Path, Rect, Run, Text
from ..scene import Scene

_LEAST_WIDTH = 460
_ROW = LINE_HEIGHT + 4


def paint(placement: Placement) -> Drawing:
    """The drawing. Its origin is the graph's top left corner, so the margins lie below zero."""
    scene = placement.scene
    width = max(placement.width, _LEAST_WIDTH)
    left = (placement.width - width) / 2
    captions = list(_captions(placement))
    top = min([0, *(text.y - LINE_HEIGHT / 2 for text in captions)])
    legend = _legend(scene, left, placement.height + MARGIN, width)
    bottom = max(
        [placement.height, *(m.y + LINE_HEIGHT / 2 for m in legend if isinstance(m, Text))]
    )

    paper = Rect(
        round(left - MARGIN),
        round(top - MARGIN),
        ceil(width + 2 * MARGIN),
        ceil(bottom - top + 2 * MARGIN),
        10,
        PAPER,
    )
    parts = [
        Part("paper", [paper]),
        *_frames(placement),
        Part("captions", captions),
        *Arrows(placement).parts(),
        *(part for card in placement.cards.values() for part in card.parts()),
        Part("legend", legend),
    ]
    results = ", ".join(box.name for box in scene.boxes if box.role == "result") or "a Value"
    return Drawing(paper, parts, f"How {results} is computed, at the {scene.level} level")


def _frames(placement: Placement) -> Iterator[Part]:
    for group in placement.scene.groups:
        block = placement.block[group.total]
        x, y = placement.turn(placement.start(block))
        frame = Rect(x, y, *placement.turn((block.length, block.breadth)), 12, PANEL, RULE)
        yield Part("cluster", [frame, Text(x + 12, y + 16, [Run(group.label, MUTED, bold=True)])])


def _captions(placement: Placement) -> Iterator[Text]:
    """The name of each layer, above its first neuron."""
    waiting = dict(placement.scene.captions) if placement.direction == "LR" else {}
    for box, card in placement.cards.items():
        if caption := waiting.pop(box.column, None):
            yield Text(card.x + card.width / 2, -26, [Run(caption, MUTED, bold=True)], "middle")


def _legend(scene: Scene, left: float, top: float, width: float) -> list[Mark]:
    marks: list[Mark] = [Path((left, top), [((left + width, top),)], stroke=RULE, thickness=1)]
    x, y = left, top + _ROW - 2
    for swatch, word in _keys(scene):
        room = 30 + text_width(word)
        if x + room > left + width:
            x, y = left, y + _ROW
        if isinstance(swatch, Rect):
            marks.append(swatch._replace(x=x, y=y - swatch.height / 2))
        else:
            marks.append(swatch._replace(start=(x, y), steps=[((x + 24, y),)]))
        marks.append(Text(x + 30, y, [Run(word, MUTED)]))
        x += room + 18
    lines = [Run(scene.gradient_note, GRADIENT)] if scene.gradient_note else []
    lines += [Run(line, MUTED) for note in scene.notes for line in wrapped(note, width)]
    return marks + [Text(left, y + row * _ROW, [line]) for row, line in enumerate(lines, 1)]


def _keys(scene: Scene) -> Iterator[tuple[Rect | Path, str]]:
    roles = {box.role for box in scene.boxes}
    for role, look in LOOKS.items():
        if role in roles and role != "left out":
            yield (
                Rect(0, 0, 24, 15, look.radius / 2.3, look.fill, look.stroke, dash=look.dash),
                role,
            )
    if any(edge.weight is not None for edge in scene.edges):
        yield Path((0, 0), [], "none", POSITIVE, 2.6), "positive weight"
        yield Path((0, 0), [], "none", NEGATIVE, 2.6, NEGATIVE_DASH), "negative (thicker is larger)"
