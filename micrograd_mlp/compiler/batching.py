"""`batched`: a function of one row, run over a whole table."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine import Value, dot
from ..engine.checks import describe, is_number
from ..engine.functions import as_sequence, as_value
from ..engine.recording import require_gradients
from ..tables import Array, as_table
from .backends.choice import check_backend, machine_for
from .ir.program import Program
from .refusal import TraceError, fall_back
from .tracing.trace import Trace, Tracer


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

    def __call__(self, X: Any) -> Array:
        """The result for each row: of shape (n,), or (n, k) if the function gives a list."""
        table = as_table(X, finite=False)
        if trace := self._trace(Tracer(self._results), table):
            results = self._evaluate(trace, table)
        else:
            results = self._on_plain_values(table)
        return results[:, 0] if results.shape[1] == 1 else results

    def backward(self, X: Any) -> float:
        """The mean of all results. Its gradient is added to `.grad` of the Values they use."""
        require_gradients("backward")
        table = as_table(X, finite=False)
        trace = self._trace(Tracer(self._mean, gradient=True), table)
        if trace is None or trace.gradient is None:
            return self._backward_on_plain_values(table)
        machine = machine_for(self._asked_for, trace.gradient, len(table))
        machine.load(trace.numbers())
        mean = np.empty(1)
        machine.descend([table], None, len(table), mean)
        if not math.isfinite(mean[0]):
            self._evaluate(trace, table)
        self.backend = machine.backend
        _add_gradients(trace.parameters, machine.vectors["gradient"].tolist())
        return float(mean[0])

    def program(self, X: Any, gradient: bool = False) -> Program:
        """What a call on `X` runs, or with `gradient` what `backward` runs. Print it."""
        tracer = Tracer(self._mean if gradient else self._results, gradient)
        trace = tracer.trace(as_table(X, finite=False))
        return trace.gradient or trace.forward

    def _trace(self, tracer: Tracer, table: Array) -> Trace | None:
        self.backend, self.backend_reason = "scalar", ""
        try:
            return None if self._asked_for == "scalar" else tracer.trace(table)
        except TraceError as error:
            if str(error) not in self._warned_of:
                self._warned_of.add(fall_back(self._asked_for, error))
            self.backend_reason = str(error)
            return None

    def _evaluate(self, trace: Trace, table: Array) -> Array:
        machine = machine_for(self._asked_for, trace.forward, len(table))
        machine.load(trace.numbers())
        results, self.backend = machine.evaluate([table]), machine.backend
        for row in rows_to_explain(results):
            self._results(_values(table[row]))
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

    def _on_plain_values(self, table: Array) -> Array:
        results = [[y.data for y in self._results(_values(row))] for row in table]
        if len(lengths := set(map(len, results))) > 1:
            raise ValueError(f"each row must give as many results, but got {sorted(lengths)}")
        return np.array(results)

    def _backward_on_plain_values(self, table: Array) -> float:
        total = 0.0
        for row in table:
            (result,) = self._mean(_values(row))
            (result / len(table)).backward()
            total += result.data
        return total / len(table)

    def __repr__(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        return f"batched({name}, backend={self._asked_for!r})"


def batched(function: Callable[[list[Value]], Any], backend: str = "auto") -> Batched:
    """Run a function of one row, given as a list of Values, over many rows at once.

    backend: "scalar" (plain Values), "numpy", "native", or "auto" for the quickest.

    >>> a = Value(3.0)
    >>> f = batched(lambda row: (a * row[0] - row[1]) ** 2)
    >>> f([[1, 2], [2, 3]])
    array([1., 9.])
    >>> f.backward([[1, 2], [2, 3]]), a.grad
    (5.0, 7.0)
    """
    return Batched(function, backend)


def rows_to_explain(results: Array) -> list[int]:
    """The first row with an inf, and the first with a nan.

    Run again on plain Values, they give the warning or the error that names the cause.
    """
    if np.isfinite([results.min(), results.max()]).all():
        return []
    faults = [test(results).any(axis=1) for test in (np.isinf, np.isnan)]
    return sorted({int(fault.argmax()) for fault in faults if fault.any()})


def _values(row: Array) -> list[Value]:
    return [Value(number) for number in row.tolist()]


def _add_gradients(parameters: list[Value], gradients: list[float]) -> None:
    computed = {}
    for parameter, gradient in zip(parameters, gradients, strict=True):
        if parameter.op is None:
            parameter.grad += gradient
        else:
            computed[parameter] = gradient
    if computed:  # before the trace: the engine takes their gradients the rest of the way
        dot(list(computed), list(computed.values())).backward()
