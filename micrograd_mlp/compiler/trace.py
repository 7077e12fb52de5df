"""Running a function once, on one row, to learn the program that does the same for every row."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine import Value
from ..engine.checks import as_float
from ..engine.value import clock
from ..tables import Array
from .grouping import Grouping
from .lowering import forward_program, gradient_program
from .program import Program
from .randomness import no_draws
from .refusal import TraceError
from .watching import recording, watching


@dataclass(frozen=True)
class Trace:
    """What a function computes. Both programs read the numbers of `parameters`, in that order."""

    parameters: list[Value]
    forward: Program
    gradient: Program | None

    def numbers(self) -> Array:
        """The parameter vector, from the Values as they are now."""
        return np.array([parameter._data for parameter in self.parameters], dtype=float)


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
        with recording(), warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # the real run will give them
            if self.trusted:
                return self._trace_row([table[0].tolist() for table in tables])
            with no_draws(self.function):
                first, last = [self._trace_row([t[i].tolist() for t in tables]) for i in (0, -1)]
        if not _same(first, last):
            raise TraceError("it does something different each time it is called")
        return first

    def _trace_row(self, rows: list[list[float]]) -> Trace:
        start = next(clock)
        inputs = [[Value(number) for number in row] for row in rows]
        try:
            with self._watching(start if self.takes_floats else None):
                results = self.function(*map(list, inputs))
        except TraceError:
            raise
        except Exception as error:
            if not self.takes_floats:
                raise
            self.function(*rows)  # if this fails too, the fault is the function's own
            raise TraceError(f"it needs its inputs as plain numbers ({error})") from error

        outputs = [y if isinstance(y, Value) else as_float(y, "a result") for y in results]
        trainable = None if self.trainable is None else set(self.trainable)
        with self._watching():  # a user's op runs its formulas here
            grouping = Grouping(inputs, outputs, start, trainable)
            parameters, grouped = grouping.parameters, grouping.program
            if self.trainable is not None and len(parameters) < len(self.trainable):
                parameters = list(dict.fromkeys([*parameters, *self.trainable]))  # they still decay
                grouped.parameter_count = len(parameters)
            gradient = gradient_program(grouped) if self.gradient else None
            return Trace(parameters, forward_program(grouped), gradient)

    def _watching(self, floats_from: int | None = None) -> Any:
        return nullcontext() if self.trusted else watching(floats_from)


def _same(a: Trace, b: Trace) -> bool:
    def content(program: Program | None) -> Any:
        constants = program and [np.array(c.detail).tobytes() for c in program.of_kind("constant")]
        return program and (program.structure(), constants)

    programs = [(content(trace.forward), content(trace.gradient)) for trace in (a, b)]
    return programs[0] == programs[1] and all(map(operator.is_, a.parameters, b.parameters))
