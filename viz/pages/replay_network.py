"""The network in a replay: its shape once, and its weights and gradients for each frame."""

import math
from itertools import pairwise
from typing import Any

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import as_value
from micrograd_mlp.graph.text import number, printable
from micrograd_mlp.nn import Module
from micrograd_mlp.nn.mlp import is_standard

_MOST_UNITS = 16


class NetworkView:
    """Reads the numbers that are in the network at the moment."""

    def __init__(self, net: Module) -> None:
        self.layers = net.grid() if is_standard(net) else []
        self.notes = [] if self.layers else ["A Module with code of its own has no diagram."]
        self._largest = {"weights": 1e-300, "gradients": 1e-300}
        # Each parameter that is drawn: its layer, its unit, and its input, or None for a bias.
        self._drawn: list[tuple[Value, int, int, int | None]] = []
        for column, layer in enumerate(self.layers, 1):
            for row, neuron in enumerate(layer[:_MOST_UNITS]):
                weights = map(as_value, neuron.w[:_MOST_UNITS])
                self._drawn += [(w, column, row, i) for i, w in enumerate(weights)]
                if neuron.b is not None:
                    self._drawn.append((as_value(neuron.b), column, row, None))

    def frame(self, with_gradients: bool) -> dict[str, str]:
        numbers = {"weights": [parameter.data for parameter, *_ in self._drawn]}
        if with_gradients:
            numbers["gradients"] = [parameter.grad for parameter, *_ in self._drawn]
        for kind, some in numbers.items():
            self._largest[kind] = max([self._largest[kind], *filter(math.isfinite, map(abs, some))])
        return {kind: " ".join(number(x, 3) for x in some) for kind, some in numbers.items()}

    def data(self) -> dict[str, Any] | None:
        """What all frames share. Ask for it after them."""
        if not self.layers:
            return None
        inputs = [f"x{i}" for i in range(1, len(self.layers[0][0].w) + 1)]
        names = [inputs, *([neuron.tag.name for neuron in layer] for layer in self.layers)]
        sizes = list(map(len, names))
        return {
            "columns": [
                {"names": some[:_MOST_UNITS], "more": f"+{more:,}" if more > 0 else ""}
                for some in names
                for more in [len(some) - _MOST_UNITS]
            ],
            "parameters": [[printable(parameter.label), *at] for parameter, *at in self._drawn],
            "labelled": len(sizes) <= 4 and all(a * b <= 6 for a, b in pairwise(sizes)),
            "largest": self._largest,
        }
