"""Tracing a network only when that is needed, and only if that is known or said to be safe.

One of our own networks keeps its traces while its `blueprint` stands. Their programs, which are
small and hold no weight, also serve later networks of its shape. Any other code is run again.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

from .. import losses
from ..engine import Value
from ..engine.checks import quietly
from ..engine.custom import CustomOp
from ..nn import Module, Network, blueprint
from ..nn.vectors import ParameterVector
from ..tables import Array
from .backends.choice import check_backend
from .fallback import PlainValues, TraceError, fall_back, for_users_code
from .ir.rounding import is_set_by_hand
from .tracing.trace import Programs, Trace, rows_to_explain
from .tracing.tracer import Tracer

type Loss = Callable[..., Value]

_OUR_LOSSES = [getattr(losses, name) for name in losses.__all__]
_MOST_TRACES = 8  # for one network
_MOST_SHAPES = 64


class _Kept:
    """What stays true of a network while its blueprint does."""

    def __init__(self, net: Network, blueprint: Hashable) -> None:
        self.traces: dict[Hashable, Trace] = {}
        self.blueprint, grid = blueprint, net.grid()
        self.shape = tuple(
            (layer[0].activation, *[(len(n.w), n.b is None) for n in layer]) for layer in grid
        )
        self.values: list[Value] = []
        """Layer by layer, the weights and then the biases."""
        for layer in grid:
            self.values += chain(*[neuron.w for neuron in layer])
            self.values += [neuron.b for neuron in layer if neuron.b is not None]
        self.vector = ParameterVector(self.values)

    def forget(self) -> None:
        traces, self.traces = self.traces, {}
        for trace in traces.values():
            trace.programs.drop_machines()

    __del__ = forget


_kept: WeakKeyDictionary[Module, _Kept] = WeakKeyDictionary()
_programs: dict[Hashable, Programs] = {}


class TracedNetwork:
    """`function` applies `net` to a row of each table, and then `loss` unless that is None.

    It gives the loss alone if it `trains`. Otherwise it gives any loss, and then the outputs.
    """

    def __init__(
        self,
        net: Module,
        loss: Loss | None,
        function: Callable[..., list[Any]],
        tables: Sequence[Array],
        structure: Hashable,
        trains: bool,
    ) -> None:
        self._net, self._loss, self._blueprint, self._trains = net, loss, structure, trains
        is_pure = structure is not None and is_pure_loss(loss)
        # Code that treats one class apart shows it only on rows of two classes.
        other = 0 if is_pure else (tables[-1] != tables[-1][0]).any(axis=1).argmax()
        self._examples = [table[:1] if is_pure else table[[0, other]] for table in tables]
        self._tracer = Tracer(function, trains, takes_floats=True, is_pure=is_pure)
        self._is_kept = is_pure and _is_all_built_in(net, loss)
        self.trace = self._kept_trace(net) if self._is_kept else self._new_trace()

    def is_stale(self) -> bool:
        """Whether more has changed than the numbers of the trace's parameters."""
        if blueprint(self._net) != self._blueprint:
            return True
        if self._is_kept:
            return not _is_all_built_in(self._net, self._loss)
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

    def _new_trace(self, in_order: bool | None = None) -> Trace:
        trainable = list(dict.fromkeys(self._net.parameters())) if self._trains else None
        with quietly():  # a row that gives inf or nan is explained when it is evaluated
            return self._tracer.trace(self._examples, trainable, in_order=in_order)

    def _kept_trace(self, net: Any) -> Trace:
        kept = _kept.get(net)
        if kept is None or kept.blueprint != self._blueprint:
            kept = _kept[net] = _Kept(net, self._blueprint)
        widths = [table.shape[1] for table in self._examples]
        job = self._loss, self._trains, *widths, is_set_by_hand(kept.values)
        if (trace := kept.traces.get(job)) is None:
            if len(kept.traces) >= _MOST_TRACES:
                kept.forget()
            trace = kept.traces[job] = self._trace_by_shape(kept, (kept.shape, job))
        return trace

    def _trace_by_shape(self, kept: _Kept, shape: Hashable) -> Trace:
        trainable = self._net.parameters() if self._trains else None
        is_unshared = trainable is None or len(trainable) == len(kept.values)
        if not (is_unshared and (programs := _programs.get(shape))):
            with quietly():
                programs, parameters = self._tracer.trace_once(self._examples, trainable)
            if parameters != kept.values:
                return Trace(programs, ParameterVector(parameters), trainable)
            if len(_programs) >= _MOST_SHAPES:
                _programs.clear()
            _programs[shape] = programs
        return Trace(programs, kept.vector, trainable)


def trace_network(
    net: Module,
    loss: Loss | None,
    function: Callable[..., list[Any]],
    tables: Sequence[Array],
    backend: str,
    trains: bool = False,
) -> TracedNetwork | PlainValues:
    """A `TracedNetwork`, unless `backend` means plain Values for this network and this loss."""
    check_backend(backend)
    if backend == "scalar":
        return PlainValues()
    structure = blueprint(net)
    if backend == "auto" and (structure is None or not is_pure_loss(loss)):
        return for_users_code("the network" if structure is None else "the loss")
    try:
        return TracedNetwork(net, loss, function, tables, structure, trains)
    except TraceError as error:
        return fall_back(backend, error)


def _is_all_built_in(net: Any, loss: Loss | None) -> bool:
    """Of a pure pair. An op's formula may read a variable, and an attribute may add a parameter."""
    if loss is None:
        return not any(layer[0].activation.function for layer in net.grid())
    return bool(net.holds_only_weights()) and not isinstance(loss, CustomOp)


def is_pure_loss(loss: Loss | None) -> bool:
    """Whether it is known to do the same for every row: it is ours, or an op from `define_op`."""
    is_ours = loss is None or loss in _OUR_LOSSES or getattr(loss, "is_pure", False)
    return is_ours or isinstance(loss, CustomOp)
