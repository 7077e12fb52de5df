"""One sample's way through a network, as the matrices and vectors of z = W x + b and a = f(z)."""

from collections.abc import Sequence
from typing import NamedTuple

from ..engine import Value
from ..nn.activations import Activation
from .network import LayerInGraph, find_network
from .structure import layer_passes, nodes_behind


class Entry(NamedTuple):
    """A node of the scalar graph, and the number that it held."""

    value: Value
    number: float


class LayerMatrices(NamedTuple):
    """One layer. It has a row for each neuron that the result depends on."""

    number: int
    activation: Activation
    inputs: list[str]
    units: list[str]
    W: list[list[Entry]]
    b: list[Entry]
    x: list[Entry]
    z: list[Entry]
    a: list[Entry]
    """It is `z` again where the graph goes on from the sums without their activation."""


def layer_matrices(results: Value | Sequence[Value]) -> list[LayerMatrices]:
    """The layers behind a result, or behind several, in the order in which they were used."""
    results = [results] if isinstance(results, Value) else results
    nodes = nodes_behind(results)
    if not (passes := layer_passes(nodes)):
        raise ValueError("no Neuron, Layer or MLP is in this graph, so it has no matrices")
    network = find_network(results, nodes, passes)
    refuse_a_batch(network.samples)
    return [_read(number, layer) for number, layer in enumerate(network.layers, 1)]


def refuse_a_batch(samples: int) -> None:
    if samples > 1:
        raise ValueError(
            f"the matrices are those of one sample, and {samples:,} went through this graph: "
            "use the loss of one row"
        )


def _read(number: int, layer: LayerInGraph) -> LayerMatrices:
    firings = [unit.firings[0] for unit in layer.units]
    rows = [list(map(Entry, unit.parameters, unit.were, strict=True)) for unit in layer.units]
    outputs = [f.z if f.activated is None else f.activated for f in firings]
    return LayerMatrices(
        number,
        layer.tag.activation,
        [sources[0].name for sources in layer.sources],
        [unit.name for unit in layer.units],
        W=[row[:-1] for row in rows],
        b=[row[-1] for row in rows],
        x=list(map(Entry, firings[0].z.xs, firings[0].z.xs_held, strict=True)),
        z=[Entry(firing.z, firing.z.out) for firing in firings],
        a=[Entry(output, output.out) for output in outputs],
    )
