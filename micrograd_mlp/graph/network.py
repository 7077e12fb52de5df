"""The network within a graph: each layer once, however many samples went through it.

A layer that is fed its own output, as in a recurrent network, appears once for each turn.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import Any

from ..engine import Value
from ..engine.functions import Constant, as_value
from ..nn.mlp import layers_of
from ..nn.tags import LayerTag, UnitTag
from .structure import Firing, LayerPass
from .text import printable

_LONGEST_NAME = 20


@dataclass(eq=False)
class Unit:
    """A neuron, with its weights and then its bias, and the numbers that they held."""

    tag: UnitTag
    depth: int
    parameters: Sequence[Value]
    were: Sequence[float]
    firings: list[Firing] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.name

    @property
    def has_bias(self) -> bool:
        return self.were[-1] != 0 or not isinstance(self.parameters[-1], Constant)

    @cached_property
    def sums(self) -> list[Value]:
        return [firing.z for firing in self.firings]

    @property
    def outputs(self) -> list[float]:
        return [f.activated.out for f in self.firings if f.activated is not None]


@dataclass(eq=False)
class Input:
    """What enters a layer from outside: a Value for each sample, and the number that it held."""

    name: str
    values: Sequence[Value] = ()
    were: Sequence[float] = ()
    fed_by: Sequence[Unit] = ()
    """The neurons from which it is computed, by operations outside any layer."""


@dataclass(eq=False)
class LayerInGraph:
    """A layer's neurons, and for each of its inputs, where that comes from."""

    tag: LayerTag
    units: list[Unit] = field(default_factory=list)
    sources: list[list[Unit | Input]] = field(default_factory=list)
    passes: list[LayerPass] = field(default_factory=list)

    @property
    def has_changed(self) -> bool:
        """Whether a parameter or an input now holds another number, as after a step of training."""
        inputs = (s for sources in self.sources for s in sources if isinstance(s, Input))
        return any(_have_changed(unit.parameters, unit.were) for unit in self.units) or any(
            _have_changed(entering.values, entering.were) for entering in inputs
        )

    @property
    def is_activated(self) -> bool:
        """False if the graph goes on from the sums, and the activation plays no part."""
        return not self.passes or any(unit.outputs for unit in self.units)


@dataclass(eq=False)
class NetworkInGraph:
    """The layers, and for each result that is no neuron's output, the neurons that feed it."""

    layers: list[LayerInGraph]
    results: dict[Value, list[Unit]] = field(default_factory=dict)
    unit_of: dict[Value, Unit] = field(default_factory=dict)
    """For each weighted sum and each output."""

    @property
    def samples(self) -> int:
        return max(len(layer.passes) for layer in self.layers)

    @property
    def has_gradients(self) -> bool:
        """Whether any parameter has one. Zeros alone are what a new network holds."""
        return any(p.grad for layer in self.layers for u in layer.units for p in u.parameters)


def same(a: float, b: float) -> bool:
    """Equal, where a nan equals a nan."""
    return a == b or (math.isnan(a) and math.isnan(b))


def refuse_two_numbers(name: str, first: float, second: float) -> None:
    """One box cannot show a Value that was changed while the graph was being built."""
    if not same(first, second):
        raise ValueError(
            f"{name} was {first!r} in one part of this graph and {second!r} in another, so no "
            "picture of it is true: compute the result again from the present numbers"
        )


def input_name(layer: LayerTag, number: int) -> str:
    """The name of a layer's input, counted from 1: its column's, or else `x1`, `x2`, …."""
    names = layer.input_names or ()
    return printable(names[number - 1], _LONGEST_NAME) if number <= len(names) else f"x{number}"


def class_name(unit: UnitTag) -> str:
    """The class that an output stands for, if the classes have names and are not just counted."""
    classes, width = unit.layer.classes or (), unit.layer.width
    if classes == tuple(map(str, range(len(classes)))) or len(classes) != max(width, 2):
        return ""
    return printable(classes[unit.number - 1 if width > 1 else 1], _LONGEST_NAME)


def _have_changed(values: Sequence[Value], were: Sequence[float]) -> bool:
    now = tuple([value.data for value in values])
    return now != were and not all(map(same, now, were, strict=False))


def network_alone(net: Any) -> NetworkInGraph:
    """A network by itself, with no input."""
    layers: list[LayerInGraph] = []
    for depth, (neurons, tags) in enumerate(zip(layers_of(net, "draw"), net.tags(), strict=True)):
        layer = LayerInGraph(tags[0].layer)
        for neuron, tag in zip(neurons, tags, strict=True):
            parameters = [as_value(p) for p in (*neuron.w, 0.0 if neuron.b is None else neuron.b)]
            layer.units.append(Unit(tag, depth, parameters, [p.data for p in parameters]))
        inputs = [Input(input_name(layer.tag, i + 1)) for i in range(len(neurons[0].w))]
        before: Sequence[Unit | Input] = layers[-1].units if layers else inputs
        layer.sources = [[source] for source in before]
        layers.append(layer)
    return NetworkInGraph(layers)


def find_network(
    results: Sequence[Value], nodes: Sequence[Value], passes: Sequence[LayerPass]
) -> NetworkInGraph:
    """The network, or networks, in the graph of these results, given its nodes and passes."""
    return _Finder(results, nodes, passes).network


def _complete_probabilities(one: LayerPass) -> None:
    """A graph may hold only some probabilities, or only logits. The activation gives the rest."""
    kind, firings = one.activation.kind, one.firings
    can_tell = kind == "sigmoid" or (kind == "softmax" and len(firings) == one.layer.width)
    if can_tell and any(firing.activated is None for firing in firings):
        outputs = one.activation.over([Value(firing.z.out) for firing in firings])
        for firing, output in zip(firings, outputs, strict=True):
            if firing.activated is None:
                firing.activated = output


class _Finder:
    """Goes through the graph once, noting for each node the nearest neurons behind it."""

    def __init__(
        self, results: Sequence[Value], nodes: Sequence[Value], passes: Sequence[LayerPass]
    ) -> None:
        self.network = NetworkInGraph([])
        self.units: list[Unit] = []
        self.behind: dict[Value, int] = {}  # a set of units, as bits
        self._bit: dict[Unit, int] = {}
        self._layers: dict[tuple[LayerTag, int], LayerInGraph] = {}
        self._units: dict[tuple[UnitTag, LayerInGraph], Unit] = {}

        starts = {one.firings[0].z: one for one in passes}
        behind = self.behind
        for node in nodes:
            if node in starts:
                self._add(starts[node])
            elif node not in behind:
                behind[node] = self._behind_all(node.depends_on)

        self.network.layers = list(self._layers.values())
        inputs: dict[tuple[Value, ...], Input] = {}
        for layer in self.network.layers:
            layer.units.sort(key=lambda unit: unit.tag.number)
            layer.sources = list(self._sources(layer, inputs))
        for result in results:
            if result not in self.network.unit_of:
                self.network.results[result] = self._units_behind([result])

    def _add(self, one: LayerPass) -> None:
        depth = max((unit.depth + 1 for unit in self._units_behind(one.inputs)), default=0)
        _complete_probabilities(one)
        layer = self._layers.setdefault((one.layer, depth), LayerInGraph(one.layer))
        layer.passes.append(one)
        for firing in one.firings:
            z = firing.z
            if (unit := self._units.get((firing.unit, layer))) is None:
                unit = self._units[firing.unit, layer] = Unit(
                    firing.unit, depth, z.parameters, z.parameters_held
                )
                self._bit[unit] = 1 << len(self.units)
                self.units.append(unit)
                layer.units.append(unit)
            if z.parameters_held != unit.were:
                for parameter, *both in zip(
                    z.parameters, unit.were, z.parameters_held, strict=True
                ):
                    refuse_two_numbers(parameter.label or "a weight", *both)
            unit.firings.append(firing)
            for value in (z, z if firing.output is None else firing.output):
                self.network.unit_of[value], self.behind[value] = unit, self._bit[unit]

    def _sources(
        self, layer: LayerInGraph, inputs: dict[tuple[Value, ...], Input]
    ) -> Iterator[list[Unit | Input]]:
        unit_of = self.network.unit_of
        columns = zip(*(one.inputs for one in layer.passes), strict=True)
        numbers = zip(*(one.firings[0].z.xs_held for one in layer.passes), strict=True)
        for number, (values, were) in enumerate(zip(columns, numbers, strict=True), 1):
            sources: dict[Unit | Input, None] = {}
            outside = []
            for value, was in zip(values, were, strict=True):
                if value in unit_of:
                    refuse_two_numbers(unit_of[value].tag.name, value.out, was)
                    sources[unit_of[value]] = None
                else:
                    outside.append((value, was))
            if outside:
                values, were = zip(*outside, strict=True)
                entering = Input(
                    input_name(layer.tag, number), values, were, self._units_behind(values)
                )
                first = inputs.setdefault(values, entering)
                for both in zip(first.were, were, strict=True) if first is not entering else ():
                    refuse_two_numbers(values[0].label or entering.name, *both)
                sources[first] = None
            yield list(sources)

    def _behind_all(self, values: Sequence[Value]) -> int:
        return reduce(or_, filter(None, map(self.behind.get, values)), 0)

    def _units_behind(self, values: Sequence[Value]) -> list[Unit]:
        bits, units = self._behind_all(values), []
        while bits:
            units.append(self.units[bits.bit_length() - 1])
            bits ^= self._bit[units[-1]]
        return units[::-1]
