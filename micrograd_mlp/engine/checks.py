"""What counts as a number, and the warning for a result that has stopped being one."""

import inspect
import math
import reprlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import Any

from .op import Op

_is_quiet = ContextVar("is_quiet", default=False)


def is_number(candidate: Any) -> bool:
    """Whether this is one real number, from Python or from NumPy."""
    if isinstance(candidate, (float, int, Real)):
        return True
    kind = getattr(getattr(candidate, "dtype", None), "kind", None)
    return kind in ("b", "i", "u", "f") and candidate.ndim == 0


def as_float(number: Any, what: str = "a Value") -> float:
    """`number` as a plain float, or an error that says what it is instead."""
    if type(number) is float:
        return number
    if not is_number(number):
        hint = "; its number is in .data" if hasattr(number, "backward") else ""
        raise TypeError(f"{what} must be a real number, but got {describe(number)}{hint}")
    try:
        return float(number)
    except OverflowError:
        raise ValueError(f"{what} must fit in a float, whose limit is about 1.8e308") from None


def describe(anything: object) -> str:
    """Its type and a short form of its content, for an error message."""
    return f"{type(anything).__name__} {reprlib.repr(anything)}" if anything is not None else "None"


def warn_if_newly_not_finite(op: Op, numbers: Sequence[float], out: float) -> None:
    """Warn at the op that makes an inf or a nan, and not at each one that passes it on."""
    passed_on = math.isnan if math.isnan(out) else math.isinf
    if math.isfinite(out) or _is_quiet.get() or any(map(passed_on, numbers)):
        return
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__", "") in _OUR_PACKAGES:
        level, frame = level + 1, frame.f_back
    operands = reprlib.repr(list(numbers))[1:-1]
    warnings.warn(f"{op.name}({operands}) gives {out}", RuntimeWarning, stacklevel=level)


@contextmanager
def quietly() -> Iterator[None]:
    """Without that warning, in this thread alone. Python's own filters are shared by all."""
    before = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(before)


_OUR_PACKAGES = ("micrograd_mlp", "micrograd_mlp.engine", "micrograd_mlp.nn")
