"""`batched`: a function of one row, run over a whole table."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..engine import Value, dot
from ..engine.checks import describe, is_number
from ..engine.functions import as_sequence, as_value
from ..engine.recording import require_gradients
from ..engine.value import clock
from ..tables import Array, as_table
from .backends.choice import check_backend, choose
from .fallback import TraceError, fall_back
from .ir.program import Program
from .tracing.stand_ins import IdentityError, InputValue
from .tracing.trace import Trace, rows_to_explain
from .tracing.tracer import Tracer
from .tracing.watching import watching


class Batched:
    """What `batched` returns."""

    def __init__(self, function: Callable[[list[Value]], Any], backend: str) -> None:
        if not callable(function):
            raise TypeError(f"batched takes a function of one row, but got {describe(function)}")
        check_backend(backend)
        self.function, self._asked_for = function, backend
        self.backend = backend
        """What ran the last call."""
        self.backend_reason = ""
        """Why "auto" had to use plain Values for it, if it had to."""
        self._warned_of: set[str] = set()
        self._forward, self._backward = Tracer(self._results, False), Tracer(self._mean, True)

    def __call__(self, X: Any) -> Array:
        """The result for each row: of shape (n,), or (n, k) if the function gives a list."""
        table = as_table(X, finite=False)
        traced = self._trace(self._forward, table)
        results = self._evaluate(traced, table) if isinstance(traced, Trace) else _as_array(traced)
        return results[:, 0] if results.shape[1] == 1 else results

    def backward(self, X: Any) -> float:
        """The mean of all results. Its gradient is added to `.grad` of the Values they use."""
        require_gradients("backward")
        table = as_table(X, finite=False)
        traced = self._trace(self._backward, table)
        if not isinstance(traced, Trace):
            return _backward_on_plain_values(traced, len(table))
        backend = choose(self._asked_for, traced.programs.gradient, len(table))
        mean, gradient = traced.differentiate(backend, [table], len(table))
        if not math.isfinite(mean):
            self._evaluate(traced, table)
        self.backend = backend
        _add_gradients(traced.parameters, gradient.tolist())
        return mean

    def program(self, X: Any, gradient: bool = False) -> Program:
        """What a call on `X` runs, or with `gradient` what `backward` runs. Print it."""
        trace = (self._backward if gradient else self._forward).trace([as_table(X, finite=False)])
        return trace.programs.gradient if gradient else trace.programs.forward

    def _trace(self, tracer: Tracer, table: Array) -> Trace | Iterator[list[Value]]:
        """The trace, or else each row's results on plain Values. No row is run twice."""
        self.backend, self.backend_reason = "scalar", ""
        first: list[list[Value]] = []
        try:
            if self._asked_for != "scalar":
                return tracer.trace([table], results=first)
            with watching(next(clock)):  # only to refuse == between Values, as the others do
                first.append(tracer.function(_as_values(table[0])))
        except IdentityError as error:
            raise TypeError(f"batched cannot run this function: {error}") from error
        except TraceError as error:
            plain = fall_back(self._asked_for, error)
            if plain.reason not in self._warned_of:
                self._warned_of.add(plain.reason)
                plain.warn()
            self.backend_reason = plain.reason
        others = (tracer.function(_as_values(row)) for row in table[len(first) :])
        return chain(first[: len(table)], others)

    def _evaluate(self, trace: Trace, table: Array) -> Array:
        self.backend = choose(self._asked_for, trace.programs.forward, len(table))
        results = trace.evaluate(self.backend, [table])
        for row in rows_to_explain(results):
            self._results(_as_values(table[row]))
        return results

    def _results(self, row: list[Value]) -> list[Value]:
        given = self.function(row)
        if isinstance(given, Value) or is_number(given):
            given = [given]
        if not (results := as_sequence(given, "the function's result, if it is not one Value,")):
            raise ValueError("the function must give at least one result for a row")
        return [as_value(result, "the function's result") for result in results]

    def _mean(self, row: list[Value]) -> list[Value]:
        first, *others = self._results(row)
        return [sum(others, first) / (1 + len(others)) if others else first]

    def __reduce__(self) -> tuple[Any, ...]:
        return Batched, (self.function, self._asked_for)  # without its traces

    def __repr__(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        return f"batched({name}, backend={self._asked_for!r})"


def batched(function: Callable[[list[Value]], Any], backend: str = "auto") -> Batched:
    """Run a function of one row, given as a list of Values, over many rows at once.

    backend: "scalar" (plain Values), "numpy", "native", or "compiled" for the quicker of those two.
    "auto" is "compiled", or plain Values for a function that is seen to read or draw a number.

    The function has to be pure: the same arithmetic for every row, and no state of its own.

    >>> a = Value(3.0)
    >>> f = batched(lambda row: (a * row[0] - row[1]) ** 2)
    >>> f([[1, 2], [2, 3]])
    array([1., 9.])
    >>> f.backward([[1, 2], [2, 3]]), a.grad
    (5.0, 7.0)
    """
    return Batched(function, backend)


def _as_values(row: Array) -> list[Value]:
    return list(map(InputValue, row.tolist()))


def _as_array(rows: Iterator[list[Value]]) -> Array:
    results = [[y.data for y in row] for row in rows]
    if len(lengths := set(map(len, results))) > 1:
        raise ValueError(f"each row must give as many results, but got {sorted(lengths)}")
    return np.array(results)


def _backward_on_plain_values(rows: Iterator[list[Value]], count: int) -> float:
    total = 0.0
    for (result,) in rows:
        (result / count).backward()
        total += result.data
    return total / count


def _add_gradients(parameters: Sequence[Value], gradients: list[float]) -> None:
    computed = {}
    for parameter, gradient in zip(parameters, gradients, strict=True):
        if parameter.op is None:
            parameter.grad += gradient
        else:
            computed[parameter] = gradient
    if computed:  # before the trace: the engine takes their gradients the rest of the way
        dot(list(computed), list(computed.values())).backward()
