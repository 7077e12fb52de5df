"""The loss and its gradient at a network's present weights, on any backend. Nothing is changed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..compiler.descent import Descent, compile_descent
from ..compiler.fallback import PlainValues
from ..compiler.networks import trace_network
from ..engine import Value
from ..tables import Array
from .plain import PlainDescent
from .predicting import outputs, outputs_as_list
from .task import Task


def loss_and_outputs(task: Task, backend: str = "auto") -> tuple[float, Array]:
    """The loss over all the task's rows, and the network's outputs for each."""

    def both(x: list[Any], target: list[Any]) -> list[Value]:
        output = task.net(x)
        return [task.loss_for(output, target), *outputs_as_list(output)]

    rows, tables = task.data, [task.X, task.targets]
    traced = trace_network(task.net, task.loss, both, tables, backend)
    if isinstance(traced, PlainValues):
        return PlainDescent(task).loss(rows), outputs(task.net, task.X, backend)
    results = traced.evaluate(backend, tables)
    return rows.total(results[:, 0], task.reduction).item(), results[:, 1:]


def gradient_of(task: Task, backend: str = "auto") -> tuple[float, Array]:
    """That loss, and its gradient in the order of `parameters()`."""
    return gradient_function(task, backend)()


def gradient_function(task: Task, backend: str = "auto") -> Callable[[], tuple[float, Array]]:
    """`gradient_of`, made ready once, for as long as only the weights change."""
    rows = task.data
    compiled = compile_descent(
        task.net, task.loss, task.sample_loss, rows, backend, len(rows.X), 0, task.reduction
    )
    descent = compiled if isinstance(compiled, Descent) else PlainDescent(task)
    return partial(descent.gradient, rows)
