"""`micrograd-mlp worksheet`: printable questions, and their answer key."""

import argparse

from ..exercises.worksheet import pages
from ..files import write_atomically
from .options import add_out, add_seed, out_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_seed(parser, default=0)
    add_out(parser)


def run(arguments: argparse.Namespace) -> int:
    folder = out_folder(arguments)
    for name, page in zip(("worksheet", "answers"), pages(arguments.seed), strict=True):
        print("Wrote", write_atomically(folder / f"{name}_{arguments.seed}.html", page))
    return 0
