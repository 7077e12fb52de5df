"""Backpropagation: visit each node once, from the result back to the leaves."""

from operator import attrgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .value import Value

# Ordinary numbers, but each is one object, so that a reader of the graph can recognise it.
UNKNOWN = float("0")  # the gradient of a Value that no pass has reached yet
START = float("1")  # the gradient of the result: it changes one for one with itself

_when_made = attrgetter("serial")


def backward(result: "Value") -> None:
    """Find how `result` changes with each Value that it was computed from.

    Leaves add the answer to their `.grad`, so zero them between passes. Nodes start afresh.
    """
    nodes = computed_nodes(result)
    for node in nodes:
        node._grad = 0.0
    result._grad = START if nodes else result._grad + START  # a leaf adds up

    # A node may pass its gradient on only when all that use it have given it their share. Those
    # were all computed after it, so going from the youngest to the oldest is enough.
    for node in reversed(nodes):
        node.pass_back()


def computed_nodes(result: Value, skip: set[Value] | None = None) -> list[Value]:
    """`result` and every node behind it, without the leaves, in the order they were computed.

    The search does not enter the nodes in `skip`, and adds to it those that it finds.
    """
    nodes: list[Value] = []
    to_visit = [] if result.op is None else [result]
    seen = set() if skip is None else skip
    while to_visit:  # no recursion, so no limit on depth
        node = to_visit.pop()
        nodes.append(node)
        for operand in node.depends_on:
            if type(operand) is not float and operand.op is not None and operand not in seen:
                seen.add(operand)
                to_visit.append(operand)
    nodes.sort(key=_when_made)
    return nodes
