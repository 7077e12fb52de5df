"""Where the last bit of a sum decides something, it has to round just as on plain Values.

A matrix product adds in whatever order is quickest, so 0.2 + 0.7 - 0.9 may come out on either side
of 0. That matters before a jump, such as a step's. It also matters at a kink, such as a ReLU's, and
at the threshold between two classes, but only numbers that were set by hand land exactly on those.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from ...engine import Value, ops
from ...engine.op import Op
from .lowering import formula_of
from .program import Instruction, Program
from .row_graph import RowGraph
from .symbols import COMPARISONS

_MOST_EDGES_BY_HAND = 300
_MOST_DECIMALS_BY_HAND = 4


def must_add_in_order(graph: RowGraph, for_gradient: bool) -> bool:
    """Whether any sum of the graph is such a one."""
    edges = list(islice((v for n in graph.nodes for v in n.operands), _MOST_EDGES_BY_HAND + 1))
    older = [v for v in edges if type(v) is not float and v.serial < graph.start]
    if len(edges) > _MOST_EDGES_BY_HAND or not is_set_by_hand(older):
        jumps = {node.op for node in graph.nodes if node.op.sharp == "jump"}
        return _sum_leads_to(jumps | set(filter(_formula_jumps, graph.users_ops)), graph)
    if not for_gradient and any(node.op is ops.DOT for node in graph.nodes):
        return True
    return _sum_leads_to(
        {node.op for node in graph.nodes if node.op.sharp} | {*graph.users_ops}, graph
    )


def is_set_by_hand(parameters: Sequence[Value]) -> bool:
    """Whether they are few, and short decimals such as 0.1."""
    is_short = (round(p.data, _MOST_DECIMALS_BY_HAND) == p.data for p in parameters)
    return len(parameters) <= _MOST_EDGES_BY_HAND and all(is_short)


def rounding_error(a: Any, b: Any, total: Any) -> Any:
    """What was lost in `total = a + b`, exactly (Knuth's two-sum). Python's `sum` adds it back."""
    b_kept = total - a
    return (a - (total - b_kept)) + (b - b_kept)


def _sum_leads_to(sharp: set[Op], graph: RowGraph) -> bool:
    summed: set[Value] = set()
    for node in graph.nodes if sharp else ():
        if node.op in (ops.DOT, ops.ADD):
            summed.add(node)
        elif not summed.isdisjoint(node.operands):
            if node.op in sharp:
                return True
            summed.add(node)
    return False


def _formula_jumps(op: Op) -> bool:
    formula = formula_of(op)
    return any(_has_flat_sides(line, formula) for line in formula.of_kind("apply"))


def _has_flat_sides(line: Instruction, formula: Program) -> bool:
    """A choice between two formulas, as in ELU, usually joins up. One between numbers cannot."""
    if line.detail is ops.WHERE:
        return all(side.number is not None for side in line.operands[1:])
    if line.detail in COMPARISONS:
        return not any(user.detail is ops.WHERE for user in formula.users[line])
    return bool(line.detail.sharp == "jump")
