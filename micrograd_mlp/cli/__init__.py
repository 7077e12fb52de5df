"""The `micrograd-mlp` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from .. import __version__
from ..graph.text import printable

COMMANDS = {
    "xor": "train a 2-2-1 network on XOR, print its truth table, and draw it",
    "neuron": "one neuron, forward and backward, as a picture",
    "draw": "draw an expression with its values and gradients",
    "step": "step through an expression's forward and backward pass",
    "quiz": "practise a forward and backward pass",
    "worksheet": "write printable questions and their answer key",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 0 for success and 2 for bad input."""
    argv = sys.argv[1:] if argv is None else argv
    sys.stdin, sys.stdout = sys.stdin or io.StringIO(), sys.stdout or io.StringIO()  # if closed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may lack · and ∂
    parser = _Parser(
        prog="micrograd-mlp", description="See how a neural network computes and learns."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if name in argv[:1]:  # load only the one that runs
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
    try:
        if argv and argv[0] in COMMANDS:  # intermixed, so that an option may precede `name=value`
            return int(module.run(commands.choices[argv[0]].parse_intermixed_args(argv[1:])))
        parser.parse_args(argv)
        parser.print_help()
        return 0
    except BrokenPipeError:  # as behind `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, TypeError, OSError, ImportError) as error:
        print(f"micrograd-mlp: {printable(error, limit=1000)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
