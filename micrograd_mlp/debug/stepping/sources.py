"""Which line of a function made each Value, and which variable held it.

The engine records neither. Instead, a trace function reads the engine's clock whenever a new line
begins, and a Value's serial number then tells during which line it was made.
"""

import inspect
import linecache
import sys
from bisect import bisect
from collections.abc import Callable
from pathlib import PurePath
from types import FrameType
from typing import Any, NamedTuple

from ...engine import Value
from ...engine.value import clock
from ...graph.names import variables_in
from ...graph.text import printable

_LIBRARIES = {"micrograd_mlp", "numpy", *sys.stdlib_module_names}


class SourceLine(NamedTuple):
    """A line of the user's code. Its text is empty if Python has not kept it."""

    file: str
    number: int
    text: str

    def __str__(self) -> str:
        place = f"{printable(PurePath(self.file).name)}:{self.number}"
        return f"{place}  {printable(self.text, limit=200)}".rstrip()


class Sources:
    """What was seen while a function ran."""

    def __init__(self) -> None:
        self.variables: dict[Value, str] = {}
        self._depth_of_name: dict[Value, int] = {}
        self._running: list[FrameType] = []
        self._times: list[int] = []
        self._lines: list[SourceLine | None] = [
            None
        ]  # one before the first time, and one after each
        self._known: dict[tuple[str, int], SourceLine] = {}

    def run(self, function: Callable[[], Any]) -> Any:
        """Call `function`, and watch."""
        try:
            inspect.signature(function).bind()
        except TypeError:
            raise TypeError(
                "the Debugger calls its function with no arguments: "
                "write Debugger(lambda: f(x)), or for a network Debugger(lambda: net(x))"
            ) from None
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return function()
        finally:
            sys.settrace(previous)

    def line_of(self, value: Value) -> SourceLine | None:
        """The line that made `value`; None if it was made elsewhere."""
        return self._lines[bisect(self._times, value.serial)]

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        if str(frame.f_globals.get("__name__")).partition(".")[0] in _LIBRARIES:
            return None
        if not self._times:
            self._note_names(variables_in(frame.f_globals))
        self._running.append(frame)
        self._note_line()
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, _: Any) -> Any:
        scope = frame.f_locals
        if event == "return":
            self._note_names(variables_in(scope))
            self._running.pop()
        else:  # lists wait until the end, or a loop that fills one would take quadratic time
            direct = {name: held for name, held in scope.items() if issubclass(type(held), Value)}
            self._note_names(variables_in(direct))
        self._note_line()
        return self._on_event

    def _note_names(self, names: dict[Value, str]) -> None:
        """A Value keeps its first name, unless a caller has one too: `y` over a helper's `out`."""
        depth = len(self._running)
        for value, name in names.items():
            if depth < self._depth_of_name.get(value, sys.maxsize):
                self.variables[value], self._depth_of_name[value] = name, depth

    def _note_line(self) -> None:
        line = None
        if self._running:
            frame = self._running[-1]
            place = frame.f_code.co_filename, frame.f_lineno or 0
            if place not in self._known:
                linecache.checkcache(place[0])
                text = linecache.getline(*place, frame.f_globals)
                self._known[place] = SourceLine(*place, text.strip())
            line = self._known[place]
        self._times.append(next(clock))
        self._lines.append(line)
