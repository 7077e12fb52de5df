"""The switch that stops operations from being recorded."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import NoReturn

# One entry for each open `no_grad` block. It is nearly always empty, which is quick to test.
paused_threads: list[int] = []


def is_recording() -> bool:
    """Whether this thread is outside every `no_grad` block."""
    return get_ident() not in paused_threads


def require_gradients(who: str) -> None:
    """Refuse work that would find every gradient to be 0, because nothing is being recorded."""
    if not is_recording():
        raise ValueError(f"{who} needs gradients: call it outside no_grad()")


def refuse_unrecorded(result: object) -> NoReturn:
    """Refuse to differentiate a result that has no graph, since every gradient would be 0."""
    raise ValueError(
        "this Value was computed under no_grad(), so it has no graph to go back through: "
        "compute it outside that block"
    )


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
