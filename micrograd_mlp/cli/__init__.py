"""The `micrograd-mlp` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from .. import __version__
from ..graph.text import printable
from .pipes import outliving_the_reader

COMMANDS = {
    "playground": "change anything, watch it learn, and step into any number",
    "xor": "train a 2-2-1 network on XOR, print its truth table, and draw it",
    "neuron": "one neuron, forward and backward, as a picture",
    "draw": "draw an expression with its values and gradients",
    "step": "step through an expression's forward and backward pass",
    "lab": "list the labs, or write one: a Python file with gaps to fill in",
    "check": "mark a lab, part by part, with hints",
    "quiz": "practise a forward and backward pass",
    "worksheet": "write printable questions and their key, or homework for a class",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 0 for success and 2 for bad input."""
    with outliving_the_reader():
        try:
            return _run(sys.argv[1:] if argv is None else argv)
        except (ValueError, TypeError, OSError, ImportError) as error:
            print(f"micrograd-mlp: {printable(error, limit=1000)}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130


def _run(argv: Sequence[str]) -> int:
    parser = _Parser(
        prog="micrograd-mlp", description="See how a neural network computes and learns."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose, description=purpose)
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv)  # for --version, or to suggest the command that was meant
        parser.print_help()
        return 0
    command = commands.choices[argv[0]]
    module = import_module(f".{argv[0]}", __name__)  # load only the one that runs
    module.add_arguments(command)
    # Intermixed, so that an option may precede `name=value`.
    return int(module.run(command.parse_intermixed_args(argv[1:])))
