"""Finding the neurons and layers in a graph, given only its nodes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..engine import Value
from ..engine.value import Constant
from ..nn.activations import Activation
from ..nn.parameter import LayerTag, UnitTag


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


def open_sum(node: Value) -> OpenedSum:
    """Open a weighted sum. A product's gradient is that of the sum itself."""
    bias, bias_was = node._left[-1], node._left_was[-1]
    weights, inputs = node.inputs[: len(node._right)], node.inputs[len(node._right) : -1]
    terms = list(map(Term, weights, inputs, node._left_was, node._right_was, strict=False))
    has_bias = bias_was != 0 or not isinstance(bias, (Constant, float))
    return OpenedSum(terms, node.inputs[-1] if has_bias else None, bias_was)


@dataclass(eq=False)
class Firing:
    """One neuron's work on one sample."""

    unit: UnitTag
    z: Value
    output: Value | None
    """None if the graph goes on from `z` itself, as `bce` does behind a sigmoid."""


@dataclass(eq=False)
class LayerPass:
    """One layer's work on one sample. It lacks the neurons that the result does not depend on."""

    layer: LayerTag
    activation: Activation
    inputs: tuple[Value, ...]
    firings: list[Firing] = field(default_factory=list)


def layer_passes(nodes: Iterable[Value]) -> list[LayerPass]:
    """Each use of a layer among `nodes`, which are in the order of `computed_nodes`."""
    passes: list[LayerPass] = []
    latest: dict[LayerTag, LayerPass] = {}
    firings: dict[Value, Firing] = {}
    for node in nodes:
        if (unit := node._neuron) is not None:
            is_linear = node._activation.kind == "linear"
            firings[node] = Firing(unit, node, node if is_linear else None)
            one = latest.get(unit.layer)
            if one is None or not _goes_on(one, firings[node]):
                one = latest[unit.layer] = LayerPass(unit.layer, node._activation, node._right)
                passes.append(one)
            one.firings.append(firings[node])
        if node._weighted_sum in firings:
            firings[node._weighted_sum].output = node
    return passes


def _goes_on(one: LayerPass, firing: Firing) -> bool:
    """Whether this is a later neuron of the same pass. Nearly always they share one tuple."""
    last, z = one.firings[-1], firing.z
    is_later = firing.unit.number > last.unit.number
    if z._right is one.inputs and z._right_was is last.z._right_was:
        return is_later
    return is_later and (z._right, z._right_was) == (one.inputs, last.z._right_was)
