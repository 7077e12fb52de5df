"""Reading the evidence: what a graph, or a network on its data, shows without any training."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine import Value
from ...engine.ops import ADD
from ...graph.text import printable
from ...nn import Module, blueprint
from ...nn.parameter import Parameter
from ...tables import Array
from ...training import History
from ...training.predicting import outputs
from ...training.scores import Scores, score
from ...training.task import LOSSES, Task
from . import data_checks, graph_checks, layer_checks
from .evidence import Evidence, LayerEvidence
from .finding import Finding
from .remedy import copy_with, layers_in

# A graph is built for as many rows as these many edges allow.
_EDGES_FOR_A_GLANCE, _EDGES_FOR_A_SEARCH = 6_000, 200_000
_HAS_LEARNT, _NEARLY_PERFECT = 0.5, 0.1  # shares of the error of the best constant answer


def examine_graph(
    result: Value, parameters: Iterable[Value], variables: Mapping[Value, str]
) -> Iterator[Finding]:
    """What the graph behind `result` shows. It ought to depend on all the `parameters`."""
    evidence, names = Evidence(result, variables), _named(parameters, variables)
    if broken := list(graph_checks.not_finite(evidence)):
        yield from broken  # no other measurement means anything then
        return
    yield from faults_in_graph(evidence, names)
    yield from graph_checks.stale_gradients(evidence, names, None)
    error = _error_left_by_gradient(evidence)
    yield from faults_in_layers(evidence, error)
    if evidence.passes and not _has_learnt(evidence, error, _NEARLY_PERFECT):
        X = np.array([one.firings[0].z.xs_held for one in evidence.layers[0].passes])
        yield from data_checks.unscaled_inputs(X)


def examine_network(task: Task, backend: str = "auto", excuses: bool = True) -> Iterator[Finding]:
    """What the task's network shows on its rows, with the weights that it has now.

    With `excuses`, a good score excuses the dead and saturated units that good networks have too.
    """
    parameters = task.net.parameters()
    is_ours = blueprint(task.net) is not None
    found = outputs(task.net, task.X) if is_ours else np.zeros((1, 1))
    broken_rows = np.flatnonzero(~np.isfinite(found).all(axis=1))[:1]
    # Our own networks and losses are wired rightly, so there a graph is searched only for a reason.
    is_plain = is_ours and task.loss in LOSSES.values()
    search = not is_plain or broken_rows.size > 0 or any(p.grad for p in parameters)
    count = (_EDGES_FOR_A_SEARCH if search else _EDGES_FOR_A_GLANCE) // (len(parameters) + 100)
    rows = np.linspace(0, len(task.X) - 1, min(len(task.X), max(count, 1 if is_ours else 32)))
    sample = task.rows(np.union1d(rows.astype(np.intp), broken_rows))
    total: Any = sum(map(task.sample_loss, sample.X.tolist(), sample.targets.tolist(), strict=True))
    evidence = Evidence(total / len(sample.X))
    if search:
        if broken := list(graph_checks.not_finite(evidence)):
            yield from broken
            return
        names = parameter_names(task)
        yield from faults_in_graph(evidence, names)
        yield from graph_checks.stale_gradients(evidence, names, task)
    if is_ours:
        evidence.layers = list(_on_every_row(evidence.layers, task))
    scores = score(task if is_plain else sample, backend)
    yield from faults_with_data(evidence, task, scores, excuses)


def examine_run(run: History, weights: Array, excuses: bool = True) -> list[Finding]:
    """What a copy of a run's network shows with these weights, in the units of its training."""
    net: Any = copy_with(run.net, weights)
    task = replace(run.task, net=net)
    if run.scaling:
        net = net if net.is_as_drawn() else copy_with(net, run.scaling.unfold(weights))
        task = replace(run.scaling.of_task(task), net=net, loss=task.loss)
    return list(examine_network(task, run.measuring_backend, excuses))


def faults_in_graph(evidence: Evidence, names: Mapping[Value, str]) -> Iterator[Finding]:
    """Mistakes in the code that built a graph, which are wrong however well it does."""
    yield from graph_checks.double_softmax(evidence)
    yield from graph_checks.disconnected(evidence, names)


def faults_with_data(
    evidence: Evidence, task: Task, scores: Scores | None, excuses: bool = True
) -> Iterator[Finding]:
    """The faults of the data and of the layers, with each cause before what it leads to."""
    error = _error_left(scores) if scores else _error_left_by_gradient(evidence)
    error = error if excuses else 1.0
    causes: list[Finding] = []
    if not _has_learnt(evidence, error, _NEARLY_PERFECT):
        causes += data_checks.unreachable_targets(task)
        causes += data_checks.unscaled_inputs(task.X, task.input_names)
        causes += data_checks.unscaled_targets(task)
    causes += faults_in_layers(evidence, error)
    yield from causes
    if scores and evidence.passes and _is_trained(evidence):  # a fresh one may do so by chance
        yield from (f.as_symptom() if causes else f for f in data_checks.one_answer(scores))


def faults_in_layers(evidence: Evidence, error: float) -> Iterator[Finding]:
    """`error` is a share of the error of the best constant answer."""
    has_learnt = _has_learnt(evidence, error, _HAS_LEARNT)
    for layer in evidence.layers:
        yield from layer_checks.linear_collapse(layer)
        yield from layer_checks.symmetric_weights(layer, has_learnt)
        if not _has_learnt(evidence, error, _NEARLY_PERFECT):
            yield from layer_checks.dead_relu(layer, has_learnt)
        if not has_learnt:
            yield from layer_checks.saturated(layer)
    yield from layer_checks.flat_activation(evidence)
    if not has_learnt:
        yield from layer_checks.vanishing_gradient(evidence)


def parameter_names(task: Task) -> dict[Value, str]:
    """A name for each parameter of the task's network."""
    known = {p: name for name, p in getattr(task.net, "named_parameters", list)()}
    return _named(task.net.parameters(), known)


def stand_in_for(net: Any) -> Any:
    """Calling a user's own Module may move its counters and generators, so call a copy's."""
    if isinstance(net, Module) and blueprint(net) is None:
        with suppress(TypeError):  # it holds something that cannot be copied
            return copy.deepcopy(net, {id(p): p for p in net.parameters()})
    return net


def _on_every_row(layers: list[LayerEvidence], task: Task) -> Iterator[LayerEvidence]:
    """The graph has a few rows. A network of ours can be run on them all, a layer at a time."""
    net: Any = task.net
    if [len(layer.units) for layer in layers] != list(map(len, net.grid())):
        yield from layers  # the loss does not use every unit
        return
    x = task.X
    for seen, layer in zip(layers, layers_in(net), strict=True):
        yield replace(seen, z=x @ seen.weights[:, :-1].T + seen.weights[:, -1])
        if seen is not layers[-1]:
            x = outputs(layer, x)


def _has_learnt(evidence: Evidence, error: float, limit: float) -> bool:
    return error < limit and _is_trained(evidence)  # or else any success is luck


def _is_trained(evidence: Evidence) -> bool:
    """Whether half of the biases have left their starting 0."""
    ends = {firing.z.parameters[-1] for one in evidence.passes for firing in one.firings}
    biases = [bias.data for bias in ends if isinstance(bias, Parameter)]
    return biases.count(0) <= len(biases) / 2


def _error_left(scores: Scores) -> float:
    if scores.accuracy is not None and scores.baseline is not None:
        return (1 - scores.accuracy) / (1 - scores.baseline or 1e-9)
    return 1.0 if scores.r2 is None else 1 - scores.r2


def _error_left_by_gradient(evidence: Evidence) -> float:
    """With no targets to go by: the outputs are nearly right if their gradients are small."""
    if not evidence.passes:
        return 1.0
    passes = evidence.layers[-1].passes
    last = [f.z if f.output is None else f.output for one in passes for f in one.firings]
    if evidence.result in last:
        return 0.0  # it is no loss, so nothing says that the network is wrong
    # What one row weighs in the loss, be that a sum or a mean, arrives where the rows are added.
    sums = [node for node in evidence.nodes if node.op is ADD and len(passes) > 1]
    weight = abs(evidence.gradient[sums[-1]]) if sums else 1.0
    size = sum(abs(evidence.gradient[output]) for output in last) / len(passes) / (weight or 1)
    return size / 0.6  # a guess of one half gets a gradient of about this size


def _named(parameters: Iterable[Value], known: Mapping[Value, str]) -> dict[Value, str]:
    listed = list(parameters) if isinstance(parameters, Iterable) else [None]
    if not all(isinstance(p, Value) for p in listed):
        raise TypeError("parameters must be Values, as net.parameters() gives them")
    names = (known.get(p) or p.label or f"parameter {i}" for i, p in enumerate(listed, 1))
    return dict(zip(listed, map(printable, names), strict=True))
