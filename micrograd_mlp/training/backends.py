"""Choosing what runs the arithmetic of `fit` and `predict`."""

from __future__ import annotations

from collections.abc import Callable

from ..nn import Module
from ..optim import Optimizer
from ..tables import Array
from .task import Task
from .trainer import Trainer, plain_outputs

BACKENDS = ("auto", "scalar")


def choose_trainer(
    backend: str, task: Task, new_optimizer: Callable[[], Optimizer], batch_size: int, epochs: int
) -> Trainer:
    """The trainer for this backend."""
    check_backend(backend)
    return Trainer(task, new_optimizer, batch_size)


def outputs(backend: str, net: Module, X: Array) -> Array:
    """The network's outputs on this backend, of shape (rows, outputs)."""
    check_backend(backend)
    return plain_outputs(net, X)


def check_backend(backend: str) -> None:
    if backend not in BACKENDS:
        raise ValueError(f"unknown backend {backend!r}: use one of {', '.join(BACKENDS)}")
