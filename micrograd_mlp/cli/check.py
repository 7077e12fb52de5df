"""`micrograd-mlp check`: mark a lab, part by part."""

import argparse
import textwrap
from pathlib import Path

from ..exercises.labs import LABS, parts, which_lab
from ..exercises.labs.marking import SECONDS, Status, mark

MAX_SECONDS = 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as lab_engine.py")
    parser.add_argument(
        "--seconds",
        type=float,
        default=SECONDS,
        metavar="N",
        help=f"how long each part may run (default: {SECONDS})",
    )


def run(arguments: argparse.Namespace) -> int:
    path = arguments.file.expanduser()
    if not path.is_file():
        raise ValueError(f"there is no file {path}. Write a lab with: micrograd-mlp lab engine")
    if not 0.01 <= arguments.seconds <= MAX_SECONDS:
        raise ValueError(f"--seconds must be from 0.01 to {MAX_SECONDS}, not {arguments.seconds}")
    lab = which_lab(path)
    marks, total = mark(lab, path, arguments.seconds), len(parts(lab))

    lines = [f"Lab {lab}: {LABS[lab]}", ""]
    told: dict[str, int] = {}
    for count, (title, status, message) in enumerate(marks, 1 + total - len(marks)):
        lines.append(f"{status:9}{f'Part {count}. ' if count else ''}{title}")
        if message in told:
            lines.append(f"{'':11}See part {told[message]} first.")
        elif message:
            told[message] = count
            lines.append(textwrap.indent(message, " " * 11))
    passed = sum(each.status is Status.PASSED for each in marks)
    if any(each.status is Status.UNWRITTEN for each in marks):
        lines.append("\nHint: the comments beside each gap say what it should do.")
    lines += ["", f"{passed} of {total} parts pass.{_what_next(lab) if passed == total else ''}"]
    print("\n".join(lines))
    return 0 if passed == total else 1


def _what_next(lab: str) -> str:
    later = list(LABS)[list(LABS).index(lab) + 1 :]
    return f" Next: micrograd-mlp lab {later[0]}" if later else " That was the last lab."
