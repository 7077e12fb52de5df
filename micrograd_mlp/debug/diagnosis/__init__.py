"""Why does it not learn?"""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ...compiler import PlainValuesWarning
from ...engine import Value
from ...engine.ops import ADD
from ...engine.recording import require_gradients
from ...graph.names import caller_variables
from ...graph.text import printable
from ...nn import Module
from ...nn.parameter import Parameter
from ...training import predict
from ...training.task import Loss, Task, make_task
from . import graph_checks, layer_checks
from .evidence import Evidence
from .finding import Finding, Findings

__all__ = ["Finding", "diagnose"]

_EDGES_EXAMINED, _FEWEST_ROWS = 1_000_000, 32  # a large table is sampled, to answer in a second


def diagnose(
    subject: Module | Value,
    X: Any = None,
    y: Any = None,
    *,
    loss: str | Loss = "auto",
    parameters: Iterable[Value] = (),
) -> Findings:
    """Look for what keeps a network from learning. It changes nothing.

    Call `diagnose(net, X, y)`, or `diagnose(value)` on a loss of your own, with the `parameters`
    that it ought to depend on if you want those checked.

    >>> from micrograd_mlp import MLP, datasets
    >>> net = MLP(2, [4, 1], activation="linear", output="sigmoid", seed=0)
    >>> [finding.kind for finding in diagnose(net, *datasets.xor())]
    ['linear-collapse']
    """
    if isinstance(subject, Value) != (X is None) or (X is None) != (y is None):
        raise TypeError("call diagnose(net, X, y), or diagnose(value) for one Value")
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # these become findings
        warnings.simplefilter("ignore", PlainValuesWarning)
        if isinstance(subject, Value):
            return Findings(_in_graph(subject, parameters, caller_variables()))
        require_gradients("diagnose")
        return Findings(_in_network(make_task(subject, X, y, loss), getattr(X, "columns", None)))


def _in_network(task: Task, columns: Iterable[Any] | None) -> Iterator[Finding]:
    net = task.net
    names = _named(
        net.parameters(), {p: name for name, p in getattr(net, "named_parameters", list)()}
    )
    outputs = predict(net, task.X).reshape(len(task.X), -1)
    count = min(len(task.X), max(_FEWEST_ROWS, _EDGES_EXAMINED // (len(names) + 100)))
    rows = np.linspace(0, len(task.X) - 1, count).astype(int)
    sample = task.rows(np.union1d(rows, np.flatnonzero(~np.isfinite(outputs).all(axis=1))[:1]))
    total: Any = sum(
        map(sample.sample_loss, sample.X.tolist(), sample.targets.tolist(), strict=False)
    )
    evidence = Evidence(total / len(sample.X), {})
    labels = _input_names(task.X) if columns is None else [printable(repr(c)) for c in columns]
    unscaled = layer_checks.unscaled_inputs(task.X, labels)
    yield from _in_evidence(evidence, names, _error_left(task, outputs), unscaled, task)


def _in_graph(
    result: Value, parameters: Iterable[Value], variables: Mapping[Value, str]
) -> Iterator[Finding]:
    evidence = Evidence(result, variables)
    names = _named(parameters, variables)
    if not evidence.passes:
        return _in_evidence(evidence, names, 1.0, [], None)
    X = np.array([one.firings[0].z.xs_held for one in evidence.stages[0].passes])
    unscaled = layer_checks.unscaled_inputs(X, _input_names(X))
    return _in_evidence(evidence, names, _error_left_by_pull(evidence), unscaled, None)


def _in_evidence(
    evidence: Evidence,
    names: Mapping[Value, str],
    error_left: float,
    unscaled: Iterable[Finding],
    task: Task | None,
) -> Iterator[Finding]:
    """`error_left` is a share of the error of the best constant answer."""
    if broken := list(graph_checks.not_finite(evidence)):
        yield from broken  # no other measurement means anything then
        return
    # Most biases still at their starting 0: it is untrained, and any success is luck.
    biases = [p.data for p in evidence.leaves if isinstance(p, Parameter) and p.is_bias]
    has_learnt = error_left < 0.5 and biases.count(0) <= len(biases) / 2
    is_nearly_perfect = has_learnt and error_left < 0.1
    yield from graph_checks.disconnected(evidence, names)
    yield from graph_checks.stale_gradients(evidence, names, task)
    for stage in evidence.stages:
        yield from layer_checks.linear_collapse(stage)
        yield from layer_checks.symmetric_weights(stage, has_learnt)
        if not is_nearly_perfect:
            yield from layer_checks.dead_relu(stage, has_learnt)
        if not has_learnt:
            yield from layer_checks.saturated(stage)
    if evidence.stages and not has_learnt:
        yield from layer_checks.vanishing_gradient(evidence.stages)
    if not is_nearly_perfect:
        yield from unscaled


def _error_left(task: Task, outputs: np.ndarray) -> float:
    right = task.is_right(outputs)
    if right is not None:
        commonest = np.unique(task.targets, axis=0, return_counts=True)[1].max() / len(right)
        return 0.0 if right.all() else float((1 - right.mean()) / (1 - commonest))
    if outputs.shape != task.targets.shape:
        return 1.0
    return float(((outputs - task.targets) ** 2).mean() / task.targets.var(axis=0).mean())


def _error_left_by_pull(evidence: Evidence) -> float:
    """With no targets to go by: the outputs are nearly right if the loss hardly pulls at them."""
    passes = evidence.stages[-1].passes
    outputs = [f.z if f.output is None else f.output for one in passes for f in one.firings]
    if evidence.result in outputs:
        return 0.0  # it is no loss, so nothing says that the network is wrong
    # What one row weighs in the loss, be that a sum or a mean, arrives where the rows are added.
    sums = [node for node in evidence.nodes if node.op is ADD and len(passes) > 1]
    weight = abs(evidence.gradient[sums[-1]]) if sums else 1.0
    pull = sum(abs(evidence.gradient[output]) for output in outputs) / len(passes) / (weight or 1)
    return pull / 0.6  # a guess of one half is pulled at by about this much


def _named(parameters: Iterable[Value], known: Mapping[Value, str]) -> dict[Value, str]:
    listed = list(parameters)
    if not all(isinstance(p, Value) for p in listed):
        raise TypeError("parameters must be Values, as net.parameters() gives them")
    names = (p.label or f"parameter {i}" for i, p in enumerate(listed, 1))
    return {p: printable(known.get(p, name)) for p, name in zip(listed, names, strict=True)}


def _input_names(X: np.ndarray) -> list[str]:
    return [f"x{number}" for number in range(1, X.shape[1] + 1)]
