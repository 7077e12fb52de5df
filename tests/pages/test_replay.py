import re
import threading
import warnings

import numpy as np
import pytest
from accessibility import serious_violations, smallest_text
from browsing import data_of, go, out_of_view, press

from micrograd_mlp import (
    MLP,
    Module,
    Neuron,
    Perceptron,
    Recorder,
    Value,
    classify,
    datasets,
    evaluate,
    fit,
    losses,
    no_grad,
    optim,
    predict,
)
from micrograd_mlp.viz import replay
from micrograd_mlp.viz.style import SERIES

CORNERS = np.array([[0, 2], [2, -1], [-2, -1]])
THREE_Y = np.arange(30) % 3
THREE_X = CORNERS[THREE_Y] + np.random.default_rng(0).normal(0, 0.4, (30, 2))
MOONS_X, MOONS_Y = datasets.moons(40)

COLOURS_AT = """points => points.map(([across, up]) => {
    const canvas = document.querySelector(".plane canvas");
    const pixel = [across * canvas.width, (1 - up) * canvas.height];
    window.image ??= canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const at = 4 * (Math.floor(pixel[1]) * canvas.width + Math.floor(pixel[0]));
    return [...image.data.slice(at, at + 3)];
})"""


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
        go(tab, position)
        epoch, w = history.snapshots[position]
        slopes = [(xor_loss(w + h) - xor_loss(w - h)) / 2e-6 for h in 1e-6 * np.eye(9)]
        assert numbers(tab, ".weights [data-name]") == pytest.approx(w, rel=6e-3)
        assert numbers(tab, ".gradients [data-name]") == pytest.approx(slopes, rel=6e-3, abs=1e-9)
        assert f"After {epoch} epochs · loss {xor_loss(w):.4g}" in tab.inner_text(".status")
        marks.append(float(tab.get_attribute(".now", "x1")))
    assert marks == sorted(set(marks))
    assert (tab.locator(".lines line").count(), tab.locator(".rings .ring").count()) == (2, 0)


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
    assert tab.is_hidden(".gradients") and "Mistakes" in tab.inner_text(".curve-panel h2")
    assert f"{tab.locator('.rings .ring').count()} of 4 rows wrong" in tab.inner_text(".status")
    assert "No line separates" in tab.inner_text(".verdict")


def field(tab, name):
    return tab.get_by_role("spinbutton", name=name, exact=True)


def slider(tab, name):
    return tab.get_by_role("slider", name=name, exact=True)


def test_sliders_turn_and_shift_a_single_neurons_line(show):
    history = fit(Neuron(2, "sigmoid", seed=0), *datasets.and_gate(), snapshots=5)
    tab = show(replay(history))
    left, top, side = (float(tab.get_attribute(".plane .axis", a)) for a in ("x", "y", "width"))

    def line_after(**settings):
        for name, number in settings.items():
            field(tab, name).fill(str(number))
        ends = [float(tab.get_attribute(".lines line", end)) for end in ("x1", "y1", "x2", "y2")]
        return (np.array(ends) - [left, top] * 2) / side

    # The plane goes from -0.25 to 1.25.
    assert line_after(w1=2, w2=0, b=-1) == pytest.approx([0.5, 1, 0.5, 0])
    assert line_after(b=-2.5) == pytest.approx([1, 1, 1, 0])
    assert line_after(w1=0, w2=2, b=-1) == pytest.approx([0, 0.5, 1, 0.5])
    line_after(w1=1, w2=1, b=-1.5)
    assert "1·x1 + 1·x2 − 1.5 = 0 · 0 of 4 rows" in tab.inner_text(".status")
    line_after(w1=0.2, w2=0.7, b=-0.9)  # on paper, (1, 1) lies on the line, and so is of class 1
    assert "0 of 4 rows" in tab.inner_text(".status")
    tab.keyboard.press("ArrowRight")
    assert tab.inner_text(".position").startswith("epoch 0")
    press(tab, "End")
    shown = [float(field(tab, name).input_value()) for name in ("w1", "w2", "b")]
    assert shown == pytest.approx(history.snapshots[-1].weights, rel=6e-3)


@pytest.mark.parametrize("activation", ["tanh", "linear", "sigmoid", "relu", "step"])
def test_a_slider_that_is_moved_back_gives_the_same_count(show, activation):
    history = fit(Neuron(2, activation, seed=1), MOONS_X, MOONS_Y, epochs=60, snapshots=2)
    tab = show(replay(history))
    tab.keyboard.press("End")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft"):
        slider(tab, "b").press(key)
    wrong = (classify(history.net, MOONS_X) != MOONS_Y).sum()
    assert re.fullmatch(f"Your line: .* · {wrong} of 40 rows wrong", tab.inner_text(".status"))
    assert tab.locator(".rings .ring").count() == wrong


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_the_mouse_alone_can_set_the_textbooks_and_gate(show, activation):
    history = fit(Neuron(2, activation, seed=0), *datasets.and_gate(), snapshots=5)
    tab = show(replay(history), viewport={"width": 1366, "height": 650})
    for name, wanted in {"w1": "1", "w2": "1", "b": "-1.5"}.items():
        track = slider(tab, name).bounding_box()
        low, high = int(track["x"]), int(track["x"] + track["width"])
        slider(tab, name).hover()
        tab.mouse.down()
        while field(tab, name).input_value() != wanted:
            assert low <= high
            middle = (low + high) // 2
            tab.mouse.move(middle, track["y"] + track["height"] / 2)
            is_short = float(field(tab, name).input_value()) < float(wanted)
            low, high = (middle + 1, high) if is_short else (low, middle - 1)
        tab.mouse.up()
    assert "1·x1 + 1·x2 − 1.5 = 0 · 0 of 4 rows" in tab.inner_text(".status")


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
    assert f"After {history.snapshots[-1].epoch} epoch" in tab.inner_text(".status")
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


@pytest.fixture(scope="module")
def stopped_early():
    X, y = datasets.moons(80, noise=0.3)
    net = MLP(2, [8, 8, 1], "tanh", "sigmoid", seed=0)
    return fit(net, X, y, epochs=3000, patience=100, snapshots=60, validation=0.25, seed=0), X, y


def test_the_status_the_curve_and_the_verdict_agree_at_the_kept_epoch(show, stopped_early):
    history, X, y = stopped_early
    page = replay(history, X, y)
    data, kept = data_of(page), history.best_epoch
    assert page == replay(history)
    assert len(data["frames"]) == 60 and data["frames"][-1]["epoch"] == history.epochs > kept
    tab = show(page)
    press(tab, "Kept epoch")
    status, is_held_out = tab.inner_text(".status"), np.isin(range(80), history.held_out)
    assert status.startswith(f"After {kept} epochs, the weights that were kept")
    for series, rows in zip(data["curve"]["series"], (~is_held_out, is_held_out), strict=True):
        scores = evaluate(history.net, X[rows], y[rows])
        assert f"loss {scores.loss:.4g}, {scores.wrong} of {rows.sum()} rows wrong" in status
        assert series["values"][series["epochs"].index(kept)] == pytest.approx(scores.loss, 1e-4)
    assert f"epoch {kept}," in tab.inner_text(".verdict")
    assert f"{history.scores.wrong} of 60" in tab.inner_text(".verdict")
    assert tab.get_attribute(".plot .kept", "x1") == tab.get_attribute(".now", "x1")
    assert tab.locator(".points .held-out").count() == 20


def test_other_rows_get_a_curve_of_their_own():
    history = fit(MLP(2, [4, 1], "tanh", seed=0), MOONS_X, MOONS_Y, epochs=9, snapshots=4)
    data = data_of(replay(history, -MOONS_X, MOONS_Y))
    loss = np.mean((predict(history.net, -MOONS_X) - MOONS_Y) ** 2)
    assert f"loss {loss:.4g}" in data["frames"][-1]["status"]
    assert data["curve"]["series"][1]["values"][-1] == pytest.approx(loss, rel=1e-4)


def test_on_a_phone_units_have_names_and_a_tap_shows_the_numbers(show, stopped_early):
    history = stopped_early[0]
    tab = show(replay(history), viewport={"width": 390, "height": 700}, has_touch=True)
    tab.locator(".weights").get_by_role("button", name="h1_3").tap()
    shown = numbers(tab, ".weights .details output")
    assert shown == pytest.approx(history.snapshots[0].weights[6:9], rel=6e-3)
    tab.locator(".points .point").first.tap(force=True)
    assert re.match(r"x1 = \S+, x2 = \S+, class \d", tab.inner_text(".readout"))
    assert smallest_text(tab) >= 12


def test_the_keyboard_reads_the_rows_without_moving_the_player(show):
    tab = show(replay(xor_history()))
    for _ in range(2):
        tab.locator(".plane .plot").press("ArrowRight")
    assert tab.inner_text(".readout") == "x1 = 0, x2 = 1, class 1"
    assert tab.inner_text(".position").startswith("epoch 0")


def test_classes_differ_in_shape_and_a_regression_has_a_legend(show):
    names = np.array(["cat", "dog", "owl"])[THREE_Y]
    tab = show(replay(fit(MLP(2, [3], output="softmax"), THREE_X, names, epochs=2, snapshots=2)))
    shapes = "all => new Set(all.map(point => point.getAttribute('points'))).size"
    assert tab.locator(".points .point").evaluate_all(shapes) == 3
    assert tab.locator(".plane .legend span").all_inner_texts()[:3] == ["cat", "dog", "owl"]

    tab = show(replay(fit(MLP(1, [3, 1]), MOONS_X[:, 0], MOONS_X[:, 1], epochs=2, snapshots=2)))
    assert tab.locator(".plane .legend span").all_inner_texts() == ["the data", "the network"]
    colour = "(mark, name) => getComputedStyle(mark)[name]"
    dots = tab.locator(".points .point").first.evaluate(colour, "fill")
    assert dots != tab.locator(".plot .response").evaluate(colour, "stroke")


def test_the_controls_the_status_and_the_plane_are_in_view_together(show, window):
    page = replay(fit(Perceptron(2, 1, seed=0), *datasets.xor(), snapshots=10))
    tab = show(page, viewport=window)
    wanted = [".controls", ".plane .plot"] + [".verdict"] * (window["height"] > 400)
    assert out_of_view(tab, *wanted, *["section"] * (window["width"] > 900)) == []
    assert smallest_text(tab) >= 12


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(show, scheme):
    history = fit(Neuron(2, "sigmoid", seed=0), MOONS_X, MOONS_Y, validation=0.25, snapshots=3)
    tab = show(replay(history), color_scheme=scheme)
    tab.locator(".weights .unit").last.click()
    assert serious_violations(tab) == {}


def test_replays_in_several_threads_leave_the_network_and_the_warning_filters_alone(monkeypatch):
    history, pages = xor_history(), []
    monkeypatch.delattr(warnings, "catch_warnings")
    threads = [threading.Thread(target=lambda: pages.append(replay(history))) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    monkeypatch.undo()
    assert pages == [replay(history)] * 3
    assert [p.data for p in history.net.parameters()] == history.weights.tolist()


def test_a_loop_of_ones_own_replays_too():
    net, (X, y) = MLP(2, [3, 1], "tanh", "sigmoid", seed=0), datasets.xor()
    recorder, optimizer = Recorder(net, X, y), optim.SGD(net.parameters(), lr=0.5)
    for _ in range(12):
        loss = sum(losses.bce(net(x), t) for x, t in zip(X, y, strict=True)) / 4
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        recorder.record(loss)
    frames = data_of(replay(recorder.history))["frames"]
    assert [frame["epoch"] for frame in frames] == list(range(13))
    assert f"loss {loss.data:.4g}," in frames[-2]["status"]
