import json
import re

import numpy as np
import pytest

from micrograd_mlp import MLP, Module, Neuron, Perceptron, Value, datasets, fit, no_grad, predict
from micrograd_mlp.viz import replay
from micrograd_mlp.viz.style import SERIES

CORNERS = np.array([[0, 2], [2, -1], [-2, -1]])
THREE_Y = np.arange(30) % 3
THREE_X = CORNERS[THREE_Y] + np.random.default_rng(0).normal(0, 0.4, (30, 2))
MOONS_X, MOONS_Y = datasets.moons(40)

COLOURS_AT = """points => points.map(([across, up]) => {
    const canvas = document.getElementById("regions");
    const pixel = [across * canvas.width, (1 - up) * canvas.height];
    window.image ??= canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const at = 4 * (Math.floor(pixel[1]) * canvas.width + Math.floor(pixel[0]));
    return [...image.data.slice(at, at + 3)];
})"""


def data_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.html, re.S)[1])


def xor_history():
    net = MLP(2, [2, 1], "tanh", "sigmoid", seed=0)
    return fit(net, *datasets.xor(), restarts=20, snapshots=11)


def xor_loss(weights):
    X, y = datasets.xor()
    hidden = weights[:6].reshape(2, 3)
    z = np.tanh(X @ hidden[:, :2].T + hidden[:, 2]) @ weights[6:8] + weights[8]
    return np.mean(np.logaddexp(0, z) - y * z)


def numbers(tab, selector):
    return [float(text.replace("−", "-")) for text in tab.locator(selector).all_text_contents()]


def test_weights_gradients_and_loss_move_in_step(show):
    history = xor_history()
    tab = show(replay(history, *datasets.xor()))
    marks = []
    for position in (0, 1, 10):
        tab.locator("#slider").fill(str(position))
        epoch, w = history.snapshots[position]
        slopes = [(xor_loss(w + h) - xor_loss(w - h)) / 2e-6 for h in 1e-6 * np.eye(9)]
        assert numbers(tab, "#weights [data-name]") == pytest.approx(w, rel=6e-3)
        assert numbers(tab, "#gradients [data-name]") == pytest.approx(slopes, rel=6e-3, abs=1e-9)
        assert f"After {epoch} epochs · loss {xor_loss(w):.4g}" in tab.inner_text("#status")
        marks.append(float(tab.get_attribute("#now", "x1")))
    assert marks == sorted(set(marks))
    assert (tab.locator("#lines line").count(), tab.locator(".ring").count()) == (2, 0)


@pytest.mark.parametrize(
    ("net", "X", "y", "options", "choose"),
    [
        (MLP(2, [8, 1], "tanh", "sigmoid", seed=0), MOONS_X, MOONS_Y, {}, lambda a: a >= 0.5),
        (MLP(2, [8, 1], seed=0), MOONS_X, MOONS_Y, {}, lambda a: a >= 0.5),
        (MLP(2, [8, 1], seed=0), MOONS_X, MOONS_Y, {"loss": "hinge"}, lambda a: a >= 0),
        (MLP(2, [4, 3], "tanh", "softmax", seed=0), THREE_X, THREE_Y, {}, lambda a: a.argmax(1)),
        (Perceptron(2, 1, seed=0), *datasets.or_gate(), {}, lambda a: a),
    ],
)
def test_the_regions_are_what_the_network_predicts(show, net, X, y, options, choose):
    page = replay(fit(net, X, y, epochs=100, snapshots=3, **options))
    tab = show(page)
    tab.keyboard.press("End")
    low, high = np.transpose([data_of(page)["plane"][side] for side in ("across", "up")])
    spots = np.random.default_rng(1).random((400, 2))
    palette = np.array([list(bytes.fromhex(colour[1:])) for colour in SERIES])
    painted = np.array(tab.evaluate(COLOURS_AT, spots.tolist()))
    classes = np.abs(painted[:, None] - palette).sum(axis=2).argmin(axis=1)
    assert (classes == choose(predict(net, low + spots * (high - low)))).mean() >= 0.99


def test_the_perceptron_shows_mistakes_and_no_gradients(show):
    tab = show(replay(fit(Perceptron(2, 1, seed=0), *datasets.xor(), snapshots=10)))
    tab.keyboard.press("End")
    assert tab.is_hidden("#gradients") and "Mistakes" in tab.inner_text("#curve-title")
    assert f"{tab.locator('.ring').count()} of 4 rows wrong" in tab.inner_text("#status")
    assert "No line separates" in tab.inner_text("#notes")


def test_sliders_turn_and_shift_a_single_neurons_line(show):
    history = fit(Neuron(2, "sigmoid", seed=0), *datasets.and_gate(), snapshots=5)
    tab = show(replay(history))

    def line_after(**settings):
        for name, number in settings.items():
            tab.locator(f"#{name}").fill(str(number))
        return [float(tab.get_attribute("#lines line", end)) for end in ("x1", "y1", "x2", "y2")]

    # The plane is 400 wide from 50 on, and goes from -0.25 to 1.25.
    assert line_after(w1=2, w2=0, b=-1) == pytest.approx([250, 410, 250, 10])
    assert line_after(b=-2.5) == pytest.approx([450, 410, 450, 10])
    assert line_after(w1=0, w2=2, b=-1) == pytest.approx([50, 210, 450, 210])
    line_after(w1=1, w2=1, b=-1.5)
    assert "1·x1 + 1·x2 − 1.5 = 0 · 0 of 4 points" in tab.inner_text("#status")
    tab.keyboard.press("ArrowRight")
    assert tab.inner_text("#position").startswith("epoch 0")
    tab.click("#last")
    assert numbers(tab, "#tuner output") == pytest.approx(history.snapshots[-1].weights, rel=6e-3)


class Bowl(Module):
    def __init__(self):
        self.a, self.b = Value(1.0), Value(-1.0)

    def __call__(self, x):
        return (self.a * (x[0] * x[0] + x[1] * x[1]) + self.b).sigmoid()


@pytest.mark.parametrize(
    ("net", "X", "y", "options", "panels"),
    [
        (MLP(1, [4, 1], "tanh", seed=0), MOONS_X[:, 0], MOONS_X[:, 1], {}, 4),
        (MLP(1, [4, 3], output="softmax", seed=0), THREE_X[:, 0], THREE_Y, {}, 4),
        (MLP(2, [40, 2], seed=0), MOONS_X, MOONS_X, {"validation": 0.25, "patience": 2}, 4),
        (MLP(30, [3, 1], seed=0), np.eye(30), THREE_Y, {"batch_size": 8}, 3),
        (Perceptron(2, 3, seed=0), THREE_X, THREE_Y, {}, 3),
        (Neuron(2, "linear", bias=False, init="zeros"), [[0, 0]], [0], {}, 5),
        (Bowl(), *datasets.circles(30), {}, 2),
    ],
)
@pytest.mark.parametrize("snapshots", [1, 4])
def test_other_shapes_in_a_narrow_dark_window(show, net, X, y, options, panels, snapshots):
    history = fit(net, X, y, epochs=10, snapshots=snapshots, **options)
    tab = show(replay(history, X, y), viewport={"width": 360, "height": 700}, color_scheme="dark")
    tab.keyboard.press("End")
    assert f"After {history.snapshots[-1].epoch} epoch" in tab.inner_text("#status")
    assert tab.locator("section:visible").count() == panels
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_network_is_left_as_it_was_even_if_the_loss_refers_to_it():
    net, strength = Neuron(2, "linear", seed=0), Value(0.5)

    def penalised(output, target):
        return (output - target) ** 2 + strength * net.w[0] ** 2

    history = fit(net, [[0, 1]], [1], loss=penalised, epochs=20, snapshots=5)
    net.w[0].data, net.b.grad = 7, 3
    before = repr([*net.parameters(), strength])
    frames = data_of(replay(history))["frames"]
    assert repr([*net.parameters(), strength]) == before
    slopes = [float(frame["gradients"].split()[0]) for frame in frames]
    assert slopes == pytest.approx([weights[0] for _, weights in history.snapshots], rel=6e-3)


def test_a_page_stays_under_three_megabytes_however_many_snapshots():
    net = MLP(2, [16, 16, 1], output="sigmoid", seed=0)
    page = replay(fit(net, *datasets.spirals(1000), epochs=600, snapshots=600))
    epochs = [frame["epoch"] for frame in data_of(page)["frames"]]
    assert len(page.html.encode()) < 3_000_000
    assert (epochs[0], epochs[-1]) == (0, 600) and len(epochs) > 100


def test_mistakes():
    history, (X, y) = xor_history(), datasets.xor()
    for arguments, words in [
        ((history.task.net, X, y), "History"),
        ((fit(Neuron(2, seed=0), X, y, epochs=1), X, y), "snapshots="),
        ((history, X), "both X and y"),
        ((history, X[:, :1], y), "takes 2"),
        ((history, X, y[:3]), "4 rows"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            replay(*arguments)
    with no_grad(), pytest.raises(ValueError, match="no_grad"):
        replay(history)
