"""The loss and its gradient at a network's present weights, on any backend. Nothing is changed."""

from collections.abc import Callable
from functools import partial

from ..compiler.descent import Descent, compile_descent
from ..engine.checks import quietly
from ..tables import Array
from .plain import PlainDescent
from .task import Task


def loss_of(task: Task, backend: str = "auto") -> float:
    """The loss over all the task's rows."""
    with quietly():
        return _descent(task, backend).loss(task.data)


def gradient_of(task: Task, backend: str = "auto") -> tuple[float, Array]:
    """That loss, and its gradient in the order of `parameters()`."""
    return gradient_function(task, backend)()


def gradient_function(task: Task, backend: str = "auto") -> Callable[[], tuple[float, Array]]:
    """`gradient_of`, made ready once, for as long as only the weights change."""
    return partial(_descent(task, backend).gradient, task.data)


def _descent(task: Task, backend: str) -> Descent | PlainDescent:
    rows = task.data
    compiled = compile_descent(
        task.net, task.loss, task.sample_loss, rows, backend, len(rows.X), 0, task.reduction
    )
    return compiled if isinstance(compiled, Descent) else PlainDescent(task)
