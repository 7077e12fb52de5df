"""The switch that stops operations from being recorded, and a way to hear of what never is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident

# One entry for each open `no_grad` block. It is nearly always empty, which is quick to test.
paused_threads: list[int] = []

# By thread, who must hear of each use of a Value that leaves no node behind. Nearly always no one.
watchers: dict[int, Callable[[str], None]] = {}


def tell_watcher(use: str) -> None:
    if watcher := watchers.get(get_ident()):
        watcher(use)


def is_recording() -> bool:
    """Whether this thread is outside every `no_grad` block."""
    return get_ident() not in paused_threads


def require_gradients(who: str) -> None:
    """Refuse work that would find every gradient to be 0, because nothing is being recorded."""
    if not is_recording():
        raise ValueError(f"{who} needs gradients: call it outside no_grad()")


@contextmanager
def no_grad() -> Iterator[None]:
    """Within the block, and in this thread alone, every result is a leaf.

    >>> from micrograd_mlp import Value
    >>> with no_grad():
    ...     (Value(2.0) * 3).inputs
    ()
    """
    thread = get_ident()
    paused_threads.append(thread)
    try:
        yield
    finally:
        paused_threads.remove(thread)
