import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import need

from micrograd_mlp import Neuron, Perceptron, Trainer, classify, datasets, fit, predict


def test_one_epoch_by_hand():
    unit = Perceptron(2, 1, init="zeros")
    history = fit(unit, *datasets.and_gate(), lr=1, epochs=1)
    # (0, 0) fires wrongly, so b = -1. Then (1, 1) does not, so w = (1, 1) and b = 0.
    assert (unit.weights.tolist(), unit.biases.tolist(), history.mistakes) == ([[1, 1]], [0], [2])


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 3))
def test_it_learns_whatever_a_hyperplane_separates(seed, nin, nout):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, nin))
    z = X @ rng.normal(size=(nin, nout)) + rng.normal(size=nout)
    clear = (abs(z) > 0.05).all(axis=1)
    X, y = X[clear], z[clear] > 0
    net = Perceptron(nin, nout, seed=seed)
    history = fit(net, X, y, epochs=100_000)
    assert history.converged and history.mistakes[-1] == 0 and all(history.mistakes[:-1])
    assert (predict(net, X).reshape(y.shape) == y).all()


@pytest.mark.parametrize("lr", [0.05, 0.1, 0.3, 1])
@pytest.mark.parametrize("gate", [datasets.and_gate, datasets.or_gate])
def test_predict_agrees_with_the_rule_right_at_the_threshold(gate, lr):
    X, y = gate()
    unit = Neuron(2, "step", init="zeros")
    assert fit(unit, X, y, lr=lr).converged
    assert (predict(unit, np.tile(X, (5000, 1))) == np.tile(y, 5000)).all()


@pytest.mark.parametrize("seed", range(10))
def test_on_xor_it_ends_and_says_why(seed):
    history = fit(Perceptron(2, 1, seed=seed), *datasets.xor())
    assert not history.converged and len(history.mistakes) == 500
    assert "No line separates" in history.message


def test_it_does_not_call_slow_data_inseparable():
    X, y = [[0.0], [100.0], [100.001]], [0, 0, 1]
    history = fit(Perceptron(1, 1, seed=0), X, y)
    assert not history.converged and "No line" not in history.message


def test_without_a_bias_the_line_goes_through_the_origin():
    assert "origin" in fit(Perceptron(2, 1, bias=False, seed=0), *datasets.and_gate()).message


@pytest.mark.parametrize("option", [{"optimizer": "sgd"}, {"loss": "mse"}, {"weight_decay": 0.1}])
def test_gradient_descent_through_a_step_explains_itself(option):
    with pytest.raises(ValueError, match=r"slope is 0.*perceptron rule"):
        fit(Perceptron(2, 1), *datasets.or_gate(), **option)


def test_a_step_unit_cannot_give_minus_one():
    with pytest.raises(ValueError, match="0 and 1"):
        fit(Perceptron(1, 1), [1, 2], [-1, 1])


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_the_other_activations_learn_separable_data_from_any_seed(activation):
    for seed in range(20):
        assert fit(Perceptron(2, 1, activation, seed=seed), *datasets.or_gate()).converged
        assert fit(
            Perceptron(2, 3, activation, seed=seed), *datasets.blobs(30, classes=3)
        ).converged


def test_a_sigmoid_neuron_is_logistic_regression():
    X, y = datasets.blobs(120, noise=1.5)
    reference = need("sklearn.linear_model").LogisticRegression(alpha=0, tol=1e-12).fit(X, y)
    neuron = Neuron(2, "sigmoid", seed=0)
    fit(neuron, X, y)
    assert neuron.line() == pytest.approx([*reference.coef_[0], *reference.intercept_], abs=1e-4)


def on_paper(start, X, y, lr, epochs):
    """The rule in exact fractions. Gives the weights and the bias after each visit."""
    w, path = [Fraction(str(number)) for number in start], []
    for _ in range(epochs):
        before = len(path), w
        for row, target in zip(X, y, strict=True):
            x = [Fraction(str(number)) for number in (*row, 1)]
            error = int(target) - (sum(wi * xi for wi, xi in zip(w, x, strict=True)) >= 0)
            w = [wi + Fraction(str(lr)) * error * xi for wi, xi in zip(w, x, strict=True)]
            path.append(w)
        if all(later == before[1] for later in path[before[0] :]):
            break
    return [[float(number) for number in weights] for weights in path]


@pytest.mark.parametrize("backend", ["auto", "scalar", "numpy", "compiled"])
@pytest.mark.parametrize(
    ("start", "lr", "end"),
    [((0, 0, 0), 0.1, (0.2, 0.1, -0.3)), ((0.3, -0.2, -0.4), 0.2, (0.5, 0.2, -0.6))],
)
def test_and_ends_where_paper_does(start, lr, end, backend):
    unit = Neuron.from_weights(start[:2], start[2], "step")
    assert fit(unit, *datasets.and_gate(), lr=lr, backend=backend).converged
    assert unit.line() == end


def test_every_visit_agrees_with_exact_fractions():
    rng = np.random.default_rng(0)
    for start in itertools.product([-0.4, 0, 0.3, 0.75], repeat=3):
        X, y = rng.integers(-9, 10, (5, 2)) / rng.choice([1, 10]), rng.integers(2, size=5)
        lr, unit = (
            rng.choice([0.1, 0.2, 0.05, 0.7]),
            Neuron.from_weights(start[:2], start[2], "step"),
        )
        lines = fit(unit, X, y, lr=lr, epochs=30).corrections.lines
        assert [line.weights[0] for line in lines] == on_paper(start, X, y, lr, 30)


def test_the_sign_rule_and_its_table():
    unit = Neuron(2, "sign", init="zeros")
    history = fit(unit, [[3, 3], [4, 3], [1, 1]], [1, 1, -1], lr=1)
    assert unit.line() == (1, 1, -3) and classify(unit, [[0, 0], [5, 5]]).tolist() == [-1, 1]
    head, *lines = (line.split() for line in history.table().splitlines())
    assert head == ["epoch", "x1", "x2", "target", "z", "output", "w1", "w2", "b"]
    assert lines[2] == ["1", "1", "1", "-1", "0", "1", "-1", "-1", "-1"]
    assert len(lines) == 3 * history.epochs


def test_the_table_of_a_long_run_is_bounded():
    history = fit(Perceptron(2, 1, seed=0), *datasets.xor(), epochs=3000)
    assert history.table().endswith("and 2,000 more lines")


def test_a_bias_that_is_not_a_parameter_stays():
    class FixedThreshold(Perceptron):
        def parameters(self):
            return list(self.neurons[0].w)

    net = FixedThreshold.from_weights([[0, 0]], [-0.5])
    assert fit(net, *datasets.and_gate(), lr=0.1).converged
    assert (net.weights.tolist(), net.biases.tolist()) == ([[0.3, 0.3]], [-0.5])
    net.biases = [0.5]  # now (0, 0) fires, whatever the weights
    assert "No line with the fixed weights" in fit(net, *datasets.and_gate()).message


def test_a_row_at_a_time_is_an_epoch():
    X, y = datasets.and_gate()
    nets = [Perceptron(2, 1, init="zeros") for _ in range(2)]
    trainer = Trainer(nets[0], X, y, lr=0.1)
    assert [trainer.step(X[i : i + 1], y[i : i + 1]) for i in range(4)] == [1, 0, 0, 1]
    assert trainer.history.table() == fit(nets[1], X, y, lr=0.1, epochs=1).table()


def test_the_rule_is_never_scaled_and_shuffles_only_when_asked():
    X, y = [[100, 300], [400, 100], [200, 200]], ["no", "yes", "no"]
    history = fit(Perceptron(2, 1, init="zeros"), X, y, lr=1, epochs=3)
    assert history.scaling is None and [line.x for line in history.corrections.lines[:3]] == X
    shuffled = fit(Perceptron(2, 1, init="zeros"), X, y, lr=1, epochs=3, shuffle=True)
    assert shuffled.table() != history.table()
