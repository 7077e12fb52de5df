"""A preview of one step of gradient descent. It changes nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...engine import Value
from ...engine.checks import as_float
from ...graph.text import number
from .arithmetic import worked
from .graph import Graph

_MOST_CHANGES_SHOWN = 20


class Change(NamedTuple):
    """`new = old - lr·grad`, for one Value."""

    value: Value
    old: float
    grad: float
    new: float


@dataclass(frozen=True, repr=False)
class Update:
    """What `w ← w - lr·grad` would do to each parameter and to the result. Print it to see."""

    _graph: Graph
    lr: float
    changes: list[Change]
    before: float
    """The result as it is."""
    after: float
    """The result that the same operations give on the new numbers."""

    @property
    def headline(self) -> str:
        name = self._graph.names[self._graph.result]
        digits = next((n for n in range(4, 17) if self._differ(n)), 4)
        before, after = number(self.before, digits), number(self.after, digits)
        if self.after == self.before:
            return f"With lr = {number(self.lr)}, {name} would stay at {before}"
        way = "fall" if self.after < self.before else "rise" if self.after > self.before else "go"
        return f"With lr = {number(self.lr)}, {name} would {way} from {before} to {after}"

    def _differ(self, digits: int) -> bool:
        return number(self.before, digits) != number(self.after, digits)

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Each parameter's name and arithmetic. Of very many, those that move most."""
        shown = self.changes
        if len(shown) > _MOST_CHANGES_SHOWN:
            shown = sorted(shown, key=lambda change: -abs(change.grad))[:_MOST_CHANGES_SHOWN]
        rows = [(self._graph.names[c.value], f"← {self._arithmetic(c)}") for c in shown]
        rest = len(self.changes) - len(shown)
        return [*rows, ("…", f"and {rest:,} more, which move less")] if rest else rows

    def _arithmetic(self, change: Change) -> str:
        name = self._graph.names[change.value]
        given = [(name, change.old), ("lr", self.lr), ("grad", change.grad)]
        return worked(lambda m, w, lr, grad: w - lr * grad, given, change.new)

    def __str__(self) -> str:
        rows = self.rows
        width = max(len(name) for name, _ in rows)
        return "\n".join([*(f"{name:<{width}} {text}" for name, text in rows), self.headline])

    __repr__ = __str__


def checked_rate(lr: float) -> float:
    lr = as_float(lr, "lr")
    if not 0 < lr < math.inf:
        raise ValueError(f"lr must be a positive number, such as 0.1, but got {lr:g}")
    return lr


def preview(graph: Graph, leaves: Sequence[Value], lr: float) -> Update:
    """The update of these leaves."""
    lr = checked_rate(lr)
    if not leaves:
        raise ValueError("there is nothing to update: name at least one leaf")
    for value in leaves:
        if value.op is not None:
            raise ValueError(f"{graph.names[value]} is computed: only a leaf can be updated")
    held, grads = graph.numbers, graph.gradients
    changes = [Change(w, held[w], grads[w], held[w] - lr * grads[w]) for w in dict.fromkeys(leaves)]
    moved = _recomputed(graph, {change.value: change.new for change in changes})
    before = held[graph.result]
    return Update(graph, lr, changes, before, moved.get(graph.result, before))


def _recomputed(graph: Graph, moved: dict[Value, float]) -> dict[Value, float]:
    """The forward pass once more, on plain numbers."""
    held = graph.numbers
    for node in graph.engine_nodes:
        op: Any = node.op
        numbers = list(node.held)
        for index, operand in enumerate(node.operands):
            if type(operand) is not float and operand in moved:
                was, first = numbers[index], held[operand]
                # They differ only if `.data` was assigned while the graph was being built.
                offset = 0.0 if was == first or math.isnan(was) else was - first
                numbers[index] = moved[operand] + offset
        moved[node] = op.forward(*numbers)
    return moved
