"""One neuron: a weighted sum, then an activation."""

import math
from array import array
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ..engine import Value
from ..engine.checks import as_float
from ..engine.functions import Constant, as_sequence
from ..engine.recording import paused_threads
from ..engine.row import Row
from ..engine.value import checked
from .activations import SOFTMAX_NEEDS_A_LAYER, Activation, ActivationLike, activation_for
from .initial import Seed, check_shape, generator, starting_point
from .network import Inputs, Network, as_inputs
from .parameter import LayerStore, Roster
from .remembering import FITTED
from .tags import NeuronSum, Place, UnitTag
from .weights import Weights, assigned, assigned_all


class Line(NamedTuple):
    """The line `w1·x1 + w2·x2 + b = 0`."""

    w1: float
    w2: float
    b: float


@dataclass(frozen=True, eq=False, slots=True)
class Wiring:
    """Which Values a neuron uses. It equals only itself, which is quick to tell."""

    values: tuple[Value, ...]


class Neuron(Network):
    """`f(w·x + b)`. The weights are in `.w` and the bias in `.b`, which is None without one.

    `nonlin=` is micrograd's way to choose between "relu" (True) and "linear" (False).

    >>> neuron = Neuron.from_weights([2.0, -3.0], -3.0, activation="sigmoid")
    >>> round(neuron([-1.0, -2.0]).data, 4)
    0.7311
    """

    _w: Weights | None = None  # these defaults serve a subclass that sets `w` and `b` by itself
    _b: Value | None = None
    _drawn: int | None = None  # a hash of the numbers that it was given at random
    _wiring: Wiring  # as of `_edits`
    _edits = -1
    _row: Row | None = None  # their numbers, as of `_version`
    _version = -1

    def __init__(
        self,
        nin: int,
        activation: ActivationLike = "relu",
        *,
        bias: bool = True,
        init: str = "auto",
        seed: Seed = None,
        nonlin: bool | None = None,
    ) -> None:
        nin, _ = check_shape([nin, 1])
        store = LayerStore(nin, 1, activation_for(1, activation, nonlin), init, alone=True)
        self._take_place(Roster(store), 0, bias, starting_point(store, generator(seed)))

    @classmethod
    def in_layer(cls, roster: Roster, index: int, bias: bool, start: list[float]) -> Self:
        """Neuron number `index` of a layer, which starts from these weights and this bias."""
        neuron = cls.__new__(cls)
        neuron._take_place(roster, index, bias, start)  # noqa: SLF001
        return neuron

    def _take_place(self, roster: Roster, index: int, bias: bool, start: list[float]) -> None:
        self.store = store = roster.store
        self._index = index
        stretch = slice(index * store.nin, (index + 1) * store.nin)
        bias_at = store.nin * store.width + index
        store.numbers[stretch], store.numbers[bias_at] = array("d", start[:-1]), start[-1]
        self._w, self._b = Weights.of(roster, stretch), roster[bias_at] if bias else None
        self._drawn = hash(self.numbers())

    @classmethod
    def from_weights(cls, w: Any, b: Any = None, activation: ActivationLike = "relu") -> Self:
        """A neuron with these weights, and with this bias unless it is None."""
        weights = finite_numbers(w, "w")
        neuron = cls(len(weights), activation, bias=b is not None, seed=0)
        neuron.w, neuron.b = weights, None if b is None else finite_numbers([b], "b")[0]
        return neuron

    def __call__(self, x: Inputs) -> Value:
        if self.activation.kind == "softmax":
            raise ValueError(SOFTMAX_NEEDS_A_LAYER)
        return activate([self.logits(x)], self.activation)[0]

    def logits(self, x: Inputs) -> Value:
        """The weighted sum `z`, before the activation."""
        self.store.home = self.store.home or Place()
        return weighted_sums([self], self.tags()[0], x)[0]

    @property
    def w(self) -> list[Value]:
        """The weights. A number that you assign goes into the Value that is there."""
        if self._w is None:
            raise AttributeError("this neuron has no weights yet: call super().__init__(nin)")
        return self._w

    @w.setter
    def w(self, weights: Iterable[Value | float]) -> None:
        values = assigned_all(self._w or [], as_sequence(weights, "w"))
        self._drawn = None
        if values != self._w:
            self._w = weights if isinstance(weights, Weights) else Weights(values)
            self._edits = -1

    @property
    def b(self) -> Value | None:
        """The bias, or None. A number that you assign goes into the Value that is there."""
        return self._b

    @b.setter
    def b(self, bias: Value | float | None) -> None:
        new = None if bias is None else assigned(self._b, bias)
        if new is not self._b:
            self._b, self._edits = new, -1

    @property
    def activation(self) -> Activation:
        """What is applied to the weighted sum."""
        return self.store.activation

    @activation.setter
    def activation(self, activation: ActivationLike) -> None:
        if self.store.width > 1:
            raise ValueError("a layer's neurons share one activation: set layer.activation")
        self.store.activation = activation_for(1, activation)

    @property
    def nonlin(self) -> bool:
        """Whether the activation bends, as micrograd calls it."""
        return self.activation.kind != "linear"

    @nonlin.setter
    def nonlin(self, bends: bool) -> None:
        self.activation = "relu" if bends else "linear"

    def line(self) -> Line:
        """The line along which a two-input neuron splits the plane: there, `z` is 0."""
        if len(self.w) != 2:
            raise ValueError(f"only a neuron with 2 inputs has a line, and this has {len(self.w)}")
        return Line(*self.numbers())

    @property
    def tag(self) -> UnitTag:
        """Its place in the layer that it was made for."""
        return self.store.tags()[self._index]

    def grid(self) -> list[list[Neuron]]:
        return [[self]]

    def tags(self) -> list[list[UnitTag]]:
        return [[self.store.tags(self.named(self.store.home or Place()))[self._index]]]

    def is_standard(self) -> bool:
        return type(self).__call__ is Neuron.__call__ and type(self).logits is Neuron.logits

    def holds_only_weights(self) -> bool:
        is_bare = type(self) is Neuron and vars(self).keys() <= _BOOKKEEPING
        return is_bare and self.store.activation.function is None

    def wiring(self) -> Wiring:
        """The weights and then the bias. It is the same object until one of them is replaced."""
        weights: Any = self._w
        if self._edits != weights.edits:
            self._wiring = Wiring((*weights, Constant(0.0) if self._b is None else self._b))
            self._row = None
            self._edits = weights.edits
        return self._wiring

    def row(self) -> Row:
        """The wiring with its present numbers. All samples of a batch share one."""
        weights: Any = self._w
        version = self.store.version
        if version == self._version and weights.edits == self._edits and self._row:
            return self._row
        wiring = self.wiring()
        if not self._is_in_store():
            return Row(wiring.values)
        self._row = row = Row(wiring.values, self.numbers())
        self._version = version
        return row

    def _is_in_store(self) -> bool:
        """Whether all its parameters are still windows onto its layer's array."""
        origin = self._w.origin if self._w else None
        has_own_bias = self._b is None or getattr(self._b, "store", None) is self.store
        return origin is not None and origin[0].store is self.store and has_own_bias

    def numbers(self) -> tuple[float, ...]:
        """What the weights hold now, and then the bias, which is 0 if there is none."""
        if self._w and self._w.origin and self._is_in_store():
            return *self.store.numbers[self._w.origin[1]], 0.0 if self._b is None else self._b.out
        return tuple([parameter.data for parameter in self.wiring().values])

    def redraw(self, rng: Any, trainable: Container[Value]) -> None:
        """Give fresh starting numbers to those of its parameters that are in `trainable`."""
        *weights, bias = starting_point(self.store, rng, again=True)
        own = [*zip(self.w, weights, strict=False), *([] if self.b is None else [(self.b, bias)])]
        for parameter, number in own:
            if parameter in trainable:
                parameter.data = number
        self._drawn = hash(self.numbers()) if all(p in trainable for p, _ in own) else None

    def is_as_drawn(self) -> bool:
        return self._drawn == hash(self.numbers())

    def _parts(self) -> dict[str, Any]:
        own = {name: part for name, part in vars(self).items() if name not in _BOOKKEEPING}
        function = self.activation.function if "store" in vars(self) else None
        return {"w": self._w, "b": self._b, "activation": function, **own}

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name not in _CACHES}


_CACHES = {"_wiring", "_edits", "_row", "_version"}
_BOOKKEEPING = {"store", "_index", "_w", "_b", "_drawn", *_CACHES, *FITTED}


def weighted_sums(neurons: Sequence[Neuron], tags: Sequence[UnitTag], x: Inputs) -> list[Value]:
    """Each neuron's `w·x + b`, with its tag. The inputs are checked and read only once."""
    inputs = Row(as_inputs(x, len(neurons[0].row().values) - 1, tags[0].layer.input_names))
    sums: list[Value] = []
    for neuron, tag in zip(neurons, tags, strict=True):
        row = neuron.row()
        if len(row.values) != len(inputs.values) + 1:
            raise ValueError(
                f"{tag.name} has {len(row.values) - 1} weight(s) for {len(inputs.values)} input(s)"
            )
        z = NeuronSum(row, inputs)
        z.unit_tag = tag
        sums.append(z if math.isfinite(z.out) and not paused_threads else checked(z))
    return sums


def activate(sums: list[Value], activation: Activation) -> list[Value]:
    """The outputs, each with a note of the sum that it came from."""
    outputs: list[Any] = activation.over(sums)
    for z, output in zip(sums, outputs, strict=True):
        if output.serial > z.serial:
            output.weighted_sum = z
    return outputs


def finite_numbers(given: Any, what: str) -> list[float]:
    """The numbers in a row of weights, which may be Values."""
    items = as_sequence(given, what)
    numbers = [
        v.data if isinstance(v, Value) else as_float(v, f"each entry of {what}") for v in items
    ]
    if not all(map(math.isfinite, numbers)):
        raise ValueError(f"{what} must hold finite numbers, but has nan or inf")
    return numbers
