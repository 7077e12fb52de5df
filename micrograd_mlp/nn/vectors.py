"""Moving the numbers of many Values at once, to and from a NumPy vector."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..engine import Value
from .parameter import LayerStore, Parameter


class ParameterVector:
    """The numbers of `values`, in that order. Make it once: that visits each Value."""

    def __init__(self, values: Sequence[Value]) -> None:
        self.values = values
        self._loose: list[tuple[int, Value]] = []
        starts: list[tuple[int, Parameter]] = []
        lengths: list[int] = []
        store, following = None, 0
        for position, value in enumerate(values):
            if type(value) is not Parameter:
                self._loose.append((position, value))
                store = None
            elif value.store is store and value.index == following:
                lengths[-1] += 1
                following += 1
            else:
                starts.append((position, value))
                lengths.append(1)
                store, following = value.store, value.index + 1
        # Neighbours in a layer's array move as one stretch.
        self._stretches = [
            (slice(at, at + length), np.frombuffer(p.store.numbers, float, length, 8 * p.index))
            for (at, p), length in zip(starts, lengths, strict=True)
        ]
        self._stores: list[LayerStore] = list(dict.fromkeys(p.store for _, p in starts))

    def read(self, out: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """The present numbers, in `out` if it is given."""
        out = np.empty(len(self.values)) if out is None else out
        for where, window in self._stretches:
            out[where] = window
        for position, value in self._loose:
            out[position] = value.data
        return out

    def write(self, numbers: NDArray[np.float64]) -> None:
        """Put these numbers in the Values."""
        for where, window in self._stretches:
            window[:] = numbers[where]
        for store in self._stores:
            store.version += 1
        for position, value in self._loose:
            value.data = numbers[position]

    def stamp(self) -> Hashable:
        """Equal to an earlier stamp only if no number has been changed since."""
        loose = [value.data.hex() for _, value in self._loose]
        return *[store.version for store in self._stores], *loose

    def __reduce__(self) -> tuple[object, ...]:
        return ParameterVector, (self.values,)  # a copy of a window would look onto nothing
