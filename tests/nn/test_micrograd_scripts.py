"""What people have written for the micrograd package runs here, with the same numbers."""

import random

import numpy as np
import pytest
from support import need

from micrograd_mlp.engine import Value
from micrograd_mlp.nn import MLP, Layer, Module, Neuron


def test_the_moons_demo_gives_its_published_losses():
    make_moons = need("sklearn.datasets").make_moons  # first, as the import draws random numbers
    np.random.seed(1337)
    random.seed(1337)
    X, y = make_moons(100, noise=0.1)
    model = MLP(2, [16, 16, 1], init="uniform")
    seen = []
    for k in range(100):
        scores = [model(list(map(Value, row))) for row in X]
        margins = [
            (1 + -label * score).relu() for label, score in zip(2 * y - 1, scores, strict=True)
        ]
        loss = sum(margins) * (1.0 / len(X)) + 1e-4 * sum(p * p for p in model.parameters())
        model.zero_grad()
        loss.backward()
        for p in model.parameters():
            p.data -= (1 - 0.009 * k) * p.grad
        seen.append(loss.data)
    assert [seen[0], seen[-1]] == pytest.approx(
        [0.8958441028683222, 0.010978370135492717], abs=1e-9
    )


def test_the_same_seed_gives_the_same_gradients():
    gradients = []
    for nn, options in [
        (need("micrograd.nn"), {}),
        (need("micrograd_mlp.nn"), {"init": "uniform"}),
    ]:
        random.seed(3)
        parts = nn.MLP(3, [4, 2], **options), nn.Layer(2, 2, nonlin=False, **options)
        last = nn.Neuron(2, False, **options)
        last(parts[1](parts[0]([1.0, -2.0, 0.5]))).backward()
        gradients.append([p.grad for part in (*parts, last) for p in part.parameters()])
    np.testing.assert_allclose(*gradients, rtol=1e-12)


def test_what_helpers_read_and_hang_on():
    class Pair(Module):
        def __init__(self):
            self.neuron = Neuron(1, nonlin=False)

        def parameters(self):
            return self.neuron.parameters()

    pair = Pair()
    pair.neuron.b.grad, pair.neuron.b.m = 1.0, 0.25
    pair.zero_grad()
    assert (pair.neuron.b.grad, pair.neuron.b.m) == (0, 0.25)
    assert not pair.neuron.nonlin and Layer(1, 1).neurons[0].nonlin
    a, b = Value(1), Value(2)
    assert ((a * b)._prev, (a * b)._op, a._prev, a._op) == ({a, b}, "*", set(), "")


@pytest.mark.parametrize(
    "hand_made",
    [
        lambda a: Value(1.0, (a,), "op"),
        lambda a: Value(1.0, _children=[a]),
        lambda a: setattr(a, "_backward", lambda: None),
        lambda a: setattr(a, "_prev", {a}),
    ],
)
def test_an_op_added_by_hand_is_refused(hand_made):
    with pytest.raises(TypeError, match="define_op"):
        hand_made(Value(1.0))
