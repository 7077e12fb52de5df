"""Running a function once, on one row, to learn the program that does the same for every row."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine import Value
from ...engine.checks import as_float
from ...engine.functions import as_value
from ...engine.value import clock
from ...tables import Array
from ..ir.grouping import Grouping
from ..ir.lowering import forward_program, gradient_program
from ..ir.program import Program
from ..refusal import TraceError
from .randomness import no_draws
from .watching import WatchedFloat, WatchedInput, recording, tell_watcher, watching


@dataclass(frozen=True)
class Trace:
    """What a function computes. Both programs read the numbers of `parameters`, in that order."""

    parameters: list[Value]
    forward: Program
    gradient: Program | None

    def numbers(self) -> Array:
        """The parameter vector, from the Values as they are now."""
        tell_watcher("reads .data")  # in case this call is itself being traced
        return np.array([parameter.data for parameter in self.parameters], dtype=float)


@dataclass(frozen=True)
class Tracer:
    """`function` takes one row of each table, as a list, and gives a list of results."""

    function: Callable[..., Sequence[Any]]
    gradient: bool = False
    trainable: Sequence[Value] | None = None
    """The parameters. Without this, they are all the Values from before the trace that it uses."""
    takes_floats: bool = False
    """Whether a run on plain Values would hand it floats, where a trace has to hand it Values."""
    trusted: bool = False
    """Whether it is all our own code, which is known to do the same each time."""

    def trace(self, *tables: Array) -> Trace:
        """Raises `TraceError` for a function that one program cannot stand for."""
        first, last = ([table[row].tolist() for table in tables] for row in (0, -1))
        with recording():
            if self.trusted:
                return self._trace_row(first)[0]
            with no_draws(self.function), watching():
                (trace, outputs), (again, _) = self._trace_row(first), self._trace_row(last)
                is_steady = _same(trace, again)
                agrees = not (is_steady and self.takes_floats) or self._gives(outputs, first)
        if not is_steady:
            raise TraceError("it does something different each time it is called")
        if not agrees:
            raise TraceError("it treats Values differently from plain numbers")
        return trace

    def _trace_row(self, rows: list[list[float]]) -> tuple[Trace, list[Value | float]]:
        start = next(clock)
        as_input = WatchedInput if self.takes_floats else Value
        inputs = [[as_input(number) for number in row] for row in rows]
        try:
            results = self.function(*map(list, inputs))
        except Exception as error:
            if not self.takes_floats:
                raise
            self.function(*rows)  # if this fails too, the fault is the function's own
            raise TraceError(f"it needs its inputs as plain numbers ({error})") from error

        outputs = [y if isinstance(y, Value) else as_float(y, "a result") for y in results]
        trainable = None if self.trainable is None else set(self.trainable)
        grouping = Grouping(inputs, outputs, start, trainable)
        parameters, grouped = grouping.parameters, grouping.program
        if self.trainable is not None and len(parameters) < len(self.trainable):
            parameters = list(dict.fromkeys([*parameters, *self.trainable]))  # unused ones decay
            grouped.parameter_count = len(parameters)
        gradient = gradient_program(grouped) if self.gradient else None
        return Trace(parameters, forward_program(grouped), gradient), outputs

    def _gives(self, outputs: list[Value | float], rows: list[list[float]]) -> bool:
        """Whether it gives these outputs for floats too."""
        expected = [as_value(y).data for y in outputs]
        found = [as_value(y).data for y in self.function(*map(list, rows))]
        self.function(*([WatchedFloat(number) for number in row] for row in rows))
        return len(found) == len(expected) and np.allclose(found, expected, 1e-9, equal_nan=True)


def _same(a: Trace, b: Trace) -> bool:
    def content(program: Program | None) -> Any:
        constants = program and [np.array(c.detail).tobytes() for c in program.of_kind("constant")]
        return program and (program.structure(), constants)

    programs = [(content(trace.forward), content(trace.gradient)) for trace in (a, b)]
    return programs[0] == programs[1] and all(
        map(operator.is_, a.parameters, b.parameters, strict=False)
    )
