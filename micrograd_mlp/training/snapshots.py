"""Keeping a few copies of the weights, spread over a run of any length."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from ..tables import Array


class Snapshot(NamedTuple):
    """The parameters' numbers, in the order of `parameters()`, after this many epochs."""

    epoch: int
    weights: Array


@dataclass
class SnapshotKeeper:
    """Keeps every epoch at first, then every second, every fourth and so on, as the run grows.

    Where the run's length is known, `planned` lists the epochs to keep instead.
    """

    size: int = 0
    planned: list[int] | None = None
    _stride: int = 1
    _taken: list[Snapshot] = field(default_factory=list)
    _latest: Snapshot | None = None

    def offer(self, first: int, count: int, weights: Callable[[int], Array]) -> None:
        """Look at `count` more epochs. `weights(i)` gives the weights after epoch `first + i`."""
        if not self.size:
            return
        end = first + count
        while self.planned is None and (end - 1) // self._stride >= 2 * self.size:
            self._stride *= 2
            self._taken = [taken for taken in self._taken if taken.epoch % self._stride == 0]
        if self.planned is None:
            due = list(range(first + -first % self._stride, end, self._stride))
        else:
            due = self.planned[bisect_left(self.planned, first) : bisect_left(self.planned, end)]
        self._taken += [Snapshot(epoch, weights(epoch - first)) for epoch in due]
        self._latest = Snapshot(end - 1, weights(count - 1))

    def chosen(self, kept: Snapshot | None = None) -> list[Snapshot]:
        """Up to `size` of them, from the first epoch to the last, with `kept` among them."""
        if self._latest is None:
            return []
        taken = [*(each for each in self._taken if each.epoch < self._latest.epoch), self._latest]
        chosen = [taken[index] for index in spread(self.size, len(taken) - 1)]
        if kept and all(each.epoch != kept.epoch for each in chosen):
            between = range(1, len(chosen) - 1) or [0]
            chosen[min(between, key=lambda index: abs(chosen[index].epoch - kept.epoch))] = kept
        return chosen

    def up_to(self, latest: Snapshot) -> Self:
        """A keeper that has seen nothing later than this."""
        taken = [each for each in self._taken if each.epoch <= latest.epoch]
        return replace(self, _taken=taken, _latest=latest if self.size else None)


def spread(count: int, last: int) -> list[int]:
    """Up to `count` evenly spaced whole numbers, from 0 up to and always including `last`."""
    return sorted({round(position) for position in np.linspace(last, 0, min(count, last + 1))})
