"""Networks that have been taken apart: shared, swapped, computed and pruned weights, and more."""

import copy
import pickle

import pytest
from pictures import backward, elements, number_in, small_net, text_of, title_of, words

from micrograd_mlp import MLP, Layer, Neuron, Value, define_op, dot, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import draw

SHARINGS = {
    "weights": lambda first, second: setattr(second, "w", first.w),
    "swapped weights": lambda first, second: setattr(second, "w", first.w[::-1]),
    "bias": lambda first, second: setattr(second, "b", first.b),
    "plain Values": lambda first, second: setattr(second, "w", [Value(0.5), Value(-1.0)]),
    "a fixed number": lambda first, second: setattr(second, "w", [0.25, first.w[0]]),
}
COPIES = [lambda y: y, copy.deepcopy, lambda y: pickle.loads(pickle.dumps(y))]


def gradients_shown(picture):
    return ["".join(e.itertext()) for e in elements(picture, "grad")]


@pytest.mark.parametrize("copied", COPIES)
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("sharing", SHARINGS)
def test_neurons_that_share_parameters_stay_apart(sharing, bias, copied):
    layer = Layer(2, 2, "tanh", bias=bias, seed=1)
    SHARINGS[sharing](*layer.neurons)
    outputs = layer([0.3, -1.2])
    result = backward(copied(outputs[0] * outputs[1]))
    picture = draw(result, "neuron", names={})
    assert "samples" not in words(picture)
    for name, output in zip(("y1", "y2"), result.inputs, strict=True):
        assert title_of(picture, output) == f"{name} = tanh(z)"
        shown = number_in(picture, picture.places[output].value)
        assert shown == pytest.approx(output.data, rel=1e-3)
    assert "y2.z" in Debugger(result).names
    assert "y2" in words(draw(layer))


@pytest.mark.parametrize("bias", [True, False])
def test_a_penalty_on_the_weights_is_no_second_sample(bias):
    neuron = Neuron(2, "tanh", bias=bias, seed=1)
    picture = draw(backward(neuron([1, 2]) + dot(neuron.w, neuron.w)), "neuron")
    assert "samples" not in words(picture) and "…" not in words(picture)


def test_a_picture_has_the_activation_that_was_applied():
    net = small_net("tanh", "linear")
    y = net([1, 0.5]) ** 2
    before = [draw(y, level, names={}).svg for level in ("neuron", "layer")]
    net.activation, net.layers[1].activation = "relu", "sigmoid"
    assert [draw(y, level, names={}).svg for level in ("neuron", "layer")] == before

    class Squaring(Neuron):
        def __call__(self, x):
            return self.logits(x) ** 2

    for level in ("neuron", "layer"):
        assert "relu" not in words(draw(Squaring(2, seed=0)([1, 2]), level))


def test_a_formula_tells_two_networks_apart():
    result = small_net(seed=1)([1, 0]) - small_net(seed=2)([1, 0])
    assert title_of(draw(result, "neuron", names={}), result) == "out = y − y#2"


def test_a_pruned_network_shows_what_is_left():
    net = MLP(3, [3, 1], "tanh", seed=0)
    del net.layers[0].neurons[2], net.layers[1].neurons[0].w[2]
    for neuron in net.layers[0].neurons:
        del neuron.w[2]
    assert "x3" not in words(draw(net))
    assert "2 → 2" in words(draw(net, "layer")) and "2 → 1" in words(draw(net([1, 2]), "layer"))


@pytest.mark.parametrize("level", ["scalar", "auto"])
def test_a_blank_sheet_hides_a_computed_weight(level):
    sheets = set()
    for gain in (1.0, -7.0):
        f = define_op("f", lambda m, x, gain=gain: gain * x, [lambda m, x, out: 1.0])
        neuron = Neuron(2, "tanh", seed=1)
        neuron.w[1] = f(Value(2.0))
        sheets.add(draw(neuron([1, 2]), level, blank="all", names={}).svg)
    assert len(sheets) == 1


@pytest.mark.parametrize("level", ["scalar", "neuron", "layer"])
def test_a_result_that_backward_has_not_reached_has_no_gradients_of_zero(level):
    reached, other = backward(Neuron(2, "tanh", seed=1)([1, 2])), Neuron(2, "tanh", seed=2)([1, 2])
    shown = gradients_shown(draw([reached, other], level))
    assert "0" not in shown and shown.count("?") == len(shown) / 2


@pytest.mark.parametrize("level", ["neuron", "layer"])
def test_an_input_that_has_changed_is_noted(level):
    x = Value(1.0)
    y = small_net()([x, 2])
    x.data = 9
    assert "changed since" in words(draw(y, level))


def test_the_debuggers_picture_says_where_it_stands():
    w, x = Value(-3.0), Value(2.0)
    d = Debugger(backward(w * x))
    d.run(until=w)
    picture = d.draw()
    assert [text_of(picture, picture.places[v].grad) for v in (w, x)] == ["2", "?"]
    assert "by step 3 of 4" in words(picture)
    for position in range(5):
        d.jump(position)
        assert ".grad" not in words(d.draw()) and "backward()" not in words(d.draw())


def test_the_debuggers_picture_has_no_mean_of_gradients_that_have_not_arrived():
    net = MLP(2, [80, 80, 1], "tanh", seed=0)
    d = Debugger(losses.mse(net([0, 1]), 1))
    d.run(until=net.layers[2].neurons[0].b)
    picture = d.draw()
    assert picture.level == "layer"
    assert gradients_shown(picture)[:4] == ["?"] * 4 and "?" not in gradients_shown(picture)[4:]
