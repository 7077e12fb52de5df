"""Slides as a PDF: on each a picture, and a calculation written out below it or beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..diagram.marks import Drawing, Part, Path, Rect, Run, Text
from ..diagram.picture import Picture
from ..style import GRADIENT, INK, LINE_HEIGHT, MARGIN, MUTED, PAPER, SLIDE, text_width, wrapped

_LINE = LINE_HEIGHT + 4
_SIDE_WIDTH = 340
_BREAK = re.compile(r"(?<=,) | (?=[=≈+] )| (?=\(use|\(contribution)")


class Slide(NamedTuple):
    picture: Picture
    """Of one size on all the slides."""
    heading: str
    is_backward: bool
    headline: str
    rows: Sequence[tuple[str, str]]


def fits_a_slide(picture: Picture) -> bool:
    return picture.width <= SLIDE.width and picture.height <= SLIDE.height


def to_slides(slides: Sequence[Slide]) -> bytes:
    """Everything keeps its place from page to page."""
    from ..diagram.render.png_pdf import to_pdf  # here, because matplotlib is slow to import

    paper, left, top, width = _arrangement(slides)

    def page(slide: Slide) -> Drawing:
        texts = [Text(left + x, top + row * _LINE, [run]) for x, row, run in _lines(slide, width)]
        graph = slide.picture.drawing.parts[1:-1]  # without its own paper and its legend
        return Drawing(paper, [Part("paper", [paper]), *graph, Part("text", texts)], slide.headline)

    return to_pdf(map(page, slides))


def _lines(slide: Slide, width: float) -> Iterator[tuple[float, int, Run]]:
    """Each piece of text, with its indent and the number of its line."""
    row = 0
    yield 0, row, Run(slide.heading, GRADIENT if slide.is_backward else MUTED, bold=True)
    for row, line in enumerate(_wrapped(slide.headline, 0.9 * width), 1):
        yield 0, row, Run(line, INK, bold=True)
    indent = min(width / 3, max((text_width(name) + 14 for name, _ in slide.rows), default=0))
    for name, text in slide.rows:
        yield 0, row + 1, Run(name, MUTED)
        row += text_width(name) > indent
        for line in _wrapped(text, width - indent):
            row += 1
            yield indent, row, Run(line)


def _wrapped(text: str, width: float) -> list[str]:
    """A new line starts with a sign, as on a blackboard."""
    first, *pieces = _BREAK.split(text)
    lines = [first]
    for piece in pieces:
        if text_width(f"{lines[-1]} {piece}") <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return [line for long in lines for line in wrapped(long, width)]


def _without_legend(drawing: Drawing) -> Rect:
    """The bounds, down to the rule above the legend."""
    rule = drawing.parts[-1].marks[0]
    assert isinstance(rule, Path)
    return drawing.bounds._replace(height=rule.start[1] - drawing.bounds.y)


def _arrangement(slides: Sequence[Slide]) -> tuple[Rect, float, float, float]:
    """The paper, and the left, top and width of the text: below or beside, whichever is smaller."""

    def height_at(width: float) -> float:
        return _LINE * (2.5 + max(row for one in slides for _, row, _ in _lines(one, width)))

    x, y, width, height = _without_legend(slides[0].picture.drawing)[:4]
    across = max(width, 2 * _SIDE_WIDTH) - 2 * MARGIN
    below = _paper(x, y, across + 2 * MARGIN, height + height_at(across))
    beside = _paper(
        x, y, width + _SIDE_WIDTH + MARGIN, max(height, height_at(_SIDE_WIDTH) + MARGIN)
    )
    if below.width <= beside.width:
        return below, x + MARGIN, y + height + _LINE, across
    return beside, x + width, y + MARGIN + _LINE / 2, _SIDE_WIDTH


def _paper(x: float, y: float, width: float, height: float) -> Rect:
    """A slide with this rectangle in its middle."""
    scale = max(width / SLIDE.width, height / SLIDE.height)
    wide, tall = scale * SLIDE.width, scale * SLIDE.height
    return Rect(x - (wide - width) / 2, y - (tall - height) / 2, wide, tall, fill=PAPER)
