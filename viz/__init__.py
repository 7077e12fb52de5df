"""Pictures of graphs and networks, and plots of what networks learn.

`diagram/` draws graphs, `plots/` holds the matplotlib plots, and `pages/` the interactive pages.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .diagram.draw import draw, draw_midway
from .diagram.picture import Picture
from .diagram.scene import Place, Product
from .pages import Page, make_page

if TYPE_CHECKING:
    from .pages.replay import replay
    from .plots.curves import plot_activations, plot_gradients, plot_history
    from .plots.plane import plot_boundary, plot_hidden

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
    "plot_activations": "plots.curves",
    "plot_boundary": "plots.plane",
    "plot_gradients": "plots.curves",
    "plot_hidden": "plots.plane",
    "plot_history": "plots.curves",
    "replay": "pages.replay",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
