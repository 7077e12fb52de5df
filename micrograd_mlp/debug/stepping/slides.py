"""Still pictures of a pass: one at any position, or a slide for each step."""

from ...viz import Picture, Slide, fits_a_slide, to_slides
from .groups import Group, grouped, key_of, layer_working, working_of
from .timeline import Timeline
from .view import View, picture_of

MOST_SLIDES = 500


def picture_at(timeline: Timeline, position: int, level: str, reveal: bool) -> Picture:
    """Unless `reveal`, it has all of the forward pass, and nothing is lit."""
    count, step = len(timeline.steps), timeline.at(position)
    if reveal:
        return _picture(_view_of(timeline, level), position, [step] if step else [])
    note = f"∇ is what has arrived by step {position:,} of {count:,}, and ? is nothing yet."
    view = _view_of(timeline, level, "" if position == count else note)
    return _picture(view, max(position, len(timeline.graph.nodes)), [])


def slides_of(timeline: Timeline, over: str | None, level: str) -> bytes:
    """A PDF with a page for each step, or group of steps: the picture, and the arithmetic."""
    graph, steps = timeline.graph, timeline.steps
    groups = [[step] for step in steps] if over is None else grouped(steps, key_of(graph, over))
    if len(groups) > MOST_SLIDES:
        raise ValueError(
            f"that would be {len(groups):,} slides, and the limit is {MOST_SLIDES}: "
            'take over="neuron" or over="layer", or the loss of one row'
        )
    view = _view_of(timeline, level)

    def slide(group: Group) -> Slide:
        phase, position = group[-1].phase, group[-1].position
        heading = f"{phase.capitalize()}, step {position:,} of {len(steps):,}"
        working = (layer_working if over == "layer" else working_of)(graph, group)
        return Slide(_picture(view, position, group), heading, phase == "backward", *working)

    return to_slides(list(map(slide, groups)))


def _view_of(timeline: Timeline, level: str, note: str = "") -> View:
    """A page can scroll and a slide cannot, so a network that is too tall shows as matrices."""
    graph = timeline.graph
    picture = picture_of(graph, level, note)
    has_matrices = picture.level == "neuron" and graph.rows == 1
    if level == "auto" and has_matrices and not fits_a_slide(picture):
        picture = min(picture, picture_of(graph, "matrix", note), key=lambda one: one.height)
    return View(timeline, picture)


def _picture(view: View, position: int, lit: Group) -> Picture:
    row = view.timeline.row_at(position)
    return view.blanks.filled_in(
        lambda handle: view.text(handle, position, row),
        flagged={box for box, due in view.flags.items() if due <= position},
        lit=set(view.lit(lit)),
        targets=view.targets(lit) if lit else [],
    )
