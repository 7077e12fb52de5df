"""A network's weights and biases: Values that know where they sit.

The tags point from a parameter to its unit and on to its layer, and never back. So a picture or
the debugger, given only a result, can find the network in the graph, and there is no cycle.
"""

from dataclasses import dataclass
from typing import Any

from ..engine import Value
from ..engine.checks import is_number
from .activations import Activation


@dataclass(eq=False)
class LayerTag:
    """A layer's shape, and its place in the network that used it last."""

    nin: int
    width: int
    activation: Activation
    number: int = 1
    """Counted from 1, at the input side."""
    depth: int = 1
    """How many layers the network has."""
    must_start_awake: bool = False
    """In a perceptron each unit is an output, so a ReLU that starts dead has none to stand in."""


@dataclass(frozen=True, eq=False)
class UnitTag:
    """A neuron's place in its layer."""

    layer: LayerTag
    number: int = 1
    alone: bool = False
    """Whether it is a `Neuron` made by itself, which needs no prefix on its parameters' names."""

    @property
    def name(self) -> str:
        """`y` or `y2` at the output; `h2` when hidden, or `h1_2` among several hidden layers."""
        layer = self.layer
        if layer.number == layer.depth:
            return "y" if layer.width == 1 else f"y{self.number}"
        return f"h{self.number}" if layer.depth == 2 else f"h{layer.number}_{self.number}"

    def name_of(self, part: str) -> str:
        """The full name of this unit's `w1`, `b` or `z`."""
        return part if self.alone else f"{self.name}.{part}"


class Parameter(Value):
    """A weight or a bias. Its label, such as `h1.w2`, follows from its place unless you set one."""

    __slots__ = ("_input", "_unit")

    def __init__(self, data: float, unit: UnitTag, input_number: int | None) -> None:
        Value.__init__(self, data)
        self._unit = unit
        self._input = input_number  # counted from 1; None for the bias

    @property
    def label(self) -> str:
        part = "b" if self._input is None else f"w{self._input}"
        return vars(self).get("label") or self._unit.name_of(part)

    @label.setter
    def label(self, text: str) -> None:
        vars(self)["label"] = text

    def _state(self) -> tuple[dict[str, Any], dict[str, Any]]:
        attributes, slots = super()._state()
        return attributes, {**slots, "_unit": self._unit, "_input": self._input}

    def _refuse_plain_number(self, other: object) -> Any:
        if is_number(other):
            raise TypeError(
                "this would make a new Value and leave the network's parameter as it was, so it "
                "trains nothing. Change the number inside: p.data -= lr * p.grad"
            )
        return NotImplemented  # Python goes on to the ordinary operator

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_plain_number
