"""What the debugger knows about a graph, apart from the steps: order, names, neurons and lines."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from ...engine import Value
from ...engine.backward import computed_nodes
from ...engine.checks import describe
from ...engine.functions import Constant
from ...graph.formulas import ATOM, atom
from ...graph.names import name_values
from ...graph.structure import Firing, LayerPass, layer_passes
from ...graph.text import printable
from ...nn.parameter import Parameter
from .arithmetic import Given
from .sources import Sources


class Graph:
    """The Values behind a result. It reads only what they remember, and never changes one."""

    def __init__(self, result: Value, variables: Mapping[Value, str], sources: Sources) -> None:
        self.result, self.sources = result, sources
        nodes = computed_nodes(result)
        self.passes = layer_passes(nodes)
        self.layer_of: dict[Value, LayerPass] = {}
        self.neuron_of: dict[Value, Firing] = {}
        self._find_neurons(nodes)
        self.variables = {**({} if result in self.layer_of else {result: "out"}), **variables}
        self.names = name_values(nodes, self.passes, self.variables)
        if result.op is None:
            self.names[result] = printable(result.label or self.variables[result])
        # A layer makes all its sums and then all its activations. People go neuron by neuron.
        self.nodes = sorted(
            nodes, key=lambda v: (self.neuron_of[v].z if v in self.neuron_of else v).serial
        )
        self._result_was = result.out if result.op else result.data
        self.arrivals: defaultdict[Value, list[int]] = defaultdict(list)
        """For each Value, the positions of the steps that add to its gradient."""
        self.gradients: dict[Value, float] = {}
        """What the backward pass ends on. `list_steps` fills in both."""

    def _find_neurons(self, nodes: list[Value]) -> None:
        serials = [node.serial for node in nodes]
        for one in self.passes:
            ends = [f.z if f.output is None else f.output for f in one.firings]
            first = bisect_left(serials, one.firings[0].z.serial)
            last = bisect_right(serials, max(end.serial for end in ends))
            self.neuron_of.update((firing.z, firing) for firing in one.firings)
            for node in nodes[first:last]:
                self.layer_of[node] = one
                if node not in self.neuron_of:
                    computed = [v for v in node.operands if type(v) is not float and v.op]
                    owners = {self.neuron_of.get(v) for v in computed}
                    if len(owners) == 1 and (owner := owners.pop()) in one.firings:
                        self.neuron_of[node] = owner

    @cached_property
    def numbers(self) -> dict[Value, float]:
        """What each Value held: a node when it was computed, and a leaf when it was first used."""
        held = {self.result: self._result_was}
        for node in reversed(self.nodes):
            held.update(zip((*node.operands, node), (*node.held, node.out), strict=True))
        return {value: held[value] for value in self.names}

    @cached_property
    def leaves(self) -> list[Value]:
        """The Values that were given and not computed, oldest first, but for plain numbers."""
        given = (v for v in self.names if v.op is None and is_variable(v))
        return sorted(given, key=lambda v: v.serial)

    @cached_property
    def parameters(self) -> list[Value]:
        """The leaves that are a network's weights and biases."""
        return [leaf for leaf in self.leaves if isinstance(leaf, Parameter)]

    @cached_property
    def by_name(self) -> dict[str, Value]:
        return {name: value for value, name in self.names.items()}

    def find(self, wanted: Any) -> Value:
        """The Value of this graph that is meant by a Value or a name."""
        if isinstance(wanted, str):
            if wanted in self.by_name:
                return self.by_name[wanted]
            known = get_close_matches(wanted, self.by_name) or list(self.by_name)[:8]
            raise ValueError(f"no Value is named {printable(wanted)!r}: try {', '.join(known)}")
        if not isinstance(wanted, Value):
            raise TypeError(f"expected a Value or its name, but got {describe(wanted)}")
        if wanted not in self.names:
            raise ValueError(
                f"{self.names[self.result]} was not computed from {wanted!r}: "
                "pass a Value of this very graph, or its name"
            )
        return wanted

    def arguments(self, node: Value) -> list[Given]:
        """A node's operands and then the node, each by name and with the number that it held."""
        names = [self.names[v] if is_variable(v) else None for v in (*node.operands, node)]
        return list(zip(names, (*node.held, node.out), strict=True))

    def slope_name(self, of: Value, by: Value) -> str:
        """`∂y/∂w`."""
        return "/".join(f"∂{atom(self.names[v]).within(ATOM)}" for v in (of, by))


def is_variable(operand: Any) -> bool:
    """Whether an operand is a Value in its own right. Nobody asks for the gradient of a 2."""
    return not isinstance(operand, (float, Constant))
