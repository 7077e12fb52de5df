"""Plots of the plane that a two-input network divides."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from micrograd_mlp.graph.text import MINUS, number, printable
from micrograd_mlp.nn import MLP, Module, Neuron
from micrograd_mlp.nn.mlp import is_standard, layers_of
from micrograd_mlp.tables import Array
from micrograd_mlp.training import predict
from micrograd_mlp.training.task import Task, make_task

from ..style import INK, MUTED, PAPER, SERIES
from .axes import axes_for
from .classes import classes_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GRID = 240
_MARKERS = "os^DvPX*<>ph"
_LINE_STYLES = ("--", "-.", (0, (1, 1.5)), (0, (8, 2, 1, 2, 1, 2)))
_MOST_CLASSES, _FEW_POINTS = 24, 12


def plot_boundary(
    net: Module,
    X: Any,
    y: Any,
    ax: Axes | None = None,
    *,
    threshold: float | None = None,
    lines: bool = True,
) -> Axes:
    """The data, the region that `net` gives to each class, and each first-layer neuron's line.

    threshold: the output that divides two classes. By default 0.5, or 0 where one class is
        scored below zero, as with labels -1 and 1 or the hinge loss.

    >>> from micrograd_mlp import Perceptron, datasets
    >>> plot_boundary(Perceptron.from_weights([[1, 1]], [-1.5]), *datasets.and_gate()).get_xlabel()
    'x1'
    """
    task = make_task(net, X, y)
    if task.X.shape[1] != 2:
        raise ValueError(f"a plane has 2 inputs, and X has {task.X.shape[1]}: train on two columns")
    first_layer = net.grid()[0] if lines and is_standard(net) else []
    axis_names = [printable(name) for name in getattr(X, "columns", ("x1", "x2"))]
    return _plot_plane(task, first_layer, axis_names, threshold, ax)


def plot_hidden(
    net: MLP, X: Any, y: Any, ax: Axes | None = None, *, threshold: float | None = None
) -> Axes:
    """The data as the last hidden layer of two units sees it, and how the rest divides that plane.

    >>> from micrograd_mlp import datasets
    >>> plot_hidden(MLP(2, [2, 1], activation="tanh", seed=0), *datasets.xor()).get_xlabel()
    'h1'
    """
    grid = layers_of(net, "plot the hidden layer of")
    depth = max((i for i, layer in enumerate(grid[:-1], 1) if len(layer) == 2), default=0)
    if not depth:
        raise ValueError(
            f"a plane needs a hidden layer of 2 units, as in MLP(2, [2, 1]), not {net!r}"
        )
    inputs = hidden = make_task(net, X, y).X
    for layer in net.layers[:depth]:
        hidden = predict(layer, hidden).reshape(len(inputs), -1)
    axis_names = [tag.name for tag in net.tags()[depth - 1]]
    try:
        rest = MLP.from_layers(net.layers[depth:])
        neurons = rest.grid()[0] if rest.output.kind == "step" else []  # a step has no contour
        ax = _plot_plane(make_task(rest, hidden, y), neurons, axis_names, threshold, ax)
    finally:
        net.grid()  # gives the layers their own numbers back
    if len(inputs) <= _FEW_POINTS and inputs.shape[1] <= 3:
        _name_points(ax, hidden, inputs)
    return ax


def _plot_plane(
    task: Task,
    neurons: Sequence[Neuron],
    axis_names: list[str],
    threshold: float | None,
    ax: Axes | None,
) -> Axes:
    classes = classes_of(task)
    if classes is None:
        raise ValueError(
            "regions need classes: y must hold 0 and 1, or -1 and 1, or one class for each output"
        )
    if len(classes.names) > _MOST_CLASSES:
        raise ValueError(
            f"{len(classes.names)} classes cannot be told apart in one plot: "
            f"the limit is {_MOST_CLASSES}"
        )
    labels = classes.of_rows
    low, high = task.X.min(axis=0), task.X.max(axis=0)
    margin = np.where(high > low, high - low, 1.0) * (0.3 if len(labels) <= _FEW_POINTS else 0.1)
    low, high = low - margin, high + margin
    low[1] -= 0.14 * (high[1] - low[1])  # room for the legend
    xs, ys = np.linspace(low, high, _GRID).T
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    outputs = predict(task.net, points).reshape(len(points), -1)
    threshold = _threshold(task, labels) if threshold is None else threshold

    ax = axes_for(ax, axis_names[0], axis_names[1], size=(5.4, 5.4))
    for index, lead in enumerate(classes.leads(outputs, threshold).reshape(-1, _GRID, _GRID)):
        if (lead > 0).any():
            ax.contourf(xs, ys, lead, [0, np.inf], colors=[_colour(index)], alpha=0.16)
        if (
            task.output != "step"
            and (lead > 0).any()
            and (lead < 0).any()
            and (index or task.nout > 1)
        ):
            ax.contour(xs, ys, lead, [0], colors=INK, linewidths=1.8 if task.nout == 1 else 1.1)
    size = 130 if len(labels) <= _FEW_POINTS else 34 if len(labels) <= 500 else 9
    for index, name in enumerate(classes.names):
        look: Any = {"marker": _MARKERS[index % len(_MARKERS)], "color": _colour(index)}
        rim = 0.9 if size > 9 else 0
        ax.scatter(
            task.X[labels == index, 0],
            task.X[labels == index, 1],
            s=size,
            edgecolors=PAPER,
            linewidths=rim,
            label=name,
            zorder=3,
            **look,
        )
    if task.nout == 1 and task.output != "step":
        ax.plot([], [], color=INK, linewidth=1.8, label=f"output = {threshold:g}")
    _add_lines(ax, neurons, (low + high) / 2, float(np.hypot(*(high - low))))
    ax.set(xlim=(xs[0], xs[-1]), ylim=(ys[0], ys[-1]))
    ax.legend(
        loc="lower center",
        fontsize="small",
        framealpha=0.92,
        edgecolor="none",
        ncols=3,
        markerscale=min(1, 8 / size**0.5),
        handlelength=1.9,
        handletextpad=0.4,
        columnspacing=1.0,
    )
    return ax


def _threshold(task: Task, labels: Any) -> float:
    """A plot is not told the loss, but can tell the hinge loss: it drives class 0 towards -1."""
    if task.nout > 1 or labels.all():
        return task.threshold
    return 0.0 if np.median(predict(task.net, task.X[labels == 0])) < -0.5 else task.threshold


def _add_lines(ax: Axes, neurons: Sequence[Neuron], centre: Array, reach: float) -> None:
    """Where each neuron's weighted sum is 0. A few are named; many make a faint mesh."""
    are_few = len(neurons) <= len(_LINE_STYLES)
    label = "first layer: z = 0"
    for index, neuron in enumerate(neurons):
        w1, w2, b = neuron.line()
        if not 0 < (size := float(np.hypot(w1, w2))) < np.inf:
            continue  # its sum is the same everywhere
        normal = np.array([w1, w2]) / size
        foot = centre - (centre @ normal + b / size) * normal
        ends = foot + np.outer([-reach, reach], [-normal[1], normal[0]])
        if are_few:
            name = f"{neuron.tag.name}: z = 0"
            ax.plot(*ends.T, color=MUTED, linewidth=1.4, linestyle=_LINE_STYLES[index], label=name)
        else:
            faint = min(0.55, 2.5 / len(neurons) ** 0.6)
            ax.plot(*ends.T, color=MUTED, linewidth=0.7, linestyle="--", alpha=faint, label=label)
            label = "_"


def _name_points(ax: Axes, points: Array, inputs: Array) -> None:
    """Write by each point the input that it came from. Those that land together share a text."""
    near = 0.1 * np.ptp(points, axis=0)
    names = defaultdict(list)
    for point, row in zip(points, inputs, strict=True):
        first = int((np.abs(points - point) <= near).all(axis=1).argmax())
        names[first].append(f"({', '.join(number(x, 3, MINUS) for x in row)})")
    for first, texts in names.items():
        ax.annotate(
            "\n".join(texts),
            points[first],
            (0, 11),
            textcoords="offset points",
            ha="center",
            color=INK,
        )


def _colour(index: int) -> str:
    return SERIES[index % len(SERIES)]
