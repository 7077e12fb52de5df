"""Catching a function in the act of reading a number, or drawing one, which a trace would freeze.

Python reports the calls to us (`sys.monitoring`), so the engine needs no hooks, and no generator is
touched. The read itself is noticed, so a branch is caught even if no row at hand would take it.
"""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from sys import monitoring
from threading import get_ident
from types import CodeType
from typing import Any

import numpy as np

from ...engine import Value
from ...engine.checks import users_frame
from ...engine.number_like import NumberLike
from ...nn import Layer, Neuron
from ...nn.vectors import ParameterVector
from ..locks import fork_safe_lock
from .stand_ins import is_called_by, refuse_identity

_READS = "reads a Value's number, by .data, a comparison, if, max, min or print"
_data, _grad = vars(NumberLike)["data"], vars(NumberLike)["grad"]
_OFFENCES: dict[CodeType, str] = {
    function.__code__: offence
    for function, offence in [
        (_data.fget, _READS),
        (_data.fset, "sets .data"),
        (_grad.fget, "reads .grad"),
        (_grad.fset, "sets .grad"),
        (Value.backward, "calls backward()"),
        (Value.__reduce__, "copies a Value"),
        (vars(Layer)["weights"].fget, _READS),
        (Neuron.line, _READS),
        (ParameterVector.read, _READS),
        (ParameterVector.stamp, _READS),
    ]
}
_EQUALS = Value.__eq__.__code__
_READ_ONLY_TO_REFUSE = "micrograd_mlp.losses"
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator)


@dataclass
class Watch:
    """What one call did. Values from the serial `start` on are its own."""

    start: int
    offences: list[str] = field(default_factory=list)
    generators: set[object] = field(default_factory=set)
    """Those that it drew from. One that it made itself, from a seed, does no harm."""

    def note(self, offence: str) -> None:
        if not self.offences and (frame := users_frame()[1]):
            file = os.path.basename(frame.f_code.co_filename)
            self.offences.append(f"it {offence} ({file}, line {frame.f_lineno})")


_lock = fork_safe_lock()
_watches: dict[int, list[Watch]] = {}  # by thread; a traced function may trace another


@contextmanager
def watching(start: int) -> Iterator[Watch]:
    """Watch this thread. It goes on as it would unwatched."""
    watch, thread, torch_before = Watch(start), get_ident(), _state_of_torch()
    with _lock:
        if not _watches:
            _listen(True)
        _watches.setdefault(thread, []).append(watch)
    try:
        yield watch
    finally:
        with _lock:
            _watches[thread].pop()
            if not _watches[thread]:
                del _watches[thread]
            if not _watches:
                _listen(False)
    if torch_before and _state_of_torch() != torch_before:
        watch.note("draws random numbers")


def _listen(is_on: bool) -> None:
    tools = {monitoring.get_tool(tool): tool for tool in range(5)}  # the highest that is free
    if (tool := tools.get(__name__)) is None:
        monitoring.use_tool_id(tool := tools[None], __name__)
        monitoring.register_callback(tool, monitoring.events.PY_START, _on_accessor)
        monitoring.register_callback(tool, monitoring.events.CALL, _on_call)
    for code in (*_OFFENCES, _EQUALS):
        monitoring.set_local_events(tool, code, monitoring.events.PY_START * is_on)
    monitoring.set_events(tool, monitoring.events.CALL * is_on)


def _on_accessor(code: CodeType, offset: int) -> None:
    frame = sys._getframe(1)  # noqa: SLF001
    for watch in _watches.get(get_ident(), ()):
        if code is _EQUALS:
            serials = [side.serial for side in frame.f_locals.values() if isinstance(side, Value)]
            if len(serials) == 2 and max(serials) >= watch.start:
                refuse_identity(frame)
        elif not is_called_by(frame, _READ_ONLY_TO_REFUSE):
            watch.note(_OFFENCES[code])


def _on_call(code: CodeType, offset: int, function: Any, first: object) -> object:
    if sys._getframe(1).f_globals.get("__name__", "").startswith("micrograd_mlp."):  # noqa: SLF001
        return monitoring.DISABLE
    for watch in _watches.get(get_ident(), ()):
        function = function.func if isinstance(function, partial) else function
        name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", first)
        if function is os.urandom or (name == "seed" and first is None):
            watch.note("draws random numbers")  # the system's, which seed a new generator
        elif isinstance(owner, _GENERATORS) and hasattr(type(owner), str(name)):
            watch.generators.add(owner)
    return None


def _state_of_torch() -> bytes:
    """PyTorch draws in functions that name no generator."""
    generator = getattr(sys.modules.get("torch"), "default_generator", None)
    return b"" if generator is None else bytes(generator.get_state().numpy())
