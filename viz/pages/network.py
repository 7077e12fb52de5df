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
    """A network's units and parameters. With `map_inputs`, each unit shows its output on them."""

    def __init__(
        self, net: Module, map_inputs: Array | None = None, most_units: int = MOST_UNITS
    ) -> None:
        self._net, self._most = net, most_units
        self.scene: Json | None = None
        """What all frames share; None for a Module with code of its own."""
        if not is_standard(net):
            return
        inputs = recall(net, "input_names") or [f"x{i}" for i in range(1, net.nin + 1)]
        names = [inputs, *([tag.name for tag in layer] for layer in net.tags())]
        units = [
            {"name": printable(name, _LONGEST_NAME), "column": column, "row": row}
            for column, some in enumerate(names)
            for row, name in enumerate(some[:most_units])
        ]
        sizes = list(map(len, names))
        self._starts = np.cumsum([0, *(min(size, most_units) for size in sizes)]).tolist()
        self._kinds = [layer[0].activation.kind for layer in net.grid()]
        parameters = self._parameters(net)
        self._indices = [parameter["index"] for parameter in parameters]
        self._vector = ParameterVector(net.parameters())
        self._outputs = None
        if map_inputs is not None:
            self._outputs = evaluator(self._outputs_of_all, map_inputs, blueprint(net) is not None)
        self.scene = {
            "columns": [_column(some, most_units) for some in names],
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
        return frame if self._outputs is None else frame | self._maps(self._outputs())

    def _parameters(self, net: Network) -> list[Json]:
        """Each one that is drawn, with the units that it joins. A bias comes from none."""
        named = net.named_parameters()
        known = {value: (index, name) for index, (name, value) in enumerate(named)}
        found = []
        for column, layer in enumerate(net.grid(), 1):
            for unit, neuron in enumerate(layer[: self._most], self._starts[column]):
                weights = enumerate(neuron.w[: self._most], self._starts[column - 1])
                for source, value in [*weights, (None, neuron.b)]:
                    if value in known:
                        index, name = known[value]
                        place = {"index": index, "unit": unit, "from": source}
                        found.append({"name": printable(name), **place})
        return found

    def _outputs_of_all(self, row: list[Value]) -> list[Value]:
        found = row[: self._most]
        for layer in self._net.layers if isinstance(self._net, MLP) else [self._net]:
            row = outputs_as_list(layer(row))
            found += row[: self._most]
        return found

    def _maps(self, outputs: Array) -> Json:
        """A layer's units share one scale, so a unit that hardly responds looks flat."""
        outputs = np.nan_to_num(outputs).clip(-1e100, 1e100).T
        maps: list[str] = []
        flags: list[str] = []
        for kind, (start, end) in zip(["input", *self._kinds], pairwise(self._starts), strict=True):
            layer = outputs[start:end]
            axis = 1 if kind == "input" else None
            above = layer - layer.min(axis=axis, keepdims=True)
            shades = 255 * above / np.maximum(above.max(axis=axis, keepdims=True), 1e-300)
            maps += map(as_base64, shades)
            flags += ["dead" if kind == "relu" and not unit.any() else "" for unit in layer]
        return {"maps": maps, "flags": flags}


def _column(names: Sequence[str], most: int) -> Json:
    return {
        "count": len(names[:most]),
        "more": f"+{len(names) - most:,}" if len(names) > most else "",
        "longestName": min(max(map(len, names[:most])), _LONGEST_NAME),
    }
