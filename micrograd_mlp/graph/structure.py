"""Finding the neurons and layers in a graph, given only its nodes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..engine import Value
from ..engine.functions import Constant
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


@dataclass(eq=False)
class LayerPass:
    """One layer's work on one sample. It lacks the neurons that the result does not depend on."""

    layer: LayerTag
    activation: Activation
    inputs: tuple[Value, ...]
    firings: list[Firing] = field(default_factory=list)


def layer_passes(nodes: Iterable[Any]) -> list[LayerPass]:
    """Each use of a layer among `nodes`, which are in the order of `computed_nodes`."""
    passes: list[LayerPass] = []
    latest: dict[LayerTag, LayerPass] = {}
    firings: dict[Value | None, Firing] = {}
    for node in nodes:
        if (unit := unit_of(node)) is not None:
            is_linear = unit.layer.activation.kind == "linear"
            firings[node] = Firing(unit, node, node if is_linear else None)
            one = latest.get(unit.layer)
            if one is None or not _goes_on(one, firings[node]):
                one = latest[unit.layer] = LayerPass(unit.layer, unit.layer.activation, node.xs)
                passes.append(one)
            one.firings.append(firings[node])
        if (z := sum_behind(node)) in firings:
            firings[z].output = node
    return passes


def _goes_on(one: LayerPass, firing: Firing) -> bool:
    """Whether this is a later neuron of the same pass. Nearly always they share one tuple."""
    last, z = one.firings[-1], firing.z
    is_later = firing.unit.number > last.unit.number
    if z.xs is one.inputs and z.xs_held is last.z.xs_held:
        return is_later
    return is_later and (z.xs, z.xs_held) == (one.inputs, last.z.xs_held)
