"""One network learning from one set of data, with a journal of all that was done to it."""

import math
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from ..debug import Debugger
from ..engine import Value
from ..nn import MLP, Network
from ..nn.vectors import ParameterVector
from ..tables import Array
from ..training import History, Trainer, fit
from ..training.decision import STEPS
from ..training.predicting import outputs_as_list
from ..training.task import Task, make_task
from .data import answer_of, make_data
from .given import Given
from .settings import Settings, check_size
from .warm_up import WarmUp

_LONGEST_CURVE = 500


class Entry(NamedTuple):
    """A line of the journal, from which the script is written."""

    action: str
    detail: Any


class Experiment:
    def __init__(self, settings: Settings, given: Given) -> None:
        self.settings = settings
        self.data = make_data(settings, given.table)
        own = given.net_for(settings)
        self.is_own = own is not None
        self.net = own or self._new_network()
        self.X, self.y = self.data.rows(held_out=False)
        self.sample_weight = _balanced(self.y) if self.is_balanced else None
        self.task = make_task(
            self.net, self.X, self.y, settings.loss, self.sample_weight, afresh=True
        )
        self.held_out: Task | None = None
        if self.data.is_held_out.any():
            self.held_out = self.task.with_data(*self.data.rows(held_out=True), "the held-out")
        if not self.is_own and (decision := self.task.decision):
            self.net.classes, self.net.threshold = list(decision.classes), decision.threshold

        self.vector = ParameterVector(self.net.parameters())
        drawn = np.array(given.weights) if self.is_own else self.vector.read()
        self.start = self._checked(settings.start) if settings.start else drawn
        """What Reset goes back to."""
        self.first = self._checked(settings.weights) if settings.weights else self.start
        if self.is_own or settings.start or settings.weights:
            self.vector.write(self.first)

        self.steps = 0
        """Epochs, or for the perceptron rule, rows."""
        self.journal: list[Entry] = []
        self.trainer: Trainer | None = None
        self._history: History | None = None
        """Of the latest trainer, even if that has been dropped."""
        self._warm_up: WarmUp | None = None
        self.visit: tuple[int, list[Value]] | None = None
        """The row that the perceptron rule saw last, and the outputs that it gave for it."""

    @property
    def by_rows(self) -> bool:
        """Whether it learns by the perceptron rule, which is shown a row at a time."""
        return self.net.output.kind in STEPS

    @property
    def is_balanced(self) -> bool:
        return self.settings.balance and answer_of(self.settings) == "class" and not self.by_rows

    def shape(self) -> dict[str, Any]:
        """The keywords for `MLP`."""
        settings, y = self.settings, self.data.table.y
        has_classes = answer_of(settings) == "class"
        classes = len(np.unique(y)) if y.ndim == 1 else y.shape[1]
        output = settings.output
        if output == "auto":
            output = "linear" if not has_classes else "sigmoid" if classes == 2 else "softmax"
        one_each = y.ndim > 1 or (has_classes and (classes > 2 or output == "softmax"))
        return {
            "nin": len(self.data.input_names),
            "nouts": [*settings.hidden, classes if one_each else 1],
            "activation": settings.activation,
            "output": output,
            "bias": settings.bias,
            "init": settings.init,
            "seed": settings.seed,
        }

    def _new_network(self) -> Network:
        net = MLP(**self.shape())
        check_size(len(net.parameters()))
        net.input_names = self.data.input_names
        return net

    def _checked(self, weights: tuple[float, ...]) -> Array:
        if len(weights) != (count := len(self.net.parameters())):
            raise ValueError(f"the link has {len(weights):,} weights for a network of {count:,}")
        return np.array(weights)

    def advance(self, steps: int) -> None:
        """Train on. If that fails, the weights stay as they were."""
        trainer = self._trainer()
        if self.by_rows:
            for step in range(self.steps, self.steps + steps):
                row = step % len(self.X)
                self.visit = row, outputs_as_list(self.net(self.X[row]))
                trainer.step(self.X[row : row + 1], self.y[row : row + 1])
        else:
            try:
                trainer.run(steps)
            except ValueError:
                self.trainer = None  # the script will not repeat the failure, so keep none of it
                raise
        done = range(self.steps, self.steps + steps)
        if self.journal and self.journal[-1].action == "train":
            done = range(self.journal.pop().detail.start, done.stop)
        self.journal.append(Entry("train", done))
        self.steps = done.stop

    def _trainer(self) -> Trainer:
        """The trainer, with the present settings."""
        settings = self.settings
        options: dict[str, Any] = {"lr": settings.lr}
        if not self.by_rows:
            options |= {"l1": settings.l1, "l2": settings.l2, "weight_decay": settings.weight_decay}
        if self.trainer is None:
            return self._new_trainer(options)
        if settings.pace == "fastest" and not self.by_rows:
            self._warm_up = self._warm_up or WarmUp(self.trainer)
            options["backend"] = self._warm_up.backend
        for name, value in options.items():
            if getattr(self.trainer, name) != value:
                setattr(self.trainer, name, value)
                self.journal.append(Entry("option", (name, value)))
        return self.trainer

    def _new_trainer(self, options: dict[str, Any]) -> Trainer:
        settings = self.settings
        if not self.by_rows:
            options |= {"optimizer": settings.optimizer, "batch_size": settings.batch or None}
            options |= {"loss": settings.loss, "backend": "numpy"}
        self.trainer = Trainer(
            self.net,
            self.X,
            self.y,
            validation=self.data.rows(held_out=True) if self.held_out else None,
            sample_weight=self.sample_weight,
            longest_curve=_LONGEST_CURVE,
            progress=False,
            **options,
        )
        self._history, self._warm_up = self.trainer.history, None
        self.journal.append(Entry("trainer", options))
        return self.trainer

    def history(self) -> History:
        """The run so far, for `diagnose`."""
        if self._history is None:
            raise ValueError("it has not tried yet: press Train first")
        if self.by_rows:  # single rows leave no record, so a copy repeats them as epochs
            twin, epochs = deepcopy(self.net), math.ceil(self.steps / len(self.X))
            ParameterVector(twin.parameters()).write(self._history.start)
            return fit(twin, self.X, self.y, lr=self.settings.lr, epochs=epochs, progress=False)
        return self.trainer.history if self.trainer else self._history

    def steer(self, settings: Settings) -> None:
        """Go on from the present weights, with settings that leave the data and the network."""
        if {"optimizer", "batch"} & settings.differences(self.settings):
            self.trainer = None
        self.settings = settings

    def set_weights(self, weights: dict[int, float]) -> None:
        """By their places in `net.parameters()`."""
        parameters, self.visit = self.net.parameters(), None
        for index, weight in weights.items():
            parameters[index].data = weight
        if self.journal and self.journal[-1].action == "weights":
            weights = self.journal.pop().detail | weights
        self.journal.append(Entry("weights", weights))

    def row(self, row: int) -> tuple[Task, int]:
        """Where a point of the plane lies. They count the training rows, then those held out."""
        if self.held_out and row >= len(self.X):
            return self.held_out, row - len(self.X)
        return self.task, row

    def loss_at(self, row: int) -> Value:
        """One row's graph, to step through. The perceptron rule has no loss, so it ends sooner."""
        task, at = self.row(row)
        x = [
            Value(number, label=name)
            for name, number in zip(self.data.input_names, task.X[at].tolist(), strict=True)
        ]
        if self.by_rows and task.nout == 1:
            return outputs_as_list(self.net(x))[0]
        loss = task.sample_loss(x, task.targets[at].tolist())
        loss.label = "loss"
        return loss

    def descend_on(self, row: int) -> str:
        """Make the update that the debugger shows for this row, and say what it did."""
        update = Debugger(self.loss_at(row)).update(self.settings.lr)
        if not np.isfinite([change.new for change in update.changes]).all():
            raise ValueError("that update would make a weight infinite: lower the learning rate")
        for change in update.changes:
            change.value.data = change.new
        self.journal.append(Entry("descend", (row, self.settings.lr)))
        return f"This point's loss went from {update.before:.4g} to {update.after:.4g}."


def _balanced(labels: Any) -> Array:
    _, classes, counts = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
    return np.asarray(1 / counts[classes])
