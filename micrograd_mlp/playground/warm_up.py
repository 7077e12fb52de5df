"""Native code takes half a second to compile. A thread does that, while NumPy goes on training."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from functools import cache
from importlib.util import find_spec

from ..training import Trainer
from ..training.not_finite import DivergedError


class WarmUp:
    """Has a copy of the trainer compile, so that the trainer finds the code ready."""

    def __init__(self, trainer: Trainer) -> None:
        self._backend: Future[str] | None = None
        if find_spec("llvmlite"):  # Pyodide has none, nor any threads
            self._backend = _compiler().submit(_quickest_backend, deepcopy(trainer))

    @property
    def backend(self) -> str:
        """The quickest that is ready."""
        return self._backend.result() if self._backend and self._backend.done() else "numpy"

    def __del__(self) -> None:
        if self._backend:
            self._backend.cancel()  # the learner has moved on


def _quickest_backend(trainer: Trainer) -> str:
    trainer.backend = "compiled"
    with suppress(DivergedError):
        trainer.run(1)
    return trainer.history.backend


@cache
def _compiler() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max_workers=1)
