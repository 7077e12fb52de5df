"""A drawing in the forms that a notebook keeps."""

from base64 import b64encode
from importlib.util import find_spec

from micrograd_mlp.graph.markup import Markup, markup

from ..marks import Drawing, Part, Rect, Run, Text

_MOST_MARKS_EXPORTED, _MOST_PIXELS_EXPORTED = 3_000, 6e6  # beyond these it would take seconds
_HINT = Text(10, 20, [Run('This picture is too large for an export: use .save("picture.pdf").')])
_TOO_LARGE = Drawing(Rect(0, 0, 460, 40), [Part("hint", [_HINT])], "")


def for_a_notebook(drawing: Drawing, svg: Markup) -> dict[str, str]:
    """HTML to show, and PNG and PDF for exports, where there is matplotlib to make them."""
    bundle: dict[str, str] = {"text/html": _html(drawing, svg)}
    if find_spec("matplotlib"):
        from .png_pdf import to_pdf, to_png

        marks = sum(len(part.marks) for part in drawing.parts)
        area = drawing.bounds.width * drawing.bounds.height
        if marks > _MOST_MARKS_EXPORTED or area > _MOST_PIXELS_EXPORTED:
            drawing = _TOO_LARGE
        bundle["image/png"] = b64encode(to_png(drawing)).decode()
        bundle["application/pdf"] = b64encode(to_pdf([drawing])).decode()  # or Inkscape is needed
    return bundle


def _html(drawing: Drawing, svg: Markup) -> Markup:
    """Hovering needs the SVG inline. An untrusted notebook strips that and the <style>, which
    uncovers the same picture as an image."""
    return markup(
        t'<div class="micrograd-live" style="display: none">{svg}</div>'
        t'<div class="micrograd-still">'
        t'<img src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}" '
        t'alt="{drawing.description}"><p>Trust this notebook, or run the cell again, to see every '
        t"digit by hovering.</p></div><style>div.micrograd-live {{ display: block "
        t"!important }} div.micrograd-still {{ display: none }}</style>"
    )
