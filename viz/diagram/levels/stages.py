"""A network as the coarser levels see it: each layer once, however many samples went through it.

A layer that is fed its own output, as in a recurrent network, gives one stage for each turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import Any

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import Constant, as_value
from micrograd_mlp.graph.structure import Firing, LayerPass
from micrograd_mlp.nn.activations import Activation
from micrograd_mlp.nn.mlp import layers_of
from micrograd_mlp.nn.tags import LayerTag, UnitTag

from .graph import Graph, refuse_two_numbers, same


@dataclass(eq=False)
class Unit:
    """A neuron, with its weights and then its bias, and the numbers that they held."""

    tag: UnitTag
    depth: int
    parameters: Sequence[Value]
    were: Sequence[float]
    firings: list[Firing] = field(default_factory=list)

    @property
    def has_bias(self) -> bool:
        return self.were[-1] != 0 or not isinstance(self.parameters[-1], Constant)

    @cached_property
    def sums(self) -> list[Value]:
        return [firing.z for firing in self.firings]

    @property
    def outputs(self) -> list[float]:
        return [firing.output.out for firing in self.firings if firing.output is not None]


@dataclass(eq=False)
class Input:
    """What enters a layer from outside: a Value for each sample, and the number that it held."""

    number: int
    values: Sequence[Value] = ()
    were: Sequence[float] = ()
    fed_by: Sequence[Unit] = ()
    """The neurons from which it is computed, by operations outside any layer."""


@dataclass(eq=False)
class Stage:
    """A layer's neurons, and for each of its inputs, where that comes from."""

    tag: LayerTag
    activation: Activation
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
        """False if the graph goes on from the sums, unless as the losses do behind a squashing."""
        if not self.passes or self.activation.kind in ("sigmoid", "softmax"):
            return True
        return any(f.output is not None for one in self.passes for f in one.firings)


@dataclass(eq=False)
class Stages:
    """The stages, and for each result that is no neuron's output, the neurons that feed it."""

    layers: list[Stage]
    results: dict[Value, list[Unit]] = field(default_factory=dict)
    unit_of: dict[Value, Unit] = field(default_factory=dict)
    """For each weighted sum and each output."""

    @property
    def samples(self) -> int:
        return max(len(stage.passes) for stage in self.layers)

    @property
    def has_gradients(self) -> bool:
        """Whether any parameter has one. Zeros alone are what a new network holds."""
        return any(p.grad for stage in self.layers for u in stage.units for p in u.parameters)


def _have_changed(values: Sequence[Value], were: Sequence[float]) -> bool:
    now = tuple([value.data for value in values])
    return now != were and not all(map(same, now, were, strict=False))


def stages_of_network(net: Any) -> Stages:
    """A network by itself, with no input."""
    stages: list[Stage] = []
    for depth, (neurons, tags) in enumerate(zip(layers_of(net, "draw"), net.tags(), strict=True)):
        stage = Stage(tags[0].layer, neurons[0].activation)
        for neuron, tag in zip(neurons, tags, strict=True):
            parameters = [as_value(p) for p in (*neuron.w, 0.0 if neuron.b is None else neuron.b)]
            stage.units.append(Unit(tag, depth, parameters, [p.data for p in parameters]))
        inputs = [Input(number) for number in range(1, len(neurons[0].w) + 1)]
        before: Sequence[Unit | Input] = stages[-1].units if stages else inputs
        stage.sources = [[source] for source in before]
        stages.append(stage)
    return Stages(stages)


def stages_of_graph(graph: Graph) -> Stages:
    """The networks within a graph."""
    return _Finder(graph).stages


class _Finder:
    """Goes through the graph once, noting for each node the nearest neurons behind it."""

    def __init__(self, graph: Graph) -> None:
        self.stages = Stages([])
        self.units: list[Unit] = []
        self.behind: dict[Value, int] = {}  # a set of units, as bits
        self._bit: dict[Unit, int] = {}
        self._stages: dict[tuple[LayerTag, int, int], Stage] = {}
        self._units: dict[tuple[UnitTag, Stage], Unit] = {}

        starts = {one.firings[0].z: one for one in graph.passes}
        behind = self.behind
        for node in graph.nodes:
            if node in starts:
                self._add(starts[node])
            elif node not in behind:
                behind[node] = self._behind_all(node.depends_on)

        self.stages.layers = list(self._stages.values())
        inputs: dict[tuple[Value, ...], Input] = {}
        for stage in self.stages.layers:
            stage.units.sort(key=lambda unit: unit.tag.number)
            stage.sources = list(self._sources(stage, inputs))
        for result in graph.results:
            if result not in self.stages.unit_of:
                self.stages.results[result] = self._units_behind([result])

    def _add(self, one: LayerPass) -> None:
        depth = max((unit.depth + 1 for unit in self._units_behind(one.inputs)), default=0)
        key = one.layer, id(one.activation), depth
        stage = self._stages.setdefault(key, Stage(one.layer, one.activation))
        stage.passes.append(one)
        for firing in one.firings:
            z = firing.z
            if (unit := self._units.get((firing.unit, stage))) is None:
                unit = self._units[firing.unit, stage] = Unit(
                    firing.unit, depth, z.parameters, z.parameters_held
                )
                self._bit[unit] = 1 << len(self.units)
                self.units.append(unit)
                stage.units.append(unit)
            if z.parameters_held != unit.were:
                for parameter, *both in zip(
                    z.parameters, unit.were, z.parameters_held, strict=True
                ):
                    refuse_two_numbers(parameter.label or "a weight", *both)
            unit.firings.append(firing)
            for value in (z, z if firing.output is None else firing.output):
                self.stages.unit_of[value], self.behind[value] = unit, self._bit[unit]

    def _sources(
        self, stage: Stage, inputs: dict[tuple[Value, ...], Input]
    ) -> Iterator[list[Unit | Input]]:
        unit_of = self.stages.unit_of
        columns = zip(*(one.inputs for one in stage.passes), strict=True)
        numbers = zip(*(one.firings[0].z.xs_held for one in stage.passes), strict=True)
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
                entering = Input(number, values, were, self._units_behind(values))
                first = inputs.setdefault(values, entering)
                for both in zip(first.were, were, strict=True) if first is not entering else ():
                    refuse_two_numbers(values[0].label or f"x{number}", *both)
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
