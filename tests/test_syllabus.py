"""Each claim of the course, checked through the public interface."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from micrograd_mlp import MLP, Layer, Neuron, Perceptron, Value, datasets, fit, predict

PLANE = np.random.default_rng(0).uniform(-1, 4, (500, 2))
reals = st.floats(-15, 15)


def value_and_slope(name, z):
    x = Value(z)
    y = getattr(x, name)()
    y.backward()
    return y.data, x.grad


def test_a_neuron_is_a_weighted_sum_then_an_activation():
    neuron = Neuron.from_weights([-3, 1], 6.5, "tanh")
    assert neuron.logits([2, 0]).data == 0.5
    assert neuron([2, 0]).data == pytest.approx(np.tanh(0.5))


def test_logistic_regression_grows_without_end_on_separable_data():
    neuron, sizes = Neuron(2, "sigmoid", seed=0), []
    for _ in range(3):
        fit(neuron, *datasets.or_gate(), epochs=200)
        sizes.append(np.hypot(*neuron.line()[:2]))
    assert sizes[0] + 1 < sizes[1] < sizes[2] - 1


def test_the_boundary_is_the_neurons_line():
    for bias in (-2.0, 1.0, None):
        neuron = Neuron.from_weights([1, -2], bias, "step")
        w1, w2, b = neuron.line()
        assert (w1, w2, b) == (1, -2, bias or 0)
        assert (predict(neuron, PLANE) == (PLANE @ [w1, w2] + b >= 0)).all()


@pytest.mark.parametrize("activation", ["step", "sigmoid", "relu"])
def test_a_perceptrons_units_are_independent(activation):
    net = Perceptron(4, 3, activation, seed=0)
    x = [1.0, -2.0, 0.5, 3.0]
    assert [y.data for y in net(x)] == [unit(x).data for unit in net.neurons]
    net.logits(x)[1].backward()
    assert [[w.grad for w in unit.w] for unit in net.neurons] == [[0] * 4, x, [0] * 4]


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_linear_layers_collapse_into_one(depth):
    rng = np.random.default_rng(depth)
    layers = [
        Layer.from_weights(rng.normal(size=(2, 2)), rng.normal(size=2), "linear")
        for _ in range(depth)
    ]
    net = MLP.from_layers(layers)
    np.testing.assert_allclose(predict(net.collapse(), PLANE), predict(net, PLANE), atol=1e-12)


@given(reals)
def test_sigmoid_and_tanh(z):
    value, slope = value_and_slope("sigmoid", z)
    assert 0 < value < 1 and 0 < slope <= 0.25
    assert Value(z).tanh().data == pytest.approx(2 * Value(2 * z).sigmoid().data - 1, abs=1e-15)
    if abs(z) > 10:
        assert max(slope, value_and_slope("tanh", z)[1]) < 1e-4


@given(st.floats(0.001, 15))
def test_the_relu_family(z):
    assert {value_and_slope(name, z) for name in ("relu", "leaky_relu", "elu")} == {(z, 1)}
    assert value_and_slope("relu", -z) == (0, 0)
    assert value_and_slope("leaky_relu", -z) == (-0.01 * z, 0.01)
    assert value_and_slope("elu", -z) == pytest.approx((np.exp(-z) - 1, np.exp(-z)))


def test_half_planes_make_a_convex_region_and_those_a_union():
    sides = [[1, 0], [-1, 0], [0, 1], [0, -1]]
    lines = Layer.from_weights(sides * 2, [0, 1, 0, 3, 0, 3, 0, 1], "step")
    boxes = Layer.from_weights([[1] * 4 + [0] * 4, [0] * 4 + [1] * 4], [-3.5, -3.5], "step")
    either = Layer.from_weights([[1, 1]], [-0.5], "step")
    tall, wide = (((PLANE >= 0) & (corner >= PLANE)).all(axis=1) for corner in ([1, 3], [3, 1]))
    assert (predict(MLP.from_layers([lines, boxes]), PLANE)[:, 0] == tall).all()
    ell = MLP.from_layers([lines, boxes, either])
    assert (predict(ell, PLANE) == (tall | wide)).all()
    assert predict(ell, [[0.5, 2.5], [1.5, 1.5], [2.5, 0.5]]).tolist() == [1, 0, 1]  # not convex


def test_the_forward_pass_goes_layer_by_layer():
    net = MLP(2, [5, 4, 3], activation="tanh", output="tanh", seed=0)
    a = PLANE
    for layer in net.layers:
        a = np.tanh(a @ layer.weights.T + layer.biases)
    np.testing.assert_allclose(predict(net, PLANE), a, atol=1e-13)


def test_xor_is_and_of_or_and_nand():
    X, y = datasets.xor()
    hidden = Layer.from_weights([[1, 1], [-1, -1]], [-0.5, 1.5], "step")
    net = MLP.from_layers([hidden, Layer.from_weights([[1, 1]], [-1.5], "step")])
    assert (predict(net, X) == y).all()
    assert not fit(Neuron(2, "sigmoid", seed=0), X, y, restarts=3).converged


def test_held_out_data_tells_shapes_apart():
    X, y = datasets.circles(200)
    scores = [
        fit(MLP(2, widths, output="sigmoid", seed=0), X, y, validation=0.3, epochs=100)
        for widths in ([1], [32, 1])
    ]
    assert scores[0].validation_accuracy < 0.75 < 0.95 < scores[1].validation_accuracy


def test_an_exam_question_worked_by_hand():
    hidden = Layer.from_weights([[1, 2], [-1, 1]], [0, -2], "relu")  # z = (5, -1)
    net = MLP.from_layers([hidden, Layer.from_weights([[3, 4]], [1], "linear")])
    y = net([1, 2])
    y.backward()
    assert y.data == 16
    assert [p.grad for p in net.parameters()] == [3, 6, 3, 0, 0, 0, 5, 0, 1]
