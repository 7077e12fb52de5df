"""Which Values of a graph get a box: all of them, or those nearest to some point."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import Constant
from micrograd_mlp.engine.ops import DOT
from micrograd_mlp.graph.structure import open_sum

from .graph import Graph


def operands_of(node: Value) -> Sequence[Value]:
    """The operands that get a box. A weighted sum's come term by term, after any bias."""
    if node.op is not DOT:
        return node.inputs
    terms, bias, _ = open_sum(node)
    return [*([] if bias is None else [bias]), *(v for t in terms for v in (t.weight, t.input))]


def everything(graph: Graph) -> list[Value]:
    """Each Value of the graph, once."""
    values = (v for node in graph.nodes for v in (node, *operands_of(node)))
    return list(dict.fromkeys([*graph.results, *values]))


def nearest(graph: Graph, around: Value | None, radius: int) -> Iterator[Value]:
    """The Values within `radius` edges of `around`, or of the results, nearest first."""
    users = defaultdict(list)
    if around is not None:
        for node in graph.nodes:
            for operand in node.operands:
                if type(operand) is not float:
                    users[operand].append(node)
        if around not in users and around not in graph.results:
            raise ValueError(f"around= must be part of the graph, and {around!r} is not")
    found = list(graph.results) if around is None else [around]
    distance = dict.fromkeys(found, 0)
    for value in found:  # the list grows as we go
        yield value
        if distance[value] < radius:
            # One user comes first, since it is a leaf's user that remembers its number.
            for neighbour in (*users[value][:1], *operands_of(value), *users[value][1:]):
                if neighbour not in distance:
                    distance[neighbour] = distance[value] + 1
                    found.append(neighbour)


def with_constants(values: Sequence[Value]) -> list[Value]:
    """The values and their operations' constants, which take no more room than saying "…"."""
    operands = (v for node in values if node.op is not DOT for v in node.inputs)
    return list(dict.fromkeys([*values, *(v for v in operands if isinstance(v, Constant))]))
