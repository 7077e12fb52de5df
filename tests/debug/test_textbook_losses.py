"""A loss or a softmax is one step, in the form that a textbook gives it."""

import math
import random
import re

import pytest

from micrograd_mlp import MLP, Value, losses, softmax
from micrograd_mlp.debug import Debugger

CASES = [
    ("bce", "sigmoid", 1, 1),
    ("bce", "sigmoid", 3, [1, 0, 0.25]),
    ("bce", "softmax", 3, [0, 1, 0]),
    ("cross_entropy", "linear", 3, 2),
    ("cross_entropy", "softmax", 9, 0),
    ("half_squared", "tanh", 2, [1, -1]),
    ("hinge", "linear", 1, 0),
    ("hinge", "linear", 2, [1, -1]),
    ("mse", "linear", 1, 0.5),
    ("mse", "softmax", 3, [0, 0, 1]),
    ("mse", "sigmoid", 8, [0.5] * 8),
]


def text_of(d):
    return "\n".join(map(str, d.steps))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "output", "nout", "target"), CASES)
def test_it_hides_the_engines_way_and_ends_on_its_gradients(name, output, nout, target, seed):
    net, rng = MLP(2, [3, nout], "tanh", output, seed=seed), random.Random(seed)
    rows = [[rng.gauss(0, 1), rng.gauss(0, 1)] for _ in range(1 + seed)]
    first, *others = (getattr(losses, name)(net(row), target) for row in rows)
    d = Debugger(sum(others, first))
    weight = net.parameters()[0]
    why = d.why(weight, limit=10_000)
    assert not re.search(r"sigmoid_bce|detach|\bv\d", f"{text_of(d)}\n{why}")
    assert sum(path.product for path in why.paths) == pytest.approx(why.total, abs=1e-12)
    for step in d.steps[len(d.timeline.graph.nodes) + 1 :]:
        assert step.contribution == pytest.approx(step.upstream * step.local, abs=1e-12)
        assert step.total == pytest.approx((step.before or 0) + step.contribution, abs=1e-12)
    d.run()
    d.result.backward()
    assert [d.grad(p) for p in net.parameters()] == [p.grad for p in net.parameters()]


@pytest.mark.parametrize(("name", "output", "nout", "target"), CASES)
def test_the_figures_give_the_result_by_hand(name, output, nout, target):
    net = MLP(2, [nout], output=output, seed=1)
    d, checked = Debugger(getattr(losses, name)(net([0.7, -0.4]), target)), 0
    for step in (step for step in d.steps if step.at in d.timeline.graph.compounds):
        line = step.working.get("local", step.headline)
        found = re.fullmatch(r".* = .* = ([^=…]+) [=≈] (\S+)(, since .*)?", line)
        if found:
            python = found[1].replace("·", "*").replace("²", "**2")
            by_hand = eval(python, {"log": math.log, "exp": math.exp, "maximum": max})
            assert by_hand == pytest.approx(float(found[2]), rel=3e-3), line
            checked += 1
    assert checked


def test_the_prediction_comes_first():
    z = Value(0.0)
    y = z.sigmoid()
    loss = losses.bce(y, 1)
    d = Debugger(loss)
    assert [step.headline for step in d.steps[:2]] == [
        "y = sigmoid(z) = sigmoid(0) = 0.5",
        "loss = -(t·log(y) + (1 - t)·log(1 - y)) = -(1·log(0.5) + (1 - 1)·log(1 - 0.5)) ≈ 0.6931",
    ]
    assert d.run(until=z).working["local"] == "∂loss/∂z = y - t = 0.5 - 1 = -0.5"
    assert "prediction" in d.show(y)
    with pytest.raises(ValueError, match="straight back to the sums"):
        d.why(y)


def test_cross_entropy_of_scores():
    a, b, c = Value(1.0), Value(3.0), Value(-0.5)
    d = Debugger(losses.cross_entropy([a, b, c], 1))
    assert d.steps[1].headline.startswith("p2 = exp(b) / (exp(a) + exp(b) + exp(c)) = ")
    assert d.steps[3].headline == "out = -log(p2) = -log(0.858) ≈ 0.1532"
    assert d.run(until=b).working["local"] == "∂out/∂b = p2 - t2 = 0.858 - 1 = -0.142"


def test_figures_that_would_overflow_are_left_out():
    d = Debugger(losses.cross_entropy([Value(900.0), Value(0.0)], 1))
    assert d.steps[2].headline == "out = -log(p2) = 900" and "inf" not in text_of(d)


def test_a_target_that_is_a_value_gets_its_gradient():
    y, t = Value(2.0), Value(0.5)
    d = Debugger(losses.mse(y, t))
    d.run()
    assert (d.grad(y), d.grad(t)) == (3, -3)


@pytest.mark.parametrize("classes", [3, 60])
def test_a_softmax_that_two_losses_share(classes):
    scores = [Value(math.sin(i)) for i in range(classes)]
    p = softmax(scores)
    d = Debugger(losses.cross_entropy(p, 0) + losses.mse(p, [0.1] * classes) + p[1])
    assert text_of(d) and d.page().html
    d.run()
    d.result.backward()
    assert [d.grad(score) for score in scores] == [score.grad for score in scores]
