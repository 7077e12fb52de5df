"""`Trainer`: a run that can be paused, changed and resumed."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from ..compiler.descent import Epochs
from ..engine.checks import describe
from ..engine.recording import require_gradients
from ..nn import Module
from ..nn.initial import whole_number
from ..nn.vectors import ParameterVector
from ..tables import Array, Indices
from .driver import Driver, Position
from .history import History
from .measuring import gradient_of
from .options import Options
from .progress import Progress
from .remembering import remember
from .snapshots import Snapshot, SnapshotKeeper, spread
from .splitting import split
from .task import Task, make_task

type Callback = Callable[[History], object]

_SECONDS_PER_STRETCH = 0.05  # how long the backend may work before the progress bar gets a turn


class _Best(NamedTuple):
    """The epoch with the lowest loss so far, for `patience`."""

    loss: float
    epoch: int
    weights: Array


class _Mark(NamedTuple):
    """All that it takes to go back to an earlier moment."""

    epoch: int
    position: Position
    shuffler: Any
    best: _Best | None


class _Setting:
    """An option that can be assigned between calls."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, trainer: Trainer, owner: type | None = None) -> Any:
        return self if trainer is None else getattr(trainer.options, self._name)

    def __set__(self, trainer: Trainer, number: float) -> None:
        trainer.change(**{self._name: number})


class Trainer:
    """Holds the data, the optimizer's state, the compiled code and the history of one run.

    It takes the options of `fit`, less `epochs` and `restarts`. After each call the network holds
    the present weights, and whatever you change in it before the next is seen.

    >>> from micrograd_mlp import MLP, datasets
    >>> net = MLP(2, [4, 1], activation="tanh", output="sigmoid", seed=0)
    >>> trainer = Trainer(net, *datasets.xor(), lr=0.1)
    >>> trainer.run(100).accuracy
    1.0
    >>> trainer.lr = 0.01
    >>> trainer.run(50).epochs
    150
    """

    lr, weight_decay, l1, l2 = _Setting(), _Setting(), _Setting(), _Setting()

    def __init__(
        self,
        net: Module,
        X: Any,
        y: Any,
        *,
        validation: tuple[Any, Any] | float | None = None,
        sample_weight: Any = None,
        callback: Callback | None = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        if "epochs" in options or "restarts" in options:
            raise TypeError("a Trainer takes no epochs= or restarts=: call trainer.run(epochs)")
        checked = Options(**options)
        task = make_task(net, X, y, checked.loss, sample_weight, afresh=True)
        task, held_out, indices = split(task, validation, checked.seed)
        self._begin(task, checked, held_out, None, callback, progress)
        self._history.held_out = indices

    @classmethod
    def for_task(
        cls,
        task: Task,
        options: Options,
        validation_task: Task | None = None,
        callback: Callback | None = None,
        progress: bool | None = False,
    ) -> Self:
        """A Trainer for checked data, which expects to run for `options.epochs`."""
        trainer = cls.__new__(cls)
        cls._begin(trainer, task, options, validation_task, options.epochs, callback, progress)
        return trainer

    def _begin(
        self,
        task: Task,
        options: Options,
        validation: Task | None,
        planned: int | None,
        callback: Callback | None,
        progress: bool | None,
    ) -> None:
        require_gradients("training")
        if not (callback is None or callable(callback)):
            raise TypeError(f"callback is a function of the history, but got {describe(callback)}")
        self.callback, self.progress = callback, progress
        task = replace(task, reduction=options.reduction)
        validation = validation and replace(validation, reduction=options.reduction)
        driver = Driver(task, validation, options, planned)
        self._shuffler = np.random.default_rng(options.seed)
        self._planned, self._stretch = planned, 1
        self._best: _Best | None = None
        self._is_finished = False
        start = driver.weights
        driver.adopt(start)
        self._history = History(
            task=task, validation_task=validation, options=options, start=start, weights=start
        )
        self._take_up(driver)
        self._show()
        self._history.keeper = SnapshotKeeper(options.snapshots)
        if planned and not (options.patience or callback or driver.by_rule):
            self._history.keeper.planned = spread(options.snapshots, planned)
        self._history.keeper.offer(0, 1, lambda _: self._history.weights)
        self.batch_losses: Array = np.empty(0)
        """The losses of the last epoch's batches, each before its update."""

    @property
    def net(self) -> Module:
        """The network that is being trained."""
        return self._history.net

    @property
    def vector(self) -> ParameterVector:
        """The network's parameters, to read or write all at once."""
        return self._driver.vector

    @property
    def options(self) -> Options:
        """The settings, as they are now."""
        return self._history.options

    @property
    def history(self) -> History:
        """The record so far, with the scores of the network as it is now."""
        self._notice_changes()
        return self._history

    def change(self, **rates: float) -> None:
        """Set `lr`, `weight_decay`, `l1` or `l2`, as assigning to them does."""
        options = replace(self.options, **rates)  # type: ignore[arg-type]
        if options != self.options:
            self._update, self._history.options = self._driver.update_for(options), options
            self._is_finished = False

    def gradients(self) -> Array:
        """The gradient of the loss on the training rows, in the order of `parameters()`."""
        return gradient_of(self.history.task, self._history.measuring_backend)[1]

    def step(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """One update, on these rows. Gives their loss before it."""
        require_gradients("training")
        self._notice_changes()
        rows = self._history.task.read(X, y, sample_weight)
        self._start_afresh()
        driver, before = self._driver, self._driver.weights
        try:
            loss = driver.step(self._update, rows)
            if not math.isfinite(loss + driver.weights.sum()):
                raise driver.undo_step(before, loss, driver.scaled(rows)).error(self.lr)
        finally:
            self._show()
        return loss

    def run(self, epochs: int = 1) -> History:
        """Train for this many more epochs, unless `patience` or the callback stops it sooner.

        Ctrl-C leaves the network whole, and the next call goes on from there.
        """
        require_gradients("training")
        count, first = whole_number(epochs, "epochs", least=0), self.history.epochs
        history, bar, began = self._history, Progress(count, self.progress), time.perf_counter()
        history.interrupted = history.stopped_by_callback = False
        beginning = self._mark()
        try:
            while (done := history.epochs - first) < count and not self._is_finished:
                self._run_stretch(count - done, beginning)
                done = history.epochs - first
                bar.show(done, "fit", f"loss {history.loss[-1]:.4g}")
                if self._driver.fallback and self.progress is not False:
                    self._driver.fallback.hint(time.perf_counter() - began)
                if self.callback:
                    self._show(keep_best=False)
                    history.stopped_by_callback = _is_true(self.callback(history))
                    if history.stopped_by_callback:
                        break
                    if self._notice_changes():
                        beginning = self._mark()
        except KeyboardInterrupt:
            history.interrupted = True
            raise
        finally:
            bar.close()
            self._show()
        return history

    def _run_stretch(self, most: int, beginning: _Mark) -> None:
        """Some of the epochs. Stretches grow until each takes a noticeable moment."""
        driver, history, patience = self._driver, self._history, self.options.patience
        count = min(most, 1 if self.callback else self._stretch, driver.longest_run)
        if patience:
            waited = history.epochs - self._best.epoch if self._best else 0
            count = min(count, max(patience - waited, 1))
        mark, started = self._mark(), time.perf_counter()
        orders = driver.orders(count, self._shuffler)
        epochs = driver.run(self._update, count, orders, keep=history.keeper.size > 0)
        if time.perf_counter() - started < _SECONDS_PER_STRETCH / 4:
            self._stretch = max(self._stretch, 4 * count)

        self.batch_losses = epochs.batch_losses[-1:].ravel()
        losses = epochs.batch_losses.sum(axis=1)
        if self.options.reduction == "mean":
            losses /= epochs.batch_losses.shape[1]
        if not math.isfinite(losses.sum() + driver.weights.sum()):
            self._refuse_divergence(losses, orders, mark, beginning)
        if len(losses):
            self._record(losses.tolist(), epochs)
        if epochs.interrupted:
            raise KeyboardInterrupt

    def _record(self, losses: list[float], epochs: Epochs) -> None:
        driver, history, patience = self._driver, self._history, self.options.patience
        first, held_out = history.epochs + 1, epochs.validation_losses.tolist()
        history.record(losses, lambda i: driver.folded(epochs.weights(i)), held_out)
        self._is_finished = driver.by_rule and losses[-1] == 0
        if patience:
            watched = held_out or losses
            index = watched.index(min(watched))
            if self._best is None or watched[index] < self._best.loss:
                weights = epochs.weights(index) if held_out else driver.weights
                self._best = _Best(watched[index], first + index, weights)
            history.out_of_patience = history.epochs - self._best.epoch >= patience
            self._is_finished |= history.out_of_patience

    def _refuse_divergence(
        self, losses: Array, orders: Indices | None, mark: _Mark, beginning: _Mark
    ) -> NoReturn:
        """Find out what went wrong since `mark`, and go back to the `beginning` of the call."""
        driver, failed = self._driver, self._history
        driver.go_to(mark.position)
        epochs, fault = driver.find_fault(self._update, len(losses), orders)

        driver.go_to(beginning.position)
        self._shuffler.bit_generator.state, self._best = beginning.shuffler, beginning.best
        self._history = failed.up_to(Snapshot(beginning.epoch, driver.folded(driver.weights)))
        failed.keeper, failed.graph = SnapshotKeeper(), fault.graph
        failed.record(losses[:epochs].tolist(), lambda _: failed.weights)
        raise fault.error(self.lr, failed.epochs + 1).about(failed)

    def _mark(self) -> _Mark:
        shuffler = self._shuffler.bit_generator.state
        return _Mark(self._history.epochs, self._driver.position(), shuffler, self._best)

    def _show(self, keep_best: bool = True) -> None:
        """Put the weights in the network: the best so far, with `patience` and `validation`."""
        driver, history = self._driver, self._history
        best = self._best if keep_best and history.validation_task else None
        history.best_epoch = best.epoch if best else None
        history.weights = driver.show(best.weights if best else driver.weights)
        history.graph = driver.graph
        history.forget_verdict()

    def _notice_changes(self) -> bool:
        """Take up whatever has been done to the network since we left it. Says if anything was."""
        old, history = self._driver, self._history
        if old.is_stale():
            self._take_up(self._new_driver())
        elif not old.has_been_written():
            return False
        driver, given = self._driver, self._driver.vector.read()
        is_same = driver.goes_on_from(old) and np.array_equal(given, history.weights)
        if not is_same:
            self._start_afresh()
            driver.adopt(given)
        self._show()
        return not is_same

    def _new_driver(self) -> Driver:
        old, history = self._driver, self._history
        task = history.task.for_present_network(self.options.loss)
        if (validation := history.validation_task) and task is not history.task:
            validation = task.with_data(validation.X, validation.y, "the validation")
        driver = Driver(task, validation, self.options, self._planned, previous=old)
        history.task, history.validation_task = task, validation
        return driver

    def _take_up(self, driver: Driver) -> None:
        history, task = self._history, self._history.task
        self._driver, self._update = driver, driver.update_for(self.options)
        history.backend, history.backend_reason = driver.descent.backend, driver.backend_reason
        history.scaling, history.corrections = driver.scaling, driver.corrections
        if len(history.weights) != len(driver.weights):  # the old snapshots fit no network now
            history.keeper = SnapshotKeeper(self.options.snapshots)
        classes = list(task.decision.classes) if task.decision else None
        threshold = task.decision.threshold if task.decision else None
        remember(task.net, input_names=task.input_names, classes=classes, threshold=threshold)

    def _start_afresh(self) -> None:
        """The run has been steered, so neither its best epoch nor its end holds any longer."""
        if self._best and self._history.best_epoch is not None:
            self._driver.weights = self._best.weights  # the network holds these
        self._best, self._is_finished, self._history.out_of_patience = None, False, False


def _is_true(answer: object) -> bool:
    """Only True stops a run, and not whatever a callback's last call happened to return."""
    return isinstance(answer, bool | np.bool_) and bool(answer)


def add_gradient(task: Task) -> float:
    """Add the gradient of the loss to the parameters' `.grad`, and return that loss."""
    loss, gradient = gradient_of(task, "scalar")
    for parameter, slope in zip(dict.fromkeys(task.net.parameters()), gradient, strict=True):
        parameter.grad += slope
    return loss
