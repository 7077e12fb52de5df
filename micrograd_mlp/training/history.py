"""The record of a training run."""

import html
from dataclasses import dataclass, field
from typing import NamedTuple

from ..tables import Array
from .task import Task


class Snapshot(NamedTuple):
    """The parameters' numbers, in the order of `parameters()`, after this many epochs."""

    epoch: int
    weights: Array


@dataclass(repr=False)
class History:
    """What `fit` did. With restarts, it describes the run that was kept."""

    backend: str
    backend_reason: str = ""
    """Why `auto` had to use plain Values, if it had to."""
    loss: list[float] = field(default_factory=list)
    """For each epoch, the mean of the losses that its batches had before their updates."""
    mistakes: list[int] = field(default_factory=list)
    """For each epoch of the perceptron rule, how many rows it got wrong."""
    validation_loss: list[float] = field(default_factory=list)
    """The loss on the validation rows after each epoch."""
    final_loss: float = float("nan")
    """The loss over all training rows, with the weights that the network was left with."""
    accuracy: float | None = None
    """The share of training rows that it then gets right; None unless the targets are labels."""
    validation_accuracy: float | None = None
    converged: bool = False
    message: str = ""
    """A sentence on how the run ended, and why."""
    restarts: int = 0
    interrupted: bool = False
    best_epoch: int | None = None
    """With `patience` and `validation`, the epoch whose weights were kept."""
    snapshots: list[Snapshot] = field(default_factory=list, compare=False)
    task: Task | None = field(default=None, compare=False)
    """The network and the loss, kept only with snapshots, for `replay`."""

    @property
    def epochs(self) -> int:
        """How many epochs ran."""
        return len(self.loss)

    def _facts(self) -> dict[str, str]:
        facts = {"epochs": f"{self.epochs:,}"}
        if self.loss:
            facts["loss"] = f"{self.loss[0]:.4g} -> {self.final_loss:.4g}"
        if self.accuracy is not None:
            facts["accuracy"] = f"{self.accuracy:.1%}"
        if self.validation_loss:
            facts["validation loss"] = f"{self.validation_loss[(self.best_epoch or 0) - 1]:.4g}"
        if self.validation_accuracy is not None:
            facts["validation accuracy"] = f"{self.validation_accuracy:.1%}"
        if self.restarts:
            facts["restarts"] = str(self.restarts)
        facts["backend"] = self.backend + (
            f" ({self.backend_reason})" if self.backend_reason else ""
        )
        return facts

    def __repr__(self) -> str:
        facts = ", ".join(f"{name} {fact}" for name, fact in self._facts().items())
        return f"History: {facts}.\n{self.message}"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{html.escape(fact.replace('->', '→'))}</td></tr>"
            for name, fact in self._facts().items()
        )
        return f"<p>{html.escape(self.message)}</p><table>{rows}</table>"
