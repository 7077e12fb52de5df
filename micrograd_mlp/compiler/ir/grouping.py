"""Steps of one kind become one instruction, and a layer's weighted sums a matrix product."""

import itertools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...engine import Value, ops
from ...engine.backward import computed_nodes
from ...engine.value import Unrecorded
from ..refusal import TraceError
from .program import Instruction, Program
from .shapes import constant, fold, join, spread, take
from .steps import Kind, Step, Steps
from .symbols import elementwise

# Sums that read many different stretches of inputs, as a convolution's do, are multiplied element
# by element, unless each stretch feeds enough of them to be worth a matrix product.
_FEW_STRETCHES = 4
_WORTH_A_PRODUCT = 256


class Grouping:
    """Builds `program`. Its parameter vector holds the numbers of `parameters`, in that order.

    A Value from before the trace is a parameter, unless `trainable` is given and lacks it.
    """

    def __init__(
        self,
        inputs: Sequence[list[Value]],
        outputs: list[Any],
        start: int,
        trainable: set[Value] | None,
    ) -> None:
        self.parameters: list[Value] = []
        self._start, self._trainable = start, trainable
        # Every element of every instruction has a number: its place.
        self._places: dict[Any, int] = {}
        self._lines: list[Instruction] = []
        self._first_places = [0]
        for table, row in enumerate(inputs):
            self._place(row, Instruction("input", (), len(row), True, table))

        steps = Steps(inputs, outputs, start)
        self._in_order = steps.in_order
        groups: dict[Kind, dict[Any, Step]] = defaultdict(dict)
        for node, step in steps.steps.items():
            groups[step.kind][node] = step
        for group in groups.values():
            self._add_group(group)
        result = self._gather(outputs)
        self.program = Program([spread(result, len(outputs), True)], None, len(self.parameters))

    def _add_group(self, group: dict[Any, Step]) -> None:
        _, op, _, is_fold = next(iter(group.values()))
        columns = list(zip(*(step.operands for step in group.values()), strict=True))
        if op is ops.DOT:
            self._add_dots(group)
        elif is_fold:
            self._place(group, fold(op, self._gather_all(_flat(columns)), len(group)))
        else:
            self._place(group, elementwise(op, *map(self._gather, columns)))

    def _add_dots(self, group: dict[Any, Step]) -> None:
        layers: dict[tuple[Any, ...], dict[Any, Step]] = defaultdict(dict)
        last_inputs = None
        for node, step in group.items():
            if step.operands[1] is not last_inputs:
                last_inputs = step.operands[1]
                layer = layers[tuple([x if type(x) is float else (id(x),) for x in last_inputs])]
            layer[node] = step
        size = len(group) * len(last_inputs or ()) / len(layers)
        if self._in_order or len(layers) <= _FEW_STRETCHES or size >= _WORTH_A_PRODUCT:
            for layer in layers.values():
                self._place(layer, self._weighted_sums(layer, same_inputs=True))
        else:
            self._place(group, self._weighted_sums(group, same_inputs=False))

    def _weighted_sums(self, dots: dict[Any, Step], same_inputs: bool) -> Instruction:
        rows, stretches, biases = zip(*(step.operands for step in dots.values()), strict=True)
        count, length = len(rows), len(rows[0])
        if not length:
            return self._gather(biases)
        weights, bias = self._gather_all(_flat(rows)), self._gather_all(biases)
        if same_inputs and not (weights.per_row or bias.per_row):
            inputs = self._gather_all(stretches[0])
            if inputs.per_row:
                return Instruction("matmul", [weights, inputs, bias], count, True, self._in_order)
        by_term = [row * length + term for term in range(length) for row in range(count)]
        inputs = self._gather_all(_flat(list(zip(*stretches, strict=True))))
        products = elementwise(ops.MUL, take(weights, by_term), inputs)
        return fold(ops.ADD, join([bias, products]), count)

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
        start, trainable = self._start, self._trainable
        if trainable is None:
            found = [v for v in operands if type(v) is not float and v.serial < start]
        else:
            found = list(filter(trainable.__contains__, operands))
        if found := list(dict.fromkeys(found)):
            line = Instruction("parameters", (), len(found), False, len(self.parameters))
            self._place(found, line)
            self.parameters += found
        return found

    def _number(self, operand: Value | float) -> float:
        if not isinstance(operand, Value):
            return operand
        if isinstance(operand, Unrecorded) and operand.serial >= self._start:
            raise TraceError("it computes under no_grad(), which leaves no graph to trace")
        behind = (v for node in computed_nodes(operand) for v in node.operands)
        if self._trainable and not self._trainable.isdisjoint(behind):
            raise TraceError("it uses a Value that was computed from the parameters beforehand")
        return operand.data


def _flat(rows: Sequence[Sequence[Any]]) -> list[Any]:
    return list(itertools.chain.from_iterable(rows))
