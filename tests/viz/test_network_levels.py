import numpy as np
import pytest
from pictures import (
    SVG,
    backward,
    elements,
    number_in,
    outline_of,
    small_net,
    text_of,
    texts,
    title_of,
    words,
    xor_loss,
)

from micrograd_mlp import MLP, Layer, Module, Neuron, Perceptron, Value, datasets, losses
from micrograd_mlp.viz import draw


@pytest.mark.parametrize(
    "net",
    [Neuron(3, seed=0), Layer(2, 3, bias=False, seed=0), Perceptron(4, 3, seed=0), small_net()],
)
def test_a_network_by_itself_shows_each_parameter_and_no_gradients(net):
    picture = draw(net, digits=6)
    assert picture.level == "neuron" and net._repr_svg_() == draw(net).svg
    assert not elements(picture, "grad")
    for parameter in net.parameters():
        shown = number_in(picture, picture.places[parameter].value)
        assert shown == pytest.approx(parameter.data, rel=1e-5)
    assert len(elements(draw(net, grads=True), "grad")) == len(net.parameters())


def test_an_edge_shows_its_weights_sign_by_colour_and_dashes_and_its_size_by_width():
    neuron = Neuron.from_weights([0.5, -2.0, 4.0])
    picture = draw(neuron)
    small, negative, large = (
        elements(picture, picture.places[w].box)[0].find(f"{SVG}path") for w in neuron.w
    )
    assert small.get("stroke") == large.get("stroke") != negative.get("stroke")
    assert negative.get("stroke-dasharray") and not large.get("stroke-dasharray")
    widths = [float(path.get("stroke-width")) for path in (small, negative, large)]
    assert widths == sorted(set(widths))


def test_mazurs_example_at_the_neuron_level():
    hidden = Layer.from_weights([[0.15, 0.20], [0.25, 0.30]], [0.35, 0.35], "sigmoid")
    last = Layer.from_weights([[0.40, 0.45], [0.50, 0.55]], [0.60, 0.60], "sigmoid")
    outputs = MLP.from_layers([hidden, last])([0.05, 0.10])
    error = backward(losses.mse(outputs, [0.01, 0.99]))
    picture = draw(error, "neuron", digits=8, direction="TB")
    places = picture.places
    assert text_of(picture, places[error].value) == "0.29837111"
    assert text_of(picture, places[last.neurons[0].w[0]].grad) == "0.082167041"
    assert text_of(picture, places[outputs[0]].value) == "0.75136507"
    assert number_in(picture, places[outputs[0].inputs[0]].grad) == pytest.approx(0.138498562)


def test_a_short_loss_is_written_out():
    y = small_net()([1, 0])
    loss = (y - Value(1.0)) ** 2
    assert title_of(draw(loss, "neuron"), loss) == "loss = (y − 1)²"


def test_a_loss_over_a_batch_shows_the_network_once_with_summed_gradients():
    net = small_net()
    picture = draw(xor_loss(net), digits=3)
    assert picture.level == "neuron" and len(elements(picture, "node")) == 2 + 3 + 1
    assert "4 samples" in words(picture)

    X, y = datasets.xor()
    (W1, b1), (W2, b2) = ((layer.weights, layer.biases) for layer in net.layers)
    h = np.tanh(X @ W1.T + b1)
    dz = (1 / (1 + np.exp(-(h @ W2.T + b2))) - y[:, None]) / 4
    expected = ((dz @ W2) * (1 - h * h)).T @ X
    shown = [
        [number_in(picture, picture.places[w].grad) for w in n.w] for n in net.layers[0].neurons
    ]
    assert shown == pytest.approx(expected, rel=5e-3)
    assert f"0 … {h[:, 0].max():.2g}" in texts(picture)


def test_a_unit_is_dead_over_a_batch_only_if_no_sample_wakes_it():
    hidden = Layer.from_weights([[-1, -1], [1, 1]], [-1, -1.5], "relu")
    net = MLP.from_layers([hidden, Layer.from_weights([[1, 1]], [0], "sigmoid")])
    loss = xor_loss(net)
    picture = draw(loss)
    (flag,) = elements(picture, "flag")
    assert f"{picture.places[hidden.neurons[0].b].box}-flag" in flag.get("class")
    assert "dead" in texts(picture) and "1 dead" in texts(draw(loss, "layer"))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_sum_that_is_not_finite_is_still_part_of_its_layers_pass():
    picture = draw(small_net()([float("inf"), 1.0]), "neuron")
    assert "samples" not in words(picture) and "not finite" in texts(picture)
    assert len(elements(picture, "node")) == 5


def test_a_batch_during_which_a_weight_changed_is_refused():
    net = small_net()
    first = net([1, 0])
    net.layers[0].neurons[1].w[0].data = 5
    for level in ("scalar", "neuron", "layer"):
        with pytest.raises(ValueError, match=r"h2\.w1 was"):
            draw(first + net([0, 1]), level)


def test_after_a_training_step_the_old_weights_are_shown_with_the_old_results():
    net = small_net()
    loss, weight = xor_loss(net), net.parameters()[0]
    was = weight.data
    weight.data += 1
    picture = draw(loss)
    assert number_in(picture, picture.places[weight].value) == pytest.approx(was, rel=1e-3)
    assert "changed since" in words(picture)


def test_the_layer_level_gives_shapes_and_mean_sizes():
    net = MLP(30, [40, 3], activation="tanh", output="softmax", seed=0)
    x = np.linspace(-1, 1, 30)
    picture = draw(backward(losses.cross_entropy(net(x), 1)), "layer", digits=6)
    assert {"30 inputs", "layer 1: tanh", "30 → 40", "layer 2: softmax"} <= set(texts(picture))
    first = net.layers[0]
    (box,) = elements(picture, picture.places[first.neurons[0].w[0]].box)
    shown = [float(e.text) for e in box.iter(f"{SVG}tspan") if e.get("class")]
    grads = [[w.grad for w in neuron.w] for neuron in first.neurons]
    of_sums = [neuron.b.grad for neuron in first.neurons]
    expected = (first.weights, np.tanh(first.weights @ x), grads, of_sums)
    assert shown == pytest.approx([np.abs(numbers).mean() for numbers in expected], rel=1e-5)


@pytest.mark.parametrize(
    ("shape", "level"),
    [([3, 1], "scalar"), ([2, 2, 1], "scalar"), ([3, 4, 4, 1], "neuron"), ([64, 32, 10], "layer")],
)
def test_auto_takes_the_finest_level_that_fits_a_page(shape, level):
    picture = draw(MLP(shape[0], shape[1:], seed=0)([0.5] * shape[0]))
    assert picture.level == level
    assert 14 * 1000 / picture.width >= 12


def test_a_level_past_the_limit_is_refused_with_the_level_to_use():
    net = MLP(200, [60, 1], seed=0)
    with pytest.raises(ValueError, match='use level="layer"'):
        draw(net, "neuron")
    with pytest.raises(ValueError, match='use level="layer" or'):
        draw(net([0.0] * 200), "scalar")
    small = small_net()
    with pytest.raises(ValueError, match='use level="neuron" or'):
        draw(sum(small([i, 1]) for i in range(500)), "scalar")


def test_a_layer_fed_its_own_output_is_unrolled():
    layer = Layer(2, 2, "tanh", seed=0)
    states = [layer([1, 0])]
    for _ in range(2):
        states.append(layer(states[-1]))
    picture = draw(states[-1], "neuron")
    lefts = [outline_of(picture, state[0])[0] for state in states]
    assert lefts == sorted(set(lefts))


def test_operations_between_layers_become_inputs_of_the_next():
    first, second = Layer(2, 2, "tanh", seed=0), Neuron(2, seed=1)
    doubled = [2 * h for h in first([1, 0.5])]
    picture = draw(backward(second(doubled)), "neuron")
    for value in doubled:
        assert number_in(picture, picture.places[value].value) == pytest.approx(value.data, 1e-3)
    assert len(elements(picture, "edge")) == 4 + 2 + 2


def test_a_module_with_code_of_its_own_is_drawn_through_its_output():
    class Twice(Module):
        def __call__(self, x):
            return Value(2.0) * x[0]

    with pytest.raises(TypeError, match=r"draw.*net\(x\)"):
        draw(Twice())
