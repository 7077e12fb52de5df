"""The scalar graph that a function builds for one row."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import isnan
from typing import Any

from ...engine import Value, ops
from ...engine.functions import Constant, as_value
from ...engine.op import BUILT_IN
from ..fallback import TraceError
from .lowering import formula_of


class RowGraph:
    """The nodes that lead from `inputs` to `outputs`. All were made since the serial `start`.

    An older Value is a parameter, unless `trainable` is given and lacks it.
    """

    def __init__(
        self,
        inputs: Sequence[Sequence[Value]],
        outputs: list[Value | float],
        start: int,
        trainable: set[Value] | None,
    ) -> None:
        self.inputs, self.outputs, self.start, self.trainable = inputs, outputs, start, trainable
        self.uses = Counter(self._nodes_among(outputs))
        """For each node, how often it is an operand or an output."""
        nodes = list(self.uses)
        for node in nodes:  # the list grows as we go
            _refuse_stand_in(node)
            for operand in self._nodes_among(node.depends_on):
                if operand not in self.uses:
                    nodes.append(operand)
                self.uses[operand] += 1
        self.nodes: list[Any] = sorted(nodes, key=lambda node: node.serial)
        self.users_ops = [op for op in dict.fromkeys(n.op for n in self.nodes) if is_users(op)]

    def parameters_among(self, operands: Iterable[Any]) -> list[Value]:
        if self.trainable is not None:
            return list(filter(self.trainable.__contains__, operands))
        return [v for v in operands if type(v) not in (float, Constant) and v.serial < self.start]

    def signature(self, with_slopes: bool) -> list[Hashable]:
        """Equal for two graphs that differ only in the numbers of their inputs and parameters."""
        made = [*(cell for row in self.inputs for cell in row), *self.nodes]
        places = {id(value): -place for place, value in enumerate(made, 1)}

        def names(operands: Sequence[Any]) -> tuple[Hashable, ...]:
            if len(parameters := self.parameters_among(operands)) == len(operands):
                return tuple(map(id, operands))
            known = set(map(id, parameters))
            return tuple(
                [places.get(id(v)) or (id(v) if id(v) in known else _text(v)) for v in operands]
            )

        signature: list[Hashable] = [*map(len, self.inputs), names(self.outputs)]
        last_inputs = None
        for node in self.nodes:
            if node.op is ops.DOT:
                signature += [names(node.parameters), node.xs is last_inputs or names(node.xs)]
                last_inputs = node.xs
            else:
                signature += [node.op, names(node.operands)]
        return signature + [formula_of(op, with_slopes).content for op in self.users_ops]

    def _nodes_among(self, operands: Iterable[Any]) -> list[Any]:
        return [v for v in operands if type(v) is not float and v.op and v.serial >= self.start]


def is_users(op: Any) -> bool:
    """Whether it comes from `define_op`."""
    return BUILT_IN.get(op.name) is not op


def _text(constant: Value | float) -> str:
    """It tells -0.0 from 0.0, and makes a nan equal to itself."""
    return f"{type(constant).__name__} {as_value(constant).data!r}"


def _refuse_stand_in(node: Any) -> None:
    """`grad` stands in for a Value whose `.data` has changed by a node with the old number."""
    if node.op is ops.ADD and isinstance(left := node.operands[0], Value):
        was = node.held[0]
        if left.data != was and not isnan(was):
            raise TraceError("it uses a graph whose Values have changed since it was computed")
