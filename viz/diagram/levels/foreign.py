"""The graph of a student's own `Value` class, written in micrograd's style."""

from collections.abc import Hashable, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter
from typing import Any, Protocol

from micrograd_mlp.graph.names import caller_variables
from micrograd_mlp.graph.text import printable
from micrograd_mlp.nn.module import made_unique

from ..scene import Box, Scene
from .numerals import Numbers

_OPERANDS = ("_prev", "_children", "_parents", "prev", "children", "parents", "inputs", "operands")
_MOST_NODES = 2_000
_SYMMETRIC = {"+": " + ", "*": "·"}


class ForeignValue(Protocol):
    """It also keeps its operands, as `_prev` or the like, and may have an `_op` and a `label`."""

    data: Any
    grad: Any


def is_foreign(what: object) -> bool:
    return all(hasattr(what, name) for name in ("data", "grad")) and any(
        hasattr(what, name) for name in _OPERANDS
    )


def _nodes(results: Sequence[ForeignValue]) -> list[ForeignValue]:
    """Each node after its operands. It goes by identity, as the class may have its own `==`."""
    found = {id(result): result for result in results}
    order: TopologicalSorter[int] = TopologicalSorter()
    for node in (waiting := list(found.values())):  # the list grows as we go
        operands = {id(operand): operand for operand in _operands(node)}
        order.add(id(node), *operands)
        waiting += [operand for key, operand in operands.items() if key not in found]
        found |= operands
        if len(found) > _MOST_NODES:
            raise ValueError(
                f"a graph of your own class can have {_MOST_NODES:,} nodes: draw a part"
            )
    try:
        return [found[key] for key in order.static_order()]
    except CycleError:
        raise ValueError("a node of this graph is its own operand: make each result anew") from None


def foreign_scene(
    results: Sequence[ForeignValue], variables: Mapping[Any, str] | None, numbers: Numbers
) -> Scene:
    """The numbers are the student's own: nothing is computed, or checked."""
    scene, nodes = Scene("scalar"), _nodes(results)
    if variables is None:
        variables = caller_variables(type(results[0])) if isinstance(results[0], Hashable) else {}
    boxes: dict[int, Box] = {}
    given = [_name(node, variables) for node in nodes]
    nameless = iter(range(1, len(nodes) + 1))
    names = made_unique(name or f"v{next(nameless)}" for name in given)
    for node, name in zip(nodes, names, strict=True):
        operands = [boxes[id(operand)] for operand in _operands(node)]
        role = "result" if any(node is r for r in results) else "operation" if operands else "input"
        box = boxes[id(node)] = scene.add_box(role, name, _formula(node, operands))
        try:
            data, grad = float(node.data), None if node.grad is None else float(node.grad)
        except TypeError, ValueError:
            raise TypeError(
                f".data and .grad must be numbers, and those of {name} are not"
            ) from None
        box.rows = numbers.rows(data, grad, computed=bool(operands))
        box.flag = numbers.flag([data], [grad])
        numbers.mark(box, node)
        for operand in operands:
            scene.add_edge(operand, box)
    if numbers.grads:
        scene.gradient_note = "∇ is .grad, as your own class holds it."
    return scene


def _operands(node: ForeignValue) -> list[ForeignValue]:
    """A set has no order, so it gets one that is the same in every run."""
    held = next((getattr(node, name) for name in _OPERANDS if hasattr(node, name)), None) or ()
    operands = [operand for operand in held if is_foreign(operand)]
    if isinstance(held, Set):
        operands.sort(key=lambda v: (str(getattr(v, "label", "")), str(v.data), str(v.grad)))
    return operands


def _name(node: ForeignValue, variables: Mapping[Any, str]) -> str:
    variable = variables.get(node, "") if isinstance(node, Hashable) else ""
    return printable(getattr(node, "label", "") or variable)


def _formula(node: ForeignValue, operands: list[Box]) -> str:
    """A set forgets the order of `a - b` and half of `a + a`, so say only what is sure."""
    op = getattr(node, "_op", None) or getattr(node, "op", None) or ""
    op, names = printable(getattr(op, "__name__", op)), [box.name for box in operands]
    if not op or not names:
        return ""
    if op in _SYMMETRIC and len(names) == 2:
        return _SYMMETRIC[op].join(names)
    if op.startswith("**") and op != "**" and len(names) == 1:
        return f"{names[0]}^{op[2:]}"
    return f"{op}({', '.join(names)})"
