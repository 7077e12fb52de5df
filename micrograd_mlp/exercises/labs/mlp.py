"""Marks the lab "mlp". It asks little of a Value, so a student can use their own engine."""

import random
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from ... import losses
from ...engine import Value
from ...nn import MLP, Layer, Neuron
from .descent import expect_descent
from .expecting import expect, require

ROWS, TARGETS, START = [[1.0], [2.0], [-1.0]], [2.0, 0.0, 1.0], [0.5, -1.0]


class LinearModel:
    """w·x + b: a network so simple that the later parts need none of the earlier ones."""

    def __init__(self, parameters: Sequence[Any]) -> None:
        self.w, self.b = parameters

    def __call__(self, x: Sequence[float]) -> list[Any]:
        return [self.w * x[0] + self.b]

    def parameters(self) -> list[Any]:
        return [self.w, self.b]


def neuron(student: ModuleType) -> None:
    """A neuron"""
    w, b, x = [0.5, -1.0, 0.25], 0.25, [1.0, 2.0, 3.0]
    for is_linear in (False, True):
        unit = student.Neuron(3, is_linear)
        for parameter, number in zip([*unit.w, unit.b], [*w, b], strict=True):
            parameter.data = number
        ours = Neuron.from_weights(w, b, "linear" if is_linear else "tanh")
        y, right = unit(x), ours(x)
        what = f"With w = {w}, b = {b} and is_linear = {is_linear}"
        z = ours.logits(x).data
        expect(
            f"{what}, neuron({x})",
            y,
            right,
            "It takes two steps: the weighted sum, and then the activation.",
            {
                "The bias is left out.": z - b if is_linear else np.tanh(z - b),
                "The activation comes last, after the bias.": np.tanh(z - b) + b,
                "Only a linear neuron goes without the activation.": z,
                "A linear neuron has no activation.": np.tanh(z),
            },
        )
        _backward(y, "neuron(x)")
        right.backward()
        expect(
            f"{what}, the gradients of its parameters()",
            [p.grad for p in unit.parameters()],
            [p.grad for p in ours.parameters()],
            "parameters() lists the weights and then the bias. Compute with those very Values: "
            "a .data is a plain number, through which no gradient flows.",
        )
        require(
            len(unit.w) == 3,
            "After parameters(), the neuron has more weights than before.",
            "Give back a new list, and leave self.w as it is.",
        )


def network(student: ModuleType) -> None:
    """Layers, and the network"""
    neuron(student)
    net, ours = student.MLP(2, [3, 4, 2]), MLP(2, [3, 4, 2], activation="tanh")
    expect(
        "In MLP(2, [3, 4, 2]), the [neurons, inputs] of each layer",
        [[len(layer.neurons), len(layer.neurons[0].w)] for layer in net.layers],
        [layer.weights.shape for layer in ours.layers],
        "A layer's inputs are the outputs of the layer before it.",
    )
    units = [unit for layer in net.layers for unit in layer.neurons]
    everything = [p for unit in units for p in unit.parameters()]
    listed = list(net.parameters())
    require(
        sorted(map(id, listed)) == sorted(set(map(id, everything)))
        and len(listed) == len(everything),
        f"That network should have {len(everything)} different parameters. Its parameters() has "
        f"{len(listed)} entries, of which {len(set(map(id, listed)))} differ.",
        "It is one flat list, with every parameter of every neuron, each of them once.",
    )
    rng, x = random.Random(0), [0.5, -1.0]
    for parameter in everything:
        parameter.data = rng.uniform(-1, 1)
    expect(
        f"With weights that the check chose, net({x})",
        net(x),
        _ours(net, "tanh", "linear")(x),
        "Each layer's outputs are the next one's inputs. Give back the last layer's list.",
        {
            "The last layer should be linear, so that it can give any number.": (
                _ours(net, "tanh", "tanh")(x)
            ),
            "Only the last layer is linear.": _ours(net, "linear", "linear")(x),
        },
    )


def loss(student: ModuleType) -> None:
    """The loss"""
    net = LinearModel([student.Value(number) for number in START])
    leaves = [Value(number) for number in START]
    got, right = student.loss(net, ROWS, TARGETS), _mean_loss(leaves)
    errors = np.ravel(ROWS) * START[0] + START[1] - TARGETS
    what = f"For outputs {(errors + TARGETS).tolist()} and targets {TARGETS}"
    expect(
        f"{what}, the loss",
        got,
        right,
        "Square each row's error, and then take the mean.",
        {
            "That is the sum, which grows with the number of rows.": right.data * len(ROWS),
            "Errors of opposite sign would cancel out like this.": errors.mean(),
            "The square is taken too late.": errors.mean() ** 2,
        },
    )
    _backward(got, "loss(…)")
    right.backward()
    expect(
        f"{what}, the loss's gradients",
        [p.grad for p in net.parameters()],
        [leaf.grad for leaf in leaves],
        "Compute with the outputs themselves: no gradient flows through a .data.",
    )


def train(student: ModuleType) -> None:
    """The training loop"""
    loss(student)

    def run(epochs: int) -> tuple[list[Any], object]:
        net = LinearModel([student.Value(number) for number in START])
        curve = student.train(net, ROWS, TARGETS, 0.1, epochs)
        return net.parameters(), curve

    expect_descent(lambda epochs: run(epochs)[0], _mean_loss, START, lr=0.1)
    expect(
        "What train returns after 2 epochs",
        run(2)[1],
        [_mean_loss([Value(p.data) for p in run(epochs)[0]]) for epochs in (0, 1)],
        "It is a list of plain numbers: each epoch's loss, before that epoch's update.",
    )


def xor(student: ModuleType) -> None:
    """Learning XOR"""
    network(student)
    train(student)
    random.seed(0)  # so that the same file always gets the same mark
    net = student.learn_xor()
    outputs = [round(net(x)[0].data, 2) for x in ([0, 0], [0, 1], [1, 0], [1, 1])]
    require(
        np.allclose(outputs, [0, 1, 1, 0], rtol=0, atol=0.1),
        f"The four outputs are {outputs}, but should be within 0.1 of [0, 1, 1, 0].",
        "Print the losses. If they still fall, train for longer or raise lr. If they jump or grow, "
        "lower it. If they settle far above 0, the network needs more hidden neurons.",
    )


PARTS = (neuron, network, loss, train, xor)


def _mean_loss(parameters: list[Value]) -> Value:
    return losses.mse([LinearModel(parameters)(x)[0] for x in ROWS], TARGETS)


def _ours(net: Any, hidden: str, output: str) -> MLP:
    """Our network, with the weights of theirs."""
    return MLP.from_layers(
        [
            Layer.from_weights(
                [[w.data for w in unit.w] for unit in layer.neurons],
                [unit.b.data for unit in layer.neurons],
                output if layer is net.layers[-1] else hidden,
            )
            for layer in net.layers
        ]
    )


def _backward(result: Any, what: str) -> None:
    require(
        hasattr(result, "backward"),
        f"{what} gives the right number, but as a {type(result).__name__} and not as a Value.",
        "Only a Value remembers how it was computed. Use its own methods, and leave .data alone.",
    )
    result.backward()
