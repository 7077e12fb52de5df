"""Finding each use of a neuron or a layer in a graph. `network.py` gathers them over a batch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from ..engine import Value
from ..engine.backward import computed_nodes
from ..engine.functions import Constant
from ..losses import loss_of
from ..nn.activations import Activation
from ..nn.tags import LayerTag, UnitTag, sum_behind, unit_of


class Term(NamedTuple):
    """One product of a weighted sum, with the numbers that it was computed from."""

    weight: Value
    input: Value
    weight_was: float
    input_was: float

    @property
    def product(self) -> float:
        return self.weight_was * self.input_was


class OpenedSum(NamedTuple):
    """A `dot` node as its products and its bias, which is None if there is none."""

    terms: list[Term]
    bias: Value | None
    bias_was: float


def open_sum(node: Any) -> OpenedSum:
    """Open a weighted sum. A product's gradient is that of the sum itself."""
    bias, bias_was = node.parameters[-1], node.parameters_held[-1]
    terms = list(
        map(Term, node.parameters, node.xs, node.parameters_held, node.xs_held, strict=False)
    )
    has_bias = bias_was != 0 or not isinstance(bias, Constant)
    return OpenedSum(terms, bias if has_bias else None, bias_was)


@dataclass(eq=False)
class Firing:
    """One neuron's work on one sample."""

    unit: UnitTag
    z: Any
    output: Value | None
    """None if the graph goes on from `z` itself, as `bce` does behind a sigmoid."""
    activated: Value | None = None
    """The output, even if it lies outside the graph, like the prediction that `bce` was given."""


@dataclass(eq=False)
class LayerPass:
    """One layer's work on one sample. It lacks the neurons that the result does not depend on."""

    layer: LayerTag
    activation: Activation
    inputs: tuple[Value, ...]
    firings: list[Firing] = field(default_factory=list)


def nodes_behind(results: Iterable[Value]) -> list[Value]:
    """`computed_nodes` for several results."""
    nodes: list[Value] = []
    seen: set[Value] = set()
    for result in results:
        if result not in seen:
            nodes += computed_nodes(result, seen)
            seen.add(result)
    return sorted(nodes, key=attrgetter("serial"))


def layer_passes(nodes: Iterable[Any]) -> list[LayerPass]:
    """Each use of a layer among `nodes`, which are in the order of `computed_nodes`."""
    passes: list[LayerPass] = []
    latest: dict[LayerTag, LayerPass] = {}
    firings: dict[Value | None, Firing] = {}
    for node in nodes:
        if (unit := unit_of(node)) is not None:
            output = node if unit.layer.activation.kind == "linear" else None
            firings[node] = Firing(unit, node, output, output)
            one = latest.get(unit.layer)
            if one is None or not _goes_on(one, firings[node]):
                one = latest[unit.layer] = LayerPass(unit.layer, unit.layer.activation, node.xs)
                passes.append(one)
            one.firings.append(firings[node])
        if (z := sum_behind(node)) in firings:
            firings[z].output = firings[z].activated = node
        if (loss := loss_of(node)) is not None:
            for prediction in loss.outputs:
                if (z := sum_behind(prediction)) in firings:
                    firings[z].activated = prediction
    return passes


def find_owners(
    nodes: Sequence[Value], passes: Sequence[LayerPass]
) -> tuple[dict[Value, LayerPass], dict[Value, Firing]]:
    """The layer and the neuron that computed each node. Those of a softmax have only a layer."""
    layer_of: dict[Value, LayerPass] = {}
    neuron_of: dict[Value, Firing] = {}
    serials = [node.serial for node in nodes]
    for one in passes:
        ends = [f.z if f.output is None else f.output for f in one.firings]
        first = bisect_left(serials, one.firings[0].z.serial)
        last = bisect_right(serials, max(end.serial for end in ends))
        neuron_of.update((firing.z, firing) for firing in one.firings)
        for node in nodes[first:last]:
            layer_of[node] = one
            if node not in neuron_of:
                owners = {neuron_of.get(v) for v in node.inputs if v.op is not None}
                if len(owners) == 1 and (owner := owners.pop()) in one.firings:
                    neuron_of[node] = owner
    return layer_of, neuron_of


def _goes_on(one: LayerPass, firing: Firing) -> bool:
    """Whether this is a later neuron of the same pass. Nearly always they share one tuple."""
    last, z = one.firings[-1], firing.z
    is_later = firing.unit.number > last.unit.number
    if z.xs is one.inputs and z.xs_held is last.z.xs_held:
        return is_later
    return is_later and (z.xs, z.xs_held) == (one.inputs, last.z.xs_held)
