"""`neuron.w`: a list of weights that notices when it is changed."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

from ..engine import Value
from ..engine.checks import as_float
from .parameter import Roster


def assigned(old: Value | None, new: Any) -> Value:
    """What stands in the place of `old` after `= new`. A plain number goes into the same leaf."""
    if isinstance(new, Value):
        return new
    number = as_float(new, "a weight or bias")
    if old is None or old.op is not None:
        return Value(number)
    old.data = number
    return old


def _counted(change: Any) -> Any:
    def method(self: Weights, *arguments: Any, **options: Any) -> Any:
        changed = list(self)  # so that a refused change leaves the weights as they were
        result = change(changed, *arguments, **options)
        self.replace([assigned(None, weight) for weight in changed])
        return self if result is changed else result

    return method


class Weights(list[Value]):
    """Until its first edit, it is the stretch `origin` of a layer's parameters."""

    __slots__ = ("edits", "origin")

    def __init__(self, values: Iterable[Value] = ()) -> None:
        super().__init__(values)
        self.edits = 0
        self.origin: tuple[Roster, slice] | None = None

    @classmethod
    def of(cls, roster: Roster, stretch: slice) -> Weights:
        """The weights that a neuron is born with."""
        weights = cls(roster[stretch])
        weights.origin = roster, stretch
        return weights

    def replace(self, values: list[Value]) -> None:
        """Hold these Values from now on."""
        if values != self:
            super().__setitem__(slice(None), values)
            self.edits, self.origin = self.edits + 1, None

    def __setitem__(self, where: SupportsIndex | slice, new: Any) -> None:
        values = list(self)
        if isinstance(where, slice):
            values[where] = assigned_all(values[where], new)
        else:
            values[where] = assigned(values[where], new)
        self.replace(values)

    append, extend, insert = map(_counted, (list.append, list.extend, list.insert))
    pop, remove, clear = map(_counted, (list.pop, list.remove, list.clear))
    reverse, sort = map(_counted, (list.reverse, list.sort))
    __delitem__, __iadd__, __imul__ = map(
        _counted, (list.__delitem__, list.__iadd__, list.__imul__)
    )

    def __copy__(self) -> list[Value]:
        return list(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return (Weights.of, self.origin) if self.origin else (Weights, (list(self),))


def assigned_all(old: list[Value], new: Iterable[Any]) -> list[Value]:
    """`assigned`, place by place. If one of them is no number, none is changed."""
    given = [w if isinstance(w, Value) else as_float(w, "a weight") for w in new]
    kept = {w for w in given if isinstance(w, Value)}  # these have only moved
    places = [None if w in kept else w for w in old] + [None] * len(given)
    return [assigned(*pair) for pair in zip(places, given, strict=False)]
