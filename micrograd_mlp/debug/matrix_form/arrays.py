"""`matrices`: the scalar graph's own numbers, as the W, z, a and δ of a textbook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...engine import Value
from ...engine.checks import describe
from ...engine.shares import gradients, shares
from ...graph.matrices import Entry, LayerMatrices, layer_matrices
from ...graph.structure import open_sum
from ...tables import Array
from .equations import Equation, as_latex, as_text
from .working import working


@dataclass(frozen=True)
class LayerArrays:
    """One layer: `z = W @ x + b` and `a = f(z)`, and the result's derivatives by them."""

    entries: LayerMatrices
    gradients: dict[Value, float] | None

    W = property(lambda self: np.array([_numbers(row) for row in self.entries.W]))
    b = property(lambda self: _numbers(self.entries.b))
    x = property(lambda self: _numbers(self.entries.x))
    z = property(lambda self: _numbers(self.entries.z))
    a = property(lambda self: _numbers(self.entries.a))

    @property
    def delta(self) -> Array:
        """The derivatives by `z`."""
        return self.derivatives_by(self.entries.z)

    @property
    def dW(self) -> Array:
        """The derivatives by `W`. That of a shared weight counts all its uses."""
        return np.array([self.derivatives_by(row) for row in self.entries.W])

    @property
    def db(self) -> Array:
        """The derivatives by `b`; for a neuron without one, those by the 0 in its place."""
        sums = zip(self.entries.z, self.delta, self.derivatives_by(self.entries.b), strict=True)
        return np.array(
            [shares(z, d)[-1] if open_sum(z).bias is None else db for (z, _), d, db in sums]
        )

    def derivatives_by(self, entries: Sequence[Entry]) -> Array:
        if self.gradients is None:
            raise ValueError("derivatives are those of one result: use matrices(loss)")
        return np.array([self.gradients.get(entry.value, 0.0) for entry in entries])

    def __repr__(self) -> str:
        layer = self.entries
        return f"<layer {layer.number}: {len(layer.x)} → {len(layer.z)}, {layer.activation}>"


class Matrices(tuple[LayerArrays, ...]):
    """The layers, first to last. Printing it shows the working, and a notebook typesets that."""

    result: Value | None

    @property
    def latex(self) -> str:
        """The working as an `aligned` environment, for mathematics mode with amsmath."""
        return as_latex(self._working())

    def __repr__(self) -> str:
        return as_text(self._working())

    def _repr_latex_(self) -> str:
        return f"$${self.latex}$$"

    def _working(self) -> list[Equation | str]:
        with np.errstate(all="ignore"):  # an inf or a nan is there to be seen
            return list(working(self, self.result))


def matrices(result: Value | Iterable[Value]) -> Matrices:
    """One sample's pass through a network, from its output or from a loss behind that.

    It needs no `backward`, and changes no `.grad`. Of a list of outputs it has the forward half.

    >>> from micrograd_mlp import Neuron, losses
    >>> neuron = Neuron.from_weights([2, -1], 0.5, "linear")
    >>> (layer,) = matrices(losses.mse(neuron([1, 3]), 1))
    >>> layer.z.tolist(), layer.delta.tolist(), layer.dW.tolist()
    ([-0.5], [-3.0], [[-3.0, -9.0]])
    """
    results = list(result) if isinstance(result, Iterable) else [result]
    if not results or not all(isinstance(value, Value) for value in results):
        raise TypeError(f"matrices takes net(x) or a loss of it, but got {describe(result)}")
    layers, is_single = layer_matrices(results), len(results) == 1
    found = gradients(results[0]) if is_single else None
    made = Matrices(LayerArrays(layer, found) for layer in layers)
    made.result = results[0] if is_single else None
    return made


def _numbers(entries: Sequence[Entry]) -> Array:
    return np.array([entry.number for entry in entries])
