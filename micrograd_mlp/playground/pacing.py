"""How much to train for one frame."""

from collections.abc import Callable
from time import perf_counter

from .settings import PACES

_FRAME = 0.030  # seconds for training and the picture, which leaves 30 frames a second some slack
_LONGEST_WAIT = 0.5  # a page that was away for longer does not catch up


class Pacer:
    def __init__(self) -> None:
        self._owed = 1.0  # so that Train answers at once
        self._per_step = _FRAME
        self.picture_seconds = 0.0

    def train(self, advance: Callable[[int], None], pace: str, seconds: float, done: int) -> int:
        """Take the steps that are due after `seconds`, or as many as fit in a frame."""
        self._owed += PACES[pace] * min(max(seconds, 1e-3), _LONGEST_WAIT)
        affordable = max(_FRAME - self.picture_seconds, _FRAME / 2) / self._per_step
        # The start of a run is where most happens, so even the fastest pace works up to speed.
        steps = int(min(self._owed, max(1, min(affordable, 10 + done / 4))))
        self._owed = min(self._owed - steps, 1.0)
        if steps:
            start = perf_counter()
            advance(steps)
            self._per_step = max(perf_counter() - start, 1e-4) / steps
        return steps
