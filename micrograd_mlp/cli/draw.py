"""`micrograd-mlp draw`: an expression, with its values and gradients, as a picture."""

import argparse

from ..graph.text import number
from ..viz import draw
from . import expression


def add_arguments(parser: argparse.ArgumentParser) -> None:
    expression.add_arguments(parser)
    parser.add_argument(
        "-o",
        "--out",
        default="graph.svg",
        metavar="FILE",
        help="a .svg, .png, .pdf or .dot file (default: graph.svg)",
    )
    parser.add_argument("--blank", choices=("grads", "all"), help="leave these to be filled in")
    parser.add_argument("--direction", choices=("auto", "LR", "TB"), default="auto")
    parser.add_argument("--digits", type=int, default=4, metavar="N", help="significant digits")
    parser.add_argument("--no-legend", action="store_true", help="leave out the legend")
    parser.add_argument("--handwriting", action="store_true", help="taller lines, for printing")


def run(arguments: argparse.Namespace) -> int:
    leaves = expression.leaves_from(arguments.values)
    result = expression.parse(arguments.expression, leaves)
    result.backward()
    blank, digits = arguments.blank, arguments.digits
    picture = draw(
        result,
        blank=blank,
        direction=arguments.direction,
        digits=digits,
        names={},
        legend=not arguments.no_legend,
        handwriting=arguments.handwriting,
    )
    path = picture.save(arguments.out)
    if blank is None:
        print(f"{result.label or 'result'} = {number(result.data, digits)}")
        for name, leaf in leaves.items():
            print(f"∂{result.label or 'result'}/∂{name} = {number(leaf.grad, digits)}")
    print(f"Wrote {path}")
    return 0
