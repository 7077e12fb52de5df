"""A function that a trace would freeze runs on plain Values, or is refused."""

import copy
import functools
import itertools
import math
import random
import threading
import warnings

import numpy as np
import pytest

from micrograd_mlp import MLP, Module, Value, batched, define_op, fit, grad, no_grad, predict
from micrograd_mlp.compiler import PlainValuesWarning, TraceError

X = [[1.0, 1.0], [-2.0, 0.0], [3.0, 3.0]]

with_math = define_op("f", lambda m, x: math.exp(x), [lambda m, x, out: out])
with_if = define_op("g", lambda m, x: x if x > 0 else 0.0, [lambda m, x, out: m.step(x)])


def swallowing(a, row):
    try:
        return a * row[0].data
    except BaseException:
        return a


def under_no_grad(a, row):
    with no_grad():
        scale = row[0] * 2
    return a * scale


def with_backward(a, row):
    (a * row[0]).backward()
    return a * row[0]


def setting_data(a, row):
    a.data = 5.0
    return a * row[0]


def through_a_changed_graph(a, row):
    return grad(a.cube, [a])[0] * row[0]


FROZEN = {
    "branch on an input": lambda a, row: a if row[0] > 0 else -a,
    "branch that no row takes": lambda a, row: a * row[0] if row[0] < 1e9 else a,
    "branch on a parameter": lambda a, row: row[0] if a else row[1],
    "max": lambda a, row: max(row) * a,
    "equality": lambda a, row: a * (row[1] == 0),
    ".data": lambda a, row: a * row[0].data,
    ".grad": lambda a, row: a.grad + row[0],
    "setting .grad": lambda a, row: setattr(a, "grad", 0) or a * row[0],
    "a call within a call": lambda a, row: row[0] * batched(lambda r: a * r[0], "numpy")([2])[0],
    "copy": lambda a, row: copy.copy(row[0]) * a,
    "math in an op": lambda a, row: with_math(a * row[0]),
    "if in an op": lambda a, row: with_if(a * row[0]),
    "global random": lambda a, row: a * row[0] * (random.random() < 0.999),
    "numpy random": lambda a, row: a * row[0] + np.random.rand(),
    "random in a partial": lambda a, row: a * row[0] * (functools.partial(random.random)() < 0.999),
    "no_grad": under_no_grad,
    "backward": with_backward,
    "setting .data": setting_data,
    "changed graph": through_a_changed_graph,
    "except": swallowing,
}


def outcome(function, backend):
    random.seed(0)
    np.random.seed(0)
    a = Value(3.0)
    a.cube, a.data = a * a * a, 2.0
    f = batched(lambda row: function(a, row), backend)
    return f(X).tolist(), f.backward(X), a.grad, f.backend


@pytest.mark.parametrize("name", FROZEN)
def test_auto_gives_what_plain_values_give_and_says_why_once(name):
    with pytest.warns(PlainValuesWarning, match="because") as caught:
        assert outcome(FROZEN[name], "auto") == outcome(FROZEN[name], "scalar")
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("name", FROZEN)
def test_a_named_backend_refuses(name, backend):
    with pytest.raises(TraceError, match=f"backend='{backend}' cannot run"):
        outcome(FROZEN[name], backend)


def test_the_reason_names_the_line():
    f = batched(lambda row: row[0].data * row[1])
    with pytest.warns(PlainValuesWarning):
        f(X)
    assert f"test_refusals.py, line {f.function.__code__.co_firstlineno}" in f.backend_reason


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng, np.random.RandomState])
def test_a_private_generator_is_caught_even_if_it_seldom_matters(make):
    class Dropout:
        def __init__(self):
            self.rng = make(1)

        def __call__(self, row):
            return row[0] * (self.rng.random() < 0.99)

    with pytest.warns(PlainValuesWarning, match="random"):
        results = batched(Dropout())(range(1, 500))
    assert results.tolist() == batched(Dropout(), "scalar")(range(1, 500)).tolist()
    assert 0 in results


def test_counters_and_carried_state_are_caught():
    counter, state = itertools.count(), [Value(0.0)]

    def running_total(row):
        state[0] = state[0] + row[0]
        return state[0]

    for function in (lambda row: row[0] * next(counter), running_total):
        with pytest.raises(TraceError, match="different each time"):
            batched(function, "numpy")([1, 1, 1])


def test_other_threads_are_not_watched_and_nothing_is_afterwards():
    a, seen = Value(2.0), []

    def function(row):
        thread = threading.Thread(target=lambda: seen.append(a.data))
        thread.start()
        thread.join()
        return a * row[0]

    assert batched(function, "numpy")([1, 2]).tolist() == [2, 4]
    assert set(seen) == {2.0}
    with pytest.raises(ZeroDivisionError):
        batched(lambda row: 1 / 0)(X)
    assert a.data == 2.0


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng, np.random.RandomState])
def test_a_generator_that_is_made_inside_without_a_seed(make):
    with pytest.raises(TraceError, match="random"):
        batched(lambda row: row[0] * (make().random() < 0.999), "compiled")(X)


def test_a_draw_by_pytorch(torch):
    with pytest.raises(TraceError, match="random"):
        batched(lambda row: row[0] * (torch.rand(1).item() < 0.999), "compiled")(X)


def test_a_function_that_begins_to_draw_or_to_read_later():
    steps = [lambda x: 1.0]
    f = batched(lambda row: row[0] * steps[0](row[1]), "compiled")
    assert f(X).tolist() == [1, -2, 3]
    for steps[0] in (lambda x: float(random.random() < 2), lambda x: float(x < 9)):
        with pytest.raises(TraceError):
            f(X)


def test_no_row_runs_twice_when_batched_falls_back():
    counter = itertools.count()
    with pytest.warns(PlainValuesWarning):
        assert batched(lambda row: row[0] + next(counter))([0, 0, 0, 0]).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("asked", ["auto", "scalar", "compiled"])
@pytest.mark.parametrize(
    "function",
    [
        lambda r: 1.0 if r[0] == r[1] else 0.0,
        lambda r: 1.0 if r[0] + 1 != r[1] + 1 else 0.0,
        lambda r: {1: 5.0}.get(r[0], 0.0),
        lambda r: len(set(r)),
        lambda r: r[:1].count(r[1]),
    ],
)
def test_values_that_are_taken_for_their_numbers_are_refused(function, asked):
    with pytest.raises(TypeError, match=r"use \.data"):
        batched(function, asked)([[1, 1], [1, 2]])


def test_reading_a_layers_weights_is_noticed():
    net = MLP(2, [1], seed=0)
    with pytest.raises(TraceError, match="reads"):
        batched(lambda row: net(row) * net.layers[0].weights.sum(), "compiled")(X)


class Scaled(Module):
    def __init__(self, feature):
        self.w, self.feature = Value(0.5), feature

    def __call__(self, x):
        return self.w * self.feature(x)


@pytest.mark.parametrize(
    "feature",
    [
        lambda x: float(x[0] == x[1]),
        lambda x: float(np.array(x)[0] == 6 - np.array(x)[1]),
        lambda x: {0.0: 5.0}.get(x[1], 1.0),
        lambda x: 2.0 if x[0] - x[1] in {-2.0} else 1.0,
        lambda x: x[0] if isinstance(x[0], float) else 0.0,
        lambda x: math.sin(x[0]),
        lambda x: x[0] % 2,
        lambda x: Value(x[0]),
    ],
)
def test_a_module_that_treats_its_inputs_as_floats(feature):
    def trained(backend):
        net = Scaled(feature)
        history = fit(net, X, [1, 2, 3], epochs=5, backend=backend)
        return history, predict(net, X * 4, backend=backend).tolist()

    with pytest.raises(TraceError):
        trained("compiled")
    history, outputs = trained("auto")
    expected_history, expected_outputs = trained("scalar")
    assert (history.loss, outputs) == (expected_history.loss, expected_outputs)
    assert history.backend == "scalar"
    assert history.backend_reason


def test_a_loss_that_tells_floats_from_values_for_one_class():
    def loss(output, target):
        return (9 if isinstance(target, float) and target == 1 else 1) * (output - target) ** 2

    with pytest.raises(TraceError, match="differently from plain numbers"):
        fit(MLP(2, [1], seed=0), X, [0, 0, 1], loss=loss, backend="compiled")


def test_a_penalty_computed_before_fit_is_not_taken_for_a_constant():
    net = MLP(2, [1], seed=0)
    penalty = sum(p * p for p in net.parameters())
    with pytest.raises(TraceError, match="beforehand"):
        fit(net, X, [1, 2, 3], loss=lambda y, t: (y - t) ** 2 + penalty, backend="numpy")


def test_a_users_own_error_comes_through_without_a_warning():
    with warnings.catch_warnings(), pytest.raises(AttributeError, match="sqare"):
        warnings.simplefilter("error")
        fit(MLP(2, [1]), X, [1, 2, 3], loss=lambda y, t: y.sqare())
