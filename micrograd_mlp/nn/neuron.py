"""One neuron: a weighted sum, then an activation."""

import math
from typing import Any, NamedTuple

from ..engine import Value
from ..engine.checks import as_float
from ..engine.functions import as_sequence, weighted_sums
from ..engine.value import as_value
from .activations import SOFTMAX_NEEDS_A_LAYER, Activation, ActivationLike, as_activation
from .initial import Seed, check_size, generator, starting_point, whole_number
from .network import Inputs, Network, as_inputs
from .parameter import LayerTag, Parameter, UnitTag


class Line(NamedTuple):
    """The line `w1·x1 + w2·x2 + b = 0`."""

    w1: float
    w2: float
    b: float


class Neuron(Network):
    """`f(w·x + b)`. The weights are in `.w` and the bias in `.b`, which is None without one.

    `nonlin=` is micrograd's way to choose between "relu" (True) and "linear" (False).

    >>> neuron = Neuron.from_weights([2.0, -3.0], -3.0, activation="sigmoid")
    >>> round(neuron([-1.0, -2.0]).data, 4)
    0.7311
    """

    def __init__(
        self,
        nin: int,
        activation: ActivationLike = "relu",
        *,
        bias: bool = True,
        init: str = "auto",
        seed: Seed = None,
        nonlin: bool | None = None,
        _unit: UnitTag | None = None,
    ) -> None:
        self._unit = _unit or UnitTag(layer_tag(nin, 1, activation, nonlin), alone=True)
        self._init = init
        weights, offset = starting_point(init, self._unit.layer, generator(seed))
        self.w: list[Value] = [Parameter(w, self._unit, i) for i, w in enumerate(weights, 1)]
        self.b: Value | None = Parameter(offset, self._unit, None) if bias else None

    @classmethod
    def from_weights(cls, w: Any, b: Any = None, activation: ActivationLike = "relu") -> Neuron:
        """A neuron with these weights, and with this bias unless it is None."""
        weights = finite_numbers(w, "w")
        neuron = cls(len(weights), activation, bias=b is not None, seed=0)
        neuron._assign(weights, 0.0 if b is None else finite_numbers([b], "b")[0])
        return neuron

    def __call__(self, x: Inputs) -> Value:
        if self.activation.kind == "softmax":
            raise ValueError(SOFTMAX_NEEDS_A_LAYER)
        return activate([self.logits(x)], self.activation)[0]

    def logits(self, x: Inputs) -> Value:
        """The weighted sum `z`, before the activation."""
        return sums_of([self], x)[0]

    @property
    def activation(self) -> Activation:
        """What is applied to the weighted sum."""
        return self._unit.layer.activation

    @activation.setter
    def activation(self, activation: ActivationLike) -> None:
        if self._unit.layer.width > 1:
            raise ValueError("a layer's neurons share one activation: set layer.activation")
        self._unit.layer.activation = layer_tag(len(self.w), 1, activation, None).activation

    @property
    def nonlin(self) -> bool:
        """Whether the activation bends, as micrograd calls it."""
        return self.activation.kind != "linear"

    @nonlin.setter
    def nonlin(self, bends: bool) -> None:
        self.activation = as_activation(bool(bends))

    def line(self) -> Line:
        """The line along which a two-input neuron splits the plane: there, `z` is 0."""
        if len(self.w) != 2:
            raise ValueError(f"only a neuron with 2 inputs has a line, and this has {len(self.w)}")
        return Line(*(as_value(p).data for p in (*self.w, 0.0 if self.b is None else self.b)))

    def grid(self) -> list[list[Neuron]]:
        return [[self]]

    def _is_standard(self) -> bool:
        return type(self).__call__ is Neuron.__call__ and type(self).logits is Neuron.logits

    def _assign(self, weights: list[float], bias: float) -> None:
        for parameter, weight in zip(self.w, weights, strict=True):
            parameter.data = weight
        if self.b is not None:
            self.b.data = bias

    def _redraw(self, rng: Any, trainable: set[Value]) -> None:
        init = "auto" if self._init == "zeros" else self._init  # zeros would repeat the same run
        weights, bias = starting_point(init, self._unit.layer, rng)
        for parameter, number in [*zip(self.w, weights, strict=False), (self.b, bias)]:
            if parameter in trainable:
                parameter.data = number


def layer_tag(nin: int, width: int, activation: Any, nonlin: bool | None) -> LayerTag:
    """Check the shape and activation of a layer or a lone neuron."""
    nin, width = whole_number(nin, "the number of inputs"), whole_number(width, "a layer's width")
    check_size(nin * width)
    if nonlin is not None and activation != "relu":
        raise ValueError("give either activation= or nonlin=, not both")
    chosen = as_activation(activation if nonlin is None else bool(nonlin))
    if chosen.kind == "softmax" and width == 1:
        raise ValueError("softmax over one unit is always 1: use 'sigmoid', or two or more units")
    return LayerTag(nin, width, chosen)


def sums_of(neurons: list[Neuron], x: Inputs) -> list[Value]:
    """Each neuron's `dot(w, x, b)`."""
    rows = [(*neuron.w, 0.0 if neuron.b is None else neuron.b) for neuron in neurons]
    sums = weighted_sums(rows, as_inputs(x, len(neurons[0].w)))
    activation = neurons[0].activation
    for z, neuron in zip(sums, neurons, strict=True):
        z._neuron = neuron._unit  # for pictures, since shared weights cannot tell whose sum it is
        z._activation = activation
    return sums


def activate(sums: list[Value], activation: Activation) -> list[Value]:
    """The outputs, each with a note of the sum that it came from, for pictures and the debugger."""
    outputs = activation.over(sums)
    if outputs is not sums:
        for z, output in zip(sums, outputs, strict=True):
            if output._serial > z._serial:
                output._weighted_sum = z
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
