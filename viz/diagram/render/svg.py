"""A drawing as SVG. It has no ids, styles or scripts, so any number can share one page."""

from html import escape

from ...style import BASELINE, FONT_SIZE, FONTS
from ..marks import Drawing, Mark, Part, Path, Point, Rect, Run, Text


def to_svg(drawing: Drawing) -> str:
    x, y, width, height = drawing.bounds[:4]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="micrograd-picture" role="img" '
        f'width="{width}" height="{height}" viewBox="{x} {y} {width} {height}" '
        f'style="max-width:100%;height:auto" aria-label="{escape(drawing.description)}" '
        f'font-family="{", ".join(FONTS)}, sans-serif" font-size="{FONT_SIZE}">'
    )
    return "\n".join([opening, *(_group(part) for part in drawing.parts if part.marks), "</svg>\n"])


def _group(part: Part) -> str:
    hover = f"<title>{escape(part.hover, quote=False)}</title>" if part.hover else ""
    return f'<g class="{part.classes}">{hover}{"".join(map(_element, part.marks))}</g>'


def _element(mark: Mark) -> str:
    if isinstance(mark, Text):
        place = f'x="{_short(mark.x)}" y="{_short(mark.y + BASELINE)}" text-anchor="{mark.anchor}"'
        return f'<text {place} xml:space="preserve">{"".join(map(_span, mark.runs))}</text>'
    if isinstance(mark, Rect):
        x, y, width, height, radius = map(
            _short, (mark.x, mark.y, mark.width, mark.height, mark.radius)
        )
        return (
            f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {_pen(mark)}/>'
        )
    steps = "".join("LLLC"[len(step)] + " ".join(map(_point, step)) for step in mark.steps)
    return f'<path d="M{_point(mark.start)}{steps}" {_pen(mark)}/>'


def _span(run: Run) -> str:
    classes = f' class="{run.classes}"' if run.classes else ""
    bold = ' font-weight="bold"' if run.bold else ""
    return f'<tspan{classes} fill="{run.colour}"{bold}>{escape(run.text, quote=False)}</tspan>'


def _pen(mark: Rect | Path) -> str:
    if mark.stroke == "none":
        return f'fill="{mark.fill}"'
    dash = f' stroke-dasharray="{" ".join(map(str, mark.dash))}"' if mark.dash else ""
    return f'fill="{mark.fill}" stroke="{mark.stroke}" stroke-width="{mark.thickness:.3g}"{dash}'


def _point(point: Point) -> str:
    return f"{_short(point[0])},{_short(point[1])}"


def _short(length: float) -> str:
    return f"{length:.1f}".removesuffix(".0")
