"""Marking a lab in a child process, so that nothing in the file can hang or end the command."""

import json
import linecache
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ..crashes import quote_line
from . import parts

SECONDS = 10
"""For loading the file, and for each part. A right solution needs less than one."""
_SECONDS_TO_START = 60


class Status(StrEnum):
    PASSED = "passed"
    WRONG = "not yet"
    UNWRITTEN = "to do"
    SKIPPED = "not run"


class Mark(NamedTuple):
    title: str
    status: Status
    message: str = ""


def mark(lab: str, path: Path, seconds: float = SECONDS) -> list[Mark]:
    """One mark for each part. If the file does not even load, a mark for that comes first."""
    titles = ["Loading the file", *(str(part.__doc__).splitlines()[0] for part in parts(lab))]
    path = path.resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        results, stack = Path(folder, "results"), Path(folder, "stack")
        results.touch()
        stack.touch()
        _run_child([lab, path, seconds, results, stack], seconds * len(titles))
        found = [json.loads(line) for line in results.read_bytes().splitlines()]
        if len(found) < len(titles) and (not found or found[0][0] == Status.PASSED):
            found.append([Status.WRONG, _why_it_ended(stack.read_text(), path, seconds)])
    found += [[Status.SKIPPED, ""]] * (len(titles) - len(found))
    marks = [Mark(title, Status(s), text) for title, (s, text) in zip(titles, found, strict=True)]
    return marks[1:] if marks[0].status is Status.PASSED else marks


def _run_child(arguments: list[object], seconds: float) -> None:
    command = [sys.executable, "-B", "-P", "-m", f"{__package__}.child", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "MPLBACKEND": "Agg"}
    nowhere = subprocess.DEVNULL
    with suppress(subprocess.TimeoutExpired):  # the child times itself: this is the last resort
        subprocess.run(
            command,
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            env=environment,
            timeout=seconds + _SECONDS_TO_START,
        )


def _why_it_ended(stack: str, path: Path, seconds: float) -> str:
    """`stack` is what `faulthandler` wrote when the time ran out."""
    if not stack:
        return f"Python ended in the middle of this. See why with: python {path.name}"
    as_written = re.escape(path.name.encode("ascii", "backslashreplace").decode())
    lines = [f"This was still running after {seconds:g} seconds, so it was stopped."]
    if found := re.search(rf'{as_written}", line (\d+) in (\S+)', stack):
        number = int(found[1])
        linecache.checkcache(str(path))
        lines.append(quote_line(number, linecache.getline(str(path), number), found[2]))
    lines.append(
        "Is that an endless loop, or inside one? What should end it, and does that change?"
    )
    return "\n".join(lines)
