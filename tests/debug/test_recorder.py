"""`Recorder`: the diagnosis of a hand-written loop."""

import random
import re

import pytest

from micrograd_mlp import (
    MLP,
    Module,
    Neuron,
    Recorder,
    Value,
    datasets,
    losses,
    optim,
    predict,
    viz,
)
from micrograd_mlp.debug import diagnose

X, Y = datasets.xor()


def network():
    return MLP(2, [6, 1], "tanh", "sigmoid", seed=0)


class Dropout(Module):
    def __init__(self):
        self.inner = network()

    def __call__(self, x):
        return self.inner([v * (random.random() < 2) for v in x])


def loop(slip=None, net=None, lr=0.5, epochs=20, as_number=False):
    net = net or network()
    recorder, outputs = Recorder(net, X, Y), [net(x) for x in X]
    loss = sum(map(losses.bce, outputs, Y, strict=True)) / 4
    for _ in range(epochs):
        if slip not in ("network outside", "loss outside"):
            outputs = [net(x) for x in X]
        if slip != "loss outside":
            loss = sum(map(losses.bce, outputs, Y, strict=True)) / 4
        if slip != "never cleared":
            net.zero_grad()
        if slip != "no backward":
            loss.backward()
        if slip == "cleared too soon":
            net.zero_grad()
        for p in [] if slip == "no step" else net.parameters():
            p.data += (lr if slip in ("plus", "plus, then cleared") else -lr) * p.grad
        if slip == "plus, then cleared":
            net.zero_grad()
        recorder.record(loss.data if as_number else loss)
    return recorder.history


SLIPS = {
    "plus": "wrong-sign",
    "plus, then cleared": "wrong-sign",
    "no backward": "no-update",
    "cleared too soon": "no-update",
    "no step": "no-update",
    "network outside": "stale-graph",
    "loss outside": "stale-graph",
    "never cleared": "stale-gradients",
}


@pytest.mark.parametrize("as_number", [False, True])
@pytest.mark.parametrize("slip", SLIPS)
def test_each_slip_is_named_first(slip, as_number):
    assert diagnose(loop(slip, as_number=as_number))[0].kind == SLIPS[slip]


@pytest.mark.parametrize("slip", SLIPS)
def test_so_it_is_for_a_network_that_may_not_be_run(slip):
    history = loop(slip, Dropout())
    before = random.getstate()
    assert diagnose(history)[0].kind == SLIPS[slip] and random.getstate() == before


def test_the_three_ways_of_not_updating_are_told_apart():
    assert "never called" in str(diagnose(loop("no backward")))
    assert "cleared after backward" in str(diagnose(loop("cleared too soon")))
    assert "each has its .grad" in str(diagnose(loop("no step")))


def test_the_trial_is_the_loop_without_its_slip():
    trial = diagnose(loop("plus", epochs=50))[0].trial
    assert trial.loss == pytest.approx(loop(epochs=50).loss, rel=1e-6)


def test_a_sound_loop_is_diagnosed_as_fit_would_be():
    assert diagnose(loop(epochs=300)) == []
    assert diagnose(loop(lr=1e-4, epochs=200))[0].kind == "learning-rate-low"
    assert diagnose(loop(lr=300, epochs=200))[0].kind == "learning-rate-high"
    assert diagnose(loop(net=Neuron(2, "sigmoid", seed=0), epochs=300))[0].kind == "too-small"


@pytest.mark.parametrize("make", [optim.Adam, lambda ps, lr: optim.SGD(ps, lr, momentum=0.9)])
def test_an_optimizer_that_goes_row_by_row_is_no_slip(make):
    net = network()
    recorder, optimizer = Recorder(net, X, Y), make(net.parameters(), lr=0.05)
    for _ in range(200):
        for x, target in zip(X, Y, strict=True):
            optimizer.zero_grad()
            (loss := losses.bce(net(x), target)).backward()
            optimizer.step()
        recorder.record(loss)
    assert recorder.history.converged and diagnose(recorder.history) == []


def test_a_graph_that_is_cut_is_not_blamed_on_the_loop():
    net = network()
    recorder = Recorder(net, X, Y)
    for _ in range(3):
        (loss := (Value(net(X[1]).data) - 1) ** 2).backward()
        recorder.record(loss)
    assert diagnose(recorder.history)[0].kind == "disconnected"


def test_its_history_is_true_and_can_be_plotted_and_replayed():
    history = loop(epochs=130)
    assert history.epochs == len(history.loss) == history.snapshots[-1].epoch == 130
    assert history.accuracy == ((predict(history.net, X) >= 0.5) == Y).mean()
    assert list(history.snapshots[-1].weights) == [p.data for p in history.net.parameters()]
    assert list(viz.plot_history(history).lines[0].get_ydata()) == history.loss
    assert "<html" in viz.replay(history, X, Y).html


def test_misuse():
    recorder = Recorder(network(), X, Y)
    with pytest.raises(ValueError, match="no epoch"):
        diagnose(recorder.history)
    with pytest.raises(TypeError, match="the loss must be a real number"):
        recorder.record([Value(1.0)])
    assert recorder.history.epochs == 0


@pytest.mark.parametrize("as_number", [False, True])
def test_a_start_with_no_gradient_is_not_blamed_on_the_loop(as_number):
    net = MLP(2, [6, 1], "tanh", "sigmoid", init="zeros")
    assert diagnose(loop(net=net, epochs=200, as_number=as_number))[0].kind == "symmetric-weights"


def test_the_advice_speaks_of_the_loop_and_not_of_fit():
    advice = diagnose(loop(lr=0.001, epochs=200))[0].advice
    (times,) = re.fullmatch(r"a rate (\S+) times yours", advice).groups()
    assert loop(lr=0.001 * float(times), epochs=200).converged


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("kind", "lr", "error"),
    [("learning-rate-high", 30, lambda e: e * e), ("not-finite", 0.01, lambda e: (e * e).sqrt())],
)
def test_a_loop_that_ends_in_nan(kind, lr, error):
    net, rows = Neuron.from_weights([1.0], 0.0, "linear"), {1: 1, 2: 4, 3: 7}
    recorder = Recorder(net, [[x] for x in rows], list(rows.values()))
    for _ in range(300):
        net.zero_grad()
        (loss := sum(error(net([x]) - t) for x, t in rows.items()) / 3).backward()
        optim.SGD(net.parameters(), lr).step()
        recorder.record(loss)
    finding = diagnose(recorder.history)[0]
    assert finding.kind == kind and ("yours diverges" in str(finding) or "sqrt" in str(finding))


def test_the_perceptron_rule_by_hand():
    net = Neuron(2, "step", init="zeros")
    recorder = Recorder(net, X, Y)
    for _ in range(20):
        for x, target in zip(X, Y, strict=True):
            error = target - net(x).data
            for p, xi in zip(net.parameters(), [*x, 1], strict=True):
                p.data += error * xi
        recorder.record(1.0)
    assert diagnose(recorder.history)[0].kind == "too-small"


def moons_loop(lr, trained):
    rows, labels = datasets.moons(24, noise=0.1, seed=2)
    net = MLP(2, [4, 1], "tanh", "sigmoid", seed=1)
    recorder = Recorder(net, rows, labels)
    for _ in range(40):
        loss = sum(map(losses.bce, map(net, rows), labels, strict=True)) / 24
        net.zero_grad()
        loss.backward()
        for name, p in net.named_parameters():
            p.data -= lr * p.grad if trained(name) else 0
        recorder.record(loss)
    return diagnose(recorder.history)


def test_parameters_that_the_update_leaves_out_are_named():
    (finding,) = moons_loop(0.5, lambda name: not name.endswith(".b"))
    assert finding.kind == "no-update" and "never moves h1.b, h2.b" in str(finding)


@pytest.mark.parametrize("lr", [30, 100])
def test_in_a_short_loop_whose_loss_has_grown_the_rate_comes_first(lr):
    assert moons_loop(lr, lambda name: True)[0].kind == "learning-rate-high"
