"""Finding the op behind a nan or an inf."""

import math
from typing import TYPE_CHECKING, NamedTuple, Self

from ..compiler.descent import Rows
from ..engine import Value
from ..engine.backward import computed_nodes
from ..engine.checks import quietly
from .task import Task

if TYPE_CHECKING:
    from .history import History

_OPERATIONS_SEARCHED = 2_000_000


class DivergedError(ValueError):
    """The loss, or a weight, has stopped being finite. `history` is the run up to there."""

    history: History | None = None

    def about(self, history: "History") -> Self:
        """The same error, with the record of the run that it ended."""
        self.history, history.divergence = history, str(self)
        return self


class Fault(NamedTuple):
    """The step in which the loss, or else a weight, stopped being finite."""

    loss: float
    graph: Value | None = None
    """The loss of the first row on which an op went wrong, if one did."""
    is_first: bool = False

    def error(self, lr: float, epoch: int | None = None) -> DivergedError:
        """What happened, and why. Without an epoch, it happened in `Trainer.step`."""
        what = f"the loss is {self.loss}" + " before any update" * self.is_first
        if math.isfinite(self.loss):
            what = "a weight is no longer finite"
        why, trials = self._culprit(), "looks for a remedy"
        if not why and self.is_first:
            why = "the data or the weights are too large for a float"
        elif not why:
            why, trials = f"the numbers overflowed at lr={lr:g}", "tries a lower lr, and more"
        where = f"epoch {epoch}" if epoch else "this step"
        text = f"training diverged in {where}: {what}, as {why}. The weights are back as they were"
        return DivergedError(f"{text}; diagnose(error.history) {trials}" if epoch else text)

    def _culprit(self) -> str:
        if self.graph is None or (found := first_not_finite(self.graph)) is None:
            return ""
        node, is_slope = found
        if node.op is None or max(map(abs, node.held)) > 1e100:  # any op would fail on these
            return ""
        numbers = ", ".join(f"{number:.4g}" for number in node.held[:4])
        if is_slope:
            return f"the slope of {node.op.name} at {numbers} is not finite"
        return f"{node.op.name}({numbers}) gives {node.out}"


def first_not_finite(result: Value) -> tuple[Value, bool] | None:
    """The oldest node whose result is not finite, or else its slope, and whether it is a slope."""
    nodes = computed_nodes(result)
    for node in nodes:
        if not math.isfinite(node.out):
            return node, False
    for node in reversed(nodes):  # in the order of the backward pass
        for operand, slope in zip(node.operands, node.slopes, strict=True):
            if isinstance(operand, Value) and slope is not None and not math.isfinite(slope):
                return node, True
    return None


def faulty_graph(task: Task, rows: Rows, parameters: int) -> Value | None:
    """The loss of the first of these rows that has a result or a slope that is not finite."""
    searched = slice(max(_OPERATIONS_SEARCHED // parameters, 32))
    X, targets = rows.X[searched].tolist(), rows.targets[searched].tolist()
    with quietly():
        losses = map(task.sample_loss, X, targets, strict=True)
        return next((loss for loss in losses if first_not_finite(loss)), None)
