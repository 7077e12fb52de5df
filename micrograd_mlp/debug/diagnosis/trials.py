"""Running a training job again, on copies and with a change, within a budget of work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...tables import Array, Indices
from ...training import History, Trainer
from ...training.fitting import fit_task
from ...training.not_finite import DivergedError
from ...training.options import Options
from ...training.predicting import outputs
from ...training.progress import Progress
from ...training.task import Task
from .remedy import Remedy

WORST = -1.0  # the score of a run that diverged; an R² below it says nothing more

# Work is counted in weights times rows, and never in seconds, so the answer is the same each time.
_WORK_PER_UPDATE, _WORK_PER_ROW = 100_000, 150  # what these cost beside their weights
_WORK_PER_ROW_BY_RULE = 10_000
_PLAIN_VALUES_TAKE = 2_000  # times the work
_LEAST_WORK, _MOST_WORK = 1e10, 1e11
_TRIALS = 25  # between those limits, the budget is the work of so many runs like the user's

_FEWEST_TO_HOLD_OUT = 20


def has_diverged(history: History) -> bool:
    """`fit` stops then, and a hand-written loop goes on with nan."""
    return bool(history.divergence) or not np.isfinite(history.weights).all()


def score_of(history: History, validation: bool = False) -> float:
    """The accuracy or the R² on the training rows, or on the `validation` rows."""
    if has_diverged(history):
        return WORST
    scores = (history.validation_scores if validation else None) or history.scores
    score = scores.r2 if scores.accuracy is None else scores.accuracy
    return score if score is not None and score > WORST else WORST


def marks(task: Task, found: Array) -> Array:
    """Each row's part in the score: their mean is the accuracy or the R²."""
    right = task.is_right(found)
    if right is None:
        variance = task.targets.var(axis=0)
        errors = (found - task.targets) ** 2 / np.where(variance > 0, variance, 1)
        return np.asarray(np.nan_to_num(1 - errors.mean(axis=1), nan=WORST))
    return right.astype(float)


def can_hold_out(task: Task) -> bool:
    """Not from a handful of rows, nor from a truth table, which has every row that there is."""
    rows = len(np.unique(task.X, axis=0))
    values = [len(np.unique(column)) for column in task.X.T[:64]]
    is_truth_table = max(values) <= 2 and math.prod(values) == rows
    return len(task.X) >= _FEWEST_TO_HOLD_OUT and not is_truth_table


class Trials:
    """Variations on the run `own`. Each is made once."""

    def __init__(self, own: History, effort: float, progress: bool | None) -> None:
        self.own = own
        self.done: dict[Remedy, History | None] = {}
        self.left_out: dict[str, None] = {}
        work = _work(own.task, own.options)
        self._budget = effort * min(max(_TRIALS * work, _LEAST_WORK), _MOST_WORK)
        self.epochs = max(
            1, min(own.options.epochs, int(own.options.epochs * self._budget / 10 / work))
        )
        """How long a trial runs, which for a large job is less than the user's did."""
        self._spent = 0.0
        self.bar = Progress(100, progress, unit="%")

    def run(self, remedy: Remedy) -> History | None:
        """The whole job with this change. None if the budget or the network does not allow it."""
        if remedy not in self.done and str(remedy) not in self.left_out:
            task, options = self._job(remedy)
            validation = self.own.validation_task
            if validation is not None:
                validation = _for_net(validation, task)
            if self._pay(_work(task, options), str(remedy)):
                try:
                    self.done[remedy] = fit_task(task, options, validation)
                except DivergedError as error:
                    self.done[remedy] = error.history
                except ValueError:  # such as scale=True, with shared weights
                    self.done[remedy] = None
        return self.done.get(remedy)

    def held_out(
        self, remedy: Remedy, shares: Sequence[float] = (1.0,)
    ) -> Iterator[tuple[int, Array]]:
        """Cross-validation: the epoch, and the marks of rows that their network was not shown.

        It stops to look after each of these `shares` of the epochs.
        """
        jobs = [(*self._job(remedy), *fold) for fold in self._folds()]
        task, options = jobs[0][:2]
        options = replace(options, patience=None, snapshots=0)
        try:
            trainers = [Trainer.for_task(job.rows(shown), options) for job, _, shown, _ in jobs]
        except ValueError:  # a hand-written loop may have a network that fit refuses
            return
        judged = np.concatenate([hidden for *_, hidden in jobs])
        epoch = 0
        for stop in sorted({math.ceil(share * options.epochs) for share in shares}):
            stretch = replace(options, epochs=stop - epoch)
            work = len(jobs) * _work(task.rows(jobs[0][2]), stretch)
            if not self._pay(work, "some cross-validation"):
                return
            try:
                for trainer in trainers:
                    trainer.run(stretch.epochs)
            except DivergedError:
                return
            epoch, backend = stop, self.own.measuring_backend
            found = [outputs(job.net, job.X[hidden], backend) for job, *_, hidden in jobs]
            each = marks(task.rows(judged), np.concatenate(found))
            yield epoch, each if task.weights is None else _weighted(each, task.weights[judged])

    def _folds(self) -> list[tuple[Indices, Indices]]:
        """The rows to train on and to judge on. Of many rows, one split tells enough."""
        order = np.random.default_rng(0).permutation(len(self.own.task.X))
        if not can_hold_out(self.own.task):
            return [(order, order)]
        parts = np.array_split(order, 5 if len(order) <= 300 else 3)
        return [
            (np.setdiff1d(order, part), part) for part in parts[: 1 if len(order) > 900 else None]
        ]

    def _job(self, remedy: Remedy) -> tuple[Task, Options]:
        own = self.own
        changes: dict[str, Any] = {"epochs": self.epochs} | remedy.options
        task = replace(own.task, net=remedy.start(own))
        if "output" in remedy.network:
            task = task.for_present_network(own.options.loss)
        if "sample_weight" in changes:
            task = task.weighted(changes.pop("sample_weight"))
        return task, replace(own.options, **changes)

    def _pay(self, work: float, name: str) -> bool:
        """No one trial may take so much that the others cannot run."""
        if work > min(self._budget - self._spent, self._budget / 3):
            self.left_out[name] = None
            return False
        self.bar.show(int(100 * self._spent / self._budget), "diagnose", name)
        self._spent += work
        return True


def _work(task: Task, options: Options) -> float:
    rows, weights = len(task.X), len(task.net.parameters())
    if task.counts_mistakes:
        return options.epochs * rows * task.nout * _WORK_PER_ROW_BY_RULE
    if options.backend == "scalar":
        return options.epochs * rows * (_WORK_PER_ROW + weights) * _PLAIN_VALUES_TAKE
    updates = math.ceil(rows / (options.batch_size or rows))
    return options.epochs * (
        updates * (_WORK_PER_UPDATE + 10 * weights) + rows * (_WORK_PER_ROW + weights)
    )


def _for_net(validation: Task, task: Task) -> Task:
    """The validation rows, for the network of `task`."""
    return replace(validation, net=task.net, loss=task.loss, output=task.output)


def _weighted(each: Array, weights: Array) -> Array:
    """Marks whose plain mean and spread are the weighted ones of `each`."""
    shares = weights / (weights.mean() or 1)
    mean = (each * shares).mean()
    return np.asarray(mean + (each - mean) * shares)
