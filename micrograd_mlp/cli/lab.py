"""`micrograd-mlp lab`: list the labs, or write one."""

import argparse

from ..exercises.labs import LABS, starter
from ..files import write_atomically
from .options import add_out, out_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", choices=LABS, metavar="NAME", help="leave it out to list the labs"
    )
    add_out(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.name is None:
        for name, subject in LABS.items():
            print(f"{name:12}{subject}")
        print("\nStart with: micrograd-mlp lab engine")
        return 0
    path, text = out_folder(arguments) / f"lab_{arguments.name}.py", starter(arguments.name)
    if path.exists() and path.read_bytes() != text.encode():
        raise ValueError(f"{path} may hold your work, so it stays: rename it, or use --out DIR")
    print("Wrote", write_atomically(path, text))
    quote = '"' if " " in str(path) else ""
    print(f"Open it in an editor. After each part, run: micrograd-mlp check {quote}{path}{quote}")
    return 0
