"""scikit-learn's way to run an epoch and to stop."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..compiler.descent import Rows
from ..engine.ops import Namespace
from ..engine.recording import require_gradients
from ..optim import Adam, State, Update, adam
from ..tables import Array, Indices
from ..training import History
from ..training.driver import Driver
from ..training.options import Options
from ..training.penalties import penalized, weights_among
from ..training.scaling import choose_scaling
from ..training.task import Task


class ScikitAdam(Adam):
    """Adam as scikit-learn has it: `eps` is added before the early steps are corrected."""

    def update(self) -> Update:
        return super().update()._replace(formula=_adam)


def _adam(m: Namespace, p: Any, g: Any, state: State, step: Any, *settings: Any) -> Any:
    *others, beta2, eps = settings
    return adam(m, p, g, state, step, *others, beta2, eps / m.sqrt(1 - m.pow(beta2, step)))


class Solver:
    """Runs epochs batch by batch, since scikit-learn's penalty depends on each batch's size."""

    def __init__(self, task: Task, options: Options, start: Array | None) -> None:
        """`start` holds starting weights, in the units that training works in."""
        require_gradients("training")
        # To `fit`, a named optimizer means that nothing is to be scaled unasked.
        self._scaling = scaling = choose_scaling(task, replace(options, optimizer="auto"))
        self._options = replace(options, scale=False)
        self._driver = driver = Driver(self.scaled(task), None, self._options, options.epochs)
        if start is not None:
            driver.vector.write(scaling.fold(start) if scaling else start)
        self.history = History.begin(task, replace(options, scale=bool(scaling)), scaling=scaling)
        self.history.backend = driver.descent.backend
        self._update = options.update()
        self._is_weight = weights_among(driver.descent.parameters, task.net)
        self._outputs = task.nout if task.output == "linear" else 1
        units = scaling and scaling.targets
        self.loss_unit = float(np.mean(units.spread**2)) if units else 1.0
        """What a loss of 1 in standard units is in the user's."""

    def scaled(self, task: Task) -> Task:
        """The task in the units that training works in."""
        return self._scaling.of_task(task) if self._scaling else task

    @contextmanager
    def training(self) -> Iterator[Driver]:
        """Within this, the network works in those units. Afterwards it is back in the user's."""
        if (old := self._driver).is_stale():  # as it is after pickling
            self._driver = Driver(old.task, None, self._options, self._options.epochs, old)
        driver, scaling = self._driver, self._scaling
        numbers = driver.vector.read()  # which a failure leaves as they are
        driver.weights = driver.show(scaling.unfold(numbers) if scaling else numbers)
        try:
            yield driver
            numbers = scaling.fold(driver.weights) if scaling else driver.weights
        finally:
            self.history.weights = driver.show(numbers)

    def run_epoch(self, task: Task, batches: list[Indices], alpha: float | None) -> float:
        """Gives the mean loss, with the penalty. Without `alpha`, the options' `l2` holds."""
        total, losses, driver = 0.0, [], self._driver
        for batch in batches:
            weights = None if task.weights is None else task.weights[batch]
            rows = Rows(task.X[batch], task.targets[batch], weights)
            if not (count := len(batch) if weights is None else weights.sum()):
                continue
            l2, before = self._options.l2 if alpha is None else alpha / count, driver.weights
            update = penalized(self._update, 0.0, l2, self._is_weight)
            losses.append(loss := driver.step(update, rows, self._options.lr))
            penalty = l2 / 2 * ((before * self._is_weight) @ before) * self.loss_unit
            # scikit-learn follows the sum of the outputs' errors, but reports their mean.
            total += (loss / self._outputs + penalty) * len(batch)
        self.history.record([sum(losses) / len(losses)], lambda _: driver.weights)
        return float(total / len(task.X))


@dataclass
class Plateau:
    """Counts the epochs since a score last beat its best by `tol`."""

    best: float = -math.inf
    epochs: int = 0

    def add(self, score: float, tol: float) -> bool:
        """Gives whether it is the best so far."""
        self.epochs = self.epochs + 1 if score < self.best + tol else 0
        is_best = score > self.best
        self.best = max(self.best, score)
        return is_best
