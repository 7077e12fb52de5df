"""Training with a compiled program in place of plain Values."""

from collections.abc import Callable

from ..compiler.backends.machine import Order
from ..compiler.descent import Descent, Rows
from ..optim import Optimizer
from ..tables import Array
from .predicting import outputs
from .task import Task
from .trainer import Trainer


class CompiledTrainer(Trainer):
    def __init__(
        self, task: Task, new_optimizer: Callable[[], Optimizer], size: int, descent: Descent
    ) -> None:
        super().__init__(task, new_optimizer, size)
        self._descent, self.backend = descent, descent.backend

    def start(self) -> None:
        self._update = self.new_optimizer().update()
        self._descent.steps, self._descent.state = 0, 0 * self._descent.state

    def run(self, epochs: int, orders: Order | None, losses: list[float]) -> None:
        rows = Rows(self.task.X, self.task.targets)
        done = self._descent.run(self._update, rows, self.batch_size, epochs, orders)
        losses += done.batch_losses.mean(axis=1).tolist()
        if done.interrupted:
            raise KeyboardInterrupt

    def loss_on(self, task: Task) -> float:
        return self._descent.loss(Rows(task.X, task.targets))

    def outputs_for(self, X: Array) -> Array:
        return outputs(self.task.net, X)
