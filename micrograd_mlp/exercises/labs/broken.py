"""Marks the lab "broken". Each hint gives the symptom, and leaves the cause to be found."""

from types import ModuleType

import numpy as np

from ... import losses
from ...engine import Value, dot
from ...nn import Neuron
from ...training import predict
from .descent import expect_descent
from .expecting import require

EPOCHS = 150


def inputs(student: ModuleType) -> None:
    """The inputs"""
    raw = np.array(student.ROWS, dtype=float)
    X = np.asarray(student.prepare(raw.copy()), dtype=float)
    require(
        X.shape == raw.shape
        and all(abs(np.corrcoef(a, b)[0, 1]) > 0.9 for a, b in zip(X.T, raw.T, strict=True)),
        "After prepare, the columns no longer say what they did.",
        "Treat each column by itself, and every row of it alike.",
    )
    sizes = np.sqrt((X**2).mean(axis=0))
    require(
        ((sizes > 0.15) & (sizes < 3)).all(),
        f"The typical sizes of the two inputs are {sizes[0]:.3g} and {sizes[1]:.3g}.",
        "Starting weights are about 1. Where on its curve does an activation land with such "
        "inputs, and what is its slope there?",
    )


def start(student: ModuleType) -> None:
    """The starting weights"""
    W = student.make_network().layers[0].weights
    require(
        len(np.unique(W, axis=0)) == len(W),
        f"The first layer has {len(W)} units, and they do not all differ: W is {W[:3].tolist()}…",
        "Units that start alike get the same gradient. When would they ever come to differ?",
    )


def shape(student: ModuleType) -> None:
    """What the network can represent"""
    net, rng = student.make_network(), np.random.default_rng(0)
    for parameter in net.parameters():
        parameter.data = rng.normal()
    z = [net.logits([x, x / 2]).data for x in np.linspace(-3, 3, 13)]
    require(
        not np.allclose(np.diff(z, 2), 0),
        "Whatever its weights, this network divides the plane along one straight line.",
        "The plants that thrive lie in the middle. What do two layers amount to, with nothing "
        "between them? help(MLP) lists its options.",
    )


def loop(student: ModuleType) -> None:
    """The training loop"""
    X, y, weights = np.array([[1.0, 2.0], [-1.0, 0.5]]), np.array([0, 1]), [0.5, -1.0, 0.25]

    def weights_after(epochs: int) -> list[Value]:
        net = Neuron.from_weights(weights[:2], weights[2], "sigmoid")
        student.train(net, X, y, 0.5, epochs)
        return list(net.parameters())

    def loss(p: list[Value]) -> Value:
        return losses.bce([dot(p[:2], x, p[2]).sigmoid() for x in X.tolist()], y.tolist())

    expect_descent(weights_after, loss, weights, lr=0.5)


def run(student: ModuleType) -> None:
    """The whole run"""
    for earlier in (inputs, start, shape, loop):
        earlier(student)
    X, y = student.prepare(np.array(student.ROWS)), student.THRIVES
    net = student.make_network()
    curve = student.train(net, X, y, student.LEARNING_RATE, EPOCHS)
    accuracy = np.mean((predict(net, X) >= 0.5) == y)
    require(
        accuracy >= 0.95,
        f"In {EPOCHS} epochs the loss goes from {curve[0]:.4g} to {curve[-1]:.4g}, and then "
        f"{accuracy:.0%} of the rows are right. It should be 95%.",
        "The loss creeps down, but steadily. What decides how far each step goes?"
        if (np.diff(curve) <= 0).all()
        else "The loss jumps about. What decides how far each step goes?",
    )


PARTS = (inputs, start, shape, loop, run)
