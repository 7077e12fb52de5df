"""Drawings as PNG or PDF, by matplotlib, with every mark where the SVG has it.

It paints straight on matplotlib's renderer and changes no global setting, so threads can share it.
"""

import io
import math
from collections.abc import Iterable
from functools import cache, lru_cache

from matplotlib import font_manager, path
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle
from matplotlib.textpath import TextToPath
from matplotlib.transforms import Affine2D

from ...style import BASELINE, FONT_SIZE, FONTS
from ..marks import Drawing, Path, Rect, Text, width_of

_PIXELS_PER_POINT = 2
_MOST_PIXELS, _LONGEST_SIDE = 40e6, 30_000
_CODES = {1: path.Path.LINETO, 3: path.Path.CURVE4}
_BEFORE_THE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}


def to_png(drawing: Drawing) -> bytes:
    """The content of a PNG file."""
    width, height = drawing.bounds[2:4]
    scale = min(
        _PIXELS_PER_POINT,
        math.sqrt(_MOST_PIXELS / width / height),
        _LONGEST_SIDE / max(width, height),
    )
    if scale < 0.75:
        raise ValueError(
            f"at {width:,} by {height:,} px this picture is too large for a PNG: "
            'save it as .svg or .pdf, or draw it with level="auto"'
        )
    file = io.BytesIO()
    FigureCanvasAgg(_figure(drawing, scale)).print_png(file)  # type: ignore[no-untyped-call]
    return file.getvalue()


def to_pdf(drawings: Iterable[Drawing]) -> bytes:
    """The content of a PDF file, with a page for each drawing."""
    file = io.BytesIO()
    with PdfPages(file, metadata={"CreationDate": None}) as pages:
        for figure in map(_figure, drawings):
            pages.savefig(figure, bbox_inches=figure.bbox_inches, facecolor="white")
    return file.getvalue()


def _figure(drawing: Drawing, scale: float = 1) -> Figure:
    inches = drawing.bounds.width / 72, drawing.bounds.height / 72
    figure = Figure(inches, dpi=72 * scale, facecolor="white")
    figure.set_layout_engine("none")
    figure.add_artist(_Painter(drawing, scale))
    return figure


class _Painter(Artist):
    """One artist for all the marks, which is several times quicker than one for each."""

    def __init__(self, drawing: Drawing, scale: float) -> None:
        super().__init__()
        self.drawing, self.scale = drawing, scale

    def draw(self, renderer: RendererBase) -> None:
        x, y, _, height = self.drawing.bounds[:4]
        scale = self.scale
        to_page = Affine2D().translate(-x, -y - height).scale(scale, -scale)
        from_top = Affine2D().translate(-x, -y).scale(scale)
        for mark in (mark for part in self.drawing.parts for mark in part.marks):
            if isinstance(mark, Text):
                _write(renderer, mark, from_top if renderer.flipy() else to_page)
            else:
                _paint(renderer, mark, to_page)


def _paint(renderer: RendererBase, mark: Rect | Path, to_page: Affine2D) -> None:
    if isinstance(mark, Rect):
        corners = BoxStyle.Round(0, min(mark.radius, mark.height / 2))
        is_circle = mark.width == mark.height == 2 * mark.radius
        centre = mark.x + mark.radius, mark.y + mark.radius
        outline = path.Path.circle(centre, mark.radius) if is_circle else corners(*mark[:4], 1)
    else:
        points = [mark.start, *(point for step in mark.steps for point in step)]
        codes = [path.Path.MOVETO, *(_CODES[len(step)] for step in mark.steps for _ in step)]
        outline = path.Path(points, codes)
    pen = renderer.new_gc()
    pen.set_foreground(mark.stroke)
    pen.set_linewidth(0 if mark.stroke == "none" else mark.thickness)
    pen.set_dashes(0, mark.dash or None)
    renderer.draw_path(pen, outline, to_page, None if mark.fill == "none" else to_rgba(mark.fill))
    pen.restore()


def _write(renderer: RendererBase, text: Text, to_page: Affine2D) -> None:
    """Set the runs one after another, smaller if this machine's font is wider than was allowed."""
    runs = [run._replace(text="".join(map(_with_a_glyph, run.text))) for run in text.runs]
    widths = [_advance(run.text, run.bold) for run in runs]
    shrink = min(1.0, 1.02 * width_of(text.runs) / (sum(widths) or 1))
    x = text.x - shrink * sum(widths) * _BEFORE_THE_ANCHOR[text.anchor]
    for run, width in zip(runs, widths, strict=True):
        pen = renderer.new_gc()
        pen.set_foreground(run.colour)
        left, baseline = to_page.transform((x, text.y + BASELINE))
        renderer.draw_text(pen, left, baseline, run.text, _font(run.bold, shrink), 0)
        pen.restore()
        x += width * shrink


@lru_cache(maxsize=4096)
def _advance(text: str, bold: bool) -> float:
    """The width of `text`, measured between two bars so that spaces at its ends count."""
    measure = TextToPath().get_text_width_height_descent
    return measure(f"|{text}|", _font(bold), False)[0] - measure("||", _font(bold), False)[0]


@cache
def _with_a_glyph(character: str) -> str:
    """An empty box in place of a character that the fonts lack, of which matplotlib would warn."""
    files = (
        font_manager.findfont(font_manager.FontProperties(family=[name])) for name in _families()
    )
    has_it = any(font_manager.get_font(file).get_char_index(ord(character)) for file in files)
    return character if has_it else "□"


def _font(bold: bool, shrink: float = 1) -> font_manager.FontProperties:
    weight = "bold" if bold else "normal"
    return font_manager.FontProperties(
        family=_families(), style="normal", weight=weight, size=FONT_SIZE * shrink
    )


@cache
def _families() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [*[name for name in FONTS if name in installed][:1], "DejaVu Sans"]
