"""What counts as a number, and the warning for a result that has stopped being one."""

import inspect
import math
import reprlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from types import FrameType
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
    if type(number) is not int and not is_number(number):
        raise TypeError(f"{what} must be a real number, but got {describe(number)}{_hint(number)}")
    try:
        return float(number)
    except OverflowError:
        raise ValueError(f"{what} must fit in a float, whose limit is about 1.8e308") from None


def _hint(not_a_number: object) -> str:
    if hasattr(not_a_number, "requires_grad"):
        return "; turn a PyTorch tensor into numbers with .tolist()"
    return "; its number is in .data" if hasattr(not_a_number, "backward") else ""


def describe(anything: object) -> str:
    """Its type and a short form of its content, for an error message."""
    return f"{type(anything).__name__} {reprlib.repr(anything)}" if anything is not None else "None"


def users_frame() -> tuple[int, FrameType | None]:
    """The nearest caller outside this package, and its `stacklevel` for our own caller."""
    level, frame = 0, inspect.currentframe()
    while frame and str(frame.f_globals.get("__package__")).partition(".")[0] == "micrograd_mlp":
        level, frame = level + 1, frame.f_back
    return level, frame


def warn_if_newly_not_finite(op: Op, numbers: Sequence[float], out: float) -> None:
    """Warn at the op that makes an inf or a nan, and not at each one that passes it on."""
    passed_on = math.isnan if math.isnan(out) else math.isinf
    if math.isfinite(out) or _is_quiet.get() or any(map(passed_on, numbers)):
        return
    operands = reprlib.repr(list(numbers))[1:-1]
    warnings.warn(f"{op.name}({operands}) gives {out}", RuntimeWarning, stacklevel=users_frame()[0])


@contextmanager
def quietly() -> Iterator[None]:
    """Without that warning, in this thread alone. Python's own filters are shared by all."""
    before = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(before)
