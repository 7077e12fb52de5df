"""Pickling and copying of graphs of any depth.

Left alone, `pickle` and `deepcopy` recurse from a node into its operands, and overflow the stack
on a long chain. So a node first hands them everything behind it, oldest first. Each of those
nodes then finds its operands already done.
"""

import threading
import weakref
from typing import Any

from .backward import UNKNOWN, computed_nodes
from .value import Value, clock

_this_thread = threading.local()


class _Progress:
    """How far one pickler has come. Only that pickler keeps it alive, and it is not saved."""

    def __init__(self) -> None:
        self.handed_over: set[Value] = set()
        self.done: set[Value] = set()
        _this_thread.progress = weakref.ref(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ()


def reduce_value(value: Any) -> tuple[Any, ...]:
    """What `__reduce__` gives: how to make the copy's place in the graph, and then its state."""
    kinds = [kind for kind in type(value).__mro__ if issubclass(kind, Value)]
    slots = ["op", *(slot for kind in kinds for slot in vars(kind).get("__slots__", ()))]
    memory = {slot: getattr(value, slot) for slot in slots if hasattr(value, slot)}
    attributes = {name: item for name, item in vars(value).items() if name != "inputs"}
    numbers = {"_data": value.data} | ({"_grad": value._grad} if value.has_grad else {})
    return _rebuild, (_to_do_first(value), type(value), memory), (attributes, numbers)


def _rebuild(_first: object, kind: type[Value], memory: dict[str, Any]) -> Value:
    """Made after its operands, the copy is younger than they are."""
    value = object.__new__(kind)
    value._grad, value.serial = UNKNOWN, next(clock)
    for slot, item in memory.items():
        setattr(value, slot, item)
    return value


def _to_do_first(node: Value) -> object:
    """What the pickler must go through before it comes to this node's operands."""
    if node.op is None:
        return None
    progress = _this_thread.progress() if hasattr(_this_thread, "progress") else None
    if progress is None or node in progress.done:  # no pickler asks for the same node twice
        progress = _Progress()
    progress.done.add(node)
    if node in progress.handed_over:
        return None
    behind = computed_nodes(node, skip=progress.handed_over)
    progress.handed_over.add(node)
    return progress, behind[:-1]
