"""The multi-layer perceptron: layers in a row, each feeding the next."""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import Any, TypeGuard

from ..engine.checks import describe
from ..engine.custom import CustomOp
from ..engine.functions import as_sequence
from .activations import Activation, ActivationLike, as_activation
from .initial import Seed, check_shape, generator
from .layer import Layer, Perceptron
from .network import Inputs, Network, one_or_many
from .neuron import Neuron
from .remembering import FITTED
from .tags import Place, UnitTag, places


class MLP(Network):
    """Layers of the widths `nouts`, with `activation` inside and `output` at the end.

    >>> net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
    >>> [name for name, _ in net.named_parameters()]
    ['h1.w1', 'h1.w2', 'h1.b', 'h2.w1', 'h2.w2', 'h2.b', 'y.w1', 'y.w2', 'y.b']
    """

    def __init__(
        self,
        nin: int,
        nouts: Iterable[int] | None = None,
        activation: ActivationLike = "relu",
        output: ActivationLike = "linear",
        *,
        bias: bool = True,
        init: str = "auto",
        seed: Seed = None,
    ) -> None:
        if nouts is None:
            first, *rest = nin if isinstance(nin, (list, tuple)) and nin[1:] else (2, 4, 1)
            raise TypeError(f"write the number of inputs, then the widths: MLP({first}, {rest})")
        widths = as_sequence(nouts, "the layers' widths, such as [4, 1],")
        if not widths:
            raise ValueError("an MLP needs at least one layer, as in MLP(2, [4, 1])")
        sizes = check_shape([nin, *widths])
        activations = [as_activation(activation)] * (len(widths) - 1) + [as_activation(output)]
        rng = None if seed is None else generator(seed)
        self.layers = [
            Layer(inputs, width, function, bias=bias, init=init, seed=rng)
            for (inputs, width), function in zip(pairwise(sizes), activations, strict=True)
        ]
        self._settle_layers()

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
        net._settle_layers()  # noqa: SLF001
        return net

    def __call__(self, x: Inputs) -> Any:
        """A Value for one output, and a list for several."""
        return self._through(self._places(), x)

    def logits(self, x: Inputs) -> Any:
        """The last layer's weighted sums, before the output activation."""
        *hidden, (place, last) = self._places()
        x = self._through(hidden, x)
        return one_or_many(last.sums_at(place, x)) if _is_ours(last, "logits") else last.logits(x)

    def _through(self, layers: list[tuple[Place, Layer]], x: Inputs) -> Any:
        for place, layer in layers:
            x = layer.outputs_at(place, x) if _is_ours(layer, "__call__") else layer(x)
        return x

    def _places(self) -> list[tuple[Place, Layer]]:
        return list(zip(map(self.named, places(len(self.layers))), self.layers, strict=True))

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
        return [layer.neurons for layer in self.layers if isinstance(layer, Layer)]

    def tags(self) -> list[list[UnitTag]]:
        return [layer.tags_at(place) for place, layer in self._places() if isinstance(layer, Layer)]

    def is_standard(self) -> bool:
        are_plain = all(isinstance(layer, Layer) and layer.is_standard() for layer in self.layers)
        return are_plain and type(self).__call__ is MLP.__call__

    def holds_only_weights(self) -> bool:
        is_bare = type(self) is MLP and vars(self).keys() - FITTED == {"layers"}
        return is_bare and all(isinstance(x, Layer) and x.holds_only_weights() for x in self.layers)

    def _settle_layers(self) -> None:
        for place, layer in self._places():
            layer.settle(place)


def _is_ours(layer: object, method: str) -> bool:
    """A user may have put in a function, or a Layer with a method of their own."""
    return getattr(type(layer), method, None) is getattr(Layer, method)


def blueprint(net: object) -> Hashable | None:
    """A key that stays equal while only the numbers change. None unless `net` is known to be pure.

    We know that of our own classes, with built-in activations or ops from `define_op`.
    """
    if not (type(net) in (Neuron, Layer, Perceptron, MLP) and is_standard(net)):
        return None
    layers: list[Any] = net.layers if isinstance(net, MLP) else [net]
    key: list[Hashable] = []
    for layer, neurons in zip(layers, net.grid(), strict=True):
        if type(layer) not in (Neuron, Layer, Perceptron) or not neurons:
            return None
        if not isinstance((activation := neurons[0].activation).function, CustomOp | None):
            return None
        key += [activation, *[neuron.wiring() for neuron in neurons]]
    return tuple(key)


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
    return isinstance(net, Network) and net.is_standard()


def shares_weights(net: Network) -> bool:
    """Whether one Value serves in several places, which a plain table of numbers cannot say."""
    places = sum(len(n.w) + (n.b is not None) for layer in net.grid() for n in layer)
    return places != len(net.parameters())
