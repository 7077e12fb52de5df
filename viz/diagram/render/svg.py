"""A drawing as SVG. It has no ids, styles or scripts, so any number can share one page."""

from string.templatelib import Template

from micrograd_mlp.graph.markup import Markup, markup

from ...style import BASELINE, FONT_SIZE, FONTS
from ..marks import Drawing, Mark, Part, Path, Point, Rect, Run, Text


def to_svg(drawing: Drawing) -> Markup:
    x, y, width, height = drawing.bounds[:4]
    return markup(
        t'<svg xmlns="http://www.w3.org/2000/svg" class="micrograd-picture" role="img" '
        t'width="{width}" height="{height}" viewBox="{x} {y} {width} {height}" '
        t'style="max-width:100%;height:auto" aria-label="{drawing.description}" '
        t'font-family="{", ".join(FONTS)}, sans-serif" font-size="{FONT_SIZE}">\n'
        t"{(_group(part) for part in drawing.parts if part.marks)}</svg>\n"
    )


def _group(part: Part) -> Template:
    hover = t"<title>{part.hover}</title>" if part.hover else ""
    return t'<g class="{part.classes}">{hover}{map(_element, part.marks)}</g>\n'


def _element(mark: Mark) -> Template:
    match mark:
        case Text(left, middle, runs, anchor):
            return (
                t'<text x="{_short(left)}" y="{_short(middle + BASELINE)}" text-anchor="{anchor}" '
                t'xml:space="preserve">{map(_span, runs)}</text>'
            )
        case Rect():
            x, y, width, height, radius = map(_short, mark[:5])
            return (
                t'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" '
                t"{_pen(mark)}/>"
            )
        case Path(start, steps):
            route = "".join("LLLC"[len(step)] + " ".join(map(_point, step)) for step in steps)
            return t'<path d="M{_point(start)}{route}" {_pen(mark)}/>'


def _span(run: Run) -> Template:
    classes = t' class="{run.classes}"' if run.classes else ""
    bold = t' font-weight="bold"' if run.bold else ""
    return t'<tspan{classes} fill="{run.colour}"{bold}>{run.text}</tspan>'


def _pen(mark: Rect | Path) -> Template:
    if mark.stroke == "none":
        return t'fill="{mark.fill}"'
    dash = t' stroke-dasharray="{" ".join(map(str, mark.dash))}"' if mark.dash else ""
    return t'fill="{mark.fill}" stroke="{mark.stroke}" stroke-width="{mark.thickness:.3g}"{dash}'


def _point(point: Point) -> str:
    return f"{_short(point[0])},{_short(point[1])}"


def _short(length: float) -> str:
    return f"{length:.1f}".removesuffix(".0")
