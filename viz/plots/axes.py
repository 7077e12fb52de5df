"""What all plots share: where they draw, and how their axes look."""

from typing import TYPE_CHECKING, Any

from micrograd_mlp.engine.checks import describe
from micrograd_mlp.graph.text import printable

from ..style import MUTED, RULE

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def axes_for(
    ax: Axes | None, xlabel: str, ylabel: str, size: tuple[float, float] = (6.4, 4.2)
) -> Axes:
    """The given Axes, or those of a new pyplot figure, with labels and quiet edges."""
    if ax is None:
        from matplotlib import pyplot  # only here: it is slow to import, and chooses a backend

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    elif not hasattr(ax, "spines"):
        raise TypeError(f"ax must be one matplotlib Axes, but got {describe(ax)}")
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(which="both", color=MUTED)
    return ax


def add_grid(ax: Axes, axis: Any = "both") -> None:
    ax.grid(axis=axis, color=RULE, linewidth=0.7)
    ax.set_axisbelow(True)


def as_typed(name: object) -> str:
    """For a legend, where `$` would start mathematics, and a leading `_` would hide the entry."""
    text = printable(name).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text
