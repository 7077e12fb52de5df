"""Still pictures of a pass: one at any position, or a slide for each step."""

import re
from collections.abc import Collection, Iterator

from ...viz import Picture
from ...viz.diagram.marks import Drawing, Mark, Part, Path, Rect, Run, Text
from ...viz.style import (
    GRADIENT,
    INK,
    LINE_HEIGHT,
    LIT,
    MARGIN,
    MUTED,
    PAPER,
    SLIDE,
    text_width,
    wrapped,
)
from .groups import Group, Working, grouped, key_of, layer_working, working_of
from .timeline import Timeline
from .view import View, handle_of, picture_of

MOST_SLIDES = 500
_HALO, _TARGETS_HALO = 7, 15
_LINE = LINE_HEIGHT + 4
_SIDE_WIDTH = 340
_BREAK = re.compile(r"(?<=,) | (?=[=≈+] )| (?=\(use|\(contribution)")


def picture_at(timeline: Timeline, position: int, level: str, reveal: bool) -> Picture:
    count, step = len(timeline.steps), timeline.at(position)
    where = f"step {position:,} of {count:,}"
    note = "" if position == count else f"∇ is what has arrived by {where}, and ? is nothing yet."
    view = _view_of(timeline, level, "" if reveal else note)
    drawing = _drawing_at(view, position, reveal, [step] if step and reveal else [])
    return view.picture.with_drawing(drawing)


def slides_of(timeline: Timeline, over: str | None, level: str) -> bytes:
    """A PDF with a page for each step, or group of steps: the picture, and the arithmetic."""
    from ...viz.diagram.render.png_pdf import to_pdf  # here, because matplotlib is slow to import

    graph, steps = timeline.graph, timeline.steps
    groups = [[step] for step in steps] if over is None else grouped(steps, key_of(graph, over))
    if len(groups) > MOST_SLIDES:
        raise ValueError(
            f"that would be {len(groups):,} slides, and the limit is {MOST_SLIDES}: "
            'take over="neuron" or over="layer", or the loss of one row'
        )
    view = _view_of(timeline, level)
    workings = [(layer_working if over == "layer" else working_of)(graph, one) for one in groups]
    paper, left, top, width = _arrangement(_without_legend(view.picture.drawing), workings)

    def slide(group: Group, working: Working) -> Drawing:
        last = group[-1]
        drawing = _drawing_at(view, last.position, True, group)
        where = f"{last.phase.capitalize()}, step {last.position:,} of {len(steps):,}"
        heading = Run(where, MUTED if last.phase == "forward" else GRADIENT, bold=True)
        lines = [(0.0, 0, heading), *_lines(working, width)]
        texts = [Text(left + x, top + row * _LINE, [run]) for x, row, run in lines]
        parts = [Part("paper", [paper]), *drawing.parts[1:-1], Part("working", texts)]
        return Drawing(paper, parts, working.headline)

    return to_pdf(map(slide, groups, workings, strict=True))


def _view_of(timeline: Timeline, level: str, note: str = "") -> View:
    """A page can scroll and a slide cannot, so a network that is too tall shows as matrices."""
    graph = timeline.graph
    picture = picture_of(graph, level, note)
    if (level, picture.level, graph.rows) == (
        "auto",
        "neuron",
        1,
    ) and picture.height > SLIDE.height:
        picture = min(picture, picture_of(graph, "matrix", note), key=lambda one: one.height)
    return View(timeline, picture)


def _drawing_at(view: View, position: int, reveal: bool, steps: Group) -> Drawing:
    """Unless `reveal`, it has all the forward pass."""
    row, drawing = view.timeline.row_at(position), view.picture.drawing
    known = position if reveal else max(position, len(view.graph.nodes))
    lit, targets = set(view.lit(steps)), view.targets(steps) if steps else []

    def filled(mark: Mark) -> Mark:
        if not isinstance(mark, Text):
            return mark
        return mark._replace(runs=list(map(number_in, mark.runs)))

    def number_in(run: Run) -> Run:
        handle = handle_of(run)
        return run._replace(text=view.text(handle, known, row)) if handle else run

    parts, halos = [], []
    for part in drawing.parts:
        handle = part.classes.split()[-1].removesuffix("-copy")
        if handle.endswith("-flag") and known < view.flag_from(handle.removesuffix("-flag")):
            continue
        if handle in lit and part.marks and not isinstance(outline := part.marks[0], Text):
            halos.append(_halo(outline, _TARGETS_HALO if handle in targets else _HALO))
        hover = part.hover.partition("\n")[0].partition(": ")[0]  # the rest tells the ending
        parts.append(Part(part.classes, list(map(filled, part.marks)), hover))
    behind = sum(part.classes in ("paper", "cluster") for part in parts)
    return drawing._replace(parts=[*parts[:behind], Part("lit", halos), *parts[behind:]])


def _halo(outline: Rect | Path, thickness: float) -> Mark:
    fill = LIT if isinstance(outline, Rect) else "none"
    return outline._replace(fill=fill, stroke=LIT, thickness=thickness, dash=())


def _lines(working: Working, width: float) -> Iterator[tuple[float, int, Run]]:
    """Each piece of text, with its indent and the number of its line."""
    row = 0
    for row, line in enumerate(_wrapped(working.headline, 0.9 * width), 1):
        yield 0, row, Run(line, INK, bold=True)
    indent = min(width / 3, max((text_width(name) + 14 for name, _ in working.rows), default=0))
    for name, text in working.rows:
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


def _arrangement(picture: Rect, workings: Collection[Working]) -> tuple[Rect, float, float, float]:
    """The paper, and the left, top and width of the text: below or beside, whichever is smaller."""

    def height_at(width: float) -> float:
        return _LINE * (2.5 + max(row for one in workings for _, row, _ in _lines(one, width)))

    x, y, width, height = picture[:4]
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
