"""`micrograd-mlp neuron`: one neuron, forward and backward, in numbers and as a picture."""

import argparse

from ..engine import Value
from ..engine.ops import DOT
from ..graph.formulas import atom, formula
from ..graph.text import number
from ..nn import Neuron
from ..nn.activations import NAMES
from ..nn.tags import sum_behind
from ..viz import draw
from .options import add_out, out_folder

# The worked example of Stanford's CS231n.
WEIGHTS, BIAS, INPUTS = (2.0, -3.0), -3.0, (-1.0, -2.0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = [name for name in NAMES if name != "softmax"]
    parser.add_argument(
        "--activation",
        choices=choices,
        default="sigmoid",
        metavar="A",
        help=f"{', '.join(choices)} (default: sigmoid)",
    )
    add_out(parser)


def run(arguments: argparse.Namespace) -> int:
    neuron = Neuron.from_weights(WEIGHTS, BIAS, arguments.activation)
    inputs = [Value(x, label=f"x{i}") for i, x in enumerate(INPUTS, 1)]
    y = neuron(inputs)
    y.backward()
    z = y if (behind := sum_behind(y)) is None else behind

    path = draw(y, "scalar", names={}).save(out_folder(arguments) / "neuron.svg")

    working = formula(DOT, [atom(number(operand.data)) for operand in z.inputs])
    print("Forward")
    print(f"  z = w1·x1 + w2·x2 + b = {working} = {number(z.data)}")
    print(f"  y = {arguments.activation}(z) = {number(y.data)}")
    print("Backward")
    print(f"  ∂y/∂z  = {number(z.grad)}")
    for factors, others in ((neuron.w, inputs), (inputs, neuron.w)):
        for factor, other in zip(factors, others, strict=True):
            print(f"  ∂y/∂{factor.label} = ∂y/∂z · {other.label} = {number(factor.grad)}")
    print(f"  ∂y/∂b  = ∂y/∂z      = {number(z.inputs[-1].grad)}")
    print(f"Wrote {path}")
    return 0
