"""Choosing what runs the arithmetic of `fit` and `predict`."""

from collections.abc import Callable

from ..compiler.backends.choice import check_backend
from ..compiler.refusal import TraceError, fall_back
from ..nn import Module
from ..optim import Optimizer
from ..tables import Array
from .compiled import CompiledTrainer, compiled_outputs
from .task import Task
from .trainer import Trainer, plain_outputs

__all__ = ["check_backend", "choose_trainer", "outputs"]

_ROWS_WORTH_A_TRACE = 8  # fewer go through plain Values in the time that tracing takes


def choose_trainer(
    backend: str, task: Task, new_optimizer: Callable[[], Optimizer], batch_size: int, epochs: int
) -> Trainer:
    """The trainer for this backend."""
    reason = ""
    if _compiles(backend, len(task.X) * (epochs + 2)):  # the verdict takes two more passes
        try:
            return CompiledTrainer(task, new_optimizer, batch_size, backend, epochs)
        except TraceError as error:
            reason = fall_back(backend, error)
    trainer = Trainer(task, new_optimizer, batch_size)
    trainer.backend_reason = reason
    return trainer


def outputs(backend: str, net: Module, X: Array) -> Array:
    """The network's outputs on this backend, of shape (rows, outputs)."""
    if _compiles(backend, len(X)):
        try:
            return compiled_outputs(backend, net, X)
        except TraceError as error:
            fall_back(backend, error)
    return plain_outputs(net, X)


def _compiles(backend: str, rows: int) -> bool:
    check_backend(backend)
    return rows >= _ROWS_WORTH_A_TRACE if backend == "auto" else backend != "scalar"
