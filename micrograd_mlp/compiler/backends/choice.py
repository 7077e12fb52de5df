"""Choosing a backend.

"auto" estimates from the job alone, never from a clock or from what is compiled already. The
backends round differently in the last bit, and the same call has to give the same bits each time.
"""

from importlib import import_module

from ...extras import how_to_install
from ..ir.program import Program, Stage
from .machine import Machine
from .numpy_machine import NumpyMachine

BACKENDS = ("auto", "scalar", "numpy", "native")
_LONGEST_NATIVE = 20_000  # instructions, which take about ten seconds that Ctrl-C cannot cut short

# What NumPy spends beyond native code, in seconds. Only their rough size matters.
_PER_INPUT = 0.7e-9  # where rows come from main memory
_PER_CALL = 0.4e-6
_PER_ELEMENT = 0.25e-9
_PER_MULTIPLICATION = 0.005e-9


def check_backend(backend: str) -> None:
    """Refuse a backend that is unknown, or not installed."""
    if not isinstance(backend, str) or backend not in BACKENDS:
        raise ValueError(f"unknown backend {backend!r}: use one of {', '.join(BACKENDS)}")
    if backend == "native" and not _native_works():
        raise ValueError(how_to_install("backend='native'", "llvmlite", "native"))


def machine_for(
    backend: str, program: Program, rows: int, batches: int = 1, update: Program | None = None
) -> Machine:
    """A machine for running `program` on this many batches, of this many rows each."""
    fits = len(program.instructions) <= _LONGEST_NATIVE
    if backend == "auto":
        is_quicker = _native_gain(program, update, rows) * batches > _time_to_compile(program)
        backend = "native" if is_quicker and fits and _native_works() else "numpy"
    if backend == "numpy":
        return NumpyMachine(program, update)
    if not fits:
        raise ValueError(
            f"the program has {len(program.instructions):,} instructions, and the native backend "
            f"takes at most {_LONGEST_NATIVE:,}: use backend='numpy' or 'auto'"
        )
    from .native.backend import NativeMachine

    return NativeMachine(program, update, rows)


def _time_to_compile(program: Program) -> float:
    """In seconds, with the import of llvmlite."""
    large = sum(line.multiplications > 16 for line in program.instructions)
    return 0.07 + 0.018 * large + 0.0005 * len(program.instructions)


def _native_gain(program: Program, update: Program | None, rows: int) -> float:
    """How many seconds less one batch takes in native code."""
    gain = 0.0 if update else _PER_INPUT * rows * sum(i.width for i in program.of_kind("input"))
    for line in program.instructions + (update.instructions if update else []):
        if not line.operands:
            continue
        repeats = rows if line.stage in (Stage.DATA, Stage.ROWS) else 1
        calls = 2 * line.operands[1].width if line.kind == "matmul" and line.detail else 1
        elements = max(
            part.width for part in (line, *line.operands) if part.per_row == line.per_row
        )
        gain += calls * (_PER_CALL + _PER_ELEMENT * elements * (repeats if line.per_row else 1))
        gain += _PER_MULTIPLICATION * line.multiplications * repeats
    return gain


def _native_works() -> bool:
    try:
        import_module(".native.backend", __package__)
    except ImportError, OSError:
        return False
    return True
