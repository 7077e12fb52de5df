"""`Recorder`: a `History` for a training loop of one's own."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...engine import Value
from ...engine.backward import computed_nodes
from ...engine.checks import as_float
from ...engine.shares import gradients
from ...graph.structure import layer_passes
from ...nn import Module
from ...nn.vectors import ParameterVector
from ...tables import Array
from ...training import History
from ...training.options import Options
from ...training.task import Loss, make_task
from .graph_checks import was_never_cleared

_EPOCHS_WATCHED = 6  # a slip in a loop shows at once, so later epochs cost next to nothing


class WatchedEpoch(NamedTuple):
    """What one turn of a hand-written loop did."""

    before: Array
    step: Array
    grads: Array
    """What `.grad` held at its end."""
    gradient: Array | None
    """The gradient of the loss that was recorded, if that was a Value."""
    ran_backward: bool
    added_to_old_grads: bool
    reused_a_graph: bool


@dataclass(repr=False, kw_only=True)
class LoopHistory(History):
    """The History of a hand-written loop, whose `options` are unknown."""

    watched: list[WatchedEpoch] = field(default_factory=list, compare=False)


class Recorder:
    """Watches a training loop of your own, for `plot_history`, `replay` and `diagnose`.

    Make it before the loop. `loss` is as in `fit`, and scores the network at the end.

    >>> from micrograd_mlp import Neuron
    >>> from micrograd_mlp.debug import diagnose
    >>> net = Neuron(1, "linear", seed=0)
    >>> recorder = Recorder(net, [[1], [2]], [3, 5])
    >>> for epoch in range(10):
    ...     loss = ((net([1]) - 3) ** 2 + (net([2]) - 5) ** 2) / 2
    ...     net.zero_grad()
    ...     loss.backward()
    ...     for p in net.parameters():
    ...         p.data += 0.1 * p.grad
    ...     recorder.record(loss)
    >>> diagnose(recorder.history)[0].kind
    'wrong-sign'
    """

    def __init__(
        self, net: Module, X: Any, y: Any, *, loss: str | Loss = "auto", snapshots: int = 60
    ) -> None:
        task = make_task(net, X, y, loss, check_range=False, afresh=True)
        options = Options(loss=loss, snapshots=snapshots)
        self.history = LoopHistory.begin(task, options, backend="your own loop")
        """The record so far."""
        self._vector = ParameterVector(list(dict.fromkeys(net.parameters())))
        self._last_record = 0  # as a serial number, to tell which nodes are older

    def record(self, loss: Value | float) -> None:
        """Call this once an epoch, after the update. Given the Value itself, it can see more."""
        number = loss.data if isinstance(loss, Value) else as_float(loss, "the loss")
        history, weights = self.history, self._vector.read()
        if isinstance(loss, Value) and np.isfinite(history.weights).all():
            history.graph = loss  # after a nan, the graph that made it says more than the latest
        if history.epochs < _EPOCHS_WATCHED:
            history.watched.append(self._watch(loss, history.weights, weights))
            self._last_record = Value(0.0).serial
        history.weights = weights
        history.record([number], lambda _: weights)

    def _watch(self, loss: Value | float, before: Array, after: Array) -> WatchedEpoch:
        parameters = self._vector.values
        grads, added = (
            np.array([p.grad for p in parameters]),
            any(map(was_never_cleared, parameters)),
        )
        if not isinstance(loss, Value) or loss.op is None:
            return WatchedEpoch(
                before, after - before, grads, None, bool(grads.any()), added, False
            )
        found, nodes = gradients(loss), computed_nodes(loss)
        gradient = np.array([found.get(p, 0.0) for p in parameters])
        # A penalty on the weights may be new each time, so go by the layers where there are any.
        own = set(parameters)
        forward = [one.firings[-1].z for one in layer_passes(nodes)]
        forward = forward or [node for node in nodes if not own.isdisjoint(node.operands)]
        is_old = bool(forward) and forward[-1].serial < self._last_record
        ran_backward = any(node.reached for node in forward) or bool(grads.any())
        return WatchedEpoch(before, after - before, grads, gradient, ran_backward, added, is_old)
