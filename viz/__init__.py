"""Pictures of graphs and networks, and plots of what networks learn.

`diagram/` draws graphs, `plots/` holds the matplotlib plots, and `pages/` the interactive pages.
"""

from typing import TYPE_CHECKING

from micrograd_mlp.lazy import on_first_use

from . import pages, style
from .diagram.draw import draw, draw_midway
from .diagram.layout.run_graphviz import use_graphviz
from .diagram.picture import Picture
from .diagram.scene import Place, Product
from .pages import Blanks, Json, Page, Slide, fits_a_slide, make_page, to_slides

if TYPE_CHECKING:
    from .pages.curve import curve_data
    from .pages.network import NetworkView
    from .pages.plane import Features, PlaneView
    from .pages.replay import replay
    from .plots.curves import plot_activations, plot_gradients, plot_history
    from .plots.plane import plot_boundary, plot_hidden

__all__ = [
    "Blanks",
    "Features",
    "Json",
    "NetworkView",
    "Page",
    "Picture",
    "Place",
    "PlaneView",
    "Product",
    "Slide",
    "curve_data",
    "draw",
    "draw_midway",
    "fits_a_slide",
    "make_page",
    "pages",
    "plot_activations",
    "plot_boundary",
    "plot_gradients",
    "plot_hidden",
    "plot_history",
    "replay",
    "style",
    "to_slides",
    "use_graphviz",
]

# These load on first use, so that `draw` does not wait for NumPy.
_HOMES = {
    "Features": "pages.plane",
    "NetworkView": "pages.network",
    "PlaneView": "pages.plane",
    "curve_data": "pages.curve",
    "plot_activations": "plots.curves",
    "plot_boundary": "plots.plane",
    "plot_gradients": "plots.curves",
    "plot_hidden": "plots.plane",
    "plot_history": "plots.curves",
    "replay": "pages.replay",
}

if not TYPE_CHECKING:
    __getattr__, __dir__ = on_first_use(__name__, _HOMES)
