"""The classes of a task: which one each row has, and which one some outputs choose."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from micrograd_mlp.graph.text import MINUS
from micrograd_mlp.tables import Array
from micrograd_mlp.training.task import Task

_TINY = 1e-300
NO_AND_YES = np.array([[False], [True]])


@dataclass(frozen=True)
class Classes:
    """Classes are counted from 0."""

    names: list[str]
    of_rows: NDArray[Any]
    patterns: NDArray[np.bool_] | None
    """For each class, which outputs reach the threshold. None where the largest output wins."""

    def leads(self, outputs: Array, threshold: float) -> Array:
        """For each class and each row of outputs, a margin that is above 0 where the class wins.

        As in `fit`, an output at the threshold says yes, and a tie for the largest is no win.
        """
        if self.patterns is None:
            second, best = np.sort(outputs, axis=1)[:, -2:].T
            return np.asarray(outputs.T - np.where(best == outputs.T, second, best) - _TINY)
        above = outputs - threshold + _TINY
        return np.array([np.where(yes, above, -above).min(axis=1) for yes in self.patterns])


def classes_of(task: Task) -> Classes | None:
    """None if the targets are quantities, and not labels."""
    targets, nout = task.targets, task.nout
    if task.is_right(np.zeros((len(targets), nout))) is None:
        return None
    numbered = [f"class {index}" for index in range(nout)]
    if targets.shape[1] != nout:
        return Classes(numbered, targets[:, 0].astype(int), None)
    yes, no = targets == 1, f"{MINUS}1" if (targets == -1).any() else "0"
    if nout == 1:
        return Classes([f"class {no}", "class 1"], yes[:, 0].astype(int), NO_AND_YES)
    if no == "0" and (yes.sum(axis=1) == 1).all():
        patterns = np.eye(nout, dtype=bool) if task.output == "step" else None
        return Classes(numbered, yes.argmax(axis=1), patterns)
    patterns, of_rows = np.unique(yes, axis=0, return_inverse=True)
    names = [f"({', '.join(np.where(pattern, '1', no))})" for pattern in patterns]
    return Classes(names, of_rows.ravel(), patterns)
