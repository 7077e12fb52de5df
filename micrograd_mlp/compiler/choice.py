"""Choosing a backend.

"auto" estimates from the job alone, never from a clock or from what is compiled already. The
backends round differently in the last bit, and the same call has to give the same bits each time.
"""

from __future__ import annotations

from importlib.util import find_spec

from ..extras import how_to_install
from .machine import Machine
from .numpy_backend import NumpyMachine
from .program import Program

BACKENDS = ("auto", "scalar", "numpy", "native")


def check_backend(backend: str) -> None:
    """Refuse a backend that is unknown, or not installed."""
    if not isinstance(backend, str) or backend not in BACKENDS:
        raise ValueError(f"unknown backend {backend!r}: use one of {', '.join(BACKENDS)}")
    if backend == "native" and not find_spec("llvmlite"):
        raise ValueError(how_to_install("backend='native'", "llvmlite", "native"))


def machine_for(
    backend: str, program: Program, rows: int, batches: int = 1, update: Program | None = None
) -> Machine:
    """A machine for running `program` on this many batches, of this many rows each."""
    return NumpyMachine(program, update)
