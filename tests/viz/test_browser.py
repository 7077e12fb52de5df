"""What a real browser makes of the pictures."""

import random

import pytest
from pictures import backward, network, random_graph, small_net, xor_loss

from micrograd_mlp import MLP, Neuron, Perceptron, Value, losses
from micrograd_mlp.nn.activations import NAMES
from micrograd_mlp.viz import draw

MEASURE = """() => {
  const svg = document.querySelector("svg"), faults = [];
  const within = (a, b) =>
    a.left >= b.left && a.right <= b.right && a.top >= b.top - 0.5 && a.bottom <= b.bottom + 0.5;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;
  const all = (selector) => [...svg.querySelectorAll(selector)].map(
    (element) => ({element, at: element.getBoundingClientRect(), says: element.textContent}));
  const texts = all("text");
  const boxes = all(":is(.node > rect:first-of-type, .flag > rect):not([fill=none])");
  texts.forEach((text, index) => {
    const group = text.element.parentNode, own =
      group.querySelector(group.matches(".flag") ? "rect + rect" : "rect");
    const frame = group.matches(".node, .flag, .cluster") ? own : svg;
    if (!within(text.at, frame.getBoundingClientRect())) faults.push(`${text.says} leaves its box`);
    for (const other of texts.slice(index + 1))
      if (overlap(text.at, other.at)) faults.push(`${text.says} overlaps ${other.says}`);
    for (const box of group.matches(".flag") ? [] : boxes)
      if (box.element !== own && overlap(text.at, box.at)) faults.push(`${text.says} is covered`);
  });
  const sizes = texts.map(({element}) =>
    parseFloat(getComputedStyle(element).fontSize) * element.getScreenCTM().a);
  return {faults, smallest: Math.min(...sizes), width: svg.getBoundingClientRect().width};
}"""


@pytest.fixture(scope="module")
def measure(browser):
    page = browser.new_page(viewport={"width": 1200, "height": 900})

    def measure(picture, column="1000px"):
        page.set_content(f'<div style="width: {column}">{picture.svg}</div>')
        return page.evaluate(MEASURE)

    return measure


def assert_readable(measured):
    assert measured["faults"] == []
    assert measured["smallest"] >= 12 and measured["width"] <= 1000


@pytest.mark.parametrize("activation", [name for name in NAMES if name != "softmax"])
def test_a_neuron_and_a_2_2_1_net_can_be_read_in_a_column_of_1000_px(measure, activation):
    x = [-0.00012345, 123.456]  # long numbers
    nets = [Neuron(2, activation, seed=1), small_net(activation), small_net(activation, activation)]
    for net in nets:
        prediction = backward(net(x))
        assert draw(prediction).level == "scalar"
        for level in ("scalar", "neuron"):
            assert_readable(measure(draw(prediction, level)))
        assert_readable(measure(draw(net)))


@pytest.mark.parametrize("activation", ["tanh", "relu", "leaky_relu"])
@pytest.mark.parametrize("loss", [losses.bce, losses.mse])
def test_the_xor_loss_can_be_read_with_the_gradient_of_every_parameter(measure, activation, loss):
    picture = draw(xor_loss(small_net(activation, seed=3), loss))
    assert_readable(measure(picture))
    assert picture.svg.count('class="grad ') == 9 + 1


@pytest.mark.parametrize("shape", [(5, 1), (2, 2, 1), (3, 4, 4, 2), (4, 8, 3), (5, 12, 12, 4)])
def test_a_slide_can_be_read(measure, shape):
    net = network(*shape, output="softmax" if shape[-1] > 1 else "sigmoid")
    net.input_names = [f"a column's name {n}" for n in range(shape[0])] if shape[1] > 1 else None
    loss = (losses.cross_entropy if shape[-1] > 1 else losses.bce)(net([-0.00012345] * shape[0]), 1)
    picture = draw(backward(loss))
    measured = measure(picture, f"{min(1280, 720 * picture.width / picture.height)}px")
    assert measured["faults"] == [] and measured["smallest"] >= 12


def test_larger_things_can_be_read_at_auto(measure):
    w, b = Value(0.5), Value(-1.0)
    deep = MLP(5, [40] * 7 + [3], activation="tanh", output="softmax", seed=0)
    for what in (
        backward(sum((w * i + b) ** 2 for i in range(500))),
        backward(MLP(3, [4, 4, 1], seed=1)([1, 2, -1])),
        backward(losses.cross_entropy(deep([1, 2, 3, 4, 5]), 0)),
        MLP(2, [16, 16, 1], seed=0),
        Perceptron(4, 3, seed=0),
    ):
        assert_readable(measure(draw(what)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_no_text_overlaps_with_any_option(measure):
    y = backward(small_net()([1e-9, -4e8]))
    labels = ["W" * 60, "Щш@%—", "illi", "θ₁ + 重み", "a long label with many words in it"]
    pictures = [draw(backward(sum(Value(0.0, label=label).log() for label in labels)))]
    pictures += [draw(random_graph(random.Random(seed), 8), "scalar") for seed in range(4)]
    for options in ({"direction": "TB"}, {"digits": 1}, {"digits": 17}):
        for level in ("scalar", "neuron", "layer"):
            pictures += [draw(y, level, **options), draw(xor_loss(small_net()), level, **options)]
        pictures.append(draw(y, "matrix", **options))
    for level in ("scalar", "neuron", "matrix"):
        pictures += [draw(y, level, blank="all", handwriting=roomy) for roomy in (False, True)]
    for picture in pictures:
        assert "; ".join(measure(picture, column="max-content")["faults"]) == ""
