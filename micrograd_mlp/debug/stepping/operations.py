"""The operation behind a node, as the steps need it: its edges, and its arithmetic as text."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeGuard

from ...engine import Value, ops
from ...engine.backward import computed_nodes
from ...engine.functions import Constant
from ...engine.op import Op
from ...engine.shares import edge_order, gradients, shares
from ...engine.value import Operand
from ...graph.structure import open_sum
from .arithmetic import Given, application, derivative, in_symbols

type Naming = Callable[[Operand], Given]
"""Gives an operand's name and number."""


class Operation:
    """One op of the engine."""

    def __init__(self, node: Value, given: Naming) -> None:
        self.node, self.given = node, given

    @property
    def operands(self) -> Sequence[Operand]:
        return self.node.operands

    @property
    def inside(self) -> Sequence[Value]:
        """The nodes that it stands for."""
        return [self.node]

    def order(self) -> Iterable[int]:
        return edge_order(self.node)

    def slopes(self) -> Sequence[float | None]:
        return self.node.slopes

    def shares(self, upstream: float) -> Sequence[float]:
        return shares(self.node, upstream)

    def can_close(self, index: int) -> bool:
        """Whether a slope of 0 on this edge passes exactly 0, whatever arrives."""
        op = self._op
        return op.gate or (op is not ops.DOT and op.derivatives[index] is None)

    def forward_text(self) -> str:
        return application(self._op, self._written_operands(), self.node.out)

    def facts(self) -> dict[str, str]:
        """What else there is to say of the forward step, by caption."""
        return {}

    def definition(self, index: int) -> str:
        """In symbols alone. Of a long sum, only the term with operand `index`."""
        return in_symbols(self._op, self._written_operands(), index)

    def slope_text(self, index: int, local: float) -> str:
        if self._op is ops.DOT:  # its slope is one of its many operands, or the bias's plain 1
            factor = self._op.slope(ops.FLOATS, index, (*self.operands, self.node))
            return derivative(lambda m, x: x, [(self.given(factor)[0], local)], local)
        if (rule := self._op.derivatives[index]) is None:
            return f"0, since no gradient flows this way through {self._op.name}"
        arguments = [*self._held_operands(), self.given(self.node)]
        return derivative(rule, arguments, local)

    @property
    def _op(self) -> Op:
        assert self.node.op is not None
        return self.node.op

    def _held_operands(self) -> list[Given]:
        names = [self.given(operand)[0] for operand in self.operands]
        return list(zip(names, self.node.held, strict=True))

    def _written_operands(self) -> list[Given]:
        """Without the 0 that stands in for a missing bias."""
        operands = self._held_operands()
        if self._op is ops.DOT and len(operands) > 1 and open_sum(self.node).bias is None:
            operands.pop()
        return operands


class Compound(Operation):
    """All the ops between some Values and a node, as one. The engine still finds each number."""

    def starts(self) -> Sequence[Operand]:
        """The Values at which it may begin."""
        raise NotImplementedError

    @cached_property
    def inside(self) -> Sequence[Value]:
        return computed_nodes(self.node, set(self._starts))

    @cached_property
    def operands(self) -> Sequence[Value]:
        used = {operand for node in self.inside for operand in node.operands}
        return [start for start in self._starts if start in used]

    def order(self) -> Iterable[int]:
        return range(len(self.operands))

    def slopes(self) -> Sequence[float]:
        return self.shares(1.0)

    def shares(self, upstream: float) -> Sequence[float]:
        found = gradients(self.node, upstream, stop_at=self._starts)
        return [found[operand] for operand in self.operands]

    def can_close(self, index: int) -> bool:
        return False

    @cached_property
    def _starts(self) -> list[Value]:
        return list(dict.fromkeys(start for start in self.starts() if isinstance(start, Value)))


def is_variable(operand: Operand) -> TypeGuard[Value]:
    """Whether an operand is a Value in its own right. Nobody asks for the gradient of a 2."""
    return not isinstance(operand, (float, Constant))
