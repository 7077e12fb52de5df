"""Putting a network back as it was, whatever its own `reset` has done to it since."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..engine import Value
from ..nn import Layer, Module, Neuron, blueprint


class Checkpoint:
    """Records the number of every Value that a network holds, and which part holds which.

    It restores these in place, so the user's references to layers and weights stay good.
    """

    def __init__(self, net: Module) -> None:
        self._steps: list[Callable[[], object]] = []
        self._seen: dict[int, object] = {}
        self._record(net)
        if isinstance(net, Module) and blueprint(net) is None:
            self._record(tuple(net.held_values()))  # some may lie in objects of any kind

    def restore(self) -> None:
        """Go back to the moment at which this was made."""
        for step in self._steps:
            step()

    def _record(self, held: Any) -> None:
        if id(held) not in self._seen:
            self._seen[id(held)] = held  # kept alive, so that no other object gets its id
            for part in self._keep(held):
                self._record(part)

    def _keep(self, held: Any) -> list[object]:
        """Note how to restore this one object. Gives the parts that it holds."""
        match held:
            case Value():
                self._keep_attributes(held, "data")
            case tuple():
                return list(held)
            case list():
                self._steps.append(partial(held.__setitem__, slice(None), list(held)))
                return held
            case np.ndarray() if held.flags.writeable:
                self._steps.append(partial(np.copyto, held, held.copy()))
            case dict():
                self._steps += [held.clear, partial(held.update, held.copy())]
                return list(held.values())
            case Neuron():  # by its own accessors, which keep its caches right
                self._keep_attributes(held, "w", "b")
                self._steps.append(partial(vars(held).update, state := held.__getstate__()))
                return list(state.values())
            case _ if hasattr(held, "parameters") and hasattr(held, "__dict__"):
                if isinstance(held, Layer):
                    self._keep_attributes(held, "activation")
                return [vars(held)]
        return []

    def _keep_attributes(self, owner: object, *names: str) -> None:
        self._steps += [partial(setattr, owner, name, getattr(owner, name)) for name in names]
