"""Runs the code of the exported page's Python tab. No other host imports this."""

import ast
import json
import linecache
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from io import TextIOBase
from typing import Any

from ...debug import Debugger
from ...engine import Value
from ...viz import Page, Picture

_FILE = "<your code>"
_MOST_CHARACTERS, _MOST_PICTURES = 20_000, 50  # so that an endless loop cannot swamp the page


class Console(TextIOBase):
    """Gives `show` what a run prints and displays, as JSON: some text, a picture or a page."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._characters = self._pictures = 0

    def run(self, code: str) -> None:
        """As a notebook runs a cell: the last line is displayed. Each run starts with no names."""
        linecache.cache[_FILE] = (len(code), None, code.splitlines(keepends=True), _FILE)
        names = {"__name__": "__main__", "display": self.display}
        with redirect_stdout(self), redirect_stderr(self):
            try:
                tree = ast.parse(code, _FILE)
                last = tree.body.pop() if tree.body and type(tree.body[-1]) is ast.Expr else None
                exec(compile(tree, _FILE, "exec"), names)
                if isinstance(last, ast.Expr):
                    self.display(eval(compile(ast.Expression(last.value), _FILE, "eval"), names))
            except BaseException as error:  # sys.exit() too
                self._send(text=_explained(error))

    def display(self, thing: object) -> None:
        if isinstance(thing, Debugger):
            thing = thing.page()
        if isinstance(thing, Picture | Page):
            self._pictures += 1
            if self._pictures > _MOST_PICTURES:
                raise ValueError(f"one run can display {_MOST_PICTURES} pictures at most")
            self._send(
                **{"page": thing.html} if isinstance(thing, Page) else {"picture": thing.svg}
            )
        elif thing is not None:
            self.write(f"{thing!r}\n")

    def write(self, text: str) -> int:
        if text and (room := _MOST_CHARACTERS - self._characters) > 0:
            self._characters += len(text)
            self._send(text=text if len(text) < room else f"{text[:room]}\n… and more, not shown\n")
        return len(text)

    def _send(self, **output: str) -> None:
        self._show(json.dumps(output))


def _explained(error: BaseException) -> str:
    """The traceback from the learner's first line on."""
    if isinstance(error, ImportError) and (error.name or "").startswith("matplotlib"):
        return "Plots, PNG and PDF need matplotlib, which this page lacks. draw(…) works here.\n"
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename != _FILE:
        trace = trace.tb_next
    return "".join(traceback.format_exception(type(error), error, trace))


@cache
def free_graphs_through_a_queue() -> None:
    """Freeing a node frees its operands, and so on. Some thousands deep, a browser's stack ends.

    So a node hands its operands to a queue, and only the outermost call empties that.
    """
    waiting: list[Any] = []
    is_emptying = False

    def release(node: Value) -> None:
        nonlocal is_emptying
        if getattr(node, "op", None) is None:
            return
        for slot in {*Value.__slots__, *type(node).__slots__}:
            waiting.append(getattr(node, slot, None))
            setattr(node, slot, None)
        if not is_emptying:
            is_emptying = True
            while waiting:
                waiting.pop()
            is_emptying = False

    Value.__del__ = release  # type: ignore[attr-defined]
