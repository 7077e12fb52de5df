"""What a `Trainer` makes anew when its network changes shape: the scaling, and the backend."""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from ..compiler.descent import Descent, Epochs, Rows, compile_descent
from ..compiler.fallback import PlainValues
from ..engine import Value
from ..engine.checks import quietly
from ..nn import Network
from ..optim import Update
from ..tables import Array, Indices
from .corrections import Corrections
from .leaves import require_trainable
from .not_finite import Fault, faulty_graph
from .options import Options
from .penalties import penalized, weights_among
from .perceptron import PerceptronRule, needs_the_rule
from .plain import PlainDescent, batches
from .scaling import choose_scaling
from .task import Task

_ROWS_AT_ONCE = 1_000_000  # in one call to the backend, which bounds the shuffled orders


class Position(NamedTuple):
    """Where the optimizer stands."""

    parameters: list[Value]
    weights: Array
    state: Array
    steps: int


class Driver:
    """Runs updates in the units that training works in, and shows the result in the user's.

    `weights` is in training's units, and is never changed in place. `planned` is the number of
    updates to come, if that is known.
    """

    def __init__(
        self,
        task: Task,
        validation: Task | None,
        options: Options,
        planned: int | None = None,
        previous: Driver | None = None,
    ) -> None:
        self.by_rule = needs_the_rule(task, options)
        self.scaling = None if self.by_rule else choose_scaling(task, options)
        self.task = self.scaling.of_task(task) if self.scaling else task
        self.validation = self.scaled(validation.data) if validation else None
        rows = len(task.X)
        self.batch_size = rows if self.by_rule else min(options.batch_size or rows, rows)
        wants_shuffling = not self.by_rule if options.shuffle is None else options.shuffle
        self.shuffles = wants_shuffling and (self.by_rule or self.batch_size < rows)
        self.asked = options.backend
        keeps_backend = previous if previous and previous.asked == self.asked else None
        self.fallback: PlainValues | None = keeps_backend.fallback if keeps_backend else None
        self.is_unpickled = False
        self.descent = self._choose_descent(options.backend, planned, keeps_backend)
        require_trainable(task, self.descent.parameters)
        self.vector = self.descent.vector
        self.weights = self.vector.read()
        self._in_network: Array | None = self.weights
        self._stamp = self.vector.stamp()
        self._unfolded: tuple[Array, Array] | None = None
        self._is_weight: Array | None = None
        self.longest_run = min(self.descent.longest_run, 1 + _ROWS_AT_ONCE // rows)
        if previous and previous.by_rule == self.by_rule:
            self.go_to(previous.position())

    def _choose_descent(
        self, backend: str, planned: int | None, previous: Driver | None
    ) -> Descent | PlainDescent:
        task, old = self.task, previous.descent if previous else None
        if self.by_rule:
            return PerceptronRule(task, old)
        if self.fallback is None:
            job = task.net, task.loss, task.sample_loss, task.data, backend, self.batch_size
            updates = planned and planned * -(-len(task.X) // self.batch_size)
            before = old if isinstance(old, Descent) else None
            with quietly():
                compiled = compile_descent(*job, updates, task.reduction, previous=before)
            if isinstance(compiled, Descent):
                return compiled
            self.fallback = compiled
        return PlainDescent(task)

    @property
    def backend_reason(self) -> str:
        """Why "auto" could not compile."""
        return self.fallback.reason if self.fallback else ""

    @property
    def corrections(self) -> Corrections | None:
        return self.descent.corrections if isinstance(self.descent, PerceptronRule) else None

    @property
    def graph(self) -> Value | None:
        return self.descent.graph if isinstance(self.descent, PlainDescent) else None

    def update_for(self, options: Options) -> Update:
        """The optimizer's formula and settings, with the penalties."""
        if self.by_rule:
            needs_the_rule(self.task, options)  # refuses what the rule cannot do
        if not (options.l1 or options.l2):
            return options.update()
        if self._is_weight is None:
            self._is_weight = weights_among(self.descent.parameters, self.task.net)
        return penalized(options.update(), options.l1, options.l2, self._is_weight)

    def orders(self, count: int, shuffler: np.random.Generator) -> Indices | None:
        """Each epoch's order of the rows, or None for the order given."""
        if not self.shuffles:
            return None
        in_order = np.tile(np.arange(len(self.task.X)), (count, 1))
        return shuffler.permuted(in_order, axis=1, out=in_order)

    def show(self, weights: Array) -> Array:
        """Leave these weights in the network, in the user's units, and give them so."""
        shown = self.folded(weights)
        if shown is not self._in_network:
            self.vector.write(shown)
        self._in_network, self._stamp = shown, self.vector.stamp()
        return shown

    def has_been_written(self) -> bool:
        """Whether a number has been assigned since `show`."""
        return self.vector.stamp() != self._stamp

    def goes_on_from(self, old: Driver) -> bool:
        """Whether it trains the same parameters in the same way, as it does after pickling."""
        return self is old or (old.is_unpickled and not old.descent.is_stale())

    def is_stale(self) -> bool:
        """Whether the network has changed in more than its numbers."""
        return self.is_unpickled or self.descent.is_stale()

    def scaled(self, rows: Rows) -> Rows:
        """These rows in training's units."""
        return self.scaling.of_rows(rows) if self.scaling else rows

    def folded(self, weights: Array) -> Array:
        """These weights in the user's units."""
        if self._unfolded and weights is self._unfolded[1]:
            return self._unfolded[0]  # there and back again would round the user's own numbers
        return self.scaling.fold(weights) if self.scaling else weights

    def adopt(self, given: Array) -> None:
        """Go on from the network's weights. Freshly drawn ones are in standard units already."""
        if not np.isfinite(given).all():
            raise ValueError("the network has a weight that is nan or inf: start from a new one")
        self.weights = self._in_network = given
        if self.scaling and not cast(Network, self.task.net).is_as_drawn():
            self.weights = self.scaling.unfold(given)
            self._unfolded = given, self.weights

    def position(self) -> Position:
        """A record to come back to."""
        descent = self.descent
        return Position(descent.parameters, self.weights, descent.state.copy(), descent.steps)

    def go_to(self, position: Position) -> None:
        """Take up the optimizer's state, for each parameter that the network still has."""
        parameters, state = self.descent.parameters, position.state.copy()
        if position.parameters == parameters:
            self.weights = position.weights
        else:
            columns = {parameter: i for i, parameter in enumerate(position.parameters)}
            padded = np.column_stack([state, np.zeros(len(state))])
            state = padded[:, [columns.get(parameter, -1) for parameter in parameters]]
        self.descent.state, self.descent.steps = state, position.steps

    def step(self, update: Update, rows: Rows, lr: float) -> float:
        """One update, on rows in the user's units. One that diverges is taken back."""
        before, rows = self.weights, self.scaled(rows)
        loss = self._work(self.descent.step, update, rows)
        if not self.is_finite(loss):
            raise self._undo_step(before, loss, rows).error(lr)
        return loss

    def run(self, update: Update, count: int, orders: Indices | None, keep: bool) -> Epochs:
        """Up to `count` epochs on the task's rows."""
        arguments = self.task.data, self.batch_size, count, orders, self.validation, keep
        return self._work(self.descent.run, update, *arguments)

    def _work[T](self, job: Callable[..., T], *arguments: object) -> T:
        in_network, self._in_network = self._in_network, None  # unknown, should Ctrl-C come
        if in_network is not self.weights:
            self.vector.write(self.weights)
        with quietly():  # divergence gets one clear error
            result = job(*arguments)
        self.weights = self._in_network = self.vector.read()
        return result

    def is_finite(self, loss: float) -> bool:
        """Whether this loss is, and every weight."""
        return math.isfinite(loss) and bool(np.isfinite(self.weights).all())

    def find_fault(self, update: Update, count: int, orders: Indices | None) -> tuple[int, Fault]:
        """Repeat these epochs a batch at a time. Gives how many were sound, and what came then."""
        for epoch in range(count):
            order = None if orders is None else orders[epoch]
            for batch in batches(self.task.data, self.batch_size, order):
                before = self.weights
                loss = self._work(self.descent.step, update, batch)
                if not self.is_finite(loss):
                    return epoch, self._undo_step(before, loss, batch)
        return count - 1, Fault(math.nan)  # the user's code did something else this time

    def _undo_step(self, before: Array, loss: float, rows: Rows) -> Fault:
        """Go back to the weights before a step that went wrong, and look into it."""
        is_first = self.descent.steps == 0
        if math.isfinite(loss):  # then the gradient was not, and the optimizer remembers that
            self.descent.state, self.descent.steps = np.zeros_like(self.descent.state), 0
        self.vector.write(before)
        self.weights = self._in_network = before
        return Fault(loss, faulty_graph(self.task, rows, len(before)), is_first)

    def __getstate__(self) -> dict[str, object]:
        """Compiled code cannot be pickled, so plain Values hold the state until the next call."""
        stand_in = self.descent
        if isinstance(stand_in, Descent):
            stand_in = PlainDescent(self.task)
            stand_in.parameters, _, stand_in.state, stand_in.steps = self.position()
        return vars(self) | {"descent": stand_in, "vector": None, "is_unpickled": True}
