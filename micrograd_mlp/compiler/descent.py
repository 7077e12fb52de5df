"""Gradient descent on a network, by a compiled program in place of plain Values."""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from ..engine import Value
from ..nn import Module
from ..nn.vectors import ParameterVector
from ..optim import Update
from ..tables import Array
from .backends.choice import choose
from .backends.machine import Machine, Order, updated_vectors
from .fallback import PlainValues
from .ir.lowering import update_program
from .networks import TracedNetwork, trace_network

_OPEN_ENDED = 10_000  # updates, which a run of unknown length is taken to have
_LONGEST_TRAIL = 2**20  # numbers


class Rows(NamedTuple):
    """Checked tables of inputs and targets, and a weight for each row if they differ."""

    X: Array
    targets: Array
    weights: Array | None = None

    @property
    def tables(self) -> list[Array]:
        return [self.X, self.targets, *([] if self.weights is None else [self.weights[:, None]])]

    def divisor(self, reduction: str) -> float:
        """What the sum of these rows' losses is divided by."""
        if reduction == "sum":
            return 1.0
        return float(len(self.X) if self.weights is None else self.weights.sum() or 1)

    @np.errstate(all="ignore")
    def total(self, row_losses: Array, reduction: str) -> Array:
        """The loss of these rows as one batch, given each one's along the last axis."""
        weighted = row_losses if self.weights is None else row_losses * self.weights
        return np.divide(weighted.sum(axis=-1), self.divisor(reduction))


class Epochs(NamedTuple):
    """What a run gives. A loss that is not finite ends it, and fills the rest of its line."""

    batch_losses: Array
    """A line for each epoch."""
    validation_losses: Array
    weights: Callable[[int], Array]
    """The parameters' numbers after one of the epochs."""
    interrupted: bool


class Descent:
    """Every call starts from the numbers in the network's Values, and leaves its result in them."""

    _machine: Machine | None = None

    def __init__(self, traced: TracedNetwork, backend: str, reduction: str) -> None:
        self.backend, self._traced, self._reduction = backend, traced, reduction
        self._trace = traced.trace
        self.parameters = self._trace.trainable
        """The order of every vector that goes in or comes out."""
        self.longest_run = max(_LONGEST_TRAIL // max(len(self.parameters), 1), 1)
        """How many epochs' weights it is reasonable to keep at once."""
        self._made_for: Hashable = None
        self._settings: list[Any] = []
        # These two are in the machine, once there is one.
        self._state, self._steps = np.zeros((0, len(self.parameters))), 0

    @property
    def vector(self) -> ParameterVector:
        """The numbers of `parameters`."""
        return self._trace.trainable_vector

    def is_stale(self) -> bool:
        """Whether the network or the loss has changed in more than its parameters' numbers."""
        return self._traced.is_stale()

    @property
    def steps(self) -> int:
        """How many updates the optimizer has made."""
        return self._machine.steps if self._machine else self._steps

    @steps.setter
    def steps(self, steps: int) -> None:
        self._state, self._steps = self.state, steps
        self._release()

    @property
    def state(self) -> Array:
        """What the optimizer keeps, with a column for each parameter."""
        if (machine := self._machine) is None:
            return self._state
        lines = [machine.vectors[name] for name in updated_vectors(machine.update)[1:]]
        return np.reshape([*map(self._in_order, lines)], (len(lines), len(self.parameters)))

    @state.setter
    def state(self, state: Array) -> None:
        self._state, self._steps = state, self.steps
        self._release()

    def step(self, update: Update, rows: Rows) -> float:
        """One update on all these rows. It gives their loss before it."""
        machine = self._loaded(update, rows, len(rows.X))
        loss = np.array([rows.divisor(self._reduction)])
        try:
            machine.descend(rows.tables, len(rows.X), loss)
        finally:
            self._unload(machine)
        return loss.item()

    def run(
        self,
        update: Update,
        rows: Rows,
        batch_size: int,
        count: int,
        orders: Order | None = None,
        validation: Rows | None = None,
        keep_weights: bool = False,
    ) -> Epochs:
        """`count` epochs. `orders` has a line of row numbers for each; None is the order given."""
        machine = self._loaded(update, rows, batch_size)
        losses = self._divisors(rows, batch_size, count, orders)
        numbers, first, interrupted = machine.vectors["parameters"], machine.steps, False
        trail = np.empty((count, len(numbers))) if keep_weights or validation else None
        try:
            order = None if orders is None else orders.ravel()
            machine.descend(rows.tables, batch_size, losses.ravel(), order, trail)
        except KeyboardInterrupt:
            interrupted = True
        finally:
            self._unload(machine)

        done, batch = divmod(machine.steps - first, losses.shape[1])
        if done < count and not math.isfinite(losses[done, batch]):
            losses[done, batch:] = losses[done, batch]
            if trail is not None:
                trail[done] = numbers
            done += 1
        trail = np.empty((0, 0)) if trail is None else trail[:done]
        held_out = self._losses(validation, trail) if validation and done else np.empty(0)
        return Epochs(losses[:done], held_out, self._weights_in(trail), interrupted)

    def gradient(self, rows: Rows) -> tuple[float, Array]:
        """The loss of these rows as one batch, and its gradient. Nothing is changed."""
        divisor = rows.divisor(self._reduction)
        loss, gradient = self._trace.differentiate("numpy", rows.tables, divisor)
        return loss, self._in_order(gradient)

    def _loaded(self, update: Update, rows: Rows, batch_size: int) -> Machine:
        """The machine for this job, with the present weights and settings in it."""
        trace, (formula, settings, state_size) = self._trace, update
        count, is_weighted = len(trace.parameters), rows.weights is not None
        lengths = tuple([count if isinstance(s, np.ndarray) else int(s != 0) for s in settings])
        machine, job = self._machine, (formula, state_size, lengths, is_weighted)
        if machine is None or job != self._made_for or not machine.suits(batch_size):
            program = trace.programs.weighted_gradient if is_weighted else trace.programs.gradient
            new_values = update_program(formula, state_size, lengths, count)
            machine = trace.programs.lend(self.backend, program, batch_size, new_values)
            machine.steps, state = self.steps, self.state
            for i in range(state_size):
                goes_on = len(state) == state_size
                machine.vectors[f"state{i}"][:] = state[i][trace.places] if goes_on else 0.0
            self._release()
            self._machine, self._made_for, self._settings = machine, job, [None] * len(settings)
        for i, setting in enumerate(settings):
            if setting is not self._settings[i] and f"setting{i}" in machine.vectors:
                numbers = setting[trace.places] if isinstance(setting, np.ndarray) else setting
                machine.vectors[f"setting{i}"][:] = numbers
                self._settings[i] = setting
        stamp, machine.stamp = machine.stamp, None
        if stamp != trace.stamp():
            trace.vector.read(out=machine.vectors["parameters"])
        return machine

    def _unload(self, machine: Machine) -> None:
        """Put its weights in the Values."""
        self._trace.vector.write(machine.vectors["parameters"])
        machine.stamp = self._trace.stamp()

    def _release(self) -> None:
        """Hand the machine back, so that the next `fit` need not build one."""
        machine, self._machine = self._machine, None
        if machine:
            self._trace.programs.take_back(machine)

    __del__ = _release

    def _divisors(self, rows: Rows, batch_size: int, count: int, orders: Order | None) -> Array:
        """`Rows.divisor` for each batch, with a line for each epoch."""
        starts = np.arange(0, len(rows.X), batch_size)
        divisors = np.ones((count, len(starts)))
        if self._reduction == "mean" and rows.weights is None:
            divisors[:], divisors[:, -1] = batch_size, len(rows.X) - starts[-1]
        elif self._reduction == "mean" and rows.weights is not None:
            weights = rows.weights if orders is None else rows.weights[orders]
            totals = np.add.reduceat(weights, starts, axis=-1)
            np.copyto(divisors, totals, where=totals != 0)
        return divisors

    def _losses(self, rows: Rows, trail: Array) -> Array:
        """For each line of parameters."""
        programs, tables = self._trace.programs, rows.tables[:2]
        lines = max(_LONGEST_TRAIL // len(rows.X), 1)
        machine = programs.lend(self.backend, programs.forward, len(rows.X))
        parts = (machine.evaluate(tables, trail[i:][:lines]) for i in range(0, len(trail), lines))
        losses = np.concatenate([rows.total(part[..., 0], self._reduction) for part in parts])
        programs.take_back(machine)
        return losses

    def _weights_in(self, trail: Array) -> Callable[[int], Array]:
        has_unused = len(self._trace.parameters) < len(self.parameters)
        untrained = self.vector.read() if has_unused else None
        return lambda epoch: self._in_order(trail[epoch], untrained)

    def _in_order(self, numbers: Array, others: Array | None = None) -> Array:
        """From the program's order to that of `parameters`, which may have more."""
        ordered = np.zeros(len(self.parameters)) if others is None else others.copy()
        ordered[self._trace.places] = numbers
        return ordered


def compile_descent(
    net: Module,
    loss: Callable[..., Value],
    row_loss: Callable[[Any, Any], Value],
    rows: Rows,
    backend: str,
    batch_size: int,
    batches: int | None = None,
    reduction: str = "mean",
    previous: Descent | None = None,
) -> Descent | PlainValues:
    """Descent on `row_loss(x, target)`, which applies `net` and `loss`, or the word to do without.

    `batches` is how many updates are planned. A `previous` descent hands on its backend.
    """
    tables = rows.tables[:2]
    traced = trace_network(net, loss, lambda *row: [row_loss(*row)], tables, backend, trains=True)
    if isinstance(traced, PlainValues):
        return traced
    updates, program = _OPEN_ENDED if batches is None else batches, traced.trace.programs.gradient
    chosen = previous.backend if previous else choose(backend, program, batch_size, updates)
    return Descent(traced, chosen, reduction)
