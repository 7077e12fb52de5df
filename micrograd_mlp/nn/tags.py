"""Notes on a neuron's nodes, by which a result alone leads to the network that computed it.

A tag never changes, so a finished graph keeps its names whatever happens to the network.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..engine import Value
from ..engine.value import WeightedSum
from .activations import Activation


class Place(NamedTuple):
    """Where a layer stands: it is number `number`, counted from 1 at the input, of `depth`."""

    number: int = 1
    depth: int = 1
    input_names: tuple[str, ...] | None = None
    classes: tuple[str, ...] | None = None


@lru_cache
def places(depth: int) -> tuple[Place, ...]:
    """Those of a network with so many layers."""
    return tuple(Place(number, depth) for number in range(1, depth + 1))


@dataclass(frozen=True, eq=False)
class LayerTag:
    """One layer in one place of a network, with the activation that it has there."""

    nin: int
    width: int
    activation: Activation
    number: int
    depth: int
    input_names: tuple[str, ...] | None
    """On a network's first layer, if it has them."""
    classes: tuple[str, ...] | None
    """On a network's last layer, if it has them."""


@dataclass(frozen=True, eq=False)
class UnitTag:
    """A neuron's place in its layer, counted from 1."""

    layer: LayerTag
    number: int
    alone: bool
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

    def parameter_names(self, nin: int) -> list[str]:
        """The full names of its weights, and then of its bias."""
        return [*(self.name_of(f"w{number}") for number in range(1, nin + 1)), self.name_of("b")]


class NeuronSum(WeightedSum):
    """A neuron's `z`. It says whose it is, since weights may be shared and so cannot."""

    __slots__ = ("unit_tag",)
    unit_tag: UnitTag


def unit_of(value: Value) -> UnitTag | None:
    """The neuron whose weighted sum `value` is, if any."""
    return value.unit_tag if type(value) is NeuronSum else None


def sum_behind(value: Value) -> Value | None:
    """The weighted sum, if `value` is what a neuron's activation made of one."""
    return getattr(value, "weighted_sum", None)
