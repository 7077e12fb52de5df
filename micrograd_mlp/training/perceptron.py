"""Rosenblatt's learning rule. A step has no slope to follow, so it learns from mistakes instead.

Floats cannot hold 0.1, and an error of 1e-17 is enough to flip a z that is 0 on paper. So the
rule counts in whole tenths, hundredths or whatever the numbers are written in, as paper does.
"""

from math import sumprod
from typing import Any

import numpy as np

from ..compiler.descent import Epochs, Rows
from ..nn.mlp import is_standard, layers_of
from ..optim import Update
from ..tables import Array, Indices
from .corrections import Corrections, Visit
from .decision import STEPS
from .options import Options
from .plain import PlainDescent
from .predicting import outputs
from .task import Task

_DIGITS = 15  # that a float holds faithfully


def needs_the_rule(task: Task, options: Options) -> bool:
    """Whether the network is one layer of step units. Other uses of a step are refused."""
    grid = task.net.grid() if is_standard(task.net) else []
    if task.output not in STEPS and not any(layer[0].activation.kind in STEPS for layer in grid):
        return False
    flat = (
        "gradient descent cannot train a step activation: its slope is 0, so no weight would move. "
    )
    if len(grid) != 1:
        raise ValueError(
            flat + "Use sigmoid, tanh or relu; the perceptron rule trains one layer only"
        )
    usual = Options(batch_size=1 if options.batch_size == 1 else None)
    names = ["loss", "optimizer", "batch_size", "weight_decay", "l1", "l2"]
    asked = [name for name in names if getattr(options, name) != getattr(usual, name)]
    asked += ["scale"] * (options.scale is True) + ["sample_weight"] * (task.weights is not None)
    if asked:
        raise ValueError(
            f"{flat}Leave out {'=, '.join(asked)}= to get the perceptron rule, "
            "or use activation='sigmoid'"
        )
    return True


class PerceptronRule(PlainDescent):
    """On a wrong row, `w ← w ± lr·x` and `b ← b ± lr`, toward the target.

    An epoch's loss is the share of rows that it got wrong, and the first of 0 ends the run.
    """

    def __init__(self, task: Task, previous: object = None) -> None:
        super().__init__(task)
        self.corrections = Corrections(task)
        if isinstance(previous, PerceptronRule) and not previous.is_stale():
            self.corrections = previous.corrections
        (units,) = layers_of(task.net, "apply the perceptron rule to")
        self._units = [[*unit.w, unit.b] for unit in units]
        held = [p for unit in self._units for p in unit if p is not None]
        if len(set(held)) < len(held):
            raise ValueError("the perceptron rule cannot train weights that are shared")
        trained = set(self.parameters)
        self._is_free = [[p in trained for p in unit] for unit in self._units]
        self._fixed = {p: p.data for p in held if p not in trained}
        self._off = -1.0 if task.output == "sign" else 0.0

    def is_stale(self) -> bool:
        return super().is_stale() or any(p.data != number for p, number in self._fixed.items())

    def step(self, update: Update, rows: Rows) -> float:
        """The rule on each of these rows in turn. Gives the share that was wrong before it."""
        if rows.weights is not None:
            raise ValueError("the perceptron rule takes no sample_weight")
        before = self.loss(rows)
        self._prepare(update, rows)
        self._visit(range(len(rows.X)), epoch=self.steps + 1)
        return before

    def run(self, update: Update, rows: Rows, *args: Any, **kwargs: Any) -> Epochs:
        self._prepare(update, rows)
        return super().run(update, rows, *args, **kwargs)

    def loss(self, rows: Rows) -> float:
        return float((outputs(self.task.net, rows.X) != rows.targets).any(axis=1).mean())

    def _epoch(self, update: Update, rows: Rows, size: int, order: Indices | None) -> list[float]:
        visits = range(len(rows.X)) if order is None else order.tolist()
        wrong = self._visit(visits, epoch=self.steps + 1)
        self.steps += 1
        self.corrections.recent.append(wrong)
        return [len(set().union(*wrong)) / len(rows.X)]

    def _ends_the_run(self, loss: float) -> bool:
        return loss == 0

    def _prepare(self, update: Update, rows: Rows) -> None:
        """Write every number as a count of small units. The bias is a weight on a constant 1."""
        X = np.column_stack([rows.X, np.ones(len(rows.X))])
        W = np.array([[0.0 if p is None else p.data for p in unit] for unit in self._units])
        lr = np.array([update.settings[0]])
        self._rows = rows
        self._X, self._x_unit = X.tolist(), 1
        self._W, self._w_unit = W.tolist(), 1
        self._rate = lr.item()
        if (x := _counted(X)) and (w := _counted(W)) and (rate := _counted(lr)):
            self._X, self._x_unit = x
            self._w_unit = w[1] * rate[1] * self._x_unit
            self._W = [[count * rate[1] * self._x_unit for count in unit] for unit in w[0]]
            self._rate = rate[0][0] * w[1]

    def _visit(self, order: range | list[int], epoch: int) -> list[list[int]]:
        """The rule itself. Gives, for each unit, the rows that it got wrong."""
        W, is_high = self._W, (self._rows.targets == 1).tolist()
        wrong: list[list[int]] = [[] for _ in W]
        room = self.corrections.room - len(self.corrections.lines)
        for position, row in enumerate(order):
            x = self._X[row]
            sums = [sumprod(w, x) for w in W]
            for unit, z in enumerate(sums):
                if (z >= 0) != is_high[row][unit]:
                    rate = self._rate if is_high[row][unit] else -self._rate
                    moves = zip(W[unit], x, self._is_free[unit], strict=True)
                    W[unit] = [wi + rate * xi if is_free else wi for wi, xi, is_free in moves]
                    wrong[unit].append(row)
            if position < room:
                self.corrections.lines.append(self._line(epoch, row, sums))
        self.corrections.left_out += max(len(order) - room, 0)
        for parameters, numbers in zip(self._units, self._weights(), strict=True):
            for parameter, number in zip(parameters, numbers, strict=True):
                if parameter is not None and parameter not in self._fixed:
                    parameter.data = number
        return wrong

    def _weights(self) -> list[list[float]]:
        return [[count / self._w_unit for count in unit] for unit in self._W]

    def _line(self, epoch: int, row: int, sums: list[float]) -> Visit:
        x, target = self._rows.X[row].tolist(), self._rows.targets[row].tolist()
        zs = [z / (self._w_unit * self._x_unit) for z in sums]
        fired = [1.0 if z >= 0 else self._off for z in sums]
        return Visit(epoch, x, target, zs, fired, self._weights())


def _counted(numbers: Array) -> tuple[list[Any], int] | None:
    """The numbers as whole counts, and how many of those make 1. None unless they are decimals."""
    largest = np.abs(numbers).max()
    for places in range(_DIGITS + 1):
        unit = 10**places
        if not largest * unit < 10**_DIGITS:
            break
        if all((np.rint(part * unit) / unit == part).all() for part in (numbers[0], numbers)):
            return np.rint(numbers * unit).astype(np.int64).tolist(), unit
    return None
