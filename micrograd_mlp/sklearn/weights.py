"""A network's numbers in scikit-learn's form: `coefs[layer][input, output]`, and `intercepts`."""

import numpy as np
from numpy.random import RandomState

from ..nn import MLP
from ..tables import Array

type Layers = tuple[list[Array], list[Array]]


def starting_weights(net: MLP, is_sigmoid: bool, rng: RandomState) -> Array:
    """Glorot's uniform weights and biases, drawn in scikit-learn's order."""
    coefs, intercepts = [], []
    for nin, nout in _shapes(net):
        bound = np.sqrt((2 if is_sigmoid else 6) / (nin + nout))
        coefs.append(rng.uniform(-bound, bound, (nin, nout)))
        intercepts.append(rng.uniform(-bound, bound, nout))
    return as_vector((coefs, intercepts), net)


def as_vector(layers: Layers, net: MLP) -> Array:
    """In the order of `parameters()`: each neuron's weights, then its bias."""
    coefs, intercepts = layers
    shapes = [*_shapes(net), *((layer.nout,) for layer in net.layers)]
    if [np.shape(each) for each in (*coefs, *intercepts)] != shapes:
        raise ValueError(f"coefs_ and intercepts_ must keep their shapes, which are {shapes}")
    tables = [np.vstack([W, b], dtype=float) for W, b in zip(coefs, intercepts, strict=True)]
    return np.concatenate([table.T.ravel() for table in tables])


def as_layers(vector: Array, net: MLP) -> Layers:
    """The reverse of `as_vector`."""
    ends = np.cumsum([(nin + 1) * nout for nin, nout in _shapes(net)])
    parts = zip(np.split(vector, ends[:-1]), net.layers, strict=True)
    tables = [part.reshape(layer.nout, -1).T for part, layer in parts]
    return [table[:-1].copy() for table in tables], [table[-1].copy() for table in tables]


def _shapes(net: MLP) -> list[tuple[int, int]]:
    return [(layer.nin, layer.nout) for layer in net.layers]
