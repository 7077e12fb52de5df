"""How much to train for one frame."""

from collections.abc import Callable
from time import perf_counter

from .settings import PACES

_FRAME = 0.030  # seconds, which leaves 30 frames a second some slack
_LONGEST_WAIT = 0.5  # a page that was away for longer does not catch up


class Pacer:
    def __init__(self) -> None:
        self._owed = 1.0  # so that Train answers at once
        self._seconds, self._steps = _FRAME, 1  # what the last training took
        self._room = _FRAME / 2  # what the picture and the trip leave of a frame

    def train(self, advance: Callable[[int], None], pace: str, seconds: float, done: int) -> int:
        """Take the steps that are due, `seconds` after the last call, or as many as fit a frame."""
        seconds = min(max(seconds, 1e-3), _LONGEST_WAIT)
        self._owed += PACES[pace] * seconds
        left = min(max(_FRAME - (seconds - self._seconds), _FRAME / 2), _FRAME)
        self._room += (left - self._room) / 4
        affordable = self._steps * self._room / self._seconds
        # The start of a run is where most happens, so even the fastest pace works up to speed.
        steps = int(min(self._owed, max(1, min(affordable, 10 + done / 4))))
        self._owed = min(self._owed - steps, 1.0)
        if steps:
            start = perf_counter()
            advance(steps)
            self._seconds, self._steps = max(perf_counter() - start, 1e-4), steps
        return steps
