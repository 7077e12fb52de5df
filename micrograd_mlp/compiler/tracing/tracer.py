"""Running a function on a row, to learn the program that does the same for every row."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np

from ...engine import Value
from ...engine.checks import as_float, quietly
from ...engine.functions import as_value
from ...engine.recording import paused_threads
from ...engine.value import clock
from ...nn.vectors import ParameterVector
from ...tables import Array
from ..fallback import TraceError
from ..ir.grouping import Grouping
from ..ir.rounding import must_add_in_order
from ..ir.row_graph import RowGraph
from .stand_ins import InputValue, WatchedFloat
from .trace import Programs, Trace
from .watching import Watch, watching


class _Call(NamedTuple):
    graph: RowGraph
    generators: set[object]


class Tracer:
    """`function` takes one row of each table, as a list, and gives a list of results.

    takes_floats: a run on plain Values would hand it floats, where a trace has to hand it Values.
    is_pure: it is known to do the same for every row, so it need not be watched.
    """

    def __init__(
        self,
        function: Callable[..., list[Any]],
        for_gradient: bool,
        takes_floats: bool = False,
        is_pure: bool = False,
    ) -> None:
        self.function, self._for_gradient = function, for_gradient
        self._takes_floats, self._is_pure = takes_floats, is_pure
        self._last: tuple[list[Hashable], Trace] | None = None

    def trace(
        self,
        tables: Sequence[Array],
        trainable: list[Value] | None = None,
        results: list[Any] | None = None,
        in_order: bool | None = None,
    ) -> Trace:
        """The last trace again if it still holds. `TraceError` if no one program can stand for it.

        `results` gains those of the first rows, so that a run on plain Values can go on from there.
        `in_order` says how sums are to round, if that has been decided.
        """
        first, second = ([table[row % len(table)].tolist() for table in tables] for row in (0, 1))
        graph, generators = self._call(first, trainable, results)
        signature = graph.signature(self._for_gradient)
        if in_order is None:
            in_order = must_add_in_order(graph, self._for_gradient)
        key, last = [signature, in_order, *map(id, trainable or ())], self._last
        is_known = last is not None and last[0] == key
        if not self._is_pure and (generators or not is_known):
            again = self._call(second, trainable, results)
            if generators & again.generators:
                raise TraceError("it draws random numbers")
            if again.graph.signature(self._for_gradient) != signature:
                raise TraceError("it does something different each time it is called")
            if self._takes_floats:
                self._require_the_same_on_floats(first, graph)
                self._require_the_same_on_floats(second, again.graph)
        if last is None or not is_known:
            programs, parameters = _grouped(graph, in_order)
            self._last = last = key, Trace(programs, ParameterVector(parameters), trainable)
        return last[1]

    def trace_once(
        self, tables: Sequence[Array], trainable: list[Value] | None
    ) -> tuple[Programs, list[Value]]:
        """The programs of a pure function and their parameters, with nothing kept for comparing."""
        graph = self._call([table[0].tolist() for table in tables], trainable, None).graph
        return _grouped(graph, must_add_in_order(graph, self._for_gradient))

    def _call(
        self, rows: list[list[float]], trainable: list[Value] | None, results: list[Any] | None
    ) -> _Call:
        start = next(clock)
        inputs = [list(map(Value if self._is_pure else InputValue, row)) for row in rows]
        watched = nullcontext(Watch(start)) if self._is_pure else watching(start)
        try:
            with _recording(), watched as watch:
                given = self.function(*map(list, inputs))
        except Exception as error:
            if not self._takes_floats:
                raise
            self.function(*rows)  # if this fails too, the fault is the function's own
            raise TraceError(f"it needs its inputs as plain numbers ({error})") from error
        if results is not None:
            results.append(given)
        if watch.offences:
            raise TraceError(watch.offences[0])
        outputs = [y if isinstance(y, Value) else as_float(y, "a result") for y in given]
        graph = RowGraph(inputs, outputs, start, None if trainable is None else set(trainable))
        return _Call(graph, watch.generators)

    def _require_the_same_on_floats(self, rows: list[list[float]], graph: RowGraph) -> None:
        expected = [as_value(y).data for y in graph.outputs]
        with quietly():
            found = [as_value(y).data for y in self.function(*map(list, rows))]
            self.function(*[list(map(WatchedFloat, row)) for row in rows])
        if len(found) != len(expected) or not np.allclose(found, expected, 1e-9, equal_nan=True):
            raise TraceError("it treats Values differently from plain numbers")


def _grouped(graph: RowGraph, in_order: bool) -> tuple[Programs, list[Value]]:
    grouping = Grouping(graph, in_order)
    return Programs(grouping.program, in_order), grouping.parameters


@contextmanager
def _recording() -> Iterator[None]:
    """Record the graph, even if the caller is inside `no_grad`."""
    thread = get_ident()
    pauses = paused_threads.count(thread)
    for _ in range(pauses):
        paused_threads.remove(thread)
    try:
        yield
    finally:
        paused_threads.extend([thread] * pauses)
