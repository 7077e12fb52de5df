"""Plots of the plane that a two-input network divides."""

from collections import defaultdict
from collections.abc import Mapping
from copy import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from micrograd_mlp.graph.text import MINUS, number, printable
from micrograd_mlp.nn import MLP, Module, Network, Neuron
from micrograd_mlp.nn.mlp import is_standard, layers_of
from micrograd_mlp.nn.tags import UnitTag
from micrograd_mlp.tables import Array, Indices
from micrograd_mlp.training import predict
from micrograd_mlp.training.decision import STEPS, Decision
from micrograd_mlp.training.task import Task, make_task

from ..style import INK, MUTED, PAPER, SERIES
from .axes import as_typed, axes_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GRID, _TINY = 240, 1e-300
_MARKERS = "os^DvPX*<>ph"
_LINE_STYLES = ("--", "-.", (0, (1, 1.5)), (0, (8, 2, 1, 2, 1, 2)))
_MOST_CLASSES, _FEW_POINTS = 24, 12


def plot_boundary(
    net: Module,
    X: Any,
    y: Any,
    ax: "Axes | None" = None,
    *,
    threshold: float | None = None,
    lines: bool = True,
) -> "Axes":
    """The data, the region that `net` gives to each class, and each first-layer neuron's line.

    threshold: the output that divides two classes. By default it is the one that `classify` uses.

    >>> from micrograd_mlp import Perceptron, datasets
    >>> plot_boundary(Perceptron.from_weights([[1, 1]], [-1.5]), *datasets.and_gate()).get_xlabel()
    'x1'
    """
    task = make_task(net, X, y)
    if task.X.shape[1] != 2:
        raise ValueError(f"a plane has 2 inputs, and X has {task.X.shape[1]}: train on two columns")
    first_layer = _first_layer(net, net.tags()[0]) if lines and is_standard(net) else {}
    axis_names = [printable(name) for name in task.input_names or ("x1", "x2")]
    return _plot_plane(task, first_layer, axis_names, threshold, ax)


def plot_hidden(
    net: MLP, X: Any, y: Any, ax: "Axes | None" = None, *, threshold: float | None = None
) -> "Axes":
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
    task = make_task(net, X, y)
    inputs = hidden = task.X
    for layer in net.layers[:depth]:
        hidden = predict(layer, hidden).reshape(len(inputs), -1)
    axis_names = [tag.name for tag in net.tags()[depth - 1]]
    rest = MLP.from_layers(net.layers[depth:])
    has_contour = task.output not in STEPS
    neurons = {} if has_contour else _first_layer(rest, net.tags()[depth])
    ax = _plot_plane(replace(task, net=rest, X=hidden), neurons, axis_names, threshold, ax)
    if len(inputs) <= _FEW_POINTS and inputs.shape[1] <= 3:
        _name_points(ax, hidden, inputs)
    return ax


def _first_layer(net: Network, tags: list[UnitTag]) -> dict[str, Neuron]:
    return {tag.name: neuron for tag, neuron in zip(tags, net.grid()[0], strict=True)}


def _plot_plane(
    task: Task,
    neurons: Mapping[str, Neuron],
    axis_names: list[str],
    threshold: float | None,
    ax: Axes | None,
) -> Axes:
    decision, labels = task.decision, task.labels
    if decision is None or labels is None:
        raise ValueError(
            "regions need classes: y must hold 0 and 1, or -1 and 1, or one class for each output"
        )
    if threshold is not None and decision.threshold is not None:
        decision = replace(decision, threshold=threshold)
    names, patterns = decision.names, None
    if labels.ndim > 1:  # several questions at once: each set of answers in y counts as a class
        patterns, labels = np.unique(labels, axis=0, return_inverse=True)
        names = [f"({', '.join(names[answer] for answer in answers)})" for answers in patterns]
    elif not isinstance(decision.classes[0], str):
        names = [f"class {name.replace('-', MINUS)}" for name in names]
    if len(names) > _MOST_CLASSES:
        raise ValueError(
            f"{len(names)} classes cannot be told apart in one plot: the limit is {_MOST_CLASSES}"
        )
    low, high = task.X.min(axis=0), task.X.max(axis=0)
    margin = np.where(high > low, high - low, 1.0) * (0.3 if len(labels) <= _FEW_POINTS else 0.1)
    low, high = low - margin, high + margin
    low[1] -= 0.14 * (high[1] - low[1])  # room for the legend
    xs, ys = np.linspace(low, high, _GRID).T
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    outputs = predict(task.net, points).reshape(len(points), -1)

    ax = axes_for(ax, axis_names[0], axis_names[1], size=(5.4, 5.4))
    for index, lead in enumerate(_leads(decision, outputs, patterns).reshape(-1, _GRID, _GRID)):
        if (lead > 0).any():
            ax.contourf(xs, ys, lead, [0, np.inf], colors=[_colour(index)], alpha=0.16)
        if (
            task.output not in STEPS
            and (lead > 0).any()
            and (lead < 0).any()
            and (index or task.nout > 1)
        ):
            ax.contour(xs, ys, lead, [0], colors=INK, linewidths=1.8 if task.nout == 1 else 1.1)
    size = 130 if len(labels) <= _FEW_POINTS else 34 if len(labels) <= 500 else 9
    for index, name in enumerate(names):
        look: Any = {"marker": _MARKERS[index % len(_MARKERS)], "color": _colour(index)}
        rim = 0.9 if size > 9 else 0
        ax.scatter(
            task.X[labels == index, 0],
            task.X[labels == index, 1],
            s=size,
            edgecolors=PAPER,
            linewidths=rim,
            label=as_typed(name),
            zorder=3,
            **look,
        )
    if task.nout == 1 and task.output not in STEPS:
        ax.plot([], [], color=INK, linewidth=1.8, label=f"output = {decision.threshold:g}")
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


def _leads(decision: Decision, outputs: Array, patterns: Indices | None) -> Array:
    """Each class's margin, moved off 0 to the side that the decision takes in a tie."""
    margins, chosen = decision.margins(outputs, patterns), decision.indices(outputs)
    if patterns is None:
        wins = chosen == np.arange(len(margins))[:, None]
    else:
        wins = (chosen == patterns[:, None]).all(axis=2)
    return np.asarray(margins + np.where(wins, _TINY, -_TINY))


def _add_lines(ax: Axes, neurons: Mapping[str, Neuron], centre: Array, reach: float) -> None:
    """Where each neuron's weighted sum is 0. A few are named; many make a faint mesh."""
    are_few = len(neurons) <= len(_LINE_STYLES)
    label = "first layer: z = 0"
    for index, (name, neuron) in enumerate(neurons.items()):
        w1, w2, b = neuron.line()
        if not 0 < (size := float(np.hypot(w1, w2))) < np.inf:
            continue  # its sum is the same everywhere
        normal = np.array([w1, w2]) / size
        foot = centre - (centre @ normal + b / size) * normal
        ends = foot + np.outer([-reach, reach], [-normal[1], normal[0]])
        if are_few:
            style = _LINE_STYLES[index]
            ax.plot(*ends.T, color=MUTED, linewidth=1.4, linestyle=style, label=f"{name}: z = 0")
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
