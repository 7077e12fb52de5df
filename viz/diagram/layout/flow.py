"""Boxes and arrows that flow one way: the layout of the scalar, neuron and layer levels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...style import LINE_HEIGHT, MUTED, PANEL, RULE, Canvas
from ..marks import Layout, Part, Path, Rect, Run, Text
from ..scene import Box, Scene
from .arrows import Arrows
from .cards import part_of
from .positions import Arrangement, Placement

_CAPTIONS_AT = -26


def lay_out_flow(scene: Scene, arrangement: Arrangement, canvases: Sequence[Canvas]) -> Layout:
    placed = Placement(scene, arrangement, canvases)
    captions = list(_captions(placed))
    top = _CAPTIONS_AT - LINE_HEIGHT / 2 if captions else 0
    return Layout(
        scene, placed.direction, placed.width, placed.height, _parts(placed, captions), top
    )


def _parts(placed: Placement, captions: list[Text]) -> Iterator[Part]:
    for group in placed.scene.groups:
        block = placed.block[group.total]
        x, y = placed.turn(placed.start(block))
        frame = Rect(x, y, *placed.turn((block.length, block.breadth)), 12, PANEL, RULE)
        yield Part("cluster", [frame, Text(x + 12, y + 15, [Run(group.label, MUTED, bold=True)])])
    yield Part("captions", captions)
    arrows: dict[Box, list[Path]] = defaultdict(list)
    for edge, marks in Arrows(placed).marks():
        yield part_of(edge, marks)
        for box in (edge.source, edge.target):
            arrows[box] += [mark for mark in marks if isinstance(mark, Path)] if box.flag else []
    for box, card in placed.cards.items():
        yield from card.parts(point for path in arrows[box] for point in path.points())


def _captions(placed: Placement) -> Iterator[Text]:
    """The name of each layer above its first neuron, if there are several."""
    captions = placed.scene.captions
    if placed.direction == "LR" and len(captions) > 1:
        for column, caption in captions.items():
            card = placed.cards[placed.columns[column][0]]
            name = Run(caption.name, MUTED, bold=True)
            yield Text(card.x + card.width / 2, _CAPTIONS_AT, [name], "middle")
