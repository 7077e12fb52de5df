"""Rosenblatt's learning rule. A step has no slope to follow, so it learns from mistakes instead."""

from collections import deque
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ..engine.ops import STEP, weighted_sum
from ..nn import Network
from ..optim import SGD
from .task import Task
from .trainer import Trainer

_EPOCHS_REMEMBERED = 200


class PerceptronRule(Trainer):
    """Row by row, in the order given: `w ← w + lr·(target - output)·x`, and so for the bias."""

    def __init__(self, net: Network, task: Task, lr: float) -> None:
        super().__init__(task, partial(SGD, net.parameters(), lr), batch_size=len(task.X))
        (self.units,) = net.grid()
        self.lr = float(lr)

    def start(self) -> None:
        self.mistakes: list[int] = []
        self._recent: deque[list[list[int]]] = deque(maxlen=_EPOCHS_REMEMBERED)

    def run(self, epochs: int, orders: Any, losses: list[float]) -> None:
        """An epoch's loss is the share of rows that it got wrong."""
        X, targets = self.task.X.tolist(), self.task.targets.T.tolist()
        for _ in range(epochs):
            wrong = [
                self._teach(unit, X, own) for unit, own in zip(self.units, targets, strict=True)
            ]
            self._recent.append(wrong)
            self.mistakes.append(len(set().union(*wrong)))
            losses.append(self.mistakes[-1] / len(X))
            if not self.mistakes[-1]:
                return

    def _teach(self, unit: Any, X: list[list[float]], targets: list[float]) -> list[int]:
        """One epoch for one unit. Returns the rows that it got wrong."""
        w, b = [weight.data for weight in unit.w], 0.0 if unit.b is None else unit.b.data
        wrong = []
        for row, (x, target) in enumerate(zip(X, targets, strict=True)):
            if error := target - STEP.forward(weighted_sum([*w, b], x)):
                w = [wi + self.lr * error * xi for wi, xi in zip(w, x, strict=True)]
                b += 0.0 if unit.b is None else self.lr * error
                wrong.append(row)
        unit.w, unit.b = w, None if unit.b is None else b
        return wrong

    def loss_on(self, task: Task) -> float:
        return float((self.outputs_for(task.X) != task.targets).any(axis=1).mean())

    def why_not_converged(self) -> str:
        """A sentence that claims no more than is known."""
        for index, unit in enumerate(self.units):
            if self._went_in_a_circle(index, has_bias=unit.b is not None):
                which = f" for output {index + 1}" if len(self.units) > 1 else ""
                line = "line" if len(unit.w) == 2 else "line (hyperplane)"
                if unit.b is None:
                    line, cure = f"{line} through the origin", "a bias, or a hidden layer"
                else:
                    cure = "a hidden layer, as in MLP"
                return (
                    f"No {line} separates the classes{which}: the corrections cancel out exactly, "
                    f"so the weights go round in a circle. This data needs {cure}."
                )
        return (
            f"It still makes mistakes after {len(self.mistakes):,} epochs. Either it needs more, "
            "as it does where classes lie close together, or the data needs a hidden layer."
        )

    def _went_in_a_circle(self, index: int, has_bias: bool) -> bool:
        """Whether a unit's latest corrections sum to exactly zero, which is a proof.

        Weights that got every row right would have a positive dot product with the sum of the
        corrections, so they cannot exist if that sum is zero.
        """
        X, signs = self.task.X, 2 * self.task.targets[:, index] - 1
        corrections = signs[:, None] * np.column_stack([X, np.full(len(X), float(has_bias))])
        counts = np.zeros(len(X), dtype=int)
        for wrong in reversed(self._recent):
            counts[wrong[index]] += 1
            used = np.flatnonzero(counts)
            times, moves = counts[used], corrections[used]
            nearly = (np.abs(times @ moves) <= 1e-9 * (times @ np.abs(moves))).all()
            if (
                nearly
                and (signs[used] < 0).any()
                and _sums_to_zero(times.tolist(), moves.T.tolist())
            ):
                return True
        return False


def _sums_to_zero(times: list[int], columns: list[list[float]]) -> bool:
    """In exact arithmetic, since rounding proves nothing."""
    return not any(
        sum(n * Fraction(move) for n, move in zip(times, column, strict=True)) for column in columns
    )
