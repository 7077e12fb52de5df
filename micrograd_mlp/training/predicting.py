"""A network's outputs for a whole table."""

import time
from typing import Any

import numpy as np

from ..compiler.fallback import PlainValues
from ..compiler.networks import trace_network
from ..engine import Value
from ..engine.functions import as_value
from ..nn import Module
from ..tables import Array


def outputs(net: Module, X: Array, backend: str = "auto") -> Array:
    """For a checked table of floats, an array of shape (rows, outputs)."""
    traced = trace_network(net, None, lambda x: outputs_as_list(net(x)), [X], backend)
    if isinstance(traced, PlainValues):
        return _on_plain_values(net, X, traced)
    return traced.evaluate(backend, [X])


def outputs_as_list(given: Any) -> list[Value]:
    """What a network gave for one row, always as a list of Values."""
    many = hasattr(given, "__iter__")
    return [as_value(output, "a network's output") for output in (given if many else [given])]


def _on_plain_values(net: Module, X: Array, plain: PlainValues) -> Array:
    started = time.perf_counter()
    first = [y.data for y in outputs_as_list(net(X[0].tolist()))]
    table = np.empty((len(X), len(first)))
    table[0] = first
    for row in range(1, len(X)):
        numbers = [y.data for y in outputs_as_list(net(X[row].tolist()))]
        if len(numbers) != len(first):
            raise ValueError(f"row {row} gives {len(numbers)} output(s), but row 0 {len(first)}")
        table[row] = numbers
        plain.hint(time.perf_counter() - started)
    return table
