"""Runs Graphviz's `dot`, from the first of three sources that is there.

They are a function given to `use_graphviz`, as in a browser; pygraphviz, which has Graphviz inside
it; and an installed `dot` program. Each turns DOT text into Graphviz's `json0` format.

Nothing can interrupt Graphviz within a process. So a graph that is large enough to take a while
goes to a child process, which Ctrl-C or the time limit ends at once.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

MOST_SECONDS = 60
_MOST_IN_PROCESS = 600  # statements, which take Graphviz some hundredths of a second

# It is told where pygraphviz is, since that folder may have been added to sys.path by hand.
_PYGRAPHVIZ_AS_A_PROGRAM = """
import sys
sys.path.insert(0, sys.argv[1])
from pygraphviz import AGraph
graph = AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format="json0", prog="dot"))
"""

_ADVICE = {
    "win32": "winget install Graphviz.Graphviz, then add its bin folder to PATH",
    "darwin": "brew install graphviz",
    "linux": (
        "apt-get install graphviz, dnf install graphviz, or apk add graphviz. On a minimal Linux, "
        "pygraphviz also needs: apt-get install libglib2.0-0 libx11-6 libxext6 libxrender1 "
        "libexpat1, or dnf install glib2 libX11 libXext libXrender expat"
    ),
}

_given: Callable[[str], str] | None = None


def use_graphviz(lay_out: Callable[[str], str] | None) -> None:
    """From now on call `lay_out`, which takes DOT text and gives `json0` text. None undoes it."""
    global _given
    _given = lay_out


def run_dot(statements: Sequence[str], attribute: str) -> dict[str, str]:
    """Lay out the digraph of these DOT statements. Returns one attribute of each node, by name."""
    source = "\n".join(["digraph {", *statements, "}"])
    graph = json.loads(_lay_out(source, is_quick=len(statements) <= _MOST_IN_PROCESS))
    nodes = graph.get("objects", [])[graph["_subgraph_cnt"] :]
    return {node["name"]: node[attribute] for node in nodes}


def _lay_out(source: str, is_quick: bool) -> str | bytes:
    if _given is not None:
        return _given(source)
    try:
        import pygraphviz
    except ImportError as error:
        if dot := shutil.which("dot"):
            return _run_child([dot, "-Tjson0"], source)
        raise ImportError(
            "drawing needs Graphviz, but there is no dot program on PATH and pygraphviz did not "
            f"load ({error}). Install it with: pip install --only-binary :all: pygraphviz. "
            f"Or install dot: {_ADVICE.get(sys.platform, 'see graphviz.org/download')}"
        ) from error
    if is_quick:
        with pygraphviz.AGraph(string=source) as graph:
            return bytes(graph.draw(format="json0", prog="dot"))
    packages = str(Path(pygraphviz.__file__).parents[1])
    return _run_child([sys.executable, "-P", "-c", _PYGRAPHVIZ_AS_A_PROGRAM, packages], source)


def _run_child(command: list[str], source: str) -> bytes:
    with tempfile.TemporaryFile() as file:  # writing to a pipe could block, and miss Ctrl-C
        file.write(source.encode())
        file.seek(0)
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=file, stdout=pipe, stderr=pipe) as child:
            try:
                output, complaint = _wait_for(child)
            finally:
                child.kill()
    if child.returncode:
        raise RuntimeError(f"Graphviz failed, with status {child.returncode}: {complaint!r}")
    return output


def _wait_for(child: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    """Wait in short spells, because on Windows Python sees Ctrl-C only when a wait ends."""
    deadline = time.monotonic() + MOST_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=min(left, 0.1))
    raise ValueError(
        f'Graphviz did not finish the layout within {MOST_SECONDS} s: use level="auto", '
        "or around= for one part"
    )
