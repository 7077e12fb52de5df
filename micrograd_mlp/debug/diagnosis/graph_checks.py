"""What can go wrong in any graph, network or not."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ...engine import Value
from ...engine.functions import softmax_parts
from ...engine.ops import DOT
from ...graph.formulas import atom, formula
from ...graph.text import number, printable
from ...losses import loss_of
from ...nn.parameter import Parameter
from ...training.not_finite import first_not_finite
from ...training.task import Task
from .evidence import Evidence
from .finding import Finding, listing


def not_finite(evidence: Evidence) -> Iterator[Finding]:
    """The first place where a value, or failing that a gradient, stops being finite."""
    result = evidence.result
    if not evidence.nodes and not math.isfinite(result.data):
        yield Finding("not-finite", "this leaf", f"it is {result.data}", "clean data")
    if math.isfinite(sum(node.out for node in evidence.nodes)) and all(
        math.isfinite(evidence.gradient[leaf]) for leaf in evidence.leaves
    ):
        return
    if (found := first_not_finite(result)) is None:
        return
    node, is_slope = found
    given = [
        (v, was) for v, was in zip(node.inputs, node.held, strict=True) if not math.isfinite(was)
    ]
    if given:
        node, fact = given[0][0], f"it is {number(given[0][1])} before any operation"
        advice = "clean data; for a weight, fresh weights and a lower lr"
    elif is_slope:
        slope = next(slope for slope in node.slopes if slope and not math.isfinite(slope))
        fact = f"{_arithmetic(node)} is finite, but its slope there is {number(slope)}"
        advice = "keeping the operand off that point, as with x + 1e-12"
    else:
        fact = f"{_arithmetic(node)} gives {number(node.out)}, the first such result"
        advice = "keeping the operands in this op's range, as with x + 1e-12 or a lower lr"
    yield Finding("not-finite", evidence.name(node), fact, advice)


def _arithmetic(node: Value) -> str:
    assert node.op is not None
    worked = formula(node.op, [atom(number(was)) for was in node.held])
    return f"the op {printable(node.op.name)}, in {printable(worked, 80)},"


def stale_gradients(
    evidence: Evidence, names: Mapping[Value, str], task: Task | None
) -> Iterator[Finding]:
    """`.grad` holds more than the last backward pass. `task` is None for the user's own graph."""
    leaves = [leaf for leaf in evidence.leaves if isinstance(leaf, Parameter)] or evidence.leaves
    holding = [leaf for leaf in leaves if leaf.grad and math.isfinite(leaf.grad)]
    stale: list[Any] = list(filter(was_never_cleared, holding))
    if not stale and evidence.result.starts_pass:
        stale = [leaf for leaf in holding if not _holds(leaf, evidence, 1)]
    elif not stale and holding and task is not None:
        largest = max(holding, key=lambda leaf: abs(leaf.grad))
        times = round(min(abs(largest.grad / (evidence.gradient[largest] or math.inf)), 1e9))
        # The user's loss may be a sum, or half of one, where ours is a mean. That is no fault.
        rows, nout = len(task.X), task.nout
        innocent = {rows} | ({rows / 2, nout, rows * nout, rows * nout / 2} - {2})
        if times >= 2 and times not in innocent:
            stale = holding if all(_holds(leaf, evidence, times) for leaf in holding) else []
    if stale:
        called = [names.get(leaf) or evidence.name(leaf) for leaf in stale]
        yield Finding(
            "stale-gradients",
            listing(called),
            f"the .grad of {called[0]} is {number(stale[0].grad)}, but one backward pass gives "
            f"{number(evidence.gradient[stale[0]])}: backward has added to an earlier pass",
            "zero_grad() before each backward()",
        )


def was_never_cleared(leaf: Value) -> bool:
    """Whether `backward` has added to a `.grad` that an update had already used."""
    return leaf.grad_at_update not in (0, leaf.grad) and math.isfinite(leaf.grad)


def _holds(leaf: Value, evidence: Evidence, times: int) -> bool:
    return math.isclose(leaf.grad, times * evidence.gradient[leaf], rel_tol=1e-6, abs_tol=1e-12)


def disconnected(evidence: Evidence, names: Mapping[Value, str]) -> Iterator[Finding]:
    unreached = [name for parameter, name in names.items() if parameter not in evidence.gradient]
    where = listing(unreached)
    if not names and evidence.result.op is None:
        where = "the whole graph"
    for layer in [] if names else evidence.layers:
        if layer.passes and (missing := layer.passes[0].layer.width - len(layer.units)):
            where = f"{layer.where} ({missing} of its units)"
    if where:
        yield Finding(
            "disconnected",
            where,
            "no path leads from there to the result, so the gradient is always 0",
            "using every output, and looking for a .data or no_grad() that cuts the graph",
        )


def double_softmax(evidence: Evidence) -> Iterator[Finding]:
    """The scores that go into every softmax are probabilities already."""
    made = [tag.outputs[0] if (tag := loss_of(node)) else node for node in evidence.nodes]
    softmaxes = {parts.total: parts for parts in map(softmax_parts, made) if parts}
    rows = [[shifted.inputs[0] for shifted in parts.logits] for parts in softmaxes.values()]
    if rows and all(map(_are_probabilities, rows)):
        shown = listing([number(score.out, 3) for score in rows[0]])
        yield Finding(
            "double-softmax",
            "the loss",
            f"its scores, {shown}, are probabilities already, and it takes their softmax again, "
            "so even a perfect answer looks unsure",
            "giving cross_entropy the scores from before your exp and division, or softmax(scores)",
        )


def _are_probabilities(scores: list[Value]) -> bool:
    are_computed = all(score.op not in (None, DOT) and score.out >= 0 for score in scores)
    return are_computed and math.isclose(sum(score.out for score in scores), 1, rel_tol=1e-6)
