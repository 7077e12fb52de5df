"""The architecture, laid out as in a textbook: a column of circles for each layer."""

from collections.abc import Iterator

from ...style import LINE_HEIGHT, LOOKS, MUTED, WIRE, text_width
from ..marks import Layout, Mark, Part, Path, Point, Rect, Run, Text
from ..scene import Box, Edge, Scene
from .cards import part_of

_RADIUS, _LABEL_GAP, _WIDTH = 23, 10, 1000
_CLOSEST, _FURTHEST = (125, 54), (230, 84)  # from a circle to the next: along, and across
_HEADING = 2 * LINE_HEIGHT + 14


def lay_out_circles(scene: Scene) -> Layout:
    columns = scene.columns()
    tallest = max(map(len, columns.values()))
    labels = [box for box in scene.boxes if box.detail]
    left, right = (
        max([50, *(_label_room(box) for box in labels if (box.role == "input") is is_input)])
        for is_input in (True, False)
    )
    along = (_WIDTH - left - right) / max(len(columns) - 1, 1)
    along = max(_CLOSEST[0], min(along, _FURTHEST[0]))
    across = max(_CLOSEST[1], min(450 / tallest, _FURTHEST[1]))
    middle = _HEADING + _RADIUS + (tallest - 1) * across / 2
    centres = {
        box: (left + column * along, middle + (row - (len(boxes) - 1) / 2) * across)
        for column, boxes in enumerate(columns.values())
        for row, box in enumerate(boxes)
    }

    def parts() -> Iterator[Part]:
        yield from (_line(edge, centres) for edge in scene.edges)
        yield from (_circle(box, *centres[box]) for box in scene.boxes)
        for column, caption in scene.captions.items():
            x = centres[columns[column][0]][0]
            name = Text(x, LINE_HEIGHT / 2, [Run(caption.name, bold=True)], "middle")
            detail = Text(x, 1.5 * LINE_HEIGHT, [Run(caption.detail, MUTED)], "middle")
            yield Part("captions", [name, detail])

    width = left + (len(columns) - 1) * along + right
    return Layout(scene, "LR", width, 2 * middle - _HEADING, parts())


def _label_room(box: Box) -> float:
    return _RADIUS + _LABEL_GAP + text_width(box.detail)


def _line(edge: Edge, centres: dict[Box, Point]) -> Part:
    (x0, y0), (x1, y1) = centres[edge.source], centres[edge.target]
    dash = (2, 4) if edge.indirect else ()
    line = Path((x0 + _RADIUS, y0), [((x1 - _RADIUS, y1),)], "none", WIRE, 0.9, dash)
    return part_of(edge, [line])


def _circle(box: Box, x: float, y: float) -> Part:
    """A unit's name is inside it, and the name of its column or class is on the outer side."""
    look, size = LOOKS[box.role], 2 * _RADIUS
    if box.role == "left out":
        dots = [Rect(x - 2, y - 2 + dy, 4, 4, 2, MUTED) for dy in (-11, 0, 11)]
        return part_of(box, list(dots))
    name = box.name if text_width(box.name) < size else box.name.rpartition("_")[2]
    marks: list[Mark] = [
        Rect(x - _RADIUS, y - _RADIUS, size, size, _RADIUS, look.fill, look.stroke, 1.6),
        Text(x, y, [Run(name, look.ink)], "middle"),
    ]
    side, anchor = (-1, "end") if box.role == "input" else (1, "start")
    if box.detail:
        marks.append(Text(x + side * (_RADIUS + _LABEL_GAP), y, [Run(box.detail)], anchor))
    return part_of(box, marks)
