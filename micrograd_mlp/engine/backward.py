"""Backpropagation: the chain rule, applied to every edge from the result back to the leaves."""

from math import isfinite
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from . import ieee
from .ops import DOT, FLOATS
from .recording import tell_watcher, watchers

if TYPE_CHECKING:
    from .value import Value

START = 1.0
"""The result's own gradient. The node where a pass began holds this very object."""

_BY_AGE = attrgetter("_serial")


def backward(result: Value) -> None:
    """Find how `result` changes with each Value that it was computed from.

    Leaves add the answer to their `.grad`. The nodes in between start afresh each time.
    """
    if watchers:
        tell_watcher("calls backward()")
    nodes = computed_nodes(result)
    for node in nodes:
        node._grad = 0.0
    result._grad = START if nodes else result._grad + START

    # Youngest first: by the time we reach a node, all that use it have given it their share.
    for node in reversed(nodes):
        op: Any = node.op
        if not op.simple:
            (_pass_back_through_sum if op is DOT else _pass_back)(node)
            continue
        # The rest is `_pass_back`, written out for one operand and for two: it is twice as fast.
        a, b = node._left, node._right
        try:
            if op.fixed_slopes:
                slope_a, slope_b = op.fixed_slopes
            elif node._right_was is None:
                slope_a = op.derivatives[0](FLOATS, node._left_was, node._out)
                if op.gate and not slope_a:
                    continue
            else:
                rule_a, rule_b = op.derivatives
                if a is not None:
                    slope_a = rule_a(FLOATS, node._left_was, node._right_was, node._out)
                if b is not None:
                    slope_b = rule_b(FLOATS, node._left_was, node._right_was, node._out)
        except ieee.FLOAT_ERRORS:
            _pass_back(node)
            continue
        if a is not None:
            a._grad += node._grad * slope_a
        if b is not None:
            b._grad += node._grad * slope_b


def _pass_back(node: Any) -> None:
    """The chain rule: each operand gains the node's gradient times the local derivative."""
    op, numbers = node.op, node._numbers
    for index, operand in enumerate(node._operands):
        if type(operand) is not float:
            local = ieee.slope(op, index, numbers)
            if local is not None and (local or not op.gate):
                operand._grad += node._grad * local


def _pass_back_through_sum(node: Value) -> None:
    """The same for a neuron's weighted sum, where nearly all of a network's edges are."""
    upstream = node._grad
    if upstream == 0 and isfinite(node._out):
        return  # only zeros would be added, as behind every inactive ReLU
    for w, x, w_was, x_was in zip(node._left, node._right, node._left_was, node._right_was):  # noqa: B905
        w._grad += upstream * x_was
        x._grad += upstream * w_was
    node._left[-1]._grad += upstream


def computed_nodes(result: Value, skip: set[Value] | None = None) -> list[Value]:
    """`result` and every node behind it, without the leaves, in the order they were computed.

    A node is always younger than its operands, so each comes after all that it depends on.
    The search does not enter the nodes in `skip`, and adds to it those that it finds.
    """
    if result.op is None:
        return []
    nodes: list[Any] = [result]
    seen = set() if skip is None else skip
    last_inputs = None
    for node in nodes:  # the list grows as we go: no recursion, so no limit on depth
        a, b = node._left, node._right
        if node.op.wide:
            for side in (a,) if b is last_inputs else (a, b):  # a layer shares its inputs
                if not seen.issuperset(side):  # and a batch its weights
                    new = {v for v in side if type(v) is not float} - seen
                    seen |= new
                    nodes += [v for v in new if v.op]
            last_inputs = b
            continue
        if a is not None and a.op is not None and a not in seen:
            seen.add(a)
            nodes.append(a)
        if b is not None and b.op is not None and b not in seen:
            seen.add(b)
            nodes.append(b)
    nodes.sort(key=_BY_AGE)
    return nodes
