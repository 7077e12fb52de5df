"""Gradient descent on plain Values: the loop that a learner would write by hand.

It has the methods of the compiler's `Descent`, so a `Trainer` drives either in the same way.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..compiler.descent import Epochs, Rows
from ..engine import Value
from ..engine.ops import FLOATS
from ..engine.shares import gradients
from ..nn import Module
from ..nn.mlp import is_standard
from ..nn.vectors import ParameterVector
from ..optim import Update, zero_grad
from ..tables import Array, Indices
from .task import Task

_ROWS_PER_GRAPH = 32  # a larger batch goes in parts, whose gradients add up, to bound the memory
_WEIGHTS_KEPT = 2**20


class PlainDescent:
    """Trains the network of `task`, by its loss, on whatever rows it is handed."""

    backend = "scalar"

    def __init__(self, task: Task) -> None:
        self.task, self._structure = task, _structure(task.net)
        self.parameters = self._structure[0]
        self.vector = ParameterVector(self.parameters)
        self.longest_run = 1 + _WEIGHTS_KEPT // max(len(self.parameters), 1)
        self.steps = 0
        self.state: Array = np.zeros((0, len(self.parameters)))
        """The optimizer's memory, with a column for each parameter."""
        self.graph: Value | None = None
        """The loss that was built last."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"graph": None}

    def is_stale(self) -> bool:
        """Whether the network has changed in more than its numbers."""
        return _structure(self.task.net) != self._structure

    def step(self, update: Update, rows: Rows) -> float:
        """One update on all these rows. Gives their loss before it."""
        loss, slopes = self._backward(rows)
        if not math.isfinite(loss):
            return loss
        count = len(self.parameters)
        if len(self.state) != update.state_size:
            self.state = np.zeros((update.state_size, count))
        weights, states = self.vector.read().tolist(), self.state.T.tolist()
        for i, parameter in enumerate(self.parameters):
            if parameter in slopes:  # one that the loss does not use is left alone
                settings = [s.item(i) if type(s) is np.ndarray else s for s in update.settings]
                weights[i], states[i] = update.formula(
                    FLOATS, weights[i], slopes[parameter], states[i], self.steps + 1, *settings
                )
        self.vector.write(np.array(weights))
        self.state, self.steps = np.array(states).reshape(count, -1).T, self.steps + 1
        return loss

    def run(
        self,
        update: Update,
        rows: Rows,
        batch_size: int,
        count: int,
        orders: Indices | None = None,
        validation: Rows | None = None,
        keep_weights: bool = False,
    ) -> Epochs:
        """Up to `count` epochs, each through the rows in its line of `orders`."""
        finished: list[tuple[list[float], list[float], Array]] = []
        interrupted = False
        try:
            for epoch in range(count):
                order = None if orders is None else orders[epoch]
                losses = self._epoch(update, rows, batch_size, order)
                held_out = [] if validation is None else [self.loss(validation)]
                finished.append((losses, held_out, self.vector.read()))
                if self._ends_the_run(losses[-1]):
                    break
        except KeyboardInterrupt:
            interrupted = True
        return Epochs(
            np.array([epoch[0] for epoch in finished]).reshape(-1, -(-len(rows.X) // batch_size)),
            np.array([epoch[1] for epoch in finished]).ravel(),
            lambda epoch: finished[epoch][2],
            interrupted,
        )

    def loss(self, rows: Rows) -> float:
        """The loss of these rows, taken as one batch."""
        return sum(part.data for part in self._parts(rows))

    def gradient(self, rows: Rows) -> tuple[float, Array]:
        """That loss, and its derivative by each parameter. No `.grad` is touched."""
        loss, gradient = 0.0, np.zeros(len(self.parameters))
        for part in self._parts(rows):
            found = gradients(part)
            loss += part.data
            gradient += [found.get(parameter, 0.0) for parameter in self.parameters]
        return loss, gradient

    def _epoch(self, update: Update, rows: Rows, size: int, order: Indices | None) -> list[float]:
        """Each batch's loss. One that is not finite ends the epoch, and stands for the rest."""
        losses: list[float] = []
        for batch in batches(rows, size, order):
            has_diverged = losses and not math.isfinite(losses[-1])
            losses.append(losses[-1] if has_diverged else self.step(update, batch))
        return losses

    def _ends_the_run(self, loss: float) -> bool:
        return not math.isfinite(loss)

    def _backward(self, rows: Rows) -> tuple[float, dict[Value, float]]:
        """The loss, and the gradient of each parameter that it uses."""
        loss, before = 0.0, [parameter.grad for parameter in self.parameters]
        try:
            zero_grad(self.parameters)
            for part in self._parts(rows):
                part.backward()
                loss, self.graph = loss + part.data, part
            return loss, {p: p.grad for p in self.parameters if p.has_grad}
        finally:
            for parameter, grad in zip(self.parameters, before, strict=True):
                parameter.grad = grad

    def _parts(self, rows: Rows) -> Iterator[Value]:
        """Values that add up to the batch's loss."""
        total = len(rows.X) if rows.weights is None else float(rows.weights.sum())
        for X, targets, weights in batches(rows, _ROWS_PER_GRAPH):
            losses = list(map(self.task.sample_loss, X.tolist(), targets.tolist(), strict=True))
            if weights is not None:
                losses = [w * loss for w, loss in zip(weights.tolist(), losses, strict=True)]
            part = sum(losses[1:], losses[0])
            yield part / total if self.task.reduction == "mean" and total else part


def batches(rows: Rows, size: int, order: Indices | None = None) -> Iterator[Rows]:
    """The rows, so many at a time, in this order or else as they come."""
    X, targets, weights = rows
    for start in range(0, len(X), size):
        chosen = slice(start, start + size) if order is None else order[start : start + size]
        yield Rows(X[chosen], targets[chosen], None if weights is None else weights[chosen])


def _structure(net: Module) -> tuple[list[Value], list[object]]:
    layers = net.grid() if is_standard(net) else []
    shapes: list[object] = [(len(layer), layer[0].activation) for layer in layers]
    return list(dict.fromkeys(net.parameters())), shapes
