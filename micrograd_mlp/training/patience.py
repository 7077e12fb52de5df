"""Early stopping: remembering the best epoch, and how long ago it was."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from ..tables import Array


@dataclass(frozen=True)
class Patience:
    """It runs out after `limit` epochs without a better loss. With no limit, it never does."""

    limit: int | None
    waited: int = 0
    best_loss: float = math.inf
    best_weights: Array | None = None

    @property
    def left(self) -> float:
        """How many more epochs may pass."""
        return math.inf if self.limit is None else self.limit - self.waited

    def after(self, losses: list[float], weights: Callable[[int], Array] | None) -> Self:
        """After these epochs. `weights(i)` gives those of the i-th, if the best are to be kept."""
        if self.limit is None:
            return self
        lowest = min((loss for loss in losses if loss < self.best_loss), default=None)
        if lowest is None:
            return replace(self, waited=self.waited + len(losses))
        index = losses.index(lowest)
        kept = weights(index) if weights else None
        return replace(self, waited=len(losses) - 1 - index, best_loss=lowest, best_weights=kept)
