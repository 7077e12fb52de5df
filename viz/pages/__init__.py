"""Interactive pages that are one file each, and need no network.

`painters/` holds JavaScript that only paints. Every name, class and number comes from Python:
from `plane.py`, `network.py` and `curve.py` here, and from the debugger.
"""

from .bundling import bundle, style
from .page import Json, Page, make_page
from .revealing import Blanks
from .slides import Slide, fits_a_slide, to_slides

__all__ = [
    "Blanks",
    "Json",
    "Page",
    "Slide",
    "bundle",
    "fits_a_slide",
    "make_page",
    "style",
    "to_slides",
]
