"""Tracing a network only when that is needed, and only if that is known or said to be safe.

One of our own networks keeps its traces while its `blueprint` stands, and shares their programs
with others of its shape. All of it goes with the last such network. Anything else is run again.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from .. import losses
from ..engine import Value
from ..engine.checks import quietly
from ..engine.custom import CustomOp
from ..nn import Module, Network, blueprint
from ..tables import Array
from .backends.choice import check_backend
from .fallback import PlainValues, TraceError, fall_back, for_users_code
from .ir.rounding import is_set_by_hand
from .tracing.trace import Programs, Trace, rows_to_explain
from .tracing.tracer import Tracer

type Loss = Callable[..., Value]

_OUR_LOSSES = [getattr(losses, name) for name in losses.__all__]
_MOST_TRACES = 8  # for one network


class _Kept:
    """What stays true of a network while its blueprint does."""

    def __init__(self, net: Network, blueprint: Hashable) -> None:
        self.blueprint, grid = blueprint, net.grid()
        self.shape = tuple(
            (layer[0].activation, *[(len(n.w), n.b is None) for n in layer]) for layer in grid
        )
        self.values: list[Value] = []
        """Layer by layer, the weights and then the biases."""
        for layer in grid:
            self.values += [w for neuron in layer for w in neuron.w]
            self.values += [neuron.b for neuron in layer if neuron.b is not None]
        self.traces: dict[Hashable, Trace] = {}


_kept: WeakKeyDictionary[Module, _Kept] = WeakKeyDictionary()
_programs: WeakValueDictionary[Hashable, Programs] = WeakValueDictionary()


class TracedNetwork:
    """`function` applies `net` to a row of each table, and then `loss` unless that is None."""

    def __init__(
        self,
        net: Module,
        loss: Loss | None,
        function: Callable[..., list[Any]],
        tables: Sequence[Array],
        structure: Hashable,
    ) -> None:
        self._net, self._loss, self._blueprint = net, loss, structure
        is_pure = structure is not None and is_pure_loss(loss)
        # Code that treats one class apart shows it only on rows of two classes.
        other = 0 if is_pure else (tables[-1] != tables[-1][0]).any(axis=1).argmax()
        self._examples = [table[:1] if is_pure else table[[0, other]] for table in tables]
        self._tracer = Tracer(function, loss is not None, takes_floats=True, is_pure=is_pure)
        self._is_kept = is_pure and "parameters" not in vars(net)
        self.trace = self._kept_trace(net) if self._is_kept else self._new_trace()

    def is_stale(self) -> bool:
        """Whether more has changed than the numbers of the trace's parameters."""
        if blueprint(self._net) != self._blueprint:
            return True
        if self._is_kept and not self.trace.programs.has_users_ops:
            return "parameters" in vars(self._net)
        try:  # a run goes on rounding as it began, so that cutting it up changes no bit
            return self._new_trace(self.trace.programs.in_order) is not self.trace
        except TraceError:
            return True

    def evaluate(self, backend: str, tables: Sequence[Array]) -> Array:
        """The function's results, of shape (rows, results)."""
        results = self.trace.evaluate(backend, tables)
        for row in rows_to_explain(results):
            self._tracer.function(*[table[row].tolist() for table in tables])
        return results

    def _trainable(self) -> list[Value] | None:
        return None if self._loss is None else list(dict.fromkeys(self._net.parameters()))

    def _new_trace(self, in_order: bool | None = None) -> Trace:
        with quietly():  # a row that gives inf or nan is explained when it is evaluated
            return self._tracer.trace(self._examples, self._trainable(), in_order=in_order)

    def _kept_trace(self, net: Any) -> Trace:
        kept = _kept.get(net)
        if kept is None or kept.blueprint != self._blueprint:
            kept = _kept[net] = _Kept(net, self._blueprint)
        widths = [table.shape[1] for table in self._examples]
        job = self._loss, *widths, is_set_by_hand(kept.values)
        if (trace := kept.traces.get(job)) is None:
            trace = self._trace_by_shape(kept.values, (kept.shape, job))
            if len(kept.traces) >= _MOST_TRACES:
                kept.traces.clear()
            if not trace.programs.has_users_ops:  # their formulas may read a variable
                kept.traces[job] = trace
        return trace

    def _trace_by_shape(self, values: list[Value], shape: Hashable) -> Trace:
        if programs := _programs.get(shape):
            trainable = self._trainable()
            if trainable is None or len(trainable) == len(values) == len({*values} & {*trainable}):
                return Trace(programs, values, trainable)
        trace = self._new_trace()
        if trace.parameters == values and not trace.programs.has_users_ops:
            _programs[shape] = trace.programs
        return trace


def trace_network(
    net: Module,
    loss: Loss | None,
    function: Callable[..., list[Any]],
    tables: Sequence[Array],
    backend: str,
) -> TracedNetwork | PlainValues:
    """A `TracedNetwork`, unless `backend` means plain Values for this network and this loss."""
    check_backend(backend)
    if backend == "scalar":
        return PlainValues()
    structure = blueprint(net)
    if backend == "auto" and (structure is None or not is_pure_loss(loss)):
        return for_users_code("the network" if structure is None else "the loss")
    try:
        return TracedNetwork(net, loss, function, tables, structure)
    except TraceError as error:
        return fall_back(backend, error)


def is_pure_loss(loss: Loss | None) -> bool:
    """Whether it is known to do the same for every row: it is ours, or an op from `define_op`."""
    is_ours = loss is None or loss in _OUR_LOSSES or getattr(loss, "is_pure", False)
    return is_ours or isinstance(loss, CustomOp)
