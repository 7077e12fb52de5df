"""Training and predicting with a compiled program in place of plain Values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..compiler.backends.choice import machine_for
from ..compiler.backends.machine import Order
from ..compiler.batching import rows_to_explain
from ..compiler.ir.lowering import update_program
from ..compiler.refusal import TraceError
from ..compiler.tracing.trace import Tracer
from ..engine.checks import quietly
from ..nn import Module
from ..nn.mlp import is_standard
from ..optim import Optimizer
from ..tables import Array
from .task import LOSSES, Task, outputs_as_list
from .trainer import Trainer, plain_outputs


class CompiledTrainer(Trainer):
    """Raises `TraceError` if the network or the loss cannot be compiled."""

    def __init__(
        self,
        task: Task,
        new_optimizer: Callable[[], Optimizer],
        batch_size: int,
        backend: str,
        epochs: int,
    ) -> None:
        super().__init__(task, new_optimizer, batch_size)
        self._tracer = Tracer(
            lambda x, target: [task.sample_loss(x, target)],
            gradient=True,
            trainable=self.parameters,
            takes_floats=True,
            trusted=_is_all_ours(task.net) and task.loss in LOSSES.values(),
        )
        self._batches, self._epochs = -(-len(task.X) // batch_size), epochs
        self._has_started = False
        self._compile(backend)

    def _compile(self, backend: str) -> None:
        with quietly(), np.errstate(all="ignore"):  # divergence gets one clear error
            self._trace = trace = self._tracer.trace(self.task.X, self.task.targets)
        assert trace.gradient is not None
        update = update_program(self.new_optimizer().update(), len(self.parameters))
        steps = self._epochs * self._batches
        self._machine = machine_for(backend, trace.gradient, self.batch_size, steps, update)
        self._judge = machine_for("numpy", trace.forward, len(self.task.X))
        self.backend = self._machine.backend
        # The program keeps each layer's weights together, so it has an order of its own.
        slots = dict(zip(trace.parameters, range(len(self.parameters)), strict=True))
        self._slots = np.array([slots[parameter] for parameter in self.parameters])
        self._numbers = self._machine.vectors["parameters"]
        self._numbers[:] = trace.numbers()

    def start(self) -> None:
        if self._has_started and not self._tracer.trusted:
            self._compile(self.backend)  # `reset` may have changed more than the parameters
        self._has_started = True
        self._machine.load(self._trace.numbers())

    def run(self, epochs: int, orders: Order | None, losses: list[float]) -> None:
        machine, tables = self._machine, [self.task.X, self.task.targets]
        batch_losses, first = np.zeros(epochs * self._batches), machine.steps
        try:
            order = None if orders is None else orders.ravel()
            machine.descend(tables, order, self.batch_size, batch_losses)
        finally:  # Ctrl-C keeps the epochs that were finished
            done = machine.steps - first
            finished = batch_losses[: done - done % self._batches]
            if self._batches > 1:
                finished = finished.reshape(-1, self._batches).sum(axis=1) / self._batches
            losses += finished.tolist()
        if not math.isfinite(last := batch_losses[done - 1]):
            losses += [float(last)] * bool(done % self._batches)
            self.loss_on(self.task)

    def weights(self) -> Array:
        return np.take(self._numbers, self._slots)

    def set_weights(self, weights: Array) -> None:
        super().set_weights(weights)
        self._numbers[self._slots] = weights

    def loss_on(self, task: Task) -> float:
        self._judge.load(self._numbers)
        losses = self._judge.evaluate([task.X, task.targets])
        for row in rows_to_explain(losses):  # a loss may have an error to raise for it
            super().set_weights(self.weights())
            task.sample_loss(task.X[row].tolist(), task.targets[row].tolist())
        return float(losses.mean())

    def outputs_for(self, X: Array) -> Array:
        """For the weights that were set last."""
        try:
            return compiled_outputs("auto", self.task.net, X)
        except TraceError:  # in an output that the loss does not use
            return plain_outputs(self.task.net, X)


def compiled_outputs(backend: str, net: Module, X: Array) -> Array:
    """The network's outputs, of shape (rows, outputs), or a `TraceError`."""
    tracer = Tracer(lambda x: outputs_as_list(net(x)), takes_floats=True, trusted=_is_all_ours(net))
    trace = tracer.trace(X)
    machine = machine_for(backend, trace.forward, len(X))
    machine.load(trace.numbers())
    outputs = machine.evaluate([X])
    for row in rows_to_explain(outputs):
        net(X[row].tolist())
    return outputs


def _is_all_ours(net: Module) -> bool:
    """Whether calling it runs no code of a user's own."""
    if not is_standard(net):
        return False
    layers: list[Any] = getattr(net, "layers", [net])
    is_ours = all(type(part).__module__.startswith("micrograd_mlp.") for part in (net, *layers))
    return is_ours and all(layer.activation.function is None for layer in layers)
