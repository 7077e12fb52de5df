"""What `painters/network.js` paints: the shape once, and the numbers for each frame."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from micrograd_mlp.engine import Value
from micrograd_mlp.graph.text import printable
from micrograd_mlp.nn import MLP, Module, blueprint
from micrograd_mlp.nn.mlp import is_standard
from micrograd_mlp.nn.network import Network
from micrograd_mlp.nn.remembering import recall
from micrograd_mlp.nn.vectors import ParameterVector
from micrograd_mlp.tables import Array
from micrograd_mlp.training.predicting import outputs_as_list

from .evaluating import evaluator
from .page import Json
from .targets import as_base64

MOST_UNITS = 16
"""How many of a layer are drawn."""
_LONGEST_NAME = 12


class NetworkView:
    """A network's units and parameters.

    With `map_inputs`, each unit shows its output on them. With `rows`, a ReLU that gives 0 for
    all of them is flagged.
    """

    def __init__(
        self, net: Module, map_inputs: Array | None = None, rows: Array | None = None
    ) -> None:
        self._net = net
        self.scene: Json | None = None
        """What all frames share; None for a Module with code of its own."""
        if not is_standard(net):
            return
        inputs = recall(net, "input_names") or [f"x{i}" for i in range(1, net.nin + 1)]
        names = [inputs, *([tag.name for tag in layer] for layer in net.tags())]
        units = [
            {"name": printable(name, _LONGEST_NAME), "column": column, "row": row}
            for column, some in enumerate(names)
            for row, name in enumerate(some[:MOST_UNITS])
        ]
        sizes = list(map(len, names))
        self._starts = np.cumsum([0, *(min(size, MOST_UNITS) for size in sizes)]).tolist()
        self._is_relu = [False] * self._starts[1] + [
            unit.activation.kind == "relu" for layer in net.grid() for unit in layer[:MOST_UNITS]
        ]
        parameters = self._parameters(net)
        self._indices = [parameter["index"] for parameter in parameters]
        self._vector = ParameterVector(net.parameters())
        self._on_map, self._on_rows = (
            None if X is None else evaluator(self._outputs_of_all, X, blueprint(net) is not None)
            for X in (map_inputs, rows if any(self._is_relu) else None)
        )
        self.scene = {
            "columns": [_column(some) for some in names],
            "units": units,
            "parameters": parameters,
            "isSmall": len(sizes) <= 4 and all(a * b <= 6 for a, b in pairwise(sizes)),
            "hasMaps": map_inputs is not None,
        }

    def frame(self, gradients: Sequence[float] | Array | None = None) -> Json:
        """The weights that the network has now, and `gradients` in the order of `parameters()`."""
        if self.scene is None:
            return {}
        frame: Json = {"largest": {}}
        for kind, numbers in {"weights": self._vector.read(), "gradients": gradients}.items():
            if numbers is not None:
                drawn = np.asarray(numbers)[self._indices].tolist()
                frame[kind] = " ".join(f"{x + 0.0:.3g}" for x in drawn)
                frame["largest"][kind] = max([1e-300, *filter(math.isfinite, map(abs, drawn))])
        if self._on_map:
            frame["maps"] = self._maps(self._on_map())
        if self._on_rows:
            is_dead = self._is_relu & ~self._on_rows().any(axis=0)
            frame["flags"] = np.where(is_dead, "dead", "").tolist()
        return frame

    def _parameters(self, net: Network) -> list[Json]:
        """Each one that is drawn, with the units that it joins. A bias comes from none."""
        named = net.named_parameters()
        known = {value: (index, name) for index, (name, value) in enumerate(named)}
        found = []
        for column, layer in enumerate(net.grid(), 1):
            for unit, neuron in enumerate(layer[:MOST_UNITS], self._starts[column]):
                weights = enumerate(neuron.w[:MOST_UNITS], self._starts[column - 1])
                for source, value in [*weights, (None, neuron.b)]:
                    if value in known:
                        index, name = known[value]
                        place = {"index": index, "unit": unit, "from": source}
                        found.append({"name": printable(name), **place})
        return found

    def _outputs_of_all(self, row: list[Value]) -> list[Value]:
        found = row[:MOST_UNITS]
        for layer in self._net.layers if isinstance(self._net, MLP) else [self._net]:
            row = outputs_as_list(layer(row))
            found += row[:MOST_UNITS]
        return found

    def _maps(self, outputs: Array) -> list[str]:
        """A byte of 128 is 0. One of 255 is 1, or the largest in its layer if that is more."""
        outputs = np.nan_to_num(outputs).clip(-1e100, 1e100).T
        inputs, *layers = np.split(outputs, self._starts[1:-1])
        return [
            as_base64(np.round(128 + 127 * unit / max(np.abs(group).max(), 1)))
            for group in [*inputs[:, None], *layers]
            for unit in group
        ]


def _column(names: Sequence[str]) -> Json:
    return {
        "count": len(names[:MOST_UNITS]),
        "more": f"+{len(names) - MOST_UNITS:,}" if len(names) > MOST_UNITS else "",
        "longestName": min(max(map(len, names[:MOST_UNITS])), _LONGEST_NAME),
    }
