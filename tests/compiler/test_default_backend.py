"""The default backend gives what plain Values give, whatever a user's own code does."""

import itertools
import random
import threading
import time
import warnings

import numpy as np
import pytest

from micrograd_mlp import MLP, Layer, Module, Value, batched, datasets, define_op, fit, predict
from micrograd_mlp.compiler import PlainValuesWarning

X, y = datasets.moons(20)


def counting():
    calls = itertools.count(1)
    return lambda o, t: (o - t) ** 2 + (o * o if next(calls) > 100 else 0)


def scheduled():
    weights = itertools.chain([1.0] * 50, itertools.repeat(0.1))
    return lambda o, t: next(weights) * (o - t) ** 2 + 0.1 * o


def by_type():
    return lambda o, t: (9 if isinstance(t, float) and t == 1 else 1) * (o - t) ** 2


def by_trying():
    def loss(o, t):
        try:
            return [1, 9][int(t)] * (o - t) ** 2
        except TypeError:
            return (o - t) ** 2

    return loss


@pytest.mark.parametrize("make_loss", [counting, scheduled, by_type, by_trying])
def test_a_users_loss(make_loss):
    def outcome(**settings):
        net = MLP(2, [3, 1], "tanh", "sigmoid", seed=0)
        history = fit(net, X, y, loss=make_loss(), epochs=10, **settings)
        return history.loss, history.final_loss, [p.data for p in net.parameters()]

    assert outcome() == outcome(backend="scalar")


def test_dropout_from_a_generator_made_inside_the_call():
    class Dropout(Module):
        def __init__(self):
            self.layer, self.masks = Layer(2, 1, "sigmoid", seed=0), []

        def __call__(self, x):
            self.masks.append(np.random.default_rng().random() < 0.5)
            return self.layer([x[0] * self.masks[-1], x[1]])

    net = Dropout()
    assert fit(net, X, y, epochs=5).backend == "scalar"
    assert 20 < sum(net.masks) < len(net.masks) - 20


def test_state_that_is_carried_from_row_to_row():
    class Leaky(Module):
        h = 0.0

        def __call__(self, x):
            self.h = 0.9 * self.h + x[0]
            return self.h

    assert predict(Leaky(), range(1, 11))[:3] == pytest.approx([1, 2.9, 5.61])


def test_another_threads_draws_are_neither_undone_nor_blamed():
    drawn = []

    def loss(o, t):
        thread = threading.Thread(target=lambda: drawn.append(random.random()))
        thread.start()
        thread.join()
        return (o - t) ** 2

    net = MLP(2, [1], seed=0)
    assert fit(net, X, y, loss=loss, epochs=3, backend="compiled").backend == "numpy"
    assert batched(lambda row: loss(row[0], 1), "compiled")([3]) == 4
    assert len({*drawn, random.random()}) == len(drawn) + 1


def test_what_is_compiled_by_default():
    cube = define_op("cube", lambda m, x: x**3, [lambda m, x, out: 3 * x * x])
    gap = define_op("gap", lambda m, o, t: abs(o - t), [lambda m, o, t, _: m.sign(o - t)] * 2)

    def backend_for(net, **settings):
        return fit(net, X, y, epochs=2, **settings).backend

    assert backend_for(MLP(2, [2, 1], cube, seed=0), loss=gap) == "numpy"
    assert backend_for(MLP(2, [2, 1], lambda z: z**3, seed=0)) == "scalar"
    assert backend_for(MLP(2, [2, 1], lambda z: z**3, seed=0), backend="compiled") == "numpy"
    assert backend_for(type("Mine", (MLP,), {})(2, [2, 1], seed=0)) == "scalar"


def test_an_op_that_works_on_floats_only_runs_on_plain_values():
    clipped = define_op("clipped", lambda m, x: min(x, 1.0), [lambda m, x, out: m.less(x, 1)])
    net = MLP(2, [3, 1], clipped, seed=0)
    assert predict(net, X).tolist() == [net(x).data for x in X]
    assert "clipped" in fit(net, X, y, epochs=2).backend_reason


def test_one_hint_and_only_when_plain_values_are_slow(monkeypatch):
    class Slow(Module):
        def __init__(self):
            self.w = Value(1.0)

        def __call__(self, x):
            time.sleep(0.001)
            return self.w * x[0]

    with warnings.catch_warnings(action="error"):
        predict(Slow(), range(5))
        monkeypatch.setattr("micrograd_mlp.compiler.fallback.SLOW", 0.002)
        predict(Slow(), range(20), backend="scalar")
    for call in (predict, lambda net, X: fit(net, X, X, epochs=3)):
        with pytest.warns(PlainValuesWarning, match="backend='compiled'") as caught:
            call(Slow(), range(20))
        assert [warning.filename for warning in caught] == [__file__]
