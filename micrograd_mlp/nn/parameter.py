"""A layer's numbers lie in one array, and each weight or bias is a Value that looks into it.

So training can read and write a whole layer at once, and the Values are never out of date.
"""

import weakref
from array import array
from collections.abc import Iterable
from operator import getitem
from typing import Any, Self

from ..engine import Value
from ..engine.backward import UNKNOWN
from ..engine.checks import is_number
from ..engine.value import clock
from .activations import Activation
from .tags import LayerTag, Place, UnitTag


class LayerStore:
    """What the neurons of one layer share. `numbers` has `W` row by row, and then the biases."""

    is_perceptron = False

    def __init__(
        self, nin: int, width: int, activation: Activation, init: str, alone: bool = False
    ) -> None:
        self.nin, self.width, self.activation = nin, width, activation
        self.init, self.alone = init, alone
        self.numbers = array("d", [0.0]) * ((nin + 1) * width)
        self.version = 0
        """Goes up with every write to `numbers`, so that a copy of them knows when it is stale."""
        self.home: Place | None = None
        """The first place in which the layer stood, which its parameters are labelled after."""
        self.roster: weakref.ref[Roster] | None = None
        self._tags: dict[tuple[Place, int], list[UnitTag]] = {}

    def tags(self, place: Place | None = None, width: int = 0) -> list[UnitTag]:
        """A tag for each of `width` neurons at `place`; by default for all, at home."""
        key = place or self.home or Place(), width or self.width
        tags = self._tags.get(key)
        if tags is None or tags[0].layer.activation is not self.activation:
            layer = LayerTag(self.nin, key[1], self.activation, *key[0])
            tags = self._tags[key] = [UnitTag(layer, i, self.alone) for i in range(1, key[1] + 1)]
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "roster": None}


class Parameter(Value):
    """A weight or a bias. Its label, such as `h1.w2`, follows from its place unless you set one."""

    __slots__ = ("index", "store")
    store: LayerStore
    index: int

    @classmethod
    def at(cls, store: LayerStore, index: int, serial: int = 0) -> Self:
        """The window onto `store.numbers[index]`."""
        parameter = object.__new__(cls)
        parameter.store, parameter.index, parameter.serial = store, index, serial
        parameter.op, parameter._grad = None, UNKNOWN
        return parameter

    @property
    def _data(self) -> float:
        return self.store.numbers[self.index]

    @_data.setter
    def _data(self, number: float) -> None:
        self.store.numbers[self.index] = number
        self.store.version += 1

    @property
    def is_bias(self) -> bool:
        """Whether it was made as a bias."""
        return self.index >= self.store.nin * self.store.width

    own_label: str = ""
    """The label that you set, if any."""

    @property
    def label(self) -> str:
        store = self.store
        unit, column = divmod(self.index, store.nin)
        if self.is_bias:
            return self.own_label or store.tags()[self.index - store.nin * store.width].name_of("b")
        return self.own_label or store.tags()[unit].name_of(f"w{column + 1}")

    @label.setter
    def label(self, text: str) -> None:
        vars(self)["own_label"] = text

    def __copy__(self) -> Value:
        twin = Value(self.data, self.label)
        twin.grad = self.grad
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        if roster := self.store.roster and self.store.roster():
            return getitem, (roster, self.index)
        return (
            Parameter.at,
            (self.store, self.index),
            (vars(self), {"_grad": self._grad} if self.has_grad else {}),
        )

    def _refuse_plain_number(self, other: object) -> Any:
        if is_number(other):
            raise TypeError(
                "this would make a new Value and leave the network's parameter as it was, so it "
                "trains nothing. Change the number inside: p.data -= lr * p.grad"
            )
        return NotImplemented  # Python goes on to the ordinary operator

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_plain_number


def own_label(value: Value) -> str:
    """The label that a user gave it, as opposed to one that follows from its place."""
    return value.own_label if isinstance(value, Parameter) else value.label


class Roster:
    """The Parameter for each number of a store. They are copied together, which is much quicker.

    The store refers to it only weakly: with no cycle, a network is freed as soon as it is dropped.
    """

    def __init__(self, store: LayerStore) -> None:
        self.store, store.roster = store, weakref.ref(self)
        self.parameters: list[Parameter] = []
        biases, nin = [], store.nin
        for unit in range(store.width):
            age = next(clock)  # a neuron's parameters are born together
            self.parameters += [Parameter.at(store, unit * nin + i, age) for i in range(nin)]
            biases.append(Parameter.at(store, store.width * nin + unit, age))
        self.parameters += biases

    def __getitem__(self, where: Any) -> Any:
        return self.parameters[where]

    def __reduce__(self) -> tuple[Any, ...]:
        grads = [p.grad if p.has_grad else None for p in self.parameters]
        return (
            Roster,
            (self.store,),
            (grads, {p.index: vars(p) for p in self.parameters if vars(p)}),
        )

    def __setstate__(self, state: tuple[Iterable[float | None], dict[int, dict[str, Any]]]) -> None:
        grads, attributes = state
        for parameter, grad in zip(self.parameters, grads, strict=True):
            if grad is not None:
                parameter.grad = grad
        for index, own in attributes.items():
            vars(self.parameters[index]).update(own)
