"""What can be measured on one graph: its gradients, and what each layer does on each row."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...engine import Value, ops
from ...engine.backward import computed_nodes
from ...engine.functions import Constant
from ...engine.shares import gradients
from ...graph.names import name_values
from ...graph.structure import Firing, LayerPass, layer_passes
from ...tables import Array

_ACTIVATIONS = (ops.RELU, ops.SIGMOID, ops.TANH)


@dataclass
class LayerEvidence:
    """A layer, or in a hand-written graph the activations that lie equally deep."""

    where: str
    kind: str
    units: list[str]
    z: Array
    """The weighted sums, of shape (rows, units)."""
    sums: list[Value]
    """Those of them that are in the graph."""
    passes: list[LayerPass] = field(default_factory=list)
    feeds_a_layer: bool = False

    @cached_property
    def weights(self) -> Array:
        """One row for each unit, with its bias last."""
        firings = {firing.unit.number: firing for one in self.passes for firing in one.firings}
        return np.array([firings[number].z.parameters_held for number in sorted(firings)])


class Evidence:
    """The measurements of one graph. Taking them changes no `.data` and no `.grad`."""

    def __init__(self, result: Value, variables: Mapping[Value, str] | None = None) -> None:
        self.result, self._variables = result, variables or {}
        self.nodes = computed_nodes(result)
        self.passes = layer_passes(self.nodes)
        self.layers = list(self._layers() if self.passes else self._loose_activations())

    @cached_property
    def gradient(self) -> dict[Value, float]:
        """What one backward pass gives each Value."""
        return gradients(self.result)

    @cached_property
    def leaves(self) -> list[Value]:
        """The Values that it was computed from, without the plain numbers."""
        operands = dict.fromkeys(v for node in self.nodes for v in node.operands)
        values = [v for v in operands if isinstance(v, Value)]
        return [v for v in values if v.op is None and not isinstance(v, Constant)]

    def gradient_size(self, layer: LayerEvidence) -> float:
        """The length of the gradient that reaches a layer's weighted sums."""
        return math.hypot(*(self.gradient.get(z, 0.0) for z in layer.sums))

    def name(self, value: Value) -> str:
        """What pictures and the debugger call it."""
        return self._names.get(value, "a constant")

    @cached_property
    def _names(self) -> dict[Value, str]:
        return name_values(self.nodes, self.passes, self._variables)

    def _layers(self) -> Iterator[LayerEvidence]:
        by_layer = defaultdict(list)
        for one in self.passes:
            by_layer[one.layer].append(one)
        consumed = {x for one in self.passes for x in one.inputs}
        for position, passes in enumerate(by_layer.values(), 1):
            firings = [(row, firing) for row, one in enumerate(passes) for firing in one.firings]
            units = {firing.unit.number: firing.unit.name for _, firing in firings}
            columns = {number: column for column, number in enumerate(sorted(units))}
            z = np.zeros((len(passes), len(units)))
            for row, firing in firings:
                z[row, columns[firing.unit.number]] = firing.z.out
            names, sums = [units[number] for number in columns], [f.z for _, f in firings]
            feeds = any(not consumed.isdisjoint((f.output, f.z)) for _, f in firings)
            kind = _kind_of(firings[0][1], feeds)
            yield LayerEvidence(f"layer {position}", kind, names, z, sums, passes, feeds)

    def _loose_activations(self) -> Iterator[LayerEvidence]:
        depth: dict[Value, int] = {}
        groups = defaultdict(list)
        for node in self.nodes:
            depth[node] = max(depth.get(operand, 0) for operand in node.operands)
            if node.op in _ACTIVATIONS and node.op is not None and not _is_hinge(node):
                depth[node] += 1
                groups[depth[node], node.op.name].append(node)
        for (level, kind), nodes in sorted(groups.items()):
            z = np.array([[node.held[0] for node in nodes]])
            names, sums = list(map(self.name, nodes)), [node.inputs[0] for node in nodes]
            yield LayerEvidence(f"the {kind} at depth {level}", kind, names, z, sums)


def _kind_of(firing: Firing, feeds_a_layer: bool) -> str:
    """A user's own function counts as the built-in activation that it turns out to be."""
    kind, output = firing.unit.layer.activation.kind, firing.output
    if kind != "custom":
        return kind
    if output is None:
        return "linear" if feeds_a_layer else kind
    is_built_in = output.op in _ACTIVATIONS and output.operands[0] is firing.z
    return output.op.name if is_built_in and output.op else kind


def _is_hinge(node: Value) -> bool:
    """Whether it is `relu(1 - …)`, a loss, for which 0 is the best there is."""
    margin = node.inputs[0]
    is_from_a_number = margin.op is ops.SUB and type(margin.operands[0]) is float
    return node.op is ops.RELU and is_from_a_number and margin.held[0] == 1
