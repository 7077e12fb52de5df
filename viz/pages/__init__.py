"""Interactive pages that are one file each, and need no network.

`painters/` holds JavaScript that only paints. Every name, class and number comes from Python:
from `plane.py`, `network.py` and `curve.py` here, and from the debugger.
"""

from .bundling import bundle, style
from .page import Page, make_page

__all__ = ["Page", "bundle", "make_page", "style"]
