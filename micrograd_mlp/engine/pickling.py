"""Pickling and copying of graphs of any depth.

Left alone, `pickle` and `deepcopy` recurse from a node into its operands, and overflow the stack
on a long chain. So a node first hands them everything behind it, oldest first. Each of those
nodes then finds its operands already done.
"""

import threading
import weakref
from typing import TYPE_CHECKING, Any

from .backward import computed_nodes

if TYPE_CHECKING:
    from .value import Value

_this_thread = threading.local()


class _Progress:
    """How far one pickler has come. Only that pickler keeps it alive, and it is not saved."""

    def __init__(self) -> None:
        self.handed_over: set[Value] = set()
        self.done: set[Value] = set()
        _this_thread.progress = weakref.ref(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ()


def to_do_first(node: Value) -> object:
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
