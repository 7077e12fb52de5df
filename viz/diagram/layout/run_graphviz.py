"""Runs Graphviz's `dot`, which comes inside pygraphviz.

Nothing can interrupt Graphviz within a process. So a graph that is large enough to take a while
goes to a child process, which runs this file, and which Ctrl-C or the time limit ends at once.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

MOST_SECONDS = 60
_MOST_IN_PROCESS = 600  # statements, which take Graphviz some hundredths of a second

_HOW_TO_INSTALL = (
    "drawing needs pygraphviz 2 or later (pip install -U pygraphviz), and on a minimal Linux the "
    "libraries that it loads: apt-get install libglib2.0-0 libx11-6 libxext6 libxrender1 "
    "libexpat1, or dnf install glib2 libX11 libXext libXrender expat"
)


def run_dot(statements: Sequence[str], attribute: str) -> dict[str, str]:
    """Lay out the digraph of these DOT statements. Returns one attribute of each node, by name."""
    source = "\n".join(["digraph {", *statements, "}"])
    if len(statements) <= _MOST_IN_PROCESS:
        return _lay_out(source, attribute)
    _graph_class()  # so that a missing library gives the same error at any size
    try:
        child = subprocess.run(
            [sys.executable, __file__, attribute],
            input=source,
            capture_output=True,
            text=True,
            timeout=MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ValueError(
            f'Graphviz did not finish the layout within {MOST_SECONDS} s: use level="auto", '
            "or around= for one part"
        ) from None
    if child.returncode:
        raise RuntimeError(f"Graphviz failed, with status {child.returncode}: {child.stderr}")
    return dict(json.loads(child.stdout))


def _lay_out(source: str, attribute: str) -> dict[str, str]:
    with _graph_class()(string=source) as graph:
        graph.layout("dot")
        return {str(node): node.attr[attribute] for node in graph}


def _graph_class() -> Any:
    try:
        from pygraphviz import AGraph
    except ImportError as error:
        raise ImportError(f"{_HOW_TO_INSTALL} ({error})") from error
    return AGraph


if __name__ == "__main__":
    json.dump(_lay_out(sys.stdin.read(), sys.argv[1]), sys.stdout)
