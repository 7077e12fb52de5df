"""Small networks with small numbers, drawn from a seed."""

import random
from collections.abc import Container, Sequence
from dataclasses import dataclass

from ..debug import Debugger, Step
from ..engine import Value
from ..graph.text import number
from ..nn import MLP, Activation, Layer, Network, Neuron

SMALL = (-3, -2, -1, 1, 2, 3)  # no 0, which would leave nothing to work out


@dataclass(frozen=True)
class Problem:
    """A forward and a backward pass of the squared error, `L = e²` with `e = y - t`."""

    net: Network
    inputs: list[Value]
    target: float
    debugger: Debugger

    def givens(self) -> list[str]:
        """The numbers to start from, in one line for the sample and one for each neuron."""
        groups = [self.inputs, *(n.parameters() for layer in self.net.grid() for n in layer)]
        lines = [", ".join(f"{v.label} = {number(v.data)}" for v in group) for group in groups]
        return [f"{lines[0]}, target t = {number(self.target)}", *lines[1:]]

    def steps(self) -> list[Step]:
        """The steps that need working out: not the opening 1, nor the inputs' gradients."""
        return [
            step
            for step in self.debugger.steps
            if step.phase == "forward" or (step.source is not None and step.node not in self.inputs)
        ]


def neuron_problem(
    rng: random.Random,
    activation: str | Activation,
    sums: Container[float] = (-2, -1, 1, 2),  # near 0, where every activation still has a slope
    targets: Sequence[int] = (0, 1),
) -> Problem:
    """One neuron whose weighted sum is one of `sums`, and whose output misses its target."""
    while True:
        neuron = Neuron.from_weights(rng.choices(SMALL, k=2), rng.choice(SMALL), activation)
        x = rng.choices(SMALL, k=2)
        z, target = neuron.logits(x).data, rng.choice(targets)
        if z in sums and neuron(x).data not in (0, target):
            return pose(neuron, x, target)


def network_problem(rng: random.Random) -> Problem:
    """A 2-2-1 ReLU network with at least one active unit, and none on its kink."""
    while True:
        net = MLP.from_layers([small_layer(rng, 2, "relu"), small_layer(rng, 1, "linear")])
        x, target = rng.choices((-1, 1, 2), k=2), rng.choice(SMALL)
        sums = [z.data for z in net.layers[0].logits(x)]
        if all(sums) and 0 < max(sums) <= 5 and 0 < abs(net(x).data - target) <= 4:
            return pose(net, x, target)


def small_layer(rng: random.Random, width: int, activation: str) -> Layer:
    """A layer on two inputs, with small whole numbers."""
    W = [rng.choices(SMALL, k=2) for _ in range(width)]
    return Layer.from_weights(W, rng.choices(SMALL, k=width), activation)


def labelled_inputs(numbers: list[int]) -> list[Value]:
    """`x1`, `x2`, …"""
    return [Value(x, label=f"x{i}") for i, x in enumerate(numbers, 1)]


def pose(net: Network, x: list[int], target: float) -> Problem:
    """The problem of this network on this sample, solved."""
    inputs = labelled_inputs(x)
    error = net(inputs) - target
    loss = error**2
    error.label, loss.label = "e", "L"
    loss.backward()
    return Problem(net, inputs, target, Debugger(loss))
