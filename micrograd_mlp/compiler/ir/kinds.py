"""One row's scalar graph as a list of operations, each marked with its kind.

Two nodes are of one kind if they apply the same op to operands of the same kinds. Neither can
then depend on the other, so all of a kind can be computed at once. On the way, a chain such as
`a + b + c` becomes one operation, and a hand-written `w1*x1 + w2*x2` becomes a `dot`.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from ...engine import Value, ops
from ...engine.op import Op
from .row_graph import RowGraph


@dataclass(frozen=True, eq=False)
class Kind:
    per_row: bool


class Operation(NamedTuple):
    """A dot's operands are `(weights, inputs, bias)`. A fold has any number, all of one kind."""

    kind: Kind
    op: Op
    operands: tuple[Any, ...]
    is_fold: bool = False


_NUMBER, _OLDER_VALUE = Kind(False), Kind(False)


class Kinds:
    """`operations` has one for each node of the graph, or chain of nodes, operands first."""

    def __init__(self, graph: RowGraph, in_order: bool) -> None:
        self.operations: dict[Any, Operation] = {}
        self._graph, self._in_order = graph, in_order
        self._kinds: dict[Any, Kind] = {}
        self._known: dict[Hashable, Kind] = {}
        self._last_inputs: tuple[Any, frozenset[Kind]] = None, frozenset()
        for row in graph.inputs:
            self._kinds.update(dict.fromkeys(row, Kind(True)))

        nodes = graph.nodes
        links = self._links(nodes)
        inside_a_chain = set(links.values())
        for node in nodes:
            if node.op is ops.DOT:
                self._add_dot(node, node.parameters[:-1], node.xs, node.parameters[-1])
            elif node in inside_a_chain:
                continue
            elif node in links:
                self._add_chain(node, links)
            else:
                self._add(node, node.op, node.operands)

    def _is_private(self, operand: Any, op: Op) -> bool:
        """Whether it is a node of `op` that only one other uses."""
        return self._graph.uses.get(operand) == 1 and operand.op is op

    def _links(self, nodes: list[Any]) -> dict[Any, Any]:
        """For each node of a chain, the node before it, or None."""
        links: dict[Any, Any] = {}
        for node in reversed(nodes):
            # A maximum splits its gradient pair by pair, so it folds only where none arrives.
            if node.op is ops.DETACH and self._is_private(node.operands[0], ops.MAXIMUM):
                links[node.operands[0]] = None
            if node in links or (node.op is ops.ADD and not self._in_order):
                earlier = (v for v in node.operands if self._is_private(v, node.op))
                links[node] = before = next(earlier, None)
                if before is not None:
                    links[before] = None
        return links

    def _add_chain(self, end: Any, links: dict[Any, Any]) -> None:
        terms, node = [], end
        while (before := links[node]) is not None:
            left, right = node.operands
            terms.append(right if left is before else left)
            node = before
        terms = [*node.operands, *reversed(terms)]
        if len(terms) > 2 and end.op is ops.ADD and type(terms[0]) is float and terms[0] == 0:
            del terms[0]  # where the built-in `sum` starts

        parts: list[Any] = []
        for kind, run in groupby(terms, self._kind_of):
            alike = list(run)
            parts += alike if len(alike) == 1 or kind is _NUMBER else [self._fold(end.op, alike)]
        total = parts[0]
        for part in parts[1:]:
            total = self._add(object(), end.op, (total, part))
        self._record(end, self.operations.pop(total))

    def _fold(self, op: Op, terms: list[Any]) -> object:
        if op is ops.ADD and all(self._is_private(term, ops.MUL) for term in terms):
            left, right = zip(*(self.operations.pop(term).operands for term in terms), strict=True)
            return self._add_dot(object(), left, right, 0.0)
        kind = self._kind(("fold", op, len(terms)), [self._kind_of(terms[0])])
        return self._record(object(), Operation(kind, op, tuple(terms), is_fold=True))

    def _add_dot(self, node: object, weights: Any, inputs: Any, bias: Any) -> object:
        if inputs is not self._last_inputs[0]:  # a layer shares its inputs
            self._last_inputs = inputs, self._kinds_among(inputs)
        sides = [self._kinds_among(weights), self._last_inputs[1]]
        varies = [any(kind.per_row for kind in side) for side in sides]
        if varies == [True, False]:
            weights, inputs, sides = inputs, weights, sides[::-1]
        kinds = [self._kind_of(bias)]
        kind = self._kind((ops.DOT, len(inputs), *sides), kinds, per_row=any(varies))
        return self._record(node, Operation(kind, ops.DOT, (weights, inputs, bias)))

    def _add(self, node: object, op: Op, operands: tuple[Any, ...]) -> object:
        # Squares are kept apart from other powers, since they need only a product.
        exponent = operands[1] if op is ops.POW and operands[1].__class__ is float else None
        key = op, exponent if exponent in (2, 3, 4) else None
        kind = self._kind(key, [self._kind_of(operand) for operand in operands])
        return self._record(node, Operation(kind, op, operands))

    def _record(self, node: object, operation: Operation) -> object:
        self.operations[node], self._kinds[node] = operation, operation.kind
        return node

    def _kind(self, key: Hashable, operands: list[Kind], per_row: bool = False) -> Kind:
        per_row = per_row or any(operand.per_row for operand in operands)
        return self._known.setdefault((key, *operands), Kind(per_row))

    def _kinds_among(self, operands: Sequence[Any]) -> frozenset[Kind]:
        """Leaving out those of parameters and numbers."""
        return frozenset(filter(None, map(self._kinds.get, operands)))

    def _kind_of(self, operand: Any) -> Kind:
        if operand in self._kinds:
            return self._kinds[operand]
        is_older = isinstance(operand, Value) and operand.serial < self._graph.start
        return _OLDER_VALUE if is_older else _NUMBER
