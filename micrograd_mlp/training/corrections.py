"""The working of the perceptron rule: its table, and what its mistakes prove."""

from collections import deque
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..nn import Neuron
from ..nn.mlp import layers_of
from ..tables import aligned
from .targets import Mask
from .task import Task

_NUMBERS_IN_TABLE = 30_000
_EPOCHS_REMEMBERED = 200


class Visit(NamedTuple):
    """One line of the table. All but `x` have an entry for each unit."""

    epoch: int
    x: list[float]
    target: list[float]
    z: list[float]
    output: list[float]
    weights: list[list[float]]
    """After the visit, and with the bias last."""


class Corrections:
    """The first visits of a run, and the rows that its latest epochs got wrong."""

    def __init__(self, task: Task) -> None:
        (units,) = layers_of(task.net, "apply the perceptron rule to")
        self.rows = len(task.X)
        self.lines: list[Visit] = []
        self.room = max(_NUMBERS_IN_TABLE // (len(units) * (task.X.shape[1] + 1)), 10)
        self.left_out = 0
        self.recent: deque[list[list[int]]] = deque(maxlen=_EPOCHS_REMEMBERED)
        """For each epoch and each unit, the rows that it got wrong."""
        self._input_names = task.input_names or [f"x{i + 1}" for i in range(task.X.shape[1])]
        self._biases = [unit.b is not None for unit in units]

    def table(self) -> str:
        """A line for each visit, as a course asks for it."""
        inputs = range(1, len(self._input_names) + 1)
        head = ["epoch", *self._input_names]
        for unit, has_bias in enumerate(self._biases, 1):
            names = ["target", "z", "output", *(f"w{i}" for i in inputs), *["b"] * has_bias]
            head += [f"y{unit}.{name}" for name in names] if len(self._biases) > 1 else names
        table = [head]
        for epoch, x, target, z, output, weights in self.lines:
            numbers = [*x]
            for i, has_bias in enumerate(self._biases):
                numbers += [target[i], z[i], output[i], *weights[i][: len(x) + has_bias]]
            table.append([str(epoch), *(f"{number + 0.0:.10g}" for number in numbers)])
        rest = f"\n... and {self.left_out:,} more lines" if self.left_out else ""
        return aligned(table) + rest

    def why_not_converged(self, task: Task, epochs: int) -> str:
        """A sentence that claims no more than is known."""
        (units,), trained = layers_of(task.net, "judge"), set(task.net.parameters())
        for index, unit in enumerate(units):
            is_free = np.array([p in trained for p in (*unit.w, unit.b)])
            if self._went_in_a_circle(task, index, unit, is_free):
                which = f" for output {index + 1}" if len(units) > 1 else ""
                line, cure = "line" if len(unit.w) == 2 else "line (hyperplane)", "a hidden layer"
                if unit.b is None:
                    line, cure = f"{line} through the origin", f"a bias, or {cure}"
                elif not is_free.all():
                    line, cure = f"{line} with the fixed weights", f"them set free, or {cure}"
                return (
                    f"No {line} separates the classes{which}: the corrections cancel out exactly, "
                    f"so the weights go round in a circle. This data needs {cure}."
                )
        return f"The rule still makes mistakes after {epochs:,} epochs."

    def _went_in_a_circle(self, task: Task, index: int, unit: Neuron, is_free: Mask) -> bool:
        """Whether a unit's latest corrections sum to exactly zero, which is a proof.

        Take each corrected row's z, with the sign of its target, and add them up. Weights that
        got every row right would make that sum positive. But the free weights add nothing to it
        if the corrections cancel, so none can, unless the fixed ones do it alone.
        """
        signs = np.where(task.targets[:, index] == 1, 1.0, -1.0)
        signed = signs[:, None] * np.column_stack([task.X, np.ones(len(signs))])
        weights = np.array([0.0 if p is None else p.data for p in (*unit.w, unit.b)])
        corrections, fixed = signed[:, is_free], signed[:, ~is_free] @ weights[~is_free]
        counts = np.zeros(len(signs), dtype=int)
        for wrong in reversed(self.recent):
            counts[wrong[index]] += 1
            used = np.flatnonzero(counts)
            times, moves, rest = counts[used], corrections[used], counts @ fixed
            nearly = (np.abs(times @ moves) <= 1e-9 * (times @ np.abs(moves))).all()
            # A z of exactly 0 is right for a target of 1, so a sum of 0 needs another target.
            is_short = rest < 0 or (rest == 0 and (signs[used] < 0).any())
            if nearly and is_short and _sums_to_zero(times.tolist(), moves.T.tolist()):
                return True
        return False


def _sums_to_zero(times: list[int], columns: Sequence[list[float]]) -> bool:
    """In exact decimals, since rounding proves nothing."""
    return not any(
        sum(n * Fraction(repr(move)) for n, move in zip(times, column, strict=True))
        for column in columns
    )
