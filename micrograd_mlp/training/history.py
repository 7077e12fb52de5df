"""The record of a training run."""

import copy
import html
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from ..engine import Value
from ..nn import Module
from ..nn.vectors import ParameterVector
from ..tables import Array, Indices
from . import verdict
from .corrections import Corrections
from .options import Options
from .scaling import Scaling
from .scores import Scores, score
from .snapshots import Snapshot, SnapshotKeeper
from .task import Task

_JUDGED = ("scores", "validation_scores", "message", "snapshots")


@dataclass(repr=False, kw_only=True)
class History:
    """What training did. With restarts, it describes the run that was kept.

    A `Trainer` adds to one History as it goes. The scores and the verdict are worked out when
    they are first read.
    """

    task: Task = field(compare=False)
    """The network, the loss and the training rows."""
    options: Options
    start: Array = field(compare=False)
    """The weights that the run was given, in the order of `parameters()`."""
    weights: Array = field(compare=False)
    """The weights that it left in the network."""
    validation_task: Task | None = field(default=None, compare=False)
    held_out: Indices | None = field(default=None, compare=False)
    """Which rows of `X` were held out, where `validation` was a share."""
    backend: str = "scalar"
    backend_reason: str = ""
    """Why "auto" had to use plain Values, if it had to."""
    scaling: Scaling | None = field(default=None, compare=False)
    epochs: int = 0
    """How many epochs ran."""
    loss: list[float] = field(default_factory=list)
    """For each epoch, the mean of the losses that its batches had before their updates."""
    validation_loss: list[float] = field(default_factory=list)
    """The loss on the validation rows after each epoch."""
    stride: int = 1
    """How many epochs apart the points of those curves lie. Only `longest_curve` makes it grow."""
    best_epoch: int | None = None
    """With `patience` and `validation`, the epoch whose weights were kept."""
    out_of_patience: bool = False
    stopped_by_callback: bool = False
    restarts: int = 0
    interrupted: bool = False
    divergence: str = ""
    """How the numbers stopped being finite, if they did."""
    corrections: Corrections | None = field(default=None, compare=False)
    """The working of the perceptron rule."""
    graph: Value | None = field(default=None, compare=False)
    """On plain Values, the loss that was built last."""
    keeper: SnapshotKeeper = field(default_factory=SnapshotKeeper, compare=False)

    @classmethod
    def begin(cls, task: Task, options: Options, **fields: Any) -> Self:
        """The record of a run that starts from the network's present weights."""
        start = ParameterVector(list(dict.fromkeys(task.net.parameters()))).read()
        history = cls(task=task, options=options, start=start, weights=start, **fields)
        history.keeper = SnapshotKeeper(options.snapshots)
        history.keeper.offer(0, 1, lambda _: start)
        return history

    def record(
        self,
        losses: Sequence[float],
        weights: Callable[[int], Array],
        validation_losses: Sequence[float] = (),
    ) -> None:
        """Add an epoch for each of `losses`. `weights(i)` gives the weights after the i-th."""
        due = slice(-self.epochs % self.stride, None, self.stride)
        self.keeper.offer(self.epochs + 1, len(losses), weights)
        self.epochs += len(losses)
        self.loss += losses[due]
        self.validation_loss += validation_losses[due]
        while len(self.loss) > (self.options.longest_curve or len(self.loss)):
            self.loss, self.validation_loss = self.loss[::2], self.validation_loss[::2]
            self.stride *= 2
        self.forget_verdict()

    def forget_verdict(self) -> None:
        """Have the scores worked out anew, because the weights have changed."""
        for name in _JUDGED:
            vars(self).pop(name, None)

    def up_to(self, latest: Snapshot) -> Self:
        """A copy that ends at an earlier epoch."""
        points = slice(-(-latest.epoch // self.stride))
        return replace(
            self,
            epochs=latest.epoch,
            loss=self.loss[points],
            validation_loss=self.validation_loss[points],
            keeper=self.keeper.up_to(latest),
        )

    @property
    def net(self) -> Module:
        """The network that was trained."""
        return self.task.net

    @property
    def curve_epochs(self) -> range:
        """The epoch of each point of `loss`, counted from 1."""
        return range(1, self.epochs + 1, self.stride)

    @property
    def mistakes(self) -> list[int]:
        """For each epoch of the perceptron rule, how many rows it got wrong."""
        rows = self.corrections.rows if self.corrections else 0
        return [round(share * rows) for share in self.loss] if rows else []

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        """Copies of the weights, spread over the epochs that ran, and at `best_epoch`."""
        kept = None if self.best_epoch is None else Snapshot(self.best_epoch, self.weights)
        return self.keeper.chosen(kept)

    @property
    def measuring_backend(self) -> str:
        """The backend for a single pass over the rows, which seldom repays native code."""
        asked = "scalar" if self.backend_reason else self.options.backend
        return "compiled" if asked == "native" else asked

    @cached_property
    def scores(self) -> Scores:
        """On the training rows, with the weights that the network was left with."""
        return score(self.task, self.measuring_backend)

    @cached_property
    def validation_scores(self) -> Scores | None:
        """The same on the validation rows."""
        return score(self.validation_task, self.measuring_backend) if self.validation_task else None

    @property
    def final_loss(self) -> float:
        """The loss over all training rows."""
        return self.scores.loss

    @property
    def accuracy(self) -> float | None:
        """The share of training rows that it gets right; None unless the targets are labels."""
        return self.scores.accuracy

    @property
    def r2(self) -> float | None:
        """The share of the targets' variance that it explains; None if they are labels."""
        return self.scores.r2

    @property
    def validation_accuracy(self) -> float | None:
        return self.validation_scores.accuracy if self.validation_scores else None

    @property
    def validation_r2(self) -> float | None:
        return self.validation_scores.r2 if self.validation_scores else None

    @property
    def converged(self) -> bool:
        """Whether the task is solved: every label right, or 99% of the variance explained."""
        return not self.divergence and verdict.is_solved(self)

    @property
    def levelled_off(self) -> bool:
        """Whether the loss has stopped falling, without the task being solved."""
        return not (self.converged or self.divergence) and verdict.has_stopped_falling(self)

    @property
    def overfits_since(self) -> int | None:
        """The epoch after which the validation loss rose while the training loss fell."""
        return verdict.overfits_since(self)

    @cached_property
    def message(self) -> str:
        """The facts of how the run ended, in a few sentences."""
        return self.divergence or verdict.message(self)

    def table(self) -> str:
        """The perceptron rule, a line for each row: x, target, z, output, and the new weights."""
        if self.corrections is None:
            raise ValueError("only the perceptron rule has a table: fit one layer of step units")
        return self.corrections.table()

    def _facts(self) -> dict[str, str]:
        facts = {"epochs": f"{self.epochs:,}"}
        if self.loss:
            facts["loss"] = f"{self.loss[0]:.4g} -> {self.final_loss:.4g}"
        for rows, scores in {"": self.scores, "validation ": self.validation_scores}.items():
            if scores and rows:
                facts["validation loss"] = f"{scores.loss:.4g}"
            if scores:
                name, number = scores.headline.split()
                facts.setdefault(rows + name, number)
        if self.restarts:
            facts["restarts"] = str(self.restarts)
        reason = f" ({self.backend_reason})" if self.backend_reason else ""
        return facts | {"backend": self.backend + reason}

    def __repr__(self) -> str:
        facts = ", ".join(f"{name} {fact}" for name, fact in self._facts().items())
        return f"History: {facts}.\n{self.message}"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{html.escape(fact.replace('->', '→'))}</td></tr>"
            for name, fact in self._facts().items()
        )
        return f"<p>{html.escape(self.message)}</p><table>{rows}</table>"

    def __getstate__(self) -> dict[str, Any]:
        """The curves and the verdict can always be pickled, even where a lambda cannot."""
        state = vars(self) | {"graph": None}
        if self.task is None or _can_be_pickled(self.task, self.options):
            return state
        state |= {name: getattr(self, name) for name in _JUDGED}
        options = replace(self.options, loss="auto", optimizer="auto")
        return state | {"task": None, "validation_task": None, "options": options}

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self) | {"graph": None}, memo))
        return twin


def _can_be_pickled(task: Task, options: Options) -> bool:
    try:
        pickle.dumps((task.net, task.loss, options))
    except pickle.PicklingError, AttributeError, TypeError:
        return False
    return True
