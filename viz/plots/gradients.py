"""Asking a network for the gradient of its mean loss, and leaving no trace in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from micrograd_mlp.compiler import batched
from micrograd_mlp.engine.backward import computed_nodes
from micrograd_mlp.training.task import LOSSES, Task
from micrograd_mlp.training.trainer import add_gradient


@contextmanager
def put_back_afterwards(task: Task) -> Iterator[None]:
    """Restore the parameters, and any other Value that a user's loss or activation refers to."""
    nodes = computed_nodes(task.sample_loss(task.X[0].tolist(), task.targets[0].tolist()))
    operands = (v for node in nodes for v in node.operands if type(v) is not float)
    were = [(value, value.data, value.grad) for value in {*task.net.parameters(), *operands}]
    try:
        yield
    finally:
        for value, data, grad in were:
            value.data, value.grad = data, grad


def backward_of(task: Task, has_compiled: bool = False) -> Callable[[], float]:
    """A function that returns the mean loss, and adds its gradient to each `.grad`."""
    if not has_compiled and task.loss not in LOSSES.values():
        return partial(add_gradient, task)  # a user's loss may need its target as a plain number
    nin = task.X.shape[1]
    loss = batched(lambda row: task.sample_loss(row[:nin], row[nin:]))
    return partial(loss.backward, np.hstack([task.X, task.targets]))
