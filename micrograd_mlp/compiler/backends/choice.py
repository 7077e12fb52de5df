"""Choosing between NumPy and native code.

The choice is estimated from the job alone, never from a clock or from what is compiled already.
The backends round differently in the last bit, and a call has to give the same bits each time.
"""

from functools import lru_cache
from importlib import import_module

from ...extras import how_to_install
from ..ir.program import Phase, Program
from ..locks import fork_safe_lock
from .machine import Machine
from .numpy_machine import NumpyMachine

BACKENDS = ("auto", "scalar", "numpy", "native", "compiled")
_LONGEST_NATIVE = 20_000  # instructions, which take about ten seconds that Ctrl-C cannot cut short
_SHORTEST_COMPILE = 0.07  # seconds, with the import of llvmlite

# What NumPy spends beyond native code, in seconds. Only their rough size matters.
_PER_INPUT = 0.7e-9  # where rows come from main memory
_PER_CALL = 0.4e-6
_PER_ELEMENT = 0.25e-9
_PER_MULTIPLICATION = 0.005e-9
_PER_UPDATED_PARAMETER = 3e-9

_llvm_in_use = fork_safe_lock()  # it also covers LLVM's own locks, and that of its import


def check_backend(backend: str) -> None:
    """Refuse a backend that is unknown, or cannot run here."""
    if not isinstance(backend, str) or backend not in BACKENDS:
        raise ValueError(f"unknown backend {backend!r}: use one of {', '.join(BACKENDS)}")
    if backend == "native" and (reason := _why_not_native()):
        raise ValueError(reason)


def choose(backend: str, program: Program, rows: int, updates: int = 0) -> str:
    """Which of "numpy" and "native" runs `program` on this many rows: once, or for each update."""
    if backend in ("numpy", "native"):
        return backend
    fits = len(program.instructions) <= _LONGEST_NATIVE
    is_quicker = _native_gain(program, rows, updates) > 0
    return "native" if fits and is_quicker and not _why_not_native() else "numpy"


def new_machine(
    backend: str, program: Program, rows: int, update: Program | None = None
) -> Machine:
    """A machine of the backend that `choose` has named, for batches of this many rows."""
    if backend == "numpy":
        return NumpyMachine(program, update)
    if len(program.instructions) > _LONGEST_NATIVE:
        raise ValueError(
            f"the program has {len(program.instructions):,} instructions, and the native backend "
            f"takes at most {_LONGEST_NATIVE:,}: use backend='numpy' or 'auto'"
        )
    with _llvm_in_use:
        from .native.machine import NativeMachine

        return NativeMachine(program, update, rows)


@lru_cache(maxsize=64)
def _native_gain(program: Program, rows: int, updates: int) -> float:
    """How many seconds less the job takes in native code, with the time to compile it."""
    if updates:
        gain = 12 * _PER_CALL + _PER_UPDATED_PARAMETER * program.parameter_count
    else:
        gain = _PER_INPUT * rows * sum(line.width for line in program.of_kind("input"))
    for line in program.instructions:
        if not line.operands:
            continue
        repeats = rows if line.phase in (Phase.DATA, Phase.ROWS) else 1
        calls = 2 * line.operands[1].width if line.is_in_order else 1
        elements = max(
            part.width for part in (line, *line.operands) if part.per_row == line.per_row
        )
        gain += calls * (_PER_CALL + _PER_ELEMENT * elements * (repeats if line.per_row else 1))
        gain += _PER_MULTIPLICATION * line.multiplications * repeats
    large = sum(line.multiplications > 16 for line in program.instructions)
    compiling = _SHORTEST_COMPILE + 0.018 * large + 0.0005 * len(program.instructions)
    return gain * max(updates, 1) - compiling


def _why_not_native() -> str:
    """Empty if native code can run."""
    try:
        with _llvm_in_use:
            import_module(".native.machine", __package__)
    except ModuleNotFoundError:
        return how_to_install("backend='native'", "llvmlite", "native")
    except (ImportError, OSError) as error:
        return f"backend='native' cannot use the llvmlite that is installed: {error}"
    return ""
