"""How well a network does on a table of data."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..engine.checks import quietly
from ..tables import Array, aligned
from .decision import Label
from .measuring import loss_and_outputs
from .predicting import outputs
from .task import Task


@dataclass(frozen=True, repr=False)
class Scores:
    """Labels get an `accuracy`, and quantities an `r2`. The other is None."""

    loss: float
    rows: int
    loss_name: str
    accuracy: float | None = None
    r2: float | None = None
    """The share of the targets' variance that it explains, averaged over the outputs."""
    baseline: float | None = None
    """The accuracy, or the R², of the best constant answer."""
    wrong: int | None = None
    """How many rows get the wrong label."""
    confusion: NDArray[np.number] | None = field(default=None, compare=False)
    """`confusion[i][j]` counts the rows of `classes[i]` that it takes for `classes[j]`."""
    classes: list[Label] | None = None

    @property
    def percent(self) -> str:
        """The accuracy as text, which says 100% only if no row is wrong."""
        return f"{min(self.accuracy or 0, 0.999) if self.wrong else 1:.1%}"

    @property
    def headline(self) -> str:
        """The accuracy or the R² as text, or else the loss."""
        if self.accuracy is not None:
            return f"accuracy {self.percent}"
        if self.r2 is None:
            return f"loss {self.loss:.4g}"
        return f"R² {self.r2:.3f}" if self.r2 > -100 else f"R² {self.r2:.3g}"

    def __repr__(self) -> str:
        if self.baseline is None:
            return f"Scores: {self.headline}."
        constant = f"{self.baseline:.1%}" if self.r2 is None else "0"
        text = f"Scores: {self.headline}, where a constant answer gets {constant}"
        text += f"; loss {self.loss:.4g} ({self.loss_name})."
        if self.confusion is None or self.classes is None:
            return text
        names = [repr(label) for label in self.classes]
        table = [["is \\ taken for", *names]]
        for name, counts in zip(names, self.confusion, strict=True):
            table.append([name, *(f"{count:.10g}" for count in counts)])
        return f"{text}\n{aligned(table)}"


def score(task: Task, backend: str = "auto") -> Scores:
    """The scores of the task's network, with the weights that it has now."""
    weights, rows, name = task.weights, len(task.X), getattr(task.loss, "__name__", "your own")
    with quietly():  # the loss shows a nan
        if task.counts_mistakes:
            name, found = "the share of mistakes", outputs(task.net, task.X, backend)
            loss = float(np.average((found != task.targets).any(axis=1), weights=weights))
        else:
            loss, found = loss_and_outputs(task, backend)
    if (right := task.is_right(found)) is None or task.decision is None or task.labels is None:
        if found.shape != task.targets.shape:  # only the user's loss knows what these mean
            return Scores(loss, rows, name)
        return Scores(loss, rows, name, r2=_r2(found, task.targets, weights), baseline=0.0)

    classes, kinds, confusion = list(task.decision.classes), task.labels, None
    if kinds.ndim == 1:
        cells = kinds * len(classes) + task.decision.indices(found)
        confusion = np.bincount(cells, weights, len(classes) ** 2).reshape(len(classes), -1)
    else:
        kinds = np.unique(kinds, axis=0, return_inverse=True)[1].ravel()
    sizes, (missed, hit) = np.bincount(kinds, weights), np.bincount(right, weights, 2)
    return Scores(
        loss,
        rows,
        name,
        accuracy=float(hit / (hit + missed)),
        baseline=float(sizes.max() / sizes.sum()),
        wrong=int(np.count_nonzero(~right if weights is None else ~right & (weights > 0))),
        confusion=confusion,
        classes=classes,
    )


def _r2(found: Array, targets: Array, weights: Array | None) -> float:
    """A constant target has no variance, so there the error is compared with its size."""
    size = np.abs(targets).max(axis=0)
    size[size == 0] = 1
    with np.errstate(all="ignore"):
        found, targets = found / size, targets / size
        error = np.average((found - targets) ** 2, axis=0, weights=weights)
    spread = targets - np.average(targets, axis=0, weights=weights)
    variance = np.average(spread**2, axis=0, weights=weights)
    return float(np.mean(1 - error / np.where(variance > 1e-28, variance, 1)))
