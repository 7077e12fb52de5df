import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import need

from micrograd_mlp import Neuron, Perceptron, datasets, fit, predict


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
    reference = need("sklearn.linear_model").LogisticRegression(C=1e15, tol=1e-12).fit(X, y)
    neuron = Neuron(2, "sigmoid", seed=0)
    fit(neuron, X, y)
    assert neuron.line() == pytest.approx([*reference.coef_[0], *reference.intercept_], abs=1e-4)
