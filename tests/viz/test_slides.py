"""One sample fits a slide, and says enough for a class to check it."""

import random

import numpy as np
import pytest
from pictures import (
    SVG,
    backward,
    elements,
    network,
    number_in,
    outline,
    points_of,
    small_net,
    text_of,
    texts,
    words,
    xor_loss,
)

from micrograd_mlp import MLP, Neuron, Value, losses
from micrograd_mlp.engine.functions import Constant
from micrograd_mlp.viz import draw, draw_midway

LOSSES = {
    "sigmoid": lambda y, nout: losses.bce(y, [1] * nout),
    "softmax": lambda y, nout: losses.cross_entropy(y, nout - 1),
    "linear": lambda y, nout: losses.mse(y, [0.5] * nout),
    "tanh": lambda y, nout: losses.half_squared(y, [-1] * nout),
}


def text_size_on_a_slide(picture):
    return 14 * min(1280 / picture.width, 720 / picture.height)


def iris():
    net = network(4, 8, 3, output="softmax")
    net.input_names = ["sepal length", "sepal width", "petal length", "petal width"]
    net.classes = ["setosa", "<versicolor>", "virginica"]
    return net


def shapes():
    rng = random.Random(0)
    yield from [(5, 12, 12, 4), (4, 8, 3), (3, 4, 4, 1), (5, 2, 1), (2, 2, 2, 1), (1, 12, 1)]
    for _ in range(30):
        hidden = [rng.randint(1, 12) for _ in range(rng.randint(0, 2))]
        yield rng.randint(1, 5), *hidden, rng.randint(1, 4)


@pytest.mark.parametrize("shape", list(shapes()), ids=str)
def test_any_network_up_to_5_12_12_4_fits_a_slide_with_all_that_each_z_needs(shape):
    rng = random.Random(str(shape))
    output = rng.choice([kind for kind in LOSSES if shape[-1] > 1 or kind != "softmax"])
    net = network(*shape, activation=rng.choice(["tanh", "relu", "sigmoid"]), output=output)
    x = [Value(rng.gauss(0, 1)) for _ in range(shape[0])]
    picture = draw(backward(LOSSES[output](net(x), shape[-1])))
    assert text_size_on_a_slide(picture) >= 12
    for given in (*x, *net.parameters()):
        assert number_in(picture, picture.places[given].value) == pytest.approx(given.data, 1e-3)


@pytest.mark.parametrize("size", [0.03, 0.01, 0.003, 0.001, 1e-12, 1e7])
def test_long_numbers_and_long_names_still_leave_every_weight_on_the_slide(size):
    net = network(5, 12, 12, 4, output="softmax")
    net.input_names = [f"length of the petal {i}" for i in range(5)]
    net.classes = [f"{i}: a rather rare flower" for i in range(4)]
    for parameter in net.parameters():
        parameter.data = (parameter.data or -0.1234) * size
    picture = draw(backward(losses.cross_entropy(net([0.3, -1.2, 0.7, 2.1, -0.4]), 1)))
    assert picture.level == "matrix" and text_size_on_a_slide(picture) >= 12


@pytest.mark.parametrize("loss", [losses.bce, losses.mse, losses.half_squared, losses.hinge])
@pytest.mark.parametrize("shape", [(1, 1), (2, 1), (3, 1), (5, 1), (2, 2, 1)])
def test_a_neuron_and_a_2_2_1_stay_at_the_scalar_level(shape, loss):
    net = network(*shape, output="sigmoid")
    result = backward(loss(net([0.5] * shape[0]), 1))
    net.parameters()[0].data += 1  # which adds a note
    picture = draw(result)
    assert picture.level == "scalar" and text_size_on_a_slide(picture) >= 12


@pytest.mark.parametrize("level", ["auto", "scalar", "neuron", "matrix", "layer"])
def test_a_loss_shows_its_name_the_probabilities_and_the_target(level):
    net, x = iris(), [5.1, 3.5, 1.4, 0.2]
    picture = draw(backward(losses.cross_entropy(net(x), 1)), level, names={})
    first, last = net.layers
    scores = np.exp(last.weights @ np.tanh(first.weights @ x + first.biases) + last.biases)
    (box,) = (e for e in elements(picture, "result") if "cross-entropy" in "".join(e.itertext()))
    shown = [float(e.text) for e in box.iter(f"{SVG}tspan") if "value" in e.get("class", "")]
    assert shown[1:] == pytest.approx(scores / scores.sum(), rel=1e-3)
    assert "target: <versicolor>" in words(picture) and "operations" not in words(picture)
    assert level == "layer" or "petal width" in words(picture)


def test_a_loss_that_skips_the_sigmoid_still_shows_the_prediction():
    y = small_net()([1, 0])
    for level in ("scalar", "neuron", "matrix"):
        picture = draw(losses.bce(y, 1), level)
        assert number_in(picture, picture.places[y].value) == pytest.approx(y.data, rel=1e-3)
        assert "binary cross-entropy" in words(picture) and "sigmoid_bce" not in picture.svg


def test_a_loss_shows_the_target_that_it_was_given():
    target = Value(0.25)
    loss = losses.mse(network(2, 3, 3)([1, 2]), [target, 1, 2])
    target.data = 7
    assert "targets: 0.25, 1, 2" in words(draw(loss))


def test_a_batchs_loss_is_named_and_keeps_to_a_column():
    picture = draw(xor_loss(small_net()))
    assert {"binary cross-entropy", "mean of 4 samples"} <= set(texts(picture))
    assert 14 * 1000 / picture.width >= 12
    assert "mean of" not in words(draw(xor_loss(small_net()) + 1))


def test_the_matrix_view_has_every_number_and_gradient_in_rows_and_columns():
    net = network(5, 12, 12, 4, output="softmax")
    picture = draw(backward(losses.cross_entropy(net([1, 2, 3, 4, 5]), 2)), "matrix")
    cells = {e.get("class").split()[-1]: e for e in elements(picture, "edge")}
    spans = {e.get("class").split()[-1]: e.text for e in elements(picture) if e.get("class")}
    for layer in net.layers:
        places = [[picture.places[w] for w in neuron.w] for neuron in layer.neurons]
        corners = np.array([[outline(cells[place.box])[:2] for place in row] for row in places])
        assert (np.diff(corners[..., 0], axis=1) > 0).all() and not np.diff(corners[..., 1]).any()
        assert (np.diff(corners[..., 1], axis=0) > 0).all()
    for value, place in picture.places.items():
        for handle, number in ((place.value, value.data), (place.grad, value.grad)):
            if handle in spans:
                assert float(spans[handle].replace("−", "-")) == pytest.approx(number, rel=1e-3)
    assert all(picture.places[p].grad in spans for p in net.parameters())
    copies = [handle for handle in spans if handle.startswith("v") and handle.endswith("-copy")]
    assert len(copies) == 24 and all(spans[c] == spans[c.removesuffix("-copy")] for c in copies)


def test_the_matrix_view_is_of_one_sample():
    with pytest.raises(ValueError, match="4 went through"):
        draw(xor_loss(small_net()), "matrix")
    assert "W" in texts(draw(small_net(), "matrix"))


def test_the_architecture_has_circles_and_lines_and_no_numbers():
    net = iris()
    picture = draw(net, "architecture")
    assert len(elements(picture, "node")) == 4 + 8 + 3
    assert len(elements(picture, "edge")) == 4 * 8 + 8 * 3
    assert not elements(picture, "value") and not elements(picture, "grad")
    assert {*net.input_names, *net.classes, "tanh", "softmax"} <= set(texts(picture))
    assert draw(net([1, 2, 3, 4]), "architecture").svg == picture.svg
    net.reset(5)
    assert draw(net, "architecture").svg == picture.svg


def test_a_wide_architecture_is_shortened_to_fit_a_slide():
    picture = draw(MLP(100, [30, 12, 10], seed=0), "architecture")
    assert {"100 units", "30 units, relu"} <= set(texts(picture))
    assert text_size_on_a_slide(picture) >= 12


@pytest.mark.parametrize("level", ["scalar", "neuron", "matrix", "layer"])
def test_the_legend_can_be_left_out(level):
    y = backward(small_net()([1, 0]))
    plain, explained = draw(y, level, legend=False), draw(y, level)
    assert not elements(plain, "legend") and plain.height < explained.height
    assert set(texts(plain)) < set(texts(explained))


@pytest.mark.parametrize("shape", [(2, 1), (6, 1)])
def test_names_for_parameters_are_shown(shape):
    neuron = Neuron(shape[0], "tanh", seed=0)
    neuron.b.label = "θ"
    y = neuron([1] * shape[0])
    for what, level in ((y, "scalar"), (y, "neuron"), (y, "matrix"), (neuron, "auto")):
        shown = words(draw(what, level, names={neuron.w[0]: "alpha"}))
        assert "alpha" in shown and "θ" in shown


def test_an_edge_has_a_gradient_only_if_its_weight_can_have_one():
    neuron = Neuron.from_weights([0.5, 2.0], 1, "linear")
    neuron.w[0] = Constant(0.5)
    y = backward(neuron([3, 4]))
    for level in ("neuron", "matrix"):
        picture = draw(y, level)
        fixed, trained = (picture.places[w] for w in y.inputs[:2])
        assert fixed.grad is None and "gradient" not in text_of(picture, fixed.box)
        assert text_of(picture, trained.grad) == "4"
        assert not elements(draw(y, level, grads=False), "grad")


def test_a_weight_shows_a_gradient_once_backward_has_been_through_any_of_its_uses():
    neuron = Neuron.from_weights([2.0, 3.0], 0, "linear")
    reached, other = backward(neuron([0, 5])), neuron([1, 1])
    alone = Neuron.from_weights([1.0], 0, "linear")
    picture = draw([reached, other, alone([1])], "neuron")
    shown = [text_of(picture, picture.places[w].grad) for w in (*neuron.w, *alone.w)]
    assert shown == ["0", "5", "?"]
    alone.w[0].grad = 7  # from some other graph
    picture = draw([reached, alone([1])], "neuron")
    assert text_of(picture, picture.places[alone.w[0]].grad) == "7"


def test_the_debugger_gets_a_batch_as_one_sample_whose_places_all_share():
    net = small_net()
    outputs = [net([1, 0]), net([0, 1])]
    picture = draw_midway(outputs[0] + outputs[1], "auto", {}, {})
    assert picture.places[outputs[0]] == picture.places[outputs[1]]
    assert "…" not in words(picture)
    rows = [losses.bce(y, 1) for y in outputs]
    picture = draw_midway((total := rows[0] + rows[1]) / 2, "auto", {}, {})
    assert picture.places[rows[0]] == picture.places[rows[1]] != picture.places[total]
    assert number_in(picture, picture.places[total].value) == pytest.approx(total.data, rel=1e-3)
    assert len(elements(picture, "given")) == 2 + len(net.parameters())


def test_micrograds_example_is_compact_and_no_badge_covers_an_arrow():
    a, b = Value(-4.0), Value(2.0)
    c, d = a + b, a * b + b**3
    c += c + 1
    c += 1 + c + (-a)
    d += d * 2 + (b + a).relu()
    d += 3 * d + (b - a).relu()
    f = (c - d) ** 2
    g = backward(f / 2.0 + 10.0 / f)
    assert draw(g).height < 1150 and 14 * 1000 / draw(g).width >= 12
    for direction in ("LR", "TB"):
        picture = draw(g, direction=direction)
        badge = elements(picture, "flag")[0].findall(f"{SVG}rect")[-1]
        left, top = float(badge.get("x")), float(badge.get("y"))
        right, bottom = left + float(badge.get("width")), top + float(badge.get("height"))
        for path in (
            path for edge in elements(picture, "edge") for path in edge.iter(f"{SVG}path")
        ):
            assert not any(left < x < right and top < y < bottom for x, y in points_of(path))
