"""Putting a network back as it was, whatever its own `reset` has done to it since."""

from collections.abc import Callable
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ..engine import Value
from ..nn import Layer, Module, Neuron


class Checkpoint:
    """Records the number of every Value that a network holds, and what holds what.

    It restores these in place, so the user's references to layers and weights stay good.
    """

    def __init__(self, net: Module) -> None:
        self._steps: list[Callable[[], object]] = []
        self._seen: dict[int, object] = {}
        self._record(net)

    def restore(self) -> None:
        """Go back to the moment at which this was made."""
        for step in self._steps:
            step()

    def _record(self, held: Any) -> None:
        if id(held) in self._seen or isinstance(held, (type, ModuleType, FunctionType)):
            return
        self._seen[id(held)] = held  # kept alive, so that no other object gets its id
        if isinstance(held, Value):
            self._keep(held, "data")
            return
        parts: list[object] = []
        if isinstance(held, (list, np.ndarray)):
            self._keep_contents(held)
            parts = list(held) if getattr(held, "dtype", object) == np.dtype(object) else []
        elif isinstance(held, dict):
            self._steps += [held.clear, partial(held.update, held.copy())]
            parts = list(held.values())
        elif isinstance(held, tuple):
            parts = list(held)
        elif type(held) is Neuron:  # its other attributes are caches, which look after themselves
            self._keep(held, "w", "b")
            parts = [held.w, held.b, held.activation.function]
        elif isinstance(held, Module) or not type(held).__module__.startswith("micrograd_mlp."):
            parts = [getattr(held, "__dict__", None)]
        if isinstance(held, Layer):
            self._keep(held, "activation")
        for part in parts:
            self._record(part)

    def _keep(self, owner: object, *names: str) -> None:
        self._steps += [partial(setattr, owner, name, getattr(owner, name)) for name in names]

    def _keep_contents(self, held: Any) -> None:
        if isinstance(held, list) or (held.ndim and held.flags.writeable):
            self._steps.append(partial(held.__setitem__, slice(None), held.copy()))
