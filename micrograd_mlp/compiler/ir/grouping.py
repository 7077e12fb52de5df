"""Operations of one kind become one instruction, and a layer's weighted sums a matrix product."""

import itertools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...engine import Value, ops
from ...engine.backward import computed_nodes
from ...engine.op import Op
from ...engine.value import Unrecorded
from ..fallback import TraceError
from .kinds import Kind, Kinds, Operation
from .program import Instruction, Program
from .row_graph import RowGraph
from .shapes import constant, fold, join, spread, take
from .symbols import elementwise

# Sums that read many different stretches of inputs, as a convolution's do, are multiplied element
# by element, unless each stretch feeds enough of them to be worth a matrix product.
_FEW_STRETCHES = 4
_WORTH_A_PRODUCT = 256

_ROUNDED_AS = Op("rounded_as", lambda a, b: b, (lambda *_: 1.0, None), definition=lambda m, a, b: b)
"""Of two ways to compute one number, it takes the second's last bits and the first's gradient."""


class Grouping:
    """Builds `program`. Its parameter vector holds the numbers of `parameters`, in that order.

    `in_order` says that every sum has to round just as it does on plain Values.
    """

    def __init__(self, graph: RowGraph, in_order: bool) -> None:
        self.parameters: list[Value] = []
        self._graph, self._in_order, outputs = graph, in_order, graph.outputs
        # Every element of every instruction has a number: its place.
        self._places: dict[Any, int] = {}
        self._lines: list[Instruction] = []
        self._first_places = [0]
        for table, row in enumerate(graph.inputs):
            self._place(row, Instruction("input", (), len(row), True, table))

        groups: dict[Kind, dict[Any, Operation]] = defaultdict(dict)
        for node, operation in Kinds(graph, in_order).operations.items():
            groups[operation.kind][node] = operation
        for group in groups.values():
            self._add_group(group)
        result = self._gather(outputs)
        self.program = Program([spread(result, len(outputs), True)], None, len(self.parameters))

    def _add_group(self, group: dict[Any, Operation]) -> None:
        _, op, _, is_fold = next(iter(group.values()))
        columns = list(zip(*(operation.operands for operation in group.values()), strict=True))
        if op is ops.DOT:
            self._add_dots(group)
        elif is_fold:
            self._place(group, fold(op, self._gather_all(_flat(columns)), len(group)))
        else:
            self._place(group, elementwise(op, *map(self._gather, columns)))

    def _add_dots(self, group: dict[Any, Operation]) -> None:
        layers: dict[tuple[Any, ...], dict[Any, Operation]] = defaultdict(dict)
        last_inputs = None
        for node, operation in group.items():
            if operation.operands[1] is not last_inputs:
                last_inputs = operation.operands[1]
                layer = layers[tuple([x if type(x) is float else (id(x),) for x in last_inputs])]
            layer[node] = operation
        size = len(group) * len(last_inputs or ()) / len(layers)
        if self._in_order or len(layers) <= _FEW_STRETCHES or size >= _WORTH_A_PRODUCT:
            for layer in layers.values():
                self._place(layer, self._weighted_sums(layer, same_inputs=True))
        else:
            self._place(group, self._weighted_sums(group, same_inputs=False))

    def _weighted_sums(self, dots: dict[Any, Operation], same_inputs: bool) -> Instruction:
        rows, stretches, biases = zip(
            *(operation.operands for operation in dots.values()), strict=True
        )
        count, length = len(rows), len(rows[0])
        if not length:
            return self._gather(biases)
        weights, bias = self._gather_all(_flat(rows)), self._gather_all(biases)
        shared = self._gather_all(stretches[0]) if same_inputs else None
        if shared and shared.per_row and not (weights.per_row or bias.per_row):
            return Instruction("matmul", [weights, shared, bias], count, True, self._in_order)
        by_term = [row * length + term for term in range(length) for row in range(count)]
        inputs = self._gather_all(_flat(list(zip(*stretches, strict=True))))
        products = elementwise(ops.MUL, take(weights, by_term), inputs)
        sums = fold(ops.ADD, join([bias, products]), count)
        if not (shared and self._in_order):
            return sums
        exact = Instruction("matmul", [weights, shared, bias], count, True, True)
        return elementwise(_ROUNDED_AS, sums, exact)

    def _place(self, nodes: Any, line: Instruction) -> None:
        """Note that `line` gives these nodes. If it is one wide, they are all the same."""
        first = self._first_places[-1]
        self._places.update(zip(nodes, itertools.count(first, int(line.width > 1))))
        self._lines.append(line)
        self._first_places.append(first + line.width)

    def _gather_all(self, operands: Sequence[Any]) -> Instruction:
        line = self._gather(operands)
        return spread(line, len(operands), line.per_row)

    def _gather(self, operands: Sequence[Any]) -> Instruction:
        """An instruction that gives these operands in order, or just one if all are the same."""
        if unplaced := list(itertools.filterfalse(self._places.__contains__, operands)):
            parameters = self._new_parameters(unplaced)
            if len(parameters) == len(operands):
                return self._lines[-1]
            numbers = [self._number(v) for v in unplaced if v not in self._places]
            if len(numbers) == len(operands):
                return constant(*numbers)
            if numbers:
                stand_ins = [object() for _ in numbers]
                self._place(stand_ins, constant(*numbers))
                stand_ins.reverse()
                operands = [v if v in self._places else stand_ins.pop() for v in operands]
        places = [self._places[operand] for operand in operands]
        return self._at(places[:1] if len(set(places)) == 1 else places)

    def _at(self, places: list[int]) -> Instruction:
        owners = [bisect_right(self._first_places, place) - 1 for place in places]
        by_owner = sorted(range(len(places)), key=owners.__getitem__)
        parts = [
            take(self._lines[owner], [places[i] - self._first_places[owner] for i in members])
            for owner, members in itertools.groupby(by_owner, owners.__getitem__)
        ]
        return take(join(parts), sorted(range(len(places)), key=by_owner.__getitem__))

    def _new_parameters(self, operands: list[Any]) -> list[Value]:
        if found := list(dict.fromkeys(self._graph.parameters_among(operands))):
            line = Instruction("parameters", (), len(found), False, len(self.parameters))
            self._place(found, line)
            self.parameters += found
        return found

    def _number(self, operand: Value | float) -> float:
        if not isinstance(operand, Value):
            return operand
        if isinstance(operand, Unrecorded) and operand.serial >= self._graph.start:
            raise TraceError("it computes under no_grad(), which leaves no graph to trace")
        behind = (v for node in computed_nodes(operand) for v in node.operands)
        if self._graph.trainable and not self._graph.trainable.isdisjoint(behind):
            raise TraceError("it uses a Value that was computed from the parameters beforehand")
        return operand.data


def _flat(rows: Sequence[Sequence[Any]]) -> list[Any]:
    return list(itertools.chain.from_iterable(rows))
