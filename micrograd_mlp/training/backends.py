"""Choosing what runs the arithmetic of `fit` and `predict`."""

from collections.abc import Callable

from ..compiler.backends.choice import check_backend
from ..compiler.descent import Descent, Rows, compile_descent
from ..optim import Optimizer
from .compiled import CompiledTrainer
from .predicting import outputs
from .task import Task
from .trainer import Trainer

__all__ = ["check_backend", "choose_trainer", "outputs"]


def choose_trainer(
    backend: str, task: Task, new_optimizer: Callable[[], Optimizer], batch_size: int, epochs: int
) -> Trainer:
    """The trainer for this backend."""
    rows, batches = Rows(task.X, task.targets), epochs * -(-len(task.X) // batch_size)
    how = compile_descent(task.net, task.loss, task.sample_loss, rows, backend, batch_size, batches)
    if isinstance(how, Descent):
        return CompiledTrainer(task, new_optimizer, batch_size, how)
    trainer = Trainer(task, new_optimizer, batch_size)
    trainer.backend_reason = how.reason
    return trainer
