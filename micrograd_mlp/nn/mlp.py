"""The multi-layer perceptron: layers in a row, each feeding the next."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, TypeGuard

from ..engine.checks import describe
from ..engine.functions import as_sequence
from .activations import Activation, ActivationLike, as_activation
from .initial import Seed, check_size, generator, whole_number
from .layer import Layer
from .network import Inputs, Network
from .neuron import Neuron


class MLP(Network):
    """Layers of the widths `nouts`, with `activation` inside and `output` at the end.

    >>> net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
    >>> [name for name, _ in net.named_parameters()]
    ['h1.w1', 'h1.w2', 'h1.b', 'h2.w1', 'h2.w2', 'h2.b', 'y.w1', 'y.w2', 'y.b']
    """

    def __init__(
        self,
        nin: int,
        nouts: Iterable[int],
        activation: ActivationLike = "relu",
        output: ActivationLike = "linear",
        *,
        bias: bool = True,
        init: str = "auto",
        seed: Seed = None,
    ) -> None:
        widths = as_sequence(nouts, "the layers' widths, such as [4, 1],")
        if not widths:
            raise ValueError("an MLP needs at least one layer, as in MLP(2, [4, 1])")
        sizes = [whole_number(nin, "the number of inputs")]
        sizes += [whole_number(width, "a layer's width") for width in widths]
        check_size(sum(a * b for a, b in pairwise(sizes)))
        activations = [as_activation(activation)] * (len(widths) - 1) + [as_activation(output)]
        rng = None if seed is None else generator(seed)
        self.layers = [
            Layer(inputs, width, function, bias=bias, init=init, seed=rng)
            for (inputs, width), function in zip(pairwise(sizes), activations, strict=True)
        ]
        self._number_layers()

    @classmethod
    def from_layers(cls, layers: Iterable[Layer]) -> MLP:
        """A network of these very layers, not of copies."""
        layers = list(as_sequence(layers, "the layers"))
        if not layers:
            raise ValueError("an MLP needs at least one layer")
        for layer in layers:
            if not isinstance(layer, Layer):
                raise TypeError(f"from_layers takes Layers, but got {describe(layer)}")
        for number, (before, after) in enumerate(pairwise(layers), 1):
            if before.nout != after.nin:
                raise ValueError(
                    f"layer {number} gives {before.nout} outputs, "
                    f"but layer {number + 1} takes {after.nin} inputs"
                )
        net = cls.__new__(cls)
        net.layers = layers
        net._number_layers()
        return net

    def __call__(self, x: Inputs) -> Any:
        """A Value for one output, and a list for several."""
        return self.layers[-1](self._hidden(x))

    def logits(self, x: Inputs) -> Any:
        """The last layer's weighted sums, before the output activation."""
        return self.layers[-1].logits(self._hidden(x))

    def _hidden(self, x: Inputs) -> Inputs:
        self._number_layers()
        for layer in self.layers[:-1]:
            x = layer(x)
        return x

    @property
    def activation(self) -> Activation | None:
        """The activation of the first hidden layer, if there is one. Assigning it sets them all."""
        return self.layers[0].activation if len(self.layers) > 1 else None

    @activation.setter
    def activation(self, activation: ActivationLike) -> None:
        for layer in self.layers[:-1]:
            layer.activation = activation

    def collapse(self) -> Layer:
        """The one `Layer` equal to this stack of linear layers: `W = W2 W1`, `b = W2 b1 + b2`."""
        for number, layer in enumerate(self.layers, 1):
            if layer.activation.kind != "linear":
                raise ValueError(
                    f"layer {number} bends, with {layer.activation}, so no single linear layer "
                    "equals this network: only a stack of 'linear' layers collapses"
                )
        W, b = self.layers[0].weights, self.layers[0].biases
        for layer in self.layers[1:]:
            W, b = layer.weights @ W, layer.weights @ b + layer.biases
        has_bias = any(layer.has_bias for layer in self.layers)
        return Layer.from_weights(W, b if has_bias else None, activation="linear")

    def grid(self) -> list[list[Neuron]]:
        self._number_layers()
        return [layer.neurons for layer in self.layers if isinstance(layer, Layer)]

    def _is_standard(self) -> bool:
        are_plain = all(isinstance(layer, Layer) and layer._is_standard() for layer in self.layers)
        return are_plain and type(self).__call__ is MLP.__call__

    def _number_layers(self) -> None:
        """Names follow from a layer's place, and another network may share the layer."""
        for number, layer in enumerate(self.layers, 1):
            if isinstance(layer, Layer) and layer._tag:  # a user may have put in their own
                layer._tag.number, layer._tag.depth = number, len(self.layers)


def layers_of(net: object, purpose: str) -> list[list[Neuron]]:
    """The neurons of a network that its weights and activations describe in full.

    `purpose` completes "cannot …" in the error for any other.
    """
    if not is_standard(net):
        raise TypeError(
            f"cannot {purpose} {type(net).__name__}: that takes a Neuron, Layer, Perceptron or MLP "
            "without code of its own"
        )
    return net.grid()


def is_standard(net: object) -> TypeGuard[Network]:
    """Whether `net` is one of our networks, with no code of a user's own in it."""
    return isinstance(net, Network) and net._is_standard()


def shares_weights(net: Network) -> bool:
    """Whether one Value serves in several places, which a plain table of numbers cannot say."""
    places = sum(len(n.w) + (n.b is not None) for layer in net.grid() for n in layer)
    return places != len(net.parameters())
