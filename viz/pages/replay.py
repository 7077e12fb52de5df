"""`replay`: the snapshots of a fit, as a page."""

import json
from functools import partial
from threading import RLock
from typing import Any

import numpy as np

from micrograd_mlp.engine.checks import describe, quietly
from micrograd_mlp.engine.recording import require_gradients
from micrograd_mlp.graph.text import MINUS, number
from micrograd_mlp.nn.mlp import is_standard
from micrograd_mlp.nn.vectors import ParameterVector
from micrograd_mlp.training import History, Snapshot
from micrograd_mlp.training.measuring import gradient_function
from micrograd_mlp.training.scores import score
from micrograd_mlp.training.snapshots import spread
from micrograd_mlp.training.task import Task

from ..diagram.draw import draw
from ..diagram.picture import Picture
from .curve import curve_data
from .network import NetworkView
from .page import Json, Page, make_page
from .plane import PlaneView
from .sliders import sliders_of

_BYTES_FOR_FRAMES = 2_400_000
_HEIGHT = 680
_ONE_AT_A_TIME = RLock()


def replay(history: History, X: Any = None, y: Any = None) -> Page:
    """A page that plays back a `fit(..., snapshots=N)`. The network is left as it is.

    It shows the rows of the fit, with any that were held out. Give `X` and `y` to see other rows.

    >>> from micrograd_mlp import Perceptron, datasets, fit
    >>> X, y = datasets.and_gate()
    >>> replay(fit(Perceptron(2, 1, seed=0), X, y, snapshots=20), X, y).title
    'Training Perceptron 2-1: step'
    """
    task, held_out = _tasks_of(history, X, y)
    vector = ParameterVector(list(dict.fromkeys(task.net.parameters())))
    if len(vector.values) != len(history.snapshots[0].weights):
        raise ValueError("the network has changed its shape since this fit: fit it again")
    # Snapshots go into the network itself, since a user's loss may refer to its parameters.
    with _ONE_AT_A_TIME, quietly():  # `fit` has warned of all that is not finite
        weights = vector.read()
        try:
            data = _Replay(history, task, held_out, vector).data()
        finally:
            vector.write(weights)
    name = repr(task.net).strip("<>") if is_standard(task.net) else type(task.net).__name__
    return make_page("replay", f"Training {name}", data, partial(_still, task), _HEIGHT)


def _tasks_of(history: History, X: Any, y: Any) -> tuple[Task, Task | None]:
    """The rows to show, and the held-out ones."""
    if not isinstance(history, History):
        raise TypeError(f"replay takes the History that fit returns, but got {describe(history)}")
    if history.divergence:
        raise ValueError("a run that diverged keeps no snapshots: stop it earlier, with epochs=")
    if not history.snapshots or history.task is None:
        raise ValueError("this fit kept no snapshots: train with fit(..., snapshots=50)")
    if (X is None) != (y is None):
        raise ValueError("give both X and y, or neither to use the training rows")
    require_gradients("replay")
    task, held_out = history.task, history.validation_task
    if X is not None:
        given = task.with_data(X, y, "replay's")
        if not (_same_rows(given, [task]) or (held_out and _same_rows(given, [task, held_out]))):
            return given, None
    return task, held_out


def _same_rows(given: Task, parts: list[Task]) -> bool:
    """Whether it has the rows of these parts, in any order."""
    ours = np.hstack([given.X, given.targets])
    theirs = np.vstack([np.hstack([part.X, part.targets]) for part in parts])
    return np.array_equal(ours[np.lexsort(ours.T)], theirs[np.lexsort(theirs.T)])


def _still(task: Task) -> Picture:
    return draw(task.net if is_standard(task.net) else task.net(task.X[0].tolist()), names={})


class _Replay:
    """Works out all that the page shows."""

    def __init__(
        self, history: History, task: Task, held_out: Task | None, vector: ParameterVector
    ) -> None:
        self.history, self.task, self.held_out, self._vector = history, task, held_out, vector
        self._backend = history.measuring_backend
        self.plane = PlaneView(task, held_out, backend=self._backend)
        self.network = NetworkView(task.net)
        self._gradient = None if history.mistakes else gradient_function(task, self._backend)
        self._losses: dict[int, float] = {}

    def data(self) -> Json:
        snapshots = self.history.snapshots
        kept = self.history.best_epoch
        when = (
            "At the end" if kept is None else f"With the weights of epoch {kept:,}, which it kept"
        )
        ending = f"{when}: {self.history.message}"  # before any snapshot is in the network
        frames = self._frames()
        for kind in frames[0].get("largest", ()):  # one scale, so lines fade as training settles
            largest = max(frame["largest"][kind] for frame in frames)
            for frame in frames:
                frame["largest"][kind] = largest
        notes = [ending, *self._what_is_left_out()]
        if len(frames) < len(snapshots):
            notes.append(f"This shows {len(frames)} of {len(snapshots):,} snapshots.")
        return {
            "frames": frames,
            "plane": self.plane.scene,
            "network": self.network.scene,
            "curve": self._curve(),
            "sliders": sliders_of(self.plane, frames),
            "notes": notes,
        }

    def _frames(self) -> list[Json]:
        """As many as there is room for, evenly spread, and the one that was kept."""
        snapshots = self.history.snapshots
        size = max(len(json.dumps(self._frame(snapshots[end]))) for end in (0, -1))
        chosen = set(spread(max(2, _BYTES_FOR_FRAMES // size), len(snapshots) - 1))
        return [
            self._frame(snapshot)
            for index, snapshot in enumerate(snapshots)
            if index in chosen or snapshot.epoch == self.history.best_epoch
        ]

    def _frame(self, snapshot: Snapshot) -> Json:
        self._vector.write(snapshot.weights)
        epoch, gradients = snapshot.epoch, None
        kept = ", the weights that were kept" if epoch == self.history.best_epoch else ""
        status = f"After {epoch:,} epoch{'s' * (epoch != 1)}{kept} · {self._scores(self.task)}"
        if self.held_out:
            status += f" · held out: {self._scores(self.held_out)}"
        if self._gradient:
            self._losses[epoch], gradients = self._gradient()
        views = self.plane.frame() | self.network.frame(gradients)
        return {"epoch": epoch, "status": status, **views}

    def _scores(self, task: Task) -> str:
        scores, rows = score(task, self._backend), len(task.X)
        facts = [f"loss {number(scores.loss, minus=MINUS)}"] if self._gradient else []
        if scores.r2 is not None:
            facts.append(f"R² {number(scores.r2, 3, MINUS)}")
        if scores.wrong is not None:
            facts.append(f"{scores.wrong:,} of {rows:,} rows wrong")
        return ", ".join(facts)

    def _curve(self) -> Json:
        """An epoch's loss is from before its updates, and its validation loss from after them."""
        history, after = self.history, self.history.curve_epochs
        if history.mistakes:
            return curve_data((after, history.mistakes), counts=True)
        training = {epoch - 1: loss for epoch, loss in zip(after, history.loss, strict=True)}
        other, name = dict(zip(after, history.validation_loss, strict=False)), "held out"
        if self.task is history.task:
            training |= self._losses  # so the curve passes through what the status says
        else:
            other, name = self._losses, "the rows shown"
        return curve_data(_series(training), _series(other), history.best_epoch, held_out_name=name)

    def _what_is_left_out(self) -> list[str]:
        plane, notes = self.plane, []
        if plane.scene is None:
            notes.append(f"With {plane.dimensions:,} inputs, there is no plane to draw.")
        elif len(plane.rows) <= plane.rows[-1]:
            notes.append(f"The plane shows {len(plane.rows):,} of {plane.rows[-1] + 1:,} rows.")
        if self.network.scene is None:
            notes.append("A Module with code of its own has no diagram.")
        elif plane.layers and len(plane.neurons) < (width := len(plane.layers[0])):
            notes.append(f"It shows the lines of {len(plane.neurons)} of {width:,} neurons.")
        return notes


def _series(by_epoch: dict[int, float]) -> tuple[list[int], list[float]]:
    epochs = sorted(by_epoch)
    return epochs, [by_epoch[epoch] for epoch in epochs]
