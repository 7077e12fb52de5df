"""`replay`: the snapshots of a fit, as a page."""

import json
import warnings
from typing import Any

import numpy as np

from micrograd_mlp.compiler import batched
from micrograd_mlp.engine import Value
from micrograd_mlp.engine.checks import describe
from micrograd_mlp.engine.recording import require_gradients
from micrograd_mlp.graph.text import MINUS, number
from micrograd_mlp.training import History, Snapshot
from micrograd_mlp.training.task import Task

from ..plots.gradients import backward_of, put_back_afterwards
from ..style import SERIES
from . import Page, make_page
from .replay_network import NetworkView
from .replay_plane import PlaneView, spread

_BYTES_FOR_FRAMES = 2_400_000
_MOST_CURVE_POINTS = 800


def replay(history: History, X: Any = None, y: Any = None) -> Page:
    """A page that plays back a `fit(..., snapshots=N)`. The network is left as it is.

    Regions, losses and gradients are those on `X` and `y`, by default the training rows.

    >>> from micrograd_mlp import Perceptron, datasets, fit
    >>> X, y = datasets.and_gate()
    >>> replay(fit(Perceptron(2, 1, seed=0), X, y, snapshots=20), X, y).title
    'Training Perceptron 2-1: step'
    """
    task = _task_of(history, X, y)
    parameters = list(dict.fromkeys(task.net.parameters()))
    if len(parameters) != len(history.snapshots[0].weights):
        raise ValueError("the network has changed its shape since this fit: fit it again")

    # Snapshots go into the network itself, since a user's loss may refer to its parameters.
    with warnings.catch_warnings(), put_back_afterwards(task):
        warnings.simplefilter("ignore")  # `fit` has given those that concern the data
        frames = _Frames(task, parameters, history)
        ends = [frames.at(history.snapshots[end]) for end in (0, -1)]
        room = max(2, _BYTES_FOR_FRAMES // max(len(json.dumps(frame)) for frame in ends))
        chosen = [history.snapshots[i] for i in spread(len(history.snapshots), room)]
        data: dict[str, Any] = {
            "frames": list(map(frames.at, chosen)),
            "plane": frames.plane.data(),
            "network": frames.network.data(),
            "curve": _curve(history),
            "colours": SERIES,
            "notes": [f"At the end: {history.message}", *frames.plane.notes, *frames.network.notes],
        }
    if len(chosen) < len(history.snapshots):
        data["notes"].append(f"This shows {len(chosen)} of {len(history.snapshots):,} snapshots.")
    name = repr(task.net).strip("<>") if frames.network.layers else type(task.net).__name__
    return make_page("replay", f"Training {name}", data)


def _task_of(history: History, X: Any, y: Any) -> Task:
    if not isinstance(history, History):
        raise TypeError(f"replay takes the History that fit returns, but got {describe(history)}")
    if not history.snapshots or history.task is None:
        raise ValueError("this fit kept no snapshots: train with fit(..., snapshots=50)")
    if (X is None) != (y is None):
        raise ValueError("give both X and y, or neither to use the training rows")
    require_gradients("replay")
    return history.task if X is None else history.task.with_data(X, y, "replay's")


class _Frames:
    """Works out all that the page shows of one snapshot."""

    def __init__(self, task: Task, parameters: list[Value], history: History) -> None:
        self.task, self.parameters, self.by_mistakes = task, parameters, bool(history.mistakes)
        self.network = NetworkView(task.net)
        self.plane = PlaneView(task, self.network.layers)
        self._outputs = batched(task.net)
        self._backward = backward_of(task, has_compiled=history.backend != "scalar")

    def at(self, snapshot: Snapshot) -> dict[str, Any]:
        for parameter, weight in zip(self.parameters, snapshot.weights.tolist(), strict=True):
            parameter.data, parameter.grad = weight, 0.0
        right = self.task.is_right(self._outputs(self.task.X))
        facts = [f"After {snapshot.epoch:,} epoch{'s' * (snapshot.epoch != 1)}"]
        if not self.by_mistakes:
            facts.append(f"loss {number(self._backward(), minus=MINUS)}")
        if right is not None:
            facts.append(f"{(~right).sum():,} of {len(right):,} rows wrong")
        return {
            "epoch": snapshot.epoch,
            "status": " · ".join(facts),
            **self.plane.frame(right),
            **self.network.frame(with_gradients=not self.by_mistakes),
        }


def _curve(history: History) -> dict[str, Any]:
    """An epoch's loss is from before its updates, and its validation loss from after them."""
    losses: list[float] = [*history.mistakes] or history.loss
    epochs = range(len(losses))
    if history.mistakes:
        title, epochs = "Mistakes during each epoch", range(1, len(losses) + 1)
    else:
        title = "Training loss" + ", and validation loss (dashed)" * bool(history.validation_loss)
        if history.best_epoch is None:
            losses, epochs = [*losses, history.final_loss], range(len(losses) + 1)
    validation = [] if history.mistakes else history.validation_loss
    low, high = min(losses + validation, default=0), max(losses + validation, default=0)
    is_logarithmic = not history.mistakes and low > 0 and high > 100 * low
    return {
        "title": title + ", on a logarithmic scale" * is_logarithmic,
        "lastEpoch": max(history.epochs, 1),
        "loss": _thinned(epochs, losses),
        "validation": _thinned(range(1, len(validation) + 1), validation),
        "isLogarithmic": is_logarithmic,
        "isCount": bool(history.mistakes),
    }


def _thinned(epochs: range, values: list[float]) -> dict[str, list[float]]:
    kept = [i for i in spread(len(values), _MOST_CURVE_POINTS) if np.isfinite(values[i])]
    return {
        "epochs": [epochs[i] for i in kept],
        "values": [float(f"{values[i]:.5g}") for i in kept],
    }
