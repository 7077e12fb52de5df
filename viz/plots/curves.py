"""Plots of activations, of a training run, and of the gradient's size in each layer."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from micrograd_mlp.engine import Value, grad
from micrograd_mlp.engine.checks import as_float, describe
from micrograd_mlp.engine.functions import as_sequence
from micrograd_mlp.engine.recording import require_gradients
from micrograd_mlp.graph.text import MINUS, number
from micrograd_mlp.nn import Network
from micrograd_mlp.nn.activations import Activation, ActivationLike, as_activation
from micrograd_mlp.nn.mlp import layers_of
from micrograd_mlp.tables import Array
from micrograd_mlp.training import History
from micrograd_mlp.training.measuring import gradient_of
from micrograd_mlp.training.task import Loss, make_task

from ..style import GRADIENT, INK, MUTED, SERIES
from .axes import add_grid, as_typed, axes_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_REACH, _STEPS = 4.0, 200
_MARKERS = "os^Dv"


def plot_activations(
    names: ActivationLike | Iterable[ActivationLike] = ("sigmoid", "tanh", "relu"),
    ax: "Axes | None" = None,
) -> "Axes":
    """Each activation as a solid line, and its derivative, from the engine, as a dashed one.

    >>> [line.get_label() for line in plot_activations("tanh").lines]
    ['tanh', 'tanh′']
    """
    given = [names] if isinstance(names, str) or callable(names) else names
    curves = [(activation, *_curve(activation)) for activation in map(as_activation, given)]
    if not curves:
        raise ValueError('name at least one activation, as in ["tanh", "relu"]')
    ax = axes_for(ax, "z", "f(z), solid, and its slope f′(z), dashed")
    activations, zs, values, slopes = zip(*curves, strict=True)
    widths = zip(_widths(values, 2.2), _widths(slopes, 1.5), strict=True)
    for index, (solid, dashed) in enumerate(widths):
        name, colour = as_typed(activations[index]), SERIES[index % len(SERIES)]
        dashes = 6 / dashed, 3 / dashed  # the same length, however thick
        ax.plot(zs[index], values[index], color=colour, linewidth=solid, label=name)
        ax.plot(zs[index], slopes[index], color=colour, lw=dashed, dashes=dashes, label=f"{name}′")
    ax.set_xlim(-_REACH, _REACH)
    if any(activation.kind in ("sigmoid", "tanh") for activation, *_ in curves):
        ax.set_ylim(top=min(ax.get_ylim()[1], 2.1))  # a ReLU beside them would flatten them
    add_grid(ax)
    ax.legend(handles=ax.lines[-2 * len(curves) :: 2], loc="upper left", frameon=False)
    return ax


def _widths(curves: Sequence[Array], thinnest: float) -> list[float]:
    """A curve is wider than any later one that runs along it, so that it shows on both sides."""
    heights = [np.concatenate([curve[:_STEPS], curve[-_STEPS:]]) for curve in curves]
    widths = [thinnest] * len(curves)
    for under, over in reversed(list(combinations(range(len(curves)), 2))):
        if np.mean(np.abs(heights[under] - heights[over]) < 0.03) > 0.4:
            widths[under] = max(widths[under], widths[over] + 3)
    return widths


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


def plot_history(
    history: History | Iterable[float | Value],
    ax: "Axes | None" = None,
    *,
    label: str | None = None,
) -> "Axes":
    """The loss at each epoch, on a log scale if it falls far; for a perceptron, its mistakes.

    It also takes a plain list of losses. To compare runs, give each a `label` and the same `ax`.

    >>> from micrograd_mlp import Neuron, datasets, fit
    >>> plot_history(fit(Neuron(2, "sigmoid", seed=0), *datasets.or_gate(), epochs=9)).get_ylabel()
    'loss'
    """
    counts_mistakes, best_epoch = False, None
    if isinstance(history, History):
        epochs, counts_mistakes = history.curve_epochs, bool(history.mistakes)
        curves = {"training": history.mistakes or history.loss}
        if history.validation_loss and not counts_mistakes:
            curves["validation"] = history.validation_loss
        best_epoch = history.best_epoch
    else:
        curves = {"training": _plain_losses(history)}
        epochs = range(1, len(curves["training"]) + 1)

    ax = axes_for(ax, "epoch", "mistakes" if counts_mistakes else "loss")
    runs = sum(line.get_linestyle() == "-" for line in ax.lines)  # which share the Axes
    for index, (name, curve) in enumerate(curves.items()):
        colour = SERIES[(runs + (index if label is None else 0)) % len(SERIES)]
        if label is not None:
            name = as_typed(label) + ", validation" * index
        style = ("--" if index else "-") + "o" * (len(curve) <= 30)
        ax.plot(epochs[: len(curve)], curve, style, color=colour, linewidth=2, label=name)
    if best_epoch is not None:
        kept = "weights kept" if label is None else "_"
        ax.axvline(best_epoch, color=MUTED if label is None else colour, linestyle=":", label=kept)

    heights = np.concatenate([line.get_ydata() for line in ax.lines if line.get_linestyle() != ":"])
    heights = heights[np.isfinite(heights)]
    if counts_mistakes:
        ax.locator_params(axis="y", integer=True)
    else:
        ax.set_yscale(
            "log" if len(heights) and 0 < 50 * heights.min() < heights.max() else "linear"
        )
    ax.locator_params(axis="x", integer=True)
    add_grid(ax)
    if len(curves) > 1 or label is not None:
        ax.legend(frameon=False)
    return ax


def _plain_losses(given: object) -> list[float]:
    if not isinstance(given, Iterable):
        raise TypeError(
            f"plot_history takes what fit returns, or a list of losses, but got {describe(given)}"
        )
    losses = as_sequence(given, "the losses")
    if not losses:
        raise ValueError("there are no losses to plot: append one to the list in each epoch")
    return [v.data if isinstance(v, Value) else as_float(v, "a loss") for v in losses]


def plot_gradients(
    net: Network, X: Any, y: Any, ax: "Axes | None" = None, *, loss: str | Loss = "auto"
) -> "Axes":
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
    grads = dict(zip(net.parameters(), gradient_of(task)[1], strict=True))
    by_layer = [[grads[w] for unit in layer for w in unit.w if w in grads] for layer in layers]
    sizes = [np.abs(some or 0.0).mean() for some in by_layer]

    ax = axes_for(ax, "layer, counted from the input", "mean |∂loss/∂w|")
    places, turn = range(1, len(layers) + 1), len(ax.lines)
    colour = (GRADIENT, *SERIES)[turn % (len(SERIES) + 1)]
    name = as_typed(layers[0][0].activation)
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
