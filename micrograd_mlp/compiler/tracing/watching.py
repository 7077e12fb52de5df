"""Catching a function in the act of looking at a number, which a trace would freeze.

It is stopped at the read itself, so a branch is caught even if no row at hand would take it.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock, get_ident
from typing import Any

from ...engine import Value
from ...engine.checks import users_frame
from ...engine.number_like import NumberLike
from ...engine.recording import paused_threads
from ..refusal import TraceError

_IN_FULL = {"reads .data": "reads a Value's number, by .data, a comparison, if, max, min or print"}


_lock = Lock()
_watchers: dict[int, Callable[[str], None]] = {}  # by thread
_READ_ONLY_TO_CHECK = ("micrograd_mlp.compiler", "micrograd_mlp.losses")


def tell_watcher(use: str) -> None:
    """Report a use of a Value that leaves no node behind, if this thread is being watched."""
    if watcher := _watchers.get(get_ident()):
        watcher(use)


def _telling(use: str, function: Any) -> Callable[..., Any]:
    def told(*arguments: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")  # noqa: SLF001
        if not caller.startswith(_READ_ONLY_TO_CHECK):
            tell_watcher(use)
        return function(*arguments)

    return told


def _telling_property(name: str) -> property:
    plain = vars(NumberLike)[name]
    return property(_telling(f"reads .{name}", plain.fget), _telling(f"sets .{name}", plain.fset))


_PLAIN = {name: getattr(Value, name) for name in ("data", "grad", "backward", "__reduce__")}
_WATCHED = {
    "data": _telling_property("data"),
    "grad": _telling_property("grad"),
    "backward": _telling("calls backward()", Value.backward),
    "__reduce__": _telling("copies a Value", Value.__reduce__),
}


def _install(accessors: dict[str, Any]) -> None:
    """The engine knows nothing of watching: its accessors are wrapped only during a trace."""
    for name, accessor in accessors.items():
        setattr(Value, name, accessor)


class _Caught(BaseException):
    """Ends the traced function at once. Its own `except Exception` does not stop this."""


@contextmanager
def watching() -> Iterator[None]:
    """Raise `TraceError` if this thread uses a Value as anything but an operand."""
    thread, offences = get_ident(), []

    def catch(use: str) -> None:
        _, frame = users_frame()
        where = frame and f" ({os.path.basename(frame.f_code.co_filename)}, line {frame.f_lineno})"
        offences.append(f"it {_IN_FULL.get(use, use)}{where or ''}")
        raise _Caught

    with _lock:
        outer, _watchers[thread] = _watchers.get(thread), catch
        _install(_WATCHED)
    try:
        yield
    except _Caught, Exception:
        if not offences:
            raise
    finally:
        with _lock:
            del _watchers[thread]
            _watchers.update({thread: outer} if outer else {})
            _install(_WATCHED if _watchers else _PLAIN)
    if offences:
        raise TraceError(offences[0])


@contextmanager
def recording() -> Iterator[None]:
    """Record the graph, even if the caller is inside `no_grad`."""
    thread = get_ident()
    pauses = paused_threads.count(thread)
    for _ in range(pauses):
        paused_threads.remove(thread)
    try:
        yield
    finally:
        paused_threads.extend([thread] * pauses)


def _staying_watched(method: Any) -> Callable[..., Any]:
    def watched(*operands: Any) -> Any:
        result = method(*operands)
        return WatchedFloat(result) if type(result) is float else result

    return watched


def _told(method: Any) -> Callable[..., Any]:
    def told(*operands: Any) -> Any:
        tell_watcher("compares an input, or looks it up")
        return method(*operands)

    return told


class WatchedInput(Value):
    """Stands in for a float. It stays watched in a NumPy array, where a `WatchedFloat` does not."""

    __eq__, __hash__ = _told(Value.__eq__), Value.__hash__


class WatchedFloat(float):
    """`==`, sets and dicts go by a float's number but by a Value's identity, and never complain.

    So a function that is written for floats also gets a run on these, which do.
    """

    __eq__, __ne__, __hash__ = map(_told, (float.__eq__, float.__ne__, float.__hash__))

    __add__ = __radd__ = _staying_watched(float.__add__)
    __mul__ = __rmul__ = _staying_watched(float.__mul__)
    __sub__, __rsub__ = map(_staying_watched, (float.__sub__, float.__rsub__))
    __truediv__, __rtruediv__ = map(_staying_watched, (float.__truediv__, float.__rtruediv__))
    __pow__, __rpow__ = _staying_watched(float.__pow__), _staying_watched(float.__rpow__)
    __neg__, __pos__, __abs__ = map(_staying_watched, (float.__neg__, float.__pos__, float.__abs__))
