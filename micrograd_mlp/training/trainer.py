"""The epochs themselves, on plain Values: the loop that a learner would write by hand."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import Value
from ..nn import Module
from ..optim import Optimizer
from ..tables import Array
from .task import Task, outputs_as_list

_ROWS_PER_GRAPH = 32  # a larger batch goes in parts, whose gradients add up, to bound the memory


class Trainer:
    """Runs epochs for `fit`, which looks after everything else. Other backends subclass it."""

    backend = "scalar"
    backend_reason = ""

    def __init__(self, task: Task, new_optimizer: Callable[[], Optimizer], batch_size: int) -> None:
        self.task, self.new_optimizer, self.batch_size = task, new_optimizer, batch_size
        self.parameters: list[Value] = list(dict.fromkeys(task.net.parameters()))

    def start(self) -> None:
        """Begin a run from the numbers now in the network, with a fresh optimizer."""
        self._optimizer = self.new_optimizer()

    def run(self, epochs: int, orders: NDArray[np.intp] | None, losses: list[float]) -> None:
        """Append each epoch's loss to `losses`, and stop at the first that is not finite.

        `orders` has each epoch's order of rows; None is the order given.
        """
        rows = len(self.task.X)
        for order in [np.arange(rows)] * epochs if orders is None else orders:
            batch_losses = []
            for start in range(0, rows, self.batch_size):
                batch_losses.append(
                    self._step(self.task.rows(order[start : start + self.batch_size]))
                )
                if not math.isfinite(batch_losses[-1]):
                    losses.append(batch_losses[-1])
                    return
            losses.append(sum(batch_losses) / len(batch_losses))

    def _step(self, batch: Task) -> float:
        self._optimizer.zero_grad()
        loss = add_gradient(batch)
        self._optimizer.step()
        return loss

    def weights(self) -> Array:
        """A copy of the parameters' numbers, as training has left them."""
        return np.array([parameter.data for parameter in self.parameters])

    def set_weights(self, weights: Array) -> None:
        """Put these numbers in the network, and use them from now on."""
        for parameter, number in zip(self.parameters, weights.tolist(), strict=True):
            parameter.data = number

    def loss_on(self, task: Task) -> float:
        """The mean loss over these rows."""
        return sum(loss.data for loss in _sample_losses(task)) / len(task.X)

    def outputs_for(self, X: Array) -> Array:
        """The network's outputs, of shape (rows, outputs)."""
        return plain_outputs(self.task.net, X)


def add_gradient(task: Task) -> float:
    """Add the gradient of the mean loss to the parameters' `.grad`, and return that loss."""
    rows, mean = len(task.X), 0.0
    for start in range(0, rows, _ROWS_PER_GRAPH):
        part: Any = sum(_sample_losses(task, slice(start, start + _ROWS_PER_GRAPH))) / rows
        part.backward()
        mean += part.data
    return mean


def plain_outputs(net: Module, X: Array) -> Array:
    """The network's outputs on plain Values, of shape (rows, outputs)."""
    first = [y.data for y in outputs_as_list(net(X[0].tolist()))]
    outputs = np.empty((len(X), len(first)))
    outputs[0] = first
    for row in range(1, len(X)):
        outputs[row] = [y.data for y in outputs_as_list(net(X[row].tolist()))]
    return outputs


def _sample_losses(task: Task, rows: slice = slice(None)) -> Iterator[Value]:
    return map(task.sample_loss, task.X[rows].tolist(), task.targets[rows].tolist(), strict=False)
