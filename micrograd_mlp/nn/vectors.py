"""Moving the numbers of many Values at once, to and from a NumPy vector."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..engine import Value
from .parameter import LayerStore, Parameter

type Numbers = NDArray[np.float64]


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
        # Neighbours in a layer's array move as one stretch, and evenly spaced stretches as a block.
        alike: dict[tuple[LayerStore, int], list[tuple[int, int]]] = defaultdict(list)
        for (position, first), length in zip(starts, lengths, strict=True):
            alike[first.store, length].append((position, first.index))
        self._stores = list(dict.fromkeys(store for store, _ in alike))
        self._blocks: list[_Block] = []
        for (store, length), places in alike.items():
            is_even = len({(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(places)}) == 1
            groups = [places] if is_even else [[place] for place in places]
            self._blocks += [_Block(store, length, group) for group in groups]

    def read(self, out: Numbers | None = None) -> Numbers:
        """The present numbers, in `out` if it is given."""
        out = np.empty(len(self.values)) if out is None else out
        for block in self._blocks:
            block.within(out)[:] = block.in_store
        for position, value in self._loose:
            out[position] = value.data
        return out

    def write(self, numbers: Numbers) -> None:
        """Put these numbers in the Values."""
        numbers = np.ascontiguousarray(numbers, float)
        for block in self._blocks:
            block.in_store[:] = block.within(numbers)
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


class _Block:
    """Evenly spaced stretches. Each of `places` is one's start in the vector, and in the store."""

    def __init__(self, store: LayerStore, length: int, places: list[tuple[int, int]]) -> None:
        first, second = 8 * np.array([places[0], places[1 % len(places)]])  # in bytes
        (self._offset, offset), (stride, its_stride) = first.tolist(), (second - first).tolist()
        self._shape, self._strides = (len(places), length), (stride, 8)
        self.in_store = np.ndarray(self._shape, float, store.numbers, offset, (its_stride, 8))

    def within(self, vector: Numbers) -> Numbers:
        """A window onto the block's numbers in `vector`."""
        return np.ndarray(self._shape, float, vector, self._offset, self._strides)
