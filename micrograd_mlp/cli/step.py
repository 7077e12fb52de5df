"""`micrograd-mlp step`: the debugger, on an expression."""

import argparse

from ..debug import Debugger
from . import expression


def add_arguments(parser: argparse.ArgumentParser) -> None:
    expression.add_arguments(parser)
    parser.add_argument(
        "--html", metavar="FILE", help="write the steps as a page, or as .pdf slides, and exit"
    )


def run(arguments: argparse.Namespace) -> int:
    leaves = expression.leaves_from(arguments.values)
    debugger = Debugger(expression.parse(arguments.expression, leaves))
    if arguments.html is None:
        debugger.interact()
    else:
        print("Wrote", debugger.save(arguments.html))
    return 0
