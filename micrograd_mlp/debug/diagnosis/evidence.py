"""What can be measured on one graph: its gradients, and what each layer does on each row."""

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
class Stage:
    """A layer, or in a hand-written graph the activations that lie equally deep."""

    where: str
    kind: str
    units: list[str]
    z: Array
    """The weighted sums, of shape (rows, units)."""
    gradient: Array
    """The result's gradient for each of `z`."""
    passes: list[LayerPass] = field(default_factory=list)
    feeds_a_layer: bool = False

    def weights(self) -> Array:
        """One row for each unit, with its bias last."""
        firings = {firing.unit.number: firing for one in self.passes for firing in one.firings}
        return np.array([firings[number].z.parameters_held for number in sorted(firings)])


class Evidence:
    """The measurements of one graph. Taking them changes no `.data` and no `.grad`."""

    def __init__(self, result: Value, variables: Mapping[Value, str]) -> None:
        self.result, self._variables = result, variables
        self.nodes = computed_nodes(result)
        operands = dict.fromkeys(v for node in self.nodes for v in node.operands)
        self.leaves = [
            v for v in operands if isinstance(v, Value) and not (v.op or isinstance(v, Constant))
        ]
        self.gradient = gradients(result)
        self.passes = layer_passes(self.nodes)
        self.stages = list(self._layers() if self.passes else self._loose_activations())

    def name(self, value: Value) -> str:
        """What pictures and the debugger call it."""
        return self._names.get(value, "a constant")

    @cached_property
    def _names(self) -> dict[Value, str]:
        return name_values(self.nodes, self.passes, self._variables)

    def _layers(self) -> Iterator[Stage]:
        by_layer = defaultdict(list)
        for one in self.passes:
            by_layer[one.layer].append(one)
        consumed = {x for one in self.passes for x in one.inputs}
        for position, passes in enumerate(by_layer.values(), 1):
            firings = [(row, firing) for row, one in enumerate(passes) for firing in one.firings]
            units = {firing.unit.number: firing.unit.name for _, firing in firings}
            columns = {number: column for column, number in enumerate(sorted(units))}
            z, gradient = np.zeros((2, len(passes), len(units)))
            for row, firing in firings:
                at = row, columns[firing.unit.number]
                z[at], gradient[at] = firing.z.out, self.gradient[firing.z]
            names = [units[number] for number in columns]
            feeds = any(not consumed.isdisjoint((f.output, f.z)) for _, f in firings)
            kind = _kind_of(firings[0][1], feeds)
            yield Stage(f"layer {position}", kind, names, z, gradient, passes, feeds)

    def _loose_activations(self) -> Iterator[Stage]:
        depth: dict[Value, int] = {}
        groups = defaultdict(list)
        for node in self.nodes:
            depth[node] = max(depth.get(operand, 0) for operand in node.operands)
            if node.op in _ACTIVATIONS and node.op is not None and not _is_hinge(node):
                depth[node] += 1
                groups[depth[node], node.op.name].append(node)
        for (level, kind), nodes in sorted(groups.items()):
            z = np.array([[node.held[0] for node in nodes]])
            gradient = np.array([[self.gradient.get(node.operands[0], 0.0) for node in nodes]])
            names = [self.name(node) for node in nodes]
            yield Stage(f"the {kind} at depth {level}", kind, names, z, gradient)


def _kind_of(firing: Firing, feeds_a_layer: bool) -> str:
    """A user's own function counts as the built-in activation that it turns out to be."""
    kind, output = firing.unit.layer.activation.kind, firing.output
    if kind != "custom":
        return kind
    if output is None:
        return "linear" if feeds_a_layer else kind
    return (
        output.op.name
        if output.op in _ACTIVATIONS and output.op and output.operands[0] is firing.z
        else kind
    )


def _is_hinge(node: Value) -> bool:
    """Whether it is `relu(1 - …)`, a loss, for which 0 is the best there is."""
    margin = node.operands[0]
    return (
        node.op is ops.RELU
        and margin.op is ops.SUB
        and type(margin.operands[0]) is float
        and margin.held[0] == 1
    )
