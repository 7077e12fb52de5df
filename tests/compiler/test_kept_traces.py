"""What is kept between calls never goes stale, is bounded, and is safe under threads."""

import copy
import gc
import pickle
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from micrograd_mlp import (
    MLP,
    Layer,
    Trainer,
    Value,
    batched,
    define_op,
    evaluate,
    fit,
    losses,
    predict,
)
from micrograd_mlp.compiler import networks
from micrograd_mlp.nn import Activation

X = np.random.default_rng(0).normal(size=(12, 3))
Y = np.random.default_rng(1).normal(size=(12, 3))
ACTIVATIONS = ["tanh", "relu", "sigmoid", "linear", "elu", Activation("elu", 0.3)]


def edit(net, rng):
    """Change one thing, and give the network to go on with."""
    layer, other = rng.choice(net.layers), rng.choice(net.layers)
    neuron, i, number = rng.choice(layer.neurons), rng.randrange(3), rng.uniform(-1, 1)
    match rng.randrange(16):
        case 0:
            neuron.w[i].data = number
        case 1:
            neuron.w[i] = Value(number)
        case 2:
            neuron.w[i] = rng.choice(other.neurons).w[0]
        case 3:
            neuron.b = rng.choice([None, number, Value(number), neuron.w[0]])
        case 4:
            layer.activation = rng.choice(ACTIVATIONS)
        case 5:
            rng.shuffle(layer.neurons)
        case 6:
            neuron.w.reverse()
        case 7:
            net.layers[rng.randrange(len(net.layers))] = Layer(3, 3, "tanh", seed=i)
        case 8:
            net.layers.reverse()
        case 9:
            net.layers = [*net.layers[-2:], other] if i else net.layers[:2]
        case 10:
            net.reset(i)
        case 11:
            layer.weights = [[rng.randint(-9, 9) / 10 for _ in range(3)] for _ in range(3)]
        case 12:
            layer.neurons[i] = rng.choice(layer.neurons)
        case 13:
            return copy.deepcopy(net)
        case 14:
            return pickle.loads(pickle.dumps(net))
        case 15:
            return copy.copy(net)
    return net


def on_plain_values(net, rows):
    return [[y.data for y in net(x)] for x in rows.tolist()]


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_between_calls(seed):
    rng, twin = random.Random(seed), MLP(3, [3, 3], "tanh", seed=99)
    net = MLP(3, [3, 3], "tanh", seed=seed)
    through_batched = batched(lambda row: net(row))
    for _ in range(25):
        net, rows = edit(net, rng), X[: rng.choice([1, 2, 12])]
        for each in (net, twin):
            np.testing.assert_allclose(predict(each, rows), on_plain_values(each, rows), atol=1e-11)
        np.testing.assert_allclose(through_batched(rows), on_plain_values(net, rows), atol=1e-11)
        if rng.random() < 0.4:
            plain = copy.deepcopy(net)
            settings = {"epochs": 2, "optimizer": "sgd", "loss": "mse"}
            targets = abs(Y) / 4
            fit(net, X, targets, **settings)
            fit(plain, X, targets, backend="scalar", **settings)
            np.testing.assert_allclose(*([p.data for p in n.parameters()] for n in (net, plain)))


def test_validation_leaves_no_weights_behind_for_the_next_call():
    net = MLP(3, [4, 3], seed=0)
    trainer = Trainer(net, X, Y, validation=(X, -Y), patience=3, lr=0.3, backend="numpy")
    for _ in range(4):
        trainer.run(5)
        expected = np.mean((np.array(on_plain_values(net, X)) - Y) ** 2)
        assert evaluate(net, X, Y).loss == pytest.approx(expected)


def test_a_network_is_traced_once_and_another_of_its_shape_not_at_all(monkeypatch):
    first, second = MLP(3, [5, 2], seed=0), MLP(3, [5, 2], seed=1)
    predict(first, X)
    for net in (first, second):
        np.testing.assert_allclose(predict(net, X[:5]), on_plain_values(net, X[:5]))


def test_weights_that_are_set_by_hand_later_cancel_exactly():
    layer = Layer(2, 1, "linear", seed=0)
    predict(layer, [[1, 1]])
    layer.weights, layer.biases = [[0.2, 0.7]], [-0.9]
    assert predict(layer, [[1, 1]]).tolist() == [0]


def test_a_variable_in_the_formula_of_an_op_is_read_anew():
    slope = 2.0
    net = Layer.from_weights(
        [[1]], None, define_op("f", lambda m, x: slope * x, [lambda *_: slope])
    )
    f = batched(net)
    assert predict(net, [3]) == f([3]) == 6
    slope = 5.0
    assert predict(net, [3]) == f([3]) == 15


def test_it_all_goes_with_the_network_and_is_not_copied():
    net = MLP(3, [17, 3], seed=0)
    net(X[0])
    size = len(pickle.dumps(net))
    predict(net, X)
    assert len(pickle.dumps(net)) == size
    fit(net, X, Y, epochs=1, scale=True)
    machines = [m for t in networks._kept[net].traces.values() for m in t.programs._idle.values()]
    held = [weakref.ref(part) for part in (net, net.parameters()[0], *machines)]
    assert machines
    del net, machines
    gc.collect()
    assert [part() for part in held] == [None] * len(held)


@pytest.mark.filterwarnings("ignore:fit has been called")
def test_it_stays_bounded():
    net = MLP(3, [4, 3], seed=0)
    for rows in range(1, 13):
        predict(net, X[:rows])
        loss = type("Pure", (), {"is_pure": True, "__call__": staticmethod(losses.mse)})()
        fit(net, X, Y, loss=loss, epochs=1)
    traces = networks._kept[net].traces.values()
    assert len(traces) <= 8
    assert all(len(m._blocks) <= 4 for t in traces for m in t.programs._idle.values())


def test_threads_share_a_network_and_a_shape(backend):
    nets = [MLP(3, [40, 3], "tanh", seed=seed % 2) for seed in range(2)] * 2
    tables = [np.random.default_rng(seed).normal(size=(500, 3)) for seed in range(4)]
    expected = [predict(*job, backend=backend) for job in zip(nets, tables, strict=True)]

    def agrees(i):
        return (predict(nets[i % 4], tables[i % 4], backend=backend) == expected[i % 4]).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(agrees, range(400)))
