"""Pictures of graphs and networks, and plots of what networks learn.

`draw` goes in four steps: a *scene* says what is shown (`scalar_level`, `neuron_level`,
`layer_level`); a *placement* says where (`cards`, `placing`, and `layout`, which asks Graphviz); a
*drawing* is the marks on the paper (`painting`, `arrows`); and `svg` or `printing` writes those
out. `Picture` tells how a page finds each Value in the SVG.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .drawing import draw, draw_midway
from .pages import Page, make_page
from .picture import Picture
from .scene import Place, Product

if TYPE_CHECKING:
    from .curve_plots import plot_activations, plot_gradients, plot_history
    from .plane_plots import plot_boundary, plot_hidden
    from .replaying import replay

__all__ = [
    "Page",
    "Picture",
    "Place",
    "Product",
    "draw",
    "draw_midway",
    "make_page",
    "plot_activations",
    "plot_boundary",
    "plot_gradients",
    "plot_hidden",
    "plot_history",
    "replay",
]

# These load on first use, so that `draw` does not wait for NumPy.
_HOMES = {
    "plot_activations": "curve_plots",
    "plot_boundary": "plane_plots",
    "plot_gradients": "curve_plots",
    "plot_hidden": "plane_plots",
    "plot_history": "curve_plots",
    "replay": "replaying",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
