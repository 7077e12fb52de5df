import random

import numpy as np
import pytest

from micrograd_mlp import MLP, Activation, Layer, Module, Neuron, Perceptron, Value

FORMULAS = {
    "linear": lambda z: z,
    "step": lambda z: 1.0 * (z >= 0),
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(z)),
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(),
    Activation("elu", alpha=2): lambda z: np.where(z > 0, z, 2 * np.expm1(z)),
    (lambda z: max(z * z * z, 0)): lambda z: np.maximum(z**3, 0),
}


def numbers(values):
    return [value.data for value in values]


@pytest.mark.parametrize("activation", FORMULAS)
def test_a_layer_is_f_of_wx_plus_b(activation):
    rng = np.random.default_rng(0)
    W, b, x = rng.normal(size=(5, 3)), rng.normal(size=5), rng.normal(size=3)
    layer = Layer.from_weights(W, b, activation=activation)
    np.testing.assert_allclose(numbers(layer(x)), FORMULAS[activation](W @ x + b))
    np.testing.assert_allclose(numbers(layer.logits(x)), W @ x + b)
    assert layer.activation == activation or isinstance(activation, Activation)
    with pytest.raises(ValueError, match="read-only"):
        layer.weights[:] = 0
    assert (layer.weights == W).all() and (layer.biases == b).all()


def test_inputs_may_come_in_any_container():
    net = MLP(2, [3, 1], activation="tanh", seed=0)
    forms = [(1, 0), np.array([1, 0], np.uint8), [True, False], [Value(1), 0.0], iter([1, 0])]
    assert {net(x).data for x in forms} == {net([1.0, 0.0]).data}


def test_a_hidden_layer_may_be_one_wide():
    assert len(MLP(1, [1, 2])([0.5])) == 2


def test_seeds():
    def weights(**options):
        return numbers(MLP(2, [3, 3, 1], **options).parameters())

    state = random.getstate()
    assert weights(seed=1) == weights(seed=np.int64(1)) != weights(seed=2)
    assert random.getstate() == state
    random.seed(5)
    expected = [random.uniform(-1, 1) for _ in range(18)]
    random.seed(5)
    assert weights(init="uniform", bias=False) == expected
    assert set(weights(init="zeros")) == {0}


@pytest.mark.parametrize(("activation", "variance"), [("relu", 2 / 200), ("tanh", 2 / 250)])
def test_auto_init_is_he_or_glorot(activation, variance):
    assert Layer(200, 50, activation, seed=0).weights.var() == pytest.approx(variance, rel=0.05)


def test_names_are_short_and_unique():
    def names(net):
        assert [p for _, p in net.named_parameters()] == net.parameters()
        return [name for name, _ in net.named_parameters()]

    assert names(Neuron(2)) == ["w1", "w2", "b"]
    assert names(Perceptron(1, 2, bias=False)) == ["y1.w1", "y2.w1"]
    net = MLP(1, [1, 1, 1], bias=False)
    assert names(MLP.from_layers(net.layers[:2])) == ["h1.w1", "y.w1"]
    assert names(net) == ["h1_1.w1", "h2_1.w1", "y.w1"]
    assert len(set(names(MLP(12, [12, 12, 12])))) == 3 * 13 * 12


def test_a_shared_weight_counts_once():
    layer = Layer(2, 2, "linear", seed=0)
    assert len(MLP.from_layers([layer, layer]).parameters()) == 6


def test_a_module_of_ones_own_finds_its_parameters():
    class Gated(Module):
        def __init__(self):
            self.parts = [Neuron(1), Neuron(1)]
            self.gain = Value(1.0)

    names = [name for name, _ in Gated().named_parameters()]
    assert names == ["parts[0].w1", "parts[0].b", "parts[1].w1", "parts[1].b", "gain"]


def test_a_layer_calls_neurons_that_a_user_has_put_in():
    class Squared(Neuron):
        def __call__(self, x):
            return self.logits(x) ** 2

    layer = Layer(2, 3, seed=0)
    layer.neurons[1:] = Squared(2, seed=1), Neuron(2, "sigmoid", seed=2)
    assert numbers(layer([1, 2])) == [neuron([1, 2]).data for neuron in layer.neurons]
    assert len(layer.parameters()) == 9


def test_an_mlp_that_a_user_has_extended_finds_all_its_parameters():
    class Scaled(MLP):
        def __call__(self, x):
            return self.scale * super().__call__(x)

    net = Scaled(1, [1, 1], seed=0)
    net.scale = Value(2.0)
    net.layers.insert(1, lambda h: h * h)
    assert [name for name, _ in net.named_parameters()] == [
        "h1_1.w1",
        "h1_1.b",
        "y.w1",
        "y.b",
        "scale",
    ]
    assert "5 parameters" in repr(net) and net._repr_svg_() is None


def test_an_mlps_activation_can_be_changed():
    net = MLP(1, [2, 2, 1])
    net.activation = "tanh"
    assert repr(net) == "<MLP 1-2-2-1: tanh, tanh, linear>"


def test_summary():
    lines = MLP(2, [16, 1], output="sigmoid").summary().splitlines()
    assert lines[2].split() == ["1", "2", "16", "relu", "48"]
    assert lines[-1].split() == ["total", "65"]


def test_an_update_that_would_train_nothing_is_refused():
    p = Neuron(1, seed=0).w[0]
    with pytest.raises(TypeError, match=r"p\.data -="):
        p -= 0.1 * p.grad
    total, plain = p, Value(1)
    total += plain
    plain += 1
    assert (total.data, plain.data) == (p.data + 1, 2)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Neuron(2)([1, 2, 3]), "2.*3"),
        (lambda: Neuron(2)("12"), "flat list"),
        (lambda: Neuron(2)(["1", 2]), "str"),
        (lambda: Neuron(2)(np.ones((2, 2))), "predict"),
        (lambda: Neuron(2, "softmax"), "always 1"),
        (lambda: Neuron(2.5), "whole number"),
        (lambda: MLP(2, [0, 1]), "at least 1"),
        (lambda: MLP(2, []), "at least one layer"),
        (lambda: MLP(2, 3), r"\[4, 1\]"),
        (lambda: MLP(2, [1], activation="rleu"), "leaky_relu"),
        (lambda: MLP(2, [1], init="he"), "uniform"),
        (lambda: MLP(10**4, [10**4]), "limit"),
        (lambda: Layer.from_weights([[1, 2], [3]]), "one length"),
        (lambda: Layer.from_weights([[1, 2]], [1, 2]), "outputs, inputs"),
        (lambda: Layer.from_weights([[np.nan]]), "finite"),
        (lambda: MLP.from_layers([Layer(2, 3), Layer(2, 1)]), "3 outputs.*2 inputs"),
        (lambda: MLP(2, [2, 1]).collapse(), "layer 1 bends"),
        (lambda: Neuron(3).line(), "2 inputs"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()
