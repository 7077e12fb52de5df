"""A drawing as PNG or PDF, by matplotlib, with every mark where the SVG has it."""

import io
import math
import warnings
from typing import Any

from matplotlib import font_manager, patches, path, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from ...style import BASELINE, FONT_SIZE, FONTS, text_width
from ..marks import Drawing, Path, Rect, Text

_PIXELS_PER_POINT = 2
_MOST_PIXELS, _LONGEST_SIDE = 40e6, 30_000
_CODES = {1: path.Path.LINETO, 3: path.Path.CURVE4}


def to_bytes(drawing: Drawing, kind: str) -> bytes:
    """The content of a "png" or a "pdf" file."""
    x, y, width, height = drawing.bounds[:4]
    scale = min(
        _PIXELS_PER_POINT,
        math.sqrt(_MOST_PIXELS / width / height),
        _LONGEST_SIDE / max(width, height),
    )
    if kind == "png" and scale < 0.75:
        raise ValueError(
            f"at {width:,} by {height:,} px this picture is too large for a PNG: "
            'save it as .svg or .pdf, or draw it with level="auto"'
        )
    installed = set(font_manager.get_font_names())
    fonts = [*[name for name in FONTS if name in installed][:1], "DejaVu Sans"]
    settings: Any = {
        "font.family": fonts,
        "pdf.fonttype": 42,
        "text.usetex": False,
        "savefig.bbox": None,
        "figure.autolayout": False,
    }
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # it shows as an empty box
        figure = Figure(figsize=(width / 72, height / 72))
        ax = figure.add_axes((0, 0, 1, 1), xlim=(x, x + width), ylim=(y + height, y))
        ax.set_axis_off()
        for mark in (mark for part in drawing.parts for mark in part.marks):
            if isinstance(mark, Text):
                _write(ax, mark)
            else:
                ax.add_artist(_patch(mark))
        file = io.BytesIO()
        figure.savefig(
            file,
            format=kind,
            dpi=72 * scale,
            facecolor="white",
            metadata={"CreationDate": None} if kind == "pdf" else None,
        )
    return file.getvalue()


def _patch(mark: Rect | Path) -> patches.Patch:
    pen: dict[str, Any] = {
        "facecolor": mark.fill,
        "edgecolor": mark.stroke,
        "linewidth": mark.thickness,
    }
    if mark.dash:
        pen["linestyle"] = (0, [length / mark.thickness for length in mark.dash])
    if isinstance(mark, Rect):
        corners = f"round,pad=0,rounding_size={min(mark.radius, mark.height / 2)}"
        return patches.FancyBboxPatch((mark.x, mark.y), mark.width, mark.height, corners, **pen)
    points = [mark.start, *(point for step in mark.steps for point in step)]
    codes = [path.Path.MOVETO, *(_CODES[len(step)] for step in mark.steps for _ in step)]
    return patches.PathPatch(path.Path(points, codes), **pen)


def _write(ax: Axes, text: Text) -> None:
    """Set the runs one after another, smaller if this machine's font is wider than was allowed."""
    fonts = [
        font_manager.FontProperties(size=FONT_SIZE, weight="bold" if run.bold else "normal")
        for run in text.runs
    ]
    widths = [_advance(run.text, font) for run, font in zip(text.runs, fonts, strict=True)]
    allowed = sum(text_width(run.text, run.bold) for run in text.runs)
    shrink = min(1.0, 1.02 * allowed / (sum(widths) or 1))
    x = text.x - shrink * sum(widths) * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    for run, font, width in zip(text.runs, fonts, widths, strict=True):
        font.set_size(FONT_SIZE * shrink)
        ax.text(
            x, text.y + BASELINE, run.text, color=run.colour, fontproperties=font, parse_math=False
        )
        x += width * shrink


def _advance(text: str, font: font_manager.FontProperties) -> float:
    """The width of `text`, measured between two bars so that spaces at its ends count."""
    wide, bars = (
        text_to_path.get_text_width_height_descent(s, font, False)[0] for s in (f"|{text}|", "||")
    )
    return wide - bars
