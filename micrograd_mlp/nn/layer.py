"""A layer: neurons side by side, all reading the same inputs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from ..engine.checks import describe
from .activations import Activation, ActivationLike
from .initial import Seed, generator
from .network import Inputs, Network, one_or_many
from .neuron import Neuron, activate, finite_numbers, layer_tag, sums_of
from .parameter import UnitTag

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

AnyLayer = TypeVar("AnyLayer", bound="Layer")


class Layer(Network):
    """`f(W x + b)`, where `W[output][input]`. The neurons are in `.neurons`.

    >>> layer = Layer.from_weights([[1, 1], [1, 1]], [-0.5, -1.5], activation="step")
    >>> [y.data for y in layer([1, 0])]  # OR and AND
    [1.0, 0.0]
    """

    _default_activation = "relu"
    _tag: Any = None  # stays None in a subclass that makes its own neurons

    def __init__(
        self,
        nin: int,
        nout: int,
        activation: ActivationLike | None = None,
        *,
        bias: bool = True,
        init: str = "auto",
        seed: Seed = None,
        nonlin: bool | None = None,
    ) -> None:
        activation = self._default_activation if activation is None else activation
        self._tag = layer_tag(nin, nout, activation, nonlin)
        self._tag.must_start_awake = isinstance(self, Perceptron)
        rng = None if seed is None else generator(seed)
        units = [UnitTag(self._tag, number) for number in range(1, nout + 1)]
        self.neurons = [Neuron(nin, bias=bias, init=init, seed=rng, _unit=unit) for unit in units]

    @classmethod
    def from_weights(
        cls: type[AnyLayer], W: Any, b: Any = None, activation: ActivationLike | None = None
    ) -> AnyLayer:
        """A layer with one row of `W` for each output, and with the biases `b` unless None."""
        table = W.to_numpy() if hasattr(W, "to_numpy") else W
        if not hasattr(table, "__iter__"):
            raise TypeError(f"W must have one row for each output, but got {describe(W)}")
        rows = [finite_numbers(row, "a row of W") for row in table]
        lengths = {len(row) for row in rows}
        if len(lengths) != 1:
            raise ValueError(f"W needs rows of one length, but has lengths {sorted(lengths)}")
        biases = [0.0] * len(rows) if b is None else finite_numbers(b, "b")
        if len(biases) != len(rows):
            raise ValueError(
                f"W has {len(rows)} rows but b has {len(biases)} biases: "
                "W is (outputs, inputs), so that y = W x + b"
            )
        layer = cls(len(rows[0]), len(rows), activation, bias=b is not None, seed=0)
        for neuron, row, bias in zip(layer.neurons, rows, biases, strict=True):
            neuron._assign(row, bias)
        return layer

    def __call__(self, x: Inputs) -> Any:
        """A Value for one output, and a list for several."""
        if not self._has_its_own_neurons():
            inputs = list(x) if isinstance(x, Iterable) else [x]
            return one_or_many([neuron(inputs) for neuron in self.neurons])
        sums = sums_of(self.neurons, x)  # the same, with the inputs checked and read only once
        return one_or_many(activate(sums, self.activation))

    def logits(self, x: Inputs) -> Any:
        """The weighted sums `z`, before the activation."""
        return one_or_many(sums_of(self.neurons, x))

    @property
    def activation(self) -> Activation:
        """What is applied to the weighted sums."""
        return self.neurons[0].activation

    @activation.setter
    def activation(self, activation: ActivationLike) -> None:
        chosen = layer_tag(self.nin, self.nout, activation, None).activation
        for neuron in self.neurons:
            neuron._unit.layer.activation = chosen

    @property
    def weights(self) -> NDArray[float64]:
        """A NumPy copy of `W`, of shape (outputs, inputs)."""
        return _array([[w.data for w in neuron.w] for neuron in self.neurons])

    @property
    def biases(self) -> NDArray[float64]:
        """A NumPy copy of `b`; zeros if the layer has none."""
        return _array([0.0 if neuron.b is None else neuron.b.data for neuron in self.neurons])

    @property
    def has_bias(self) -> bool:
        """False if the layer was made with `bias=False`."""
        return any(neuron.b is not None for neuron in self.neurons)

    def grid(self) -> list[list[Neuron]]:
        return [self.neurons]

    def _has_its_own_neurons(self) -> bool:
        tag = self._tag
        return not [n for n in self.neurons if type(n) is not Neuron or n._unit.layer is not tag]

    def _is_standard(self) -> bool:
        return type(self).__call__ is Layer.__call__ and self._has_its_own_neurons()


class Perceptron(Layer):
    """The single-layer perceptron: one independent unit per output, with "step" by default.

    >>> Perceptron.from_weights([[1, 1]], [-1.5])([1, 1]).data  # AND
    1.0
    """

    _default_activation = "step"


def _array(numbers: list[Any]) -> NDArray[float64]:
    import numpy  # here, because it takes longer to import than all the rest

    return numpy.array(numbers, dtype=float)
