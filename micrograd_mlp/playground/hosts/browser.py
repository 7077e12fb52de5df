"""Python's side of the exported page. `page/worker.js` calls `start`, and then `ask` or `run`."""

from collections.abc import Callable
from functools import cache

from ...viz import use_graphviz
from ..core import Playground
from .python_tab import Console, free_graphs_through_a_queue

_playground = cache(Playground)


def start(lay_out: Callable[[str], str]) -> None:
    use_graphviz(lay_out)


def ask(request: str, show: Callable[[str], None]) -> str:
    return _playground().ask(request)


def run(code: str, show: Callable[[str], None]) -> None:
    """For the Python tab, which has a worker of its own."""
    free_graphs_through_a_queue()
    Console(show).run(code)
