import math
import random

import pytest

from micrograd_mlp import MLP, Layer, Value, losses, optim
from micrograd_mlp.debug import Debugger


@pytest.mark.parametrize("seed", range(20))
def test_the_paths_through_linear_layers_are_products_of_weights(seed):
    net, x = MLP(1, [3, 4, 1], "linear", seed=seed), Value(0.5)
    A, B, C = (layer.weights for layer in net.layers)
    products = [C[0, j] * B[j, i] * A[i, 0] for i in range(3) for j in range(4)]
    products.sort(key=abs, reverse=True)
    limit = random.Random(seed).randint(1, 14)
    why = Debugger(net([x])).why(x, limit)
    assert why.count == 12
    assert [path.product for path in why.paths] == pytest.approx(products[:limit])
    assert (why.remainder, why.total) == pytest.approx((sum(products[limit:]), sum(products)))


def test_astronomically_many_paths():
    y = x = Value(1.0)
    for _ in range(200):
        y = 0.75 * y + 0.25 * y
    why = Debugger(y).why(x)
    assert (why.count, why.total) == (2.0**200, 1)
    assert why.paths[0].product == pytest.approx(0.75**200, abs=0)
    assert "about 1.607e60 paths" in str(why) and len(str(why)) < 4000


def test_a_path_through_a_closed_gate_counts_as_zero():
    x = Value(-1.0)
    d = Debugger(x.relu().sqrt() + 3 * x)
    assert sorted(path.product for path in d.why(x).paths) == [0, 3]
    first = d.why(x, limit=1)
    assert first.paths[0].product + first.remainder == first.total == 3


def test_the_text_lists_each_path_and_the_sum():
    x = Value(3.0)
    h = 2 * x
    y = h * h + h
    lines = str(Debugger(y).why("x")).splitlines()
    assert lines[0] == "∂y/∂x = 26, from 3 paths"
    assert [line.split()[-1] for line in lines[1:]] == ["12", "12", "2", "26"]


def test_mazurs_worked_example():
    hidden = Layer.from_weights([[0.15, 0.20], [0.25, 0.30]], [0.35, 0.35], "sigmoid")
    output = Layer.from_weights([[0.40, 0.45], [0.50, 0.55]], [0.60, 0.60], "sigmoid")
    net = MLP.from_layers([hidden, output])
    d = Debugger(losses.mse(net([0.05, 0.10]), [0.01, 0.99]))
    assert d.why("y1.w1").total == pytest.approx(0.082167041, abs=1e-9)
    update = d.update(0.5, [p for name, p in net.named_parameters() if ".w" in name])
    assert (update.before, update.after) == pytest.approx((0.298371109, 0.291027773694), abs=1e-9)
    assert "would fall from 0.2984 to 0.291" in str(update)


@pytest.mark.parametrize("seed", range(5))
def test_the_preview_is_what_sgd_then_does(seed):
    net = MLP(2, [6, 3], "relu", "softmax", seed=seed)

    def loss():
        return sum(losses.cross_entropy(net([i, 1 - i]), i) for i in range(3))

    before = repr(net.parameters())
    update = Debugger(loss).update(lr=0.7)
    assert repr(net.parameters()) == before
    loss().backward()
    optim.SGD(net.parameters(), lr=0.7).step()
    assert [change.new for change in update.changes] == [p.data for p in net.parameters()]
    assert update.after == pytest.approx(loss().data, rel=1e-12)


def test_too_large_a_rate_is_seen_to_overshoot():
    w = Value(1.0)
    assert "would rise from 1 to 9" in str(Debugger(w * w).update(lr=2))


@pytest.mark.parametrize("arguments", [(0,), (-1,), (math.nan,), ("0.1",), (0.1, []), (0.1, "out")])
def test_bad_updates(arguments):
    with pytest.raises((TypeError, ValueError), match=r"lr|leaf"):
        Debugger(Value(1.0) * 2).update(*arguments)


def test_a_plain_number_is_not_updated():
    with pytest.raises(ValueError, match="nothing to update"):
        Debugger((Value(1.0) * 2).inputs[1]).update()


def test_a_loops_variable_does_not_hide_the_names_of_neurons():
    net = MLP(2, [2, 1], "tanh", seed=0)
    d = Debugger(lambda: sum(a * a for a in net.layers[0]([1, 2])))
    assert "h2 → h2.z" in str(d.why("h2.b")) and "a#2" not in d.names


def test_a_limit_too_large_to_list_is_refused_at_once():
    y = x = Value(1.0)
    for _ in range(40):
        y = y + y
    with pytest.raises(ValueError, match="at most 10,000"):
        Debugger(y).why(x, limit=10**9)
    assert len(Debugger(x + x).why(x, limit=10**9).paths) == 2
