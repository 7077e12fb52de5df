"""Setting rows aside for validation."""

import numpy as np

from ..engine.checks import describe
from ..tables import Indices
from .task import Task


def split(
    task: Task, validation: object, seed: int | None
) -> tuple[Task, Task | None, Indices | None]:
    """The task to train on, the one to validate on, and which rows that took from the first."""
    if validation is None:
        return task, None, None
    if isinstance(validation, (tuple, list)) and len(validation) == 2:
        return task, task.with_data(validation[0], validation[1], "the validation"), None
    if not isinstance(validation, float):
        raise TypeError(
            f"validation is (X, y) or a share such as 0.2, but got {describe(validation)}"
        )
    rows = len(task.X)
    if not (0 < validation < 1 and 0 < (held := round(validation * rows)) < rows):
        raise ValueError(
            f"validation={validation} of {rows} rows leaves none to train or validate on"
        )
    order = np.random.default_rng(seed).permutation(rows)
    kept, held_out = np.sort(order[held:]), np.sort(order[:held])
    if task.weights is not None and not (task.weights[kept].any() and task.weights[held_out].any()):
        raise ValueError(f"validation={validation} leaves a part in which every sample_weight is 0")
    return task.rows(kept), task.rows(held_out), held_out
