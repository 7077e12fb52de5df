"""A layer: neurons side by side, all reading the same inputs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from ..engine import Value
from ..engine.checks import describe
from .activations import Activation, ActivationLike, activation_for
from .initial import Seed, check_shape, generator, starting_point
from .network import Inputs, Network, one_or_many
from .neuron import Neuron, activate, finite_numbers, weighted_sums
from .parameter import LayerStore, Roster
from .remembering import FITTED
from .tags import Place, UnitTag

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray


class Layer(Network):
    """`f(W x + b)`, where `W[output][input]`. The neurons are in `.neurons`.

    >>> layer = Layer.from_weights([[1, 1], [1, 1]], [-0.5, -1.5], activation="step")
    >>> [y.data for y in layer([1, 0])]  # OR and AND
    [1.0, 0.0]
    """

    store: LayerStore | None = None  # stays None in a subclass that makes its own neurons

    def __init__(
        self,
        nin: int,
        nout: int,
        activation: ActivationLike = "relu",
        *,
        bias: bool = True,
        init: str = "auto",
        seed: Seed = None,
        nonlin: bool | None = None,
    ) -> None:
        nin, nout = check_shape([nin, nout])
        self.store = store = LayerStore(nin, nout, activation_for(nout, activation, nonlin), init)
        store.is_perceptron = isinstance(self, Perceptron)
        rng, roster = generator(seed), Roster(store)
        self.neurons = [
            Neuron.in_layer(roster, index, bias, starting_point(store, rng))
            for index in range(nout)
        ]

    @classmethod
    def from_weights(cls, W: Any, b: Any = None, activation: ActivationLike | None = None) -> Self:
        """A layer with one row of `W` for each output, and with the biases `b` unless None."""
        rows = _rows_of(W)
        chosen = [] if activation is None else [activation]  # or else the class's own default
        layer = cls(len(rows[0]), len(rows), *chosen, bias=b is not None, seed=0)
        layer.weights = rows
        if b is not None:
            layer.biases = b
        return layer

    def __call__(self, x: Inputs) -> Any:
        """A Value for one output, and a list for several."""
        return self.outputs_at(None, x)

    def logits(self, x: Inputs) -> Any:
        """The weighted sums `z`, before the activation."""
        return one_or_many(self.sums_at(None, x))

    def outputs_at(self, place: Place | None, x: Inputs) -> Any:
        """Its outputs, as the layer at `place` of a network; None is where it first stood."""
        if not self._has_its_own_neurons():
            inputs = list(x) if isinstance(x, Iterable) else [x]
            return one_or_many([neuron(inputs) for neuron in self.neurons])
        store: Any = self.store
        if place is None:
            self.settle(Place())
            place = self.named(store.home)
        sums = weighted_sums(self.neurons, store.tags(place, len(self.neurons)), x)
        return one_or_many(activate(sums, store.activation))

    def sums_at(self, place: Place | None, x: Inputs) -> list[Value]:
        """Its weighted sums, as the layer at `place` of a network."""
        self.settle(place or Place())
        return weighted_sums(self.neurons, self.tags_at(place), x)

    def settle(self, place: Place) -> None:
        """Label the parameters after `place`, unless a network or a graph has their names."""
        if self.store is not None and self.store.home is None:
            self.store.home = Place(place.number, place.depth)

    def tags_at(self, place: Place | None) -> list[UnitTag]:
        """Each neuron's tag, for the layer at `place` of a network."""
        if self.store is not None and self._has_its_own_neurons():
            place = place or self.named(self.store.home or Place())
            return self.store.tags(place, len(self.neurons))
        return [neuron.tag for neuron in self.neurons]

    @property
    def activation(self) -> Activation:
        """What is applied to the weighted sums."""
        return self.neurons[0].activation

    @activation.setter
    def activation(self, activation: ActivationLike) -> None:
        chosen = activation_for(self.nout, activation)
        for neuron in self.neurons:
            neuron.store.activation = chosen

    @property
    def weights(self) -> NDArray[float64]:
        """A read-only NumPy copy of `W`, of shape (outputs, inputs). Assign a whole new one."""
        return _read_only([neuron.numbers()[:-1] for neuron in self.neurons])

    @weights.setter
    def weights(self, W: Any) -> None:
        rows = _rows_of(W)
        if (shape := (len(rows), len(rows[0]))) != (self.nout, self.nin):
            raise ValueError(
                f"W must be (outputs, inputs) = {self.nout, self.nin}, but has the shape {shape}"
            )
        for neuron, row in zip(self.neurons, rows, strict=True):
            neuron.w = row

    @property
    def biases(self) -> NDArray[float64]:
        """A read-only NumPy copy of `b`; zeros if the layer has none. Assign a whole new one."""
        return _read_only([0.0 if neuron.b is None else neuron.b.data for neuron in self.neurons])

    @biases.setter
    def biases(self, b: Any) -> None:
        biases = finite_numbers(b, "b")
        if len(biases) != self.nout:
            raise ValueError(
                f"W has {self.nout} rows but b has {len(biases)} biases: "
                "W is (outputs, inputs), so that y = W x + b"
            )
        for neuron, bias in zip(self.neurons, biases, strict=True):
            neuron.b = bias

    @property
    def has_bias(self) -> bool:
        """False if the layer was made with `bias=False`."""
        return any(neuron.b is not None for neuron in self.neurons)

    def grid(self) -> list[list[Neuron]]:
        return [self.neurons]

    def tags(self) -> list[list[UnitTag]]:
        return [self.tags_at(None)]

    def holds_only_weights(self) -> bool:
        is_ours = type(self) in (Layer, Perceptron) and self._has_its_own_neurons()
        is_bare = is_ours and vars(self).keys() - FITTED == {"store", "neurons"}
        return is_bare and self.activation.function is None

    def _has_its_own_neurons(self) -> bool:
        store = self.store
        return not [n for n in self.neurons if type(n) is not Neuron or n.store is not store]

    def is_standard(self) -> bool:
        return type(self).__call__ is Layer.__call__ and self._has_its_own_neurons()


class Perceptron(Layer):
    """The single-layer perceptron: one independent unit per output, with "step" by default.

    >>> Perceptron.from_weights([[1, 1]], [-1.5])([1, 1]).data  # AND
    1.0
    """

    def __init__(
        self, nin: int, nout: int, activation: ActivationLike = "step", **options: Any
    ) -> None:
        super().__init__(nin, nout, activation, **options)


def _rows_of(W: Any) -> list[list[float]]:
    table = W.to_numpy() if hasattr(W, "to_numpy") else W
    if not hasattr(table, "__iter__"):
        raise TypeError(f"W must have one row for each output, but got {describe(W)}")
    rows = [finite_numbers(row, "a row of W") for row in table]
    if len(lengths := {len(row) for row in rows}) != 1:
        raise ValueError(f"W needs rows of one length, but has lengths {sorted(lengths)}")
    return rows


def _read_only(numbers: list[Any]) -> NDArray[float64]:
    """So that a change to the copy, which the layer would never see, is an error."""
    import numpy  # here, because it takes longer to import than all the rest

    copy = numpy.array(numbers, dtype=float)
    copy.flags.writeable = False
    return copy
