"""Plots of activations, of a training run, and of the gradient's size in each layer."""

from collections.abc import Iterable
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from micrograd_mlp.engine import Value, grad
from micrograd_mlp.engine.checks import describe
from micrograd_mlp.engine.recording import require_gradients
from micrograd_mlp.graph.text import MINUS, number, printable
from micrograd_mlp.nn import Network
from micrograd_mlp.nn.activations import Activation, ActivationLike, as_activation
from micrograd_mlp.nn.mlp import layers_of
from micrograd_mlp.tables import Array
from micrograd_mlp.training import History
from micrograd_mlp.training.task import Loss, make_task

from ..style import GRADIENT, INK, MUTED, SERIES
from .axes import add_grid, axes_for
from .gradients import backward_of, put_back_afterwards

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_REACH, _STEPS = 4.0, 200
_MARKERS = "os^Dv"


def plot_activations(
    names: ActivationLike | Iterable[ActivationLike] = ("sigmoid", "tanh", "relu"),
    ax: Axes | None = None,
) -> Axes:
    """Each activation as a solid line, and its derivative, from the engine, as a dashed one.

    >>> [line.get_label() for line in plot_activations("tanh").lines]
    ['tanh', 'tanh′']
    """
    given = [names] if isinstance(names, str) or callable(names) else names
    curves = [(activation, *_curve(activation)) for activation in map(as_activation, given)]
    if not curves:
        raise ValueError('name at least one activation, as in ["tanh", "relu"]')
    ax = axes_for(ax, "z", "f(z), solid, and its slope f′(z), dashed")
    for (activation, zs, values, slopes), colour in zip(curves, cycle(SERIES)):
        name = _in_a_legend(activation)
        ax.plot(zs, values, color=colour, linewidth=2.2, label=name)
        ax.plot(zs, slopes, color=colour, linewidth=1.5, linestyle="--", label=f"{name}′")
    ax.set_xlim(-_REACH, _REACH)
    if any(activation.kind in ("sigmoid", "tanh") for activation, *_ in curves):
        ax.set_ylim(top=min(ax.get_ylim()[1], 2.1))  # a ReLU beside them would flatten them
    add_grid(ax)
    ax.legend(handles=ax.lines[-2 * len(curves) :: 2], loc="upper left", frameon=False)
    return ax


def _curve(activation: Activation) -> tuple[Array, Array, Array]:
    """z, f(z) and f′(z). The two sides of 0 are not joined, so that a jump shows as a jump."""
    require_gradients("this plot")
    half = np.linspace(1e-9, _REACH, _STEPS)
    rows = []
    for side in (-half[::-1], half):
        for z in map(Value, side.tolist()):
            a = activation(z)
            rows.append((z.data, a.data, grad(a, [z])[0].data))
    if not np.allclose(rows[_STEPS - 1], rows[_STEPS], atol=1e-6):
        jumps = np.abs(np.subtract(rows[_STEPS - 1], rows[_STEPS])) > 1e-6
        rows.insert(_STEPS, tuple(np.where(jumps, np.nan, rows[_STEPS])))
    zs, values, slopes = np.array(rows).T
    return zs, values, slopes


def plot_history(history: History, ax: Axes | None = None) -> Axes:
    """The loss at each epoch, on a log scale if it falls far; for a perceptron, its mistakes.

    >>> from micrograd_mlp import Neuron, datasets, fit
    >>> plot_history(fit(Neuron(2, "sigmoid", seed=0), *datasets.or_gate(), epochs=9)).get_ylabel()
    'loss'
    """
    if not isinstance(history, History):
        raise TypeError(f"plot_history takes what fit returns, but got {describe(history)}")
    ax = axes_for(ax, "epoch", "mistakes" if history.mistakes else "loss")
    curves = {"training": history.mistakes or history.loss}
    if history.validation_loss and not history.mistakes:
        curves["validation"] = history.validation_loss
    for (name, curve), style in zip(curves.items(), ("-", "--"), strict=False):
        colour = SERIES[len(ax.lines) % len(SERIES)]  # so a second run can share the Axes
        marker = "o" if len(curve) <= 30 else ""
        ax.plot(
            range(1, len(curve) + 1),
            curve,
            style,
            color=colour,
            linewidth=2,
            marker=marker,
            label=name,
        )
    if history.best_epoch is not None:
        ax.axvline(history.best_epoch, color=MUTED, linestyle=":", label="weights kept")

    heights = np.concatenate([np.asarray(curve, dtype=float) for curve in curves.values()])
    if history.mistakes:
        ax.locator_params(axis="y", integer=True)
    elif len(heights) and 0 < 50 * heights.min() < heights.max():
        ax.set_yscale("log")
    ax.locator_params(axis="x", integer=True)
    add_grid(ax)
    if len(curves) > 1:
        ax.legend(frameon=False)
    return ax


def plot_gradients(
    net: Network, X: Any, y: Any, ax: Axes | None = None, *, loss: str | Loss = "auto"
) -> Axes:
    """The mean size of the loss's gradient over each layer's weights. No `.grad` is changed.

    Call it again with the same `ax` to compare another network.

    >>> from micrograd_mlp import MLP, datasets
    >>> deep = MLP(2, [4] * 6 + [1], activation="sigmoid", seed=0)
    >>> sizes = plot_gradients(deep, *datasets.or_gate()).lines[0].get_ydata()
    >>> bool(sizes[0] < sizes[-1] / 100)
    True
    """
    layers = layers_of(net, "plot the gradients of")
    task = make_task(net, X, y, loss)
    require_gradients("this plot")
    with put_back_afterwards(task):
        net.zero_grad()
        backward_of(task)()
        weights = [
            [w for unit in layer for w in unit.w if isinstance(w, Value)] for layer in layers
        ]
        sizes = [np.abs([w.grad for w in some] or 0.0).mean() for some in weights]

    ax = axes_for(ax, "layer, counted from the input", "mean |∂loss/∂w|")
    places, turn = range(1, len(layers) + 1), len(ax.lines)
    colour = (GRADIENT, *SERIES)[turn % (len(SERIES) + 1)]
    name = _in_a_legend(layers[0][0].activation)
    ax.plot(
        places, sizes, marker=_MARKERS[turn % len(_MARKERS)], color=colour, linewidth=2, label=name
    )
    if any(0 < size < np.inf for size in sizes):
        ax.set_yscale("log", nonpositive="mask")
    for place, size in zip(places, sizes, strict=True):
        if not 0 < size < np.inf:  # a log scale has no point for it
            ax.text(
                place,
                0.02,
                number(size, minus=MINUS),
                transform=ax.get_xaxis_transform(),
                ha="center",
                color=INK,
                weight="bold",
            )
    ax.set_xlim(0.6, max(len(line.get_xydata()) for line in ax.lines) + 0.4)  # type: ignore[arg-type]
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    add_grid(ax, "y")
    ax.margins(y=0.15)
    ax.legend(frameon=False, ncols=2)
    return ax


def _in_a_legend(activation: Activation) -> str:
    """matplotlib would take `$` for mathematics, and leave out a name that starts with `_`."""
    return printable(activation).replace("$", r"\$").lstrip("_")
