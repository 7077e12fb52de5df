"""`Trainer`: a run that can be paused, changed and resumed."""

import time
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from ..compiler.descent import Epochs
from ..engine.checks import describe
from ..engine.recording import require_gradients
from ..nn import Module
from ..nn.initial import whole_number
from ..nn.remembering import recall, remember
from ..nn.vectors import ParameterVector
from ..tables import Array, Indices
from .driver import Driver, Position
from .history import History
from .measuring import gradient_of
from .options import Options
from .patience import Patience
from .progress import Progress
from .snapshots import Snapshot, SnapshotKeeper, spread
from .splitting import split
from .task import Task, make_task

type Callback = Callable[[History], object]

_SECONDS_PER_STRETCH = 0.05  # how long the backend may work before the progress bar gets a turn
_RATES = ("lr", "weight_decay", "l1", "l2")


class _Mark(NamedTuple):
    """All that it takes to go back to an earlier moment."""

    epoch: int
    position: Position
    shuffler: Any
    patience: Patience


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

    lr = property(attrgetter("options.lr"))
    weight_decay = property(attrgetter("options.weight_decay"))
    l1 = property(attrgetter("options.l1"))
    l2 = property(attrgetter("options.l2"))
    backend = property(attrgetter("history.backend"))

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
        self._patience, self._is_finished = Patience(options.patience), False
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
        self._batch_losses: Array = np.empty(0)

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
        if self._driver.fallback:  # the user's own code may read anything
            self._history.forget_verdict()
        return self._history

    @property
    def batch_losses(self) -> Array:
        """The losses of the last epoch's batches, each before its update."""
        return self._batch_losses

    def __setattr__(self, name: str, value: Any) -> None:
        """The rates and the backend can be changed. Any other option would change nothing."""
        if name.startswith("_") or name in ("callback", "progress"):
            super().__setattr__(name, value)
        elif name == "backend":
            options = replace(self.history.options, backend=value)
            driver = self._new_driver(options)
            self._history.options = options
            self._take_up(driver)
            self._show()
        elif name not in _RATES:
            raise TypeError(
                f"{name} cannot be changed during a run, only {', '.join(_RATES)} and backend"
            )
        elif value != getattr(self, name):
            options = replace(self.options, **{name: value})
            self._update, self._history.options = self._driver.update_for(options), options
            if self._is_finished:
                self._go_on()

    def __getstate__(self) -> dict[str, object]:
        self._notice_changes()  # the copy could not tell what had changed before it was made
        return vars(self)

    def gradients(self) -> Array:
        """The gradient of the loss on the training rows, in the order of `parameters()`."""
        return gradient_of(self.history.task, self._history.measuring_backend)[1]

    def step(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """One update, on these rows. Gives their loss before it."""
        require_gradients("training")
        self._notice_changes()
        rows = self._history.task.read(X, y, sample_weight)
        self._go_on()
        return self._then_show(lambda: self._driver.step(self._update, rows, self.lr))

    def run(self, epochs: int = 1) -> History:
        """Train for this many more epochs, unless `patience` or the callback stops it sooner.

        Ctrl-C leaves the network whole, and the next call goes on from there.
        """
        require_gradients("training")
        count, history = whole_number(epochs, "epochs", least=0), self.history
        history.interrupted = history.stopped_by_callback = False
        bar = Progress(count, self.progress)
        try:
            self._then_show(lambda: self._run(count, bar))
        except KeyboardInterrupt:
            history.interrupted = True
            raise
        finally:
            bar.close()
        return history

    def _then_show[T](self, work: Callable[[], T]) -> T:
        """Unlike `finally`, this leaves the network whole even if Ctrl-C comes during `_show`."""
        try:
            result = work()
            self._show()
        except BaseException:
            self._show()
            raise
        return result

    def _run(self, count: int, bar: Progress) -> None:
        history, beginning, began = self._history, self._mark(), time.perf_counter()
        first, done = history.epochs, 0
        while done < count and not (self._is_finished or history.stopped_by_callback):
            self._run_stretch(count - done, beginning)
            done = history.epochs - first
            bar.show(done, "fit", f"loss {history.loss[-1]:.4g}")
            if self._driver.fallback:
                self._driver.fallback.hint(time.perf_counter() - began)
            if self.callback and self._call_back(self.callback):
                beginning = self._mark()

    def _call_back(self, callback: Callback) -> bool:
        """Give the callback its turn. Says if it has changed the network."""
        self._show(keep_best=False)
        is_finished, self._is_finished = self._is_finished, False  # its steering renews no patience
        try:
            answer = callback(self._history)
        finally:
            has_changed = self._notice_changes()
            self._is_finished = is_finished
        # Only True stops the run, and not whatever a lambda's last call happened to return.
        self._history.stopped_by_callback = answer is True or answer is np.True_
        return has_changed

    def _run_stretch(self, most: int, beginning: _Mark) -> None:
        """Some of the epochs. Stretches grow until each takes a noticeable moment."""
        stretch = 1 if self.callback else self._stretch
        count = int(min(most, stretch, self._driver.longest_run, self._patience.left))
        mark, started = self._mark(), time.perf_counter()
        try:
            epochs = self._train(count, mark, beginning)
        except KeyboardInterrupt:
            if self._history.epochs == mark.epoch:  # or the weights would be ahead of the record
                self._go_back_to(mark)
            raise
        if epochs.interrupted:
            raise KeyboardInterrupt
        if time.perf_counter() - started < _SECONDS_PER_STRETCH / 4:
            self._stretch = max(self._stretch, 4 * count)

    def _train(self, count: int, mark: _Mark, beginning: _Mark) -> Epochs:
        driver = self._driver
        orders = driver.orders(count, self._shuffler)
        epochs = driver.run(self._update, count, orders, keep=self.options.snapshots > 0)
        self._batch_losses = epochs.batch_losses[-1:].ravel()
        batches = epochs.batch_losses.shape[1] if self.options.reduction == "mean" else 1
        with np.errstate(all="ignore"):
            losses: list[float] = (epochs.batch_losses.sum(axis=1) / batches).tolist()
        if losses and not driver.is_finite(losses[-1]):
            self._refuse_divergence(losses, orders, mark, beginning)
        if losses:
            self._record(losses, epochs)
        return epochs

    def _record(self, losses: list[float], epochs: Epochs) -> None:
        driver, history, held_out = self._driver, self._history, epochs.validation_losses.tolist()
        history.record(losses, lambda i: driver.folded(epochs.weights(i)), held_out)
        keep_best = epochs.weights if held_out else None
        self._patience = self._patience.after(held_out or losses, keep_best)
        history.out_of_patience = self._patience.left <= 0
        self._is_finished = history.out_of_patience or (driver.by_rule and losses[-1] == 0)

    def _refuse_divergence(
        self, losses: list[float], orders: Indices | None, mark: _Mark, beginning: _Mark
    ) -> NoReturn:
        """Find out what went wrong since `mark`, and go back to the `beginning` of the call."""
        driver, failed = self._driver, self._history
        driver.go_to(mark.position)
        epochs, fault = driver.find_fault(self._update, len(losses), orders)

        self._go_back_to(beginning)
        self._history = failed.up_to(Snapshot(beginning.epoch, driver.folded(driver.weights)))
        failed.keeper, failed.graph = SnapshotKeeper(), fault.graph
        failed.record(losses[:epochs], lambda _: failed.weights)
        raise fault.error(self.lr, failed.epochs + 1).about(failed)

    def _mark(self) -> _Mark:
        shuffler = self._shuffler.bit_generator.state
        return _Mark(self._history.epochs, self._driver.position(), shuffler, self._patience)

    def _go_back_to(self, mark: _Mark) -> None:
        self._driver.go_to(mark.position)
        self._shuffler.bit_generator.state, self._patience = mark.shuffler, mark.patience

    def _show(self, keep_best: bool = True) -> None:
        """Put the weights in the network: the best so far, with `patience` and `validation`."""
        driver, history = self._driver, self._history
        best = self._patience.best_weights if keep_best else None
        history.best_epoch = None if best is None else history.epochs - self._patience.waited
        history.weights = driver.show(driver.weights if best is None else best)
        history.graph = driver.graph
        history.forget_verdict()

    def _notice_changes(self) -> bool:
        """Take up whatever has been done to the network since we left it. Says if anything was."""
        old = self._driver
        self._notice_a_new_threshold()
        if old.is_stale():
            self._take_up(self._new_driver(self.options))
        elif not old.has_been_written():
            return False
        given, is_rebuilt = self.vector.read(), not self._driver.goes_on_from(old)
        has_changed = is_rebuilt or not np.array_equal(given, self._history.weights)
        if has_changed:
            self._go_on(afresh=is_rebuilt)
            self._driver.adopt(given)
        self._show(keep_best=self._history.best_epoch is not None)
        return has_changed

    def _notice_a_new_threshold(self) -> None:
        history, threshold = self._history, recall(self.net, "threshold")
        if (task := history.task.with_threshold(threshold)) is not history.task:
            history.task, validation = task, history.validation_task
            history.validation_task = validation and validation.with_threshold(threshold)
            history.forget_verdict()

    def _new_driver(self, options: Options) -> Driver:
        old, history = self._driver, self._history
        task = history.task.for_present_network(options.loss)
        if (validation := history.validation_task) and task is not history.task:
            validation = task.with_data(validation.X, validation.y, "the validation")
        driver = Driver(task, validation, options, self._planned, previous=old)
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

    def _go_on(self, afresh: bool = False) -> None:
        """Start from where a run has ended, or has gone back to, because the user steers it."""
        best = self._patience.best_weights
        if best is not None and self._history.best_epoch is not None:
            self._driver.weights = best
        elif not (self._is_finished or afresh):
            return
        self._patience = Patience(self.options.patience)
        self._is_finished = self._history.out_of_patience = False
