"""One row's scalar graph as a list of steps, each marked with the kind of node that it is.

Two nodes are of one kind if they apply the same op to operands of the same kinds. Neither can
then depend on the other, so all of a kind can be computed at once. On the way, a chain such as
`a + b + c` becomes one step, and a hand-written `w1*x1 + w2*x2` becomes a `dot`.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from math import isnan
from typing import Any, NamedTuple

from ...engine import Value, ops
from ...engine.op import BUILT_IN, Op
from ..refusal import TraceError
from .program import Instruction, Program
from .symbols import COMPARISONS, apply


@dataclass(frozen=True, eq=False)
class Kind:
    per_row: bool


class Step(NamedTuple):
    """A dot's operands are `(weights, inputs, bias)`. A fold has any number, all of one kind."""

    kind: Kind
    op: Op
    operands: tuple[Any, ...]
    is_fold: bool = False


_NUMBER, _OLDER_VALUE = Kind(False), Kind(False)
_MOST_EDGES_BY_HAND = 300


class Steps:
    """`steps` maps each node that the function made to its `Step`, operands first."""

    def __init__(self, inputs: Sequence[list[Value]], outputs: list[Any], start: int) -> None:
        self.steps: dict[Any, Step] = {}
        self._start = start
        self._kinds: dict[Any, Kind] = {}
        self._known: dict[Hashable, Kind] = {}
        self._last_inputs: tuple[Any, frozenset[Kind]] = None, frozenset()
        self._uses = Counter(output for output in outputs if isinstance(output, Value))
        for row in inputs:
            self._kinds.update(dict.fromkeys(row, Kind(True)))

        nodes = self._nodes()
        self.in_order = _sum_leads_to(_bends if _is_set_by_hand(nodes, start) else _jumps, nodes)
        """Whether every sum has to round just as it does on plain Values."""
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

    def _nodes(self) -> list[Any]:
        """The nodes made during the trace that the outputs depend on, oldest first."""
        nodes: list[Any] = [output for output in self._uses if self._is_new(output)]
        last_inputs = None
        for node in nodes:  # the list grows as we go
            if node.op is ops.DOT:  # a layer shares its inputs
                operands = node.parameters if node.xs is last_inputs else node.parameters + node.xs
                last_inputs = node.xs
            else:
                operands = node.operands
                _refuse_stand_in(node)
            for operand in [v for v in operands if type(v) is not float and v.op]:
                if operand not in self._uses and self._is_new(operand):
                    nodes.append(operand)
                self._uses[operand] += 1
        return sorted(nodes, key=lambda node: node.serial)

    def _is_new(self, operand: Any) -> bool:
        return isinstance(operand, Value) and bool(operand.op) and operand.serial >= self._start

    def _is_private(self, operand: Any, op: Op) -> bool:
        """Whether it is a node of `op` that only one other uses."""
        return self._is_new(operand) and operand.op is op and self._uses[operand] == 1

    def _links(self, nodes: list[Any]) -> dict[Any, Any]:
        """For each node of a chain, the node before it, or None."""
        links: dict[Any, Any] = {}
        for node in reversed(nodes):
            # A maximum splits its gradient pair by pair, so it folds only where none arrives.
            if node.op is ops.DETACH and self._is_private(node.operands[0], ops.MAXIMUM):
                links[node.operands[0]] = None
            if node in links or (node.op is ops.ADD and not self.in_order):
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
        self._record(end, self.steps.pop(total))

    def _fold(self, op: Op, terms: list[Any]) -> object:
        if op is ops.ADD and all(self._is_private(term, ops.MUL) for term in terms):
            left, right = zip(*(self.steps.pop(term).operands for term in terms), strict=True)
            return self._add_dot(object(), left, right, 0.0)
        kind = self._kind(("fold", op, len(terms)), [self._kind_of(terms[0])])
        return self._record(object(), Step(kind, op, tuple(terms), is_fold=True))

    def _add_dot(self, node: object, weights: Any, inputs: Any, bias: Any) -> object:
        if inputs is not self._last_inputs[0]:  # a layer shares its inputs
            self._last_inputs = inputs, self._kinds_among(inputs)
        sides = [self._kinds_among(weights), self._last_inputs[1]]
        varies = [any(kind.per_row for kind in side) for side in sides]
        if varies == [True, False]:
            weights, inputs, sides = inputs, weights, sides[::-1]
        kinds = [self._kind_of(bias)]
        kind = self._kind((ops.DOT, len(inputs), *sides), kinds, per_row=any(varies))
        return self._record(node, Step(kind, ops.DOT, (weights, inputs, bias)))

    def _add(self, node: object, op: Op, operands: tuple[Any, ...]) -> object:
        # Squares are kept apart from other powers, since they need only a product.
        exponent = operands[1] if op is ops.POW and operands[1].__class__ is float else None
        key = op, exponent if exponent in (2, 3, 4) else None
        kind = self._kind(key, [self._kind_of(operand) for operand in operands])
        return self._record(node, Step(kind, op, operands))

    def _record(self, node: object, step: Step) -> object:
        self.steps[node], self._kinds[node] = step, step.kind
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
        is_older = isinstance(operand, Value) and operand.serial < self._start
        return _OLDER_VALUE if is_older else _NUMBER


def _is_set_by_hand(nodes: list[Any], start: int) -> bool:
    """Whether it is small, with weights such as 0.1. Only those land right on a ReLU's kink."""
    edges = list(islice((v for node in nodes for v in node.operands), _MOST_EDGES_BY_HAND + 1))
    numbers = (v.data for v in edges if type(v) is not float and v.serial < start)
    return len(edges) <= _MOST_EDGES_BY_HAND and all(round(x, 4) == x for x in numbers)


def _sum_leads_to(is_sharp: Callable[[Op], bool], nodes: list[Any]) -> bool:
    """Whether a sum leads to such an op, where a difference in its last bit could flip a choice."""
    if not (sharp := set(filter(is_sharp, {node.op for node in nodes}))):
        return False
    summed = set()
    for node in nodes:
        if node.op in (ops.DOT, ops.ADD):
            summed.add(node)
        elif not summed.isdisjoint(node.operands):
            if node.op in sharp:
                return True
            summed.add(node)
    return False


def _bends(op: Op) -> bool:
    """Whether its result or its slope may jump."""
    is_users = BUILT_IN.get(op.name) is not op
    return is_users or op.gate or op in (ops.ABS, ops.LEAKY_RELU, ops.ELU) or _jumps(op)


def _jumps(op: Op) -> bool:
    if BUILT_IN.get(op.name) is op:
        return op in (ops.STEP, ops.SIGN, *COMPARISONS)
    given = partial(Instruction, "given", (), 1, False)
    try:
        formula = Program([apply(op, *(given() for _ in op.derivatives))])
    except Exception:  # lowering will say what is wrong with it
        return False
    return any(_has_flat_sides(line, formula) for line in formula.of_kind("apply"))


def _has_flat_sides(line: Instruction, formula: Program) -> bool:
    """A choice between two formulas, as in ELU, usually joins up. One between numbers cannot."""
    if line.detail is ops.WHERE:
        return all(side.number is not None for side in line.operands[1:])
    if line.detail in COMPARISONS:
        return not any(user.detail is ops.WHERE for user in formula.users[line])
    return line.detail in (ops.STEP, ops.SIGN)


def _refuse_stand_in(node: Any) -> None:
    """`grad` stands in for a Value whose `.data` has changed by a node with the old number."""
    left, was = node.operands[0], node.held[0]
    if node.op is ops.ADD and type(left) is not float and left.data != was and not isnan(was):
        raise TraceError("it uses a graph whose Values have changed since it was computed")
