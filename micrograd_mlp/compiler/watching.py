"""Catching a function in the act of looking at a number, which a trace would freeze.

While a trace runs, `Value`'s attributes are swapped for ones that stop the tracing thread. So the
engine pays nothing at any other time, and a branch is caught even if no row at hand would take it.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..engine import Value
from ..engine.recording import paused_threads
from .refusal import TraceError, is_ours, users_frame

_lock = threading.RLock()

_FORBIDDEN = {
    "backward": "calls backward()",
    "__reduce__": "copies a Value",
}
_READS = {
    "data": "reads a Value's number, with .data, a comparison, `if`, max, min or print",
    "grad": "reads a Value's .grad",
}


class _Caught(BaseException):
    """Ends the traced function at once. Its own `except Exception` does not stop this."""


class _Watch:
    def __init__(self) -> None:
        self.thread = threading.get_ident()
        self.offence = ""

    def guard(
        self, original: Any, deed: str, applies: Callable[..., bool] | None = None
    ) -> Callable[..., Any]:
        def guarded(*arguments: Any) -> Any:
            if threading.get_ident() == self.thread and (applies is None or applies(*arguments)):
                self.offence = self.offence or f"it {deed}{_where()}"
                raise _Caught
            return original(*arguments)

        return guarded


@contextmanager
def watching(floats_from: int | None = None) -> Iterator[None]:
    """Raise `TraceError` if this thread uses a Value as anything but an operand.

    Values from the serial number `floats_from` on may stand for floats. A float is compared and
    looked up by its number, but a Value by its identity, so that is caught too.
    """

    def may_be_float(*values: Any) -> bool:
        is_new = any(isinstance(v, Value) and v._serial >= (floats_from or 0) for v in values)
        return is_new and not is_ours(sys._getframe(2))

    with _lock:
        watch, originals = _Watch(), dict(vars(Value))
        guards: dict[str, Any] = {
            name: watch.guard(originals[name], deed) for name, deed in _FORBIDDEN.items()
        }
        for name, deed in _READS.items():
            read, write = originals[name].fget, originals[name].fset
            guards[name] = property(watch.guard(read, deed), watch.guard(write, f"sets .{name}"))
        if floats_from is not None:
            for name in ("__eq__", "__hash__"):
                guards[name] = watch.guard(originals[name], "compares or looks up", may_be_float)
        try:
            for name, guard in guards.items():
                setattr(Value, name, guard)
            yield
        except (_Caught, Exception):
            if not watch.offence:
                raise
        finally:
            for name in guards:
                setattr(Value, name, originals[name])
    if watch.offence:
        raise TraceError(watch.offence)


@contextmanager
def recording() -> Iterator[None]:
    """Record the graph, even if the caller is inside `no_grad`."""
    thread = threading.get_ident()
    pauses = paused_threads.count(thread)
    for _ in range(pauses):
        paused_threads.remove(thread)
    try:
        yield
    finally:
        paused_threads.extend([thread] * pauses)


def _where() -> str:
    _, frame = users_frame()
    if frame is None:
        return ""
    return f" ({os.path.basename(frame.f_code.co_filename)}, line {frame.f_lineno})"
