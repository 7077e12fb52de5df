"""What can go wrong in any graph, network or not."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ...engine import Value
from ...graph.formulas import atom, formula
from ...graph.text import number, printable
from ...nn.parameter import Parameter
from ...training.task import Task
from .evidence import Evidence
from .finding import Finding
from .layer_checks import listing


def not_finite(evidence: Evidence) -> Iterator[Finding]:
    """The first place where a value, or failing that a gradient, stops being finite."""
    if not evidence.nodes and not math.isfinite(evidence.result.data):
        yield Finding("not-finite", "this leaf", f"it is {evidence.result.data}", "clean data")
    for node in evidence.nodes:
        for operand, was in zip(node.operands, node.held, strict=True):
            if not math.isfinite(was) and isinstance(operand, Value):
                fact = f"it is {number(was)} before any operation"
                advice = "clean data; for a weight, fresh weights and a lower lr"
                yield Finding("not-finite", evidence.name(operand), fact, advice)
                return
        if not math.isfinite(node.out):
            fact = f"{_arithmetic(node)} gives {number(node.out)}, the first such result"
            advice = "keeping the operands in this op's range, as with x + 1e-12 or a lower lr"
            yield Finding("not-finite", evidence.name(node), fact, advice)
            return
    if all(math.isfinite(evidence.gradient[leaf]) for leaf in evidence.leaves):
        return
    for node in reversed(evidence.nodes):
        for index, operand in enumerate(node.operands):
            if node.op and not math.isfinite(evidence.gradient.get(operand, 0)):
                slope = node.slopes[index] or 0.0
                if not math.isfinite(slope * evidence.gradient[node]):
                    fact = f"{_arithmetic(node)} is finite, but its slope there is {number(slope)}"
                    advice = "keeping the operand off that point, as with x + 1e-12"
                    yield Finding("not-finite", evidence.name(node), fact, advice)
                    return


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
    stale: list[Any] = [leaf for leaf in holding if leaf.grad_at_update not in (0, leaf.grad)]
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


def _holds(leaf: Value, evidence: Evidence, times: int) -> bool:
    return math.isclose(leaf.grad, times * evidence.gradient[leaf], rel_tol=1e-6, abs_tol=1e-12)


def disconnected(evidence: Evidence, names: Mapping[Value, str]) -> Iterator[Finding]:
    unreached = [name for parameter, name in names.items() if parameter not in evidence.gradient]
    where = listing(unreached)
    if not names and evidence.result.op is None:
        where = "the whole graph"
    for stage in [] if names else evidence.stages:
        if stage.passes and (missing := stage.passes[0].layer.width - len(stage.units)):
            where = f"{stage.where} ({missing} of its units)"
    if where:
        yield Finding(
            "disconnected",
            where,
            "no path leads from there to the result, so the gradient is always 0",
            "using every output, and looking for a .data or no_grad() that cuts the graph",
        )
