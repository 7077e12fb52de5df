"""One run of training, from its first weights to a verdict."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..tables import HOW_TO_SCALE, Array, unscaled_columns
from .history import History, Snapshot
from .perceptron import PerceptronRule
from .task import Task
from .trainer import Trainer

_SECONDS_PER_STRETCH = 0.05  # how long the trainer may work before the bar and Ctrl-C get a turn
_SHUFFLED_ROWS_AT_ONCE = 1_000_000


class DivergedError(ValueError):
    """The loss, or a weight, has stopped being finite."""


@dataclass(frozen=True)
class Plan:
    """How long to train, and what to watch on the way."""

    epochs: int
    lr: float
    snapshots: int
    validation: Task | None
    patience: int | None


class Run:
    """Drives a trainer through the epochs of a plan, and fills in `history`."""

    def __init__(self, trainer: Trainer, plan: Plan, shuffler: np.random.Generator) -> None:
        self.trainer, self.plan, self._shuffler = trainer, plan, shuffler
        self.history = History(trainer.backend, trainer.backend_reason)
        self._by_mistakes = isinstance(trainer, PerceptronRule)
        self._best: Snapshot | None = None
        self._best_loss = math.inf
        self._snapshot_epochs = set(_spread(plan.snapshots, plan.epochs))

    def train(self, report: Callable[[list[float]], None]) -> None:
        """Run the epochs, in stretches that grow until each takes a noticeable moment."""
        losses, stretch = self.history.loss, 1
        self.trainer.start()
        self._take_snapshot()
        while len(losses) < self.plan.epochs and not self._should_stop():
            epochs = min(stretch, self._epochs_until_next_look())
            started = time.perf_counter()
            self.trainer.run(epochs, self._orders(epochs), losses)
            if time.perf_counter() - started < _SECONDS_PER_STRETCH / 4:
                stretch = max(stretch, 4 * epochs)
            self._require_finite(losses[-1])
            self._validate()
            self._take_snapshot()
            report(losses)

    def conclude(self) -> Array:
        """Leave the weights to keep in the network, judge them, and return them."""
        history, trainer, validation = self.history, self.trainer, self.plan.validation
        weights = trainer.weights()
        if self._best is not None and validation is not None:
            history.best_epoch, weights = self._best
        trainer.set_weights(weights)
        history.final_loss = trainer.loss_on(trainer.task)
        self._require_finite(history.final_loss if np.isfinite(weights).all() else math.nan)

        outputs = trainer.outputs_for(trainer.task.X)
        right = trainer.task.is_right(outputs)
        history.accuracy = _share(right)
        if validation is not None and right is not None:
            history.validation_accuracy = _share(
                validation.is_right(trainer.outputs_for(validation.X))
            )
        history.converged, verdict = (
            self._judge_fit(outputs) if right is None else self._judge(right)
        )
        if history.loss and history.final_loss > 2 * history.loss[0] > 0 and not self._by_mistakes:
            history.converged = history.accuracy == 1
            verdict = f"The loss has grown, not fallen: try a lower lr than {self.plan.lr:g}."
        history.message = self._how_it_ended() + verdict
        if not history.converged and unscaled_columns(trainer.task.X).any():
            history.message += f" But first scale the inputs, which are far from 1: {HOW_TO_SCALE}"
        if isinstance(trainer, PerceptronRule):
            history.mistakes = trainer.mistakes
        if self.plan.snapshots:
            last = history.best_epoch or history.epochs
            taken = [*(s for s in history.snapshots if s.epoch < last), Snapshot(last, weights)]
            history.snapshots = [taken[i] for i in _spread(self.plan.snapshots, len(taken) - 1)]
            history.task = trainer.task
        return weights

    def _epochs_until_next_look(self) -> int:
        plan, done = self.plan, self.history.epochs
        if plan.validation is not None or plan.patience or (self._by_mistakes and plan.snapshots):
            return 1
        limit = min((e for e in self._snapshot_epochs if e > done), default=plan.epochs) - done
        rows = len(self.trainer.task.X)
        return min(limit, 1 + _SHUFFLED_ROWS_AT_ONCE // rows) if self._shuffles() else limit

    def _shuffles(self) -> bool:
        return self.trainer.batch_size < len(self.trainer.task.X)

    def _orders(self, epochs: int) -> NDArray[np.intp] | None:
        if not self._shuffles():
            return None
        in_order = np.tile(np.arange(len(self.trainer.task.X)), (epochs, 1))
        return self._shuffler.permuted(in_order, axis=1, out=in_order)

    def _validate(self) -> None:
        history, validation = self.history, self.plan.validation
        if validation is not None:
            history.validation_loss.append(self.trainer.loss_on(validation))
        watched = (history.validation_loss or history.loss)[-1]
        if self.plan.patience and watched < self._best_loss:
            self._best, self._best_loss = Snapshot(history.epochs, self.trainer.weights()), watched

    def _take_snapshot(self) -> None:
        # The perceptron rule may be done at any epoch, so keep them all and choose at the end.
        epoch = self.history.epochs
        if epoch in self._snapshot_epochs or (self._by_mistakes and self.plan.snapshots):
            self.history.snapshots.append(Snapshot(epoch, self.trainer.weights()))

    def _should_stop(self) -> bool:
        return self._out_of_patience() or (self._by_mistakes and self.history.loss[-1:] == [0])

    def _out_of_patience(self) -> bool:
        best, patience = self._best, self.plan.patience
        return bool(best and patience and self.history.epochs - best.epoch >= patience)

    def _require_finite(self, loss: float) -> None:
        first = self.history.loss[:1]
        whole_batch = not self._shuffles()
        if first and not math.isfinite(first[0]) and whole_batch:
            raise DivergedError(
                f"the loss is {loss} in epoch 1, before any update, so a lower lr cannot help: "
                "scale the inputs and targets to about -1 to 1, or ask diagnose(net, X, y)"
            )
        if not math.isfinite(loss):
            raise DivergedError(
                f"training diverged in epoch {self.history.epochs}: the loss is {loss}. "
                f"Try a lower lr than {self.plan.lr:g}, and inputs and targets scaled to about "
                "-1 to 1. The weights are back as they were before fit"
            )

    def _how_it_ended(self) -> str:
        epochs = self.history.epochs
        if self.history.interrupted:
            return f"Interrupted after {epochs:,} epochs. "
        if self._best and self._out_of_patience():
            return f"Stopped early: no better loss since epoch {self._best.epoch:,}. "
        return ""

    def _judge(self, right: NDArray[np.bool_]) -> tuple[bool, str]:
        if right.all():
            return True, "It gets every training row right."
        wrong = f"It gets {(~right).sum():,} of {len(right):,} training rows wrong. "
        if isinstance(self.trainer, PerceptronRule):
            return False, wrong + self.trainer.why_not_converged()
        if self._has_levelled_off():
            return False, wrong + "The loss has levelled off: try restarts=, or more hidden units."
        return False, wrong + "The loss is still moving: try more epochs."

    def _judge_fit(self, outputs: Array) -> tuple[bool, str]:
        """The verdict where the targets are quantities, not labels."""
        targets, explained = self.trainer.task.targets, 0.5
        if outputs.shape == targets.shape:
            error, spread = ((outputs - targets) ** 2).mean(), targets.var(axis=0).mean()
            explained = 1 - error / (spread or (targets**2).mean())
        if explained >= 0.99:
            return True, "It explains over 99% of the variance of the targets."
        if not self._has_levelled_off():
            return False, "The loss is still moving: try more epochs."
        if explained < 0.01:
            return False, "It has stalled, no better than a constant: try restarts=, or another lr."
        return True, "The loss has levelled off."

    def _has_levelled_off(self) -> bool:
        """Whether the last tenth of the epochs gained under 1% on the tenth before it."""
        losses = self.history.loss
        span = min(len(losses) // 10, 1000)
        if not span:
            return False
        before, after = sum(losses[-2 * span : -span]), sum(losses[-span:])
        return abs(before - after) <= 0.01 * abs(before) or self._out_of_patience()


def _spread(count: int, last: int) -> list[int]:
    """Up to `count` evenly spaced whole numbers, from 0 up to and always including `last`."""
    return sorted({round(position) for position in np.linspace(last, 0, min(count, last + 1))})


def _share(right: NDArray[np.bool_] | None) -> float | None:
    return None if right is None else float(right.mean())
