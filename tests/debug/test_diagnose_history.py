"""`diagnose(history)`: causes found by trials on copies."""

import json
import pickle
import random
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest
from support import need

from micrograd_mlp import (
    MLP,
    Module,
    Neuron,
    Perceptron,
    Trainer,
    classify,
    datasets,
    fit,
    losses,
    predict,
)
from micrograd_mlp.debug import diagnose
from micrograd_mlp.training import DivergedError

XOR, MOONS, CIRCLES = datasets.xor(), datasets.moons(), datasets.circles()
LINE = np.linspace(-1, 1, 60)[:, None]


def network(hidden=(8,), activation="tanh", seed=0, **options):
    return MLP(2, [*hidden, 1], activation, "sigmoid", seed=seed, **options)


def run(net, data, **options):
    try:
        return fit(net, *data, **options)
    except DivergedError as error:
        return error.history


def kinds(history, **options):
    return [finding.kind for finding in diagnose(history, **options)]


def score(net, X, y):
    if np.asarray(y).dtype.kind == "i":
        return np.mean(classify(net, X) == y)
    return 1 - np.mean((predict(net, X) - y) ** 2) / np.var(y)


@pytest.mark.parametrize(
    ("kind", "make", "data", "options"),
    [
        (
            "learning-rate-low",
            lambda: network([2], "sigmoid"),
            XOR,
            {"optimizer": "sgd", "lr": 0.01},
        ),
        ("learning-rate-low", network, MOONS, {"lr": 1e-6}),
        ("learning-rate-low", network, MOONS, {"lr": 0}),
        ("learning-rate-high", lambda: network(activation="relu"), MOONS, {"lr": 5}),
        (
            "learning-rate-high",
            lambda: MLP(1, [8, 1], seed=0),
            (LINE, LINE[:, 0] ** 2),
            {"optimizer": "sgd", "lr": 50},
        ),
        ("too-few-epochs", network, CIRCLES, {"epochs": 5}),
        ("weight-decay", network, CIRCLES, {"weight_decay": 0.03}),
        ("too-small", lambda: Neuron(2, "sigmoid", seed=0), XOR, {}),
        ("too-small", lambda: Perceptron(2, 1, seed=0), XOR, {}),
        ("too-small", lambda: network([1]), CIRCLES, {"validation": 0.2}),
        ("no-bias", lambda: network(bias=False), XOR, {}),
        (
            "unscaled-targets",
            lambda: MLP(1, [16, 1], "tanh", seed=0),
            (LINE, 1e8 * LINE[:, 0] ** 4),
            {"scale": False},
        ),
        ("unscaled-inputs", network, (MOONS[0] * 1000 + 5000, MOONS[1]), {"optimizer": "adam"}),
        ("linear-collapse", lambda: network(activation="linear"), CIRCLES, {}),
        ("symmetric-weights", lambda: network(init="zeros"), CIRCLES, {}),
        (
            "vanishing-gradient",
            lambda: network([8] * 7, "sigmoid"),
            MOONS,
            {"optimizer": "sgd", "lr": 0.3},
        ),
        (
            "unreachable-targets",
            lambda: MLP(1, [8, 1], "tanh", "sigmoid", seed=0),
            (LINE, 9 * LINE[:, 0] ** 2),
            {"loss": lambda o, t: (o - t) ** 2, "backend": "compiled"},
        ),
    ],
)
def test_the_cause_comes_first_and_its_remedy_works(kind, make, data, options):
    history = run(make(), data, **options)
    finding = diagnose(history)[0]
    assert finding.kind == kind and "; yours " in str(finding)
    assert finding.trial.net is not history.net and score(finding.trial.net, *data) > 0.93
    # The remedy is plain data, and following it gives the very run that was reported.
    remedy = json.loads(json.dumps(asdict(finding.remedy)))
    again = fit(finding.remedy.start(history), *data, **options | remedy["options"])
    assert again.final_loss == pytest.approx(finding.trial.final_loss, rel=1e-3, abs=1e-6)


def test_an_unlucky_start_and_what_to_type():
    runs = [fit(network([2], seed=seed), *XOR) for seed in range(12)]
    stuck = [history for history in runs if not history.converged]
    assert stuck
    for history in stuck:
        finding = diagnose(history)[0]
        assert finding.kind == "local-minimum"
        exec(finding.advice, {"net": history.net})
        assert fit(history.net, *XOR).converged


def test_the_network_to_type_is_the_one_that_was_tried():
    history = fit(Neuron(2, "sigmoid", seed=0), *XOR)
    finding = diagnose(history)[0]
    assert f"gets all 4 rows right; yours gets {4 * history.accuracy:g}" in finding.evidence
    exec(finding.advice, scope := {"MLP": MLP})
    assert fit(scope["net"], *XOR).final_loss == pytest.approx(finding.trial.final_loss)


def test_symptoms_follow_their_cause_and_give_no_advice_of_their_own():
    cause, *symptoms = diagnose(fit(network(), *CIRCLES, weight_decay=0.03))
    assert cause.kind == "weight-decay" and symptoms
    assert all("symptom" in s.advice and s.trial is None for s in symptoms)


def test_two_causes_at_once():
    findings = diagnose(fit(network(), *CIRCLES, weight_decay=0.3, lr=1e-6))
    assert {f.kind for f in findings[:2]} == {"weight-decay", "learning-rate-low"}
    assert findings[0].trial is findings[1].trial and findings[0].trial.accuracy > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_healthy_runs_and_noisy_labels_raise_no_alarm(seed):
    assert repr(diagnose(fit(network(seed=seed), *MOONS))) == "Nothing looks wrong."
    X, y = datasets.blobs(200, seed=seed)
    y[::7] = 1 - y[::7]
    findings = diagnose(fit(Neuron(2, "sigmoid", seed=seed), X, y))
    assert findings == [] and "held-out rows" in findings.note


@pytest.mark.parametrize("validation", [None, 0.4])
def test_overfitting(validation):
    rng = np.random.default_rng(0)
    X, fresh = rng.normal(size=(2, 150, 6))
    history = fit(MLP(6, [32, 1], seed=0), X, X[:, 0] + rng.normal(size=150), validation=validation)
    finding = diagnose(history)[0]
    assert finding.kind == "overfitting"
    assert (
        score(finding.trial.net, fresh, fresh[:, 0]) > score(history.net, fresh, fresh[:, 0]) + 0.2
    )


def test_one_answer_for_every_row():
    rng = np.random.default_rng(0)
    y = (rng.random(300) < 0.11).astype(int)
    X = rng.normal(size=(300, 2)) + 0.2 * y[:, None]
    history = fit(Neuron(2, "sigmoid", seed=0), X, y)
    (finding,) = diagnose(history)
    assert finding.kind == "one-answer" and "answers 0 for every row" in finding.evidence
    assert set(classify(finding.trial.net, X)) == {0, 1}
    assert [f.kind for f in diagnose(history.net, X, y)] == ["one-answer"]


@pytest.mark.parametrize("backend", ["auto", "compiled"])
def test_a_slope_that_is_not_finite_is_not_blamed_on_the_rate(backend):
    net = Neuron.from_weights([1.0], 0.0, "linear")
    options = {"loss": lambda o, t: ((o - t) ** 2).sqrt(), "backend": backend}
    finding = diagnose(run(net, ([[1], [2], [3]], [1, 5, 4]), **options))[0]
    assert finding.kind == "not-finite" and "sqrt" in finding.evidence


class OwnSoftmax(Module):
    def __init__(self):
        self.scores = MLP(2, [3], seed=0)

    def __call__(self, x):
        powers = [score.exp() for score in self.scores(x)]
        return [power / sum(powers) for power in powers]


@pytest.mark.parametrize("backend", ["auto", "compiled"])
def test_a_softmax_taken_twice(backend):
    X, y = datasets.blobs(12, classes=3)
    history = fit(OwnSoftmax(), X, y, loss="cross_entropy", epochs=10, backend=backend)
    assert kinds(history)[0] == "double-softmax"


def test_it_changes_nothing_and_gives_the_same_answer_from_any_thread():
    X, y = datasets.circles(60)
    history = fit(network(), X, y, lr=1e-4, batch_size=20, epochs=100, seed=None)
    history.net.parameters()[0].grad = 3.0

    def state():
        generators = random.getstate(), pickle.dumps(np.random.get_state())
        return (
            repr(history.net.parameters()),
            repr(history),
            X.tobytes(),
            generators,
            warnings.filters[:],
        )

    before, answer = state(), repr(diagnose(history))
    with ThreadPoolExecutor(3) as pool:
        assert {repr(findings) for findings in pool.map(diagnose, [history] * 3)} == {answer}
    assert state() == before


def test_it_is_the_run_that_is_diagnosed_though_the_network_has_moved_on():
    history = fit(network(), *CIRCLES, epochs=3)
    answer = repr(diagnose(history))
    fit(history.net, *CIRCLES)
    assert repr(diagnose(history)) == answer


def test_code_of_ones_own_is_not_run_without_leave():
    calls = []

    def loss(output, target):
        calls.append(random.random())
        return losses.bce(output, target)

    history = fit(network([4], "linear"), *XOR, loss=loss, epochs=20)
    before = len(calls)
    findings = diagnose(history)
    assert len(calls) == before and "evidence alone" in str(findings)
    assert (findings[0].kind, findings[0].trial) == ("linear-collapse", None)

    history = fit(network(), *XOR, loss=lambda o, t: losses.bce(o, t), epochs=2)
    assert diagnose(history, pure=True)[0].trial.accuracy == 1


def test_pure_code_that_cannot_be_compiled_is_tried_on_plain_values():
    def loss(output, target):
        return losses.bce(output, target) * (2 if output.data < 0.5 else 1)

    history = fit(network([4]), *datasets.or_gate(), loss=loss, epochs=2, lr=0.05)
    finding = diagnose(history, pure=True)[0]
    assert (finding.kind, finding.trial.backend) == ("too-few-epochs", "scalar")


def test_three_causes_at_once():
    findings = diagnose(fit(network([1], bias=False), *CIRCLES, lr=1e-6))
    assert {f.kind for f in findings[:3]} == {"learning-rate-low", "no-bias", "too-small"}


def test_an_activation_of_ones_own_that_is_flat():
    history = fit(network([4], lambda z: 2 * z.step() - 1), *CIRCLES, epochs=5)
    assert kinds(history)[0] == kinds(history, pure=True)[0] == "vanishing-gradient"


def test_a_loss_that_holds_the_original_weights_gets_no_trials():
    net = network()
    weights = net.parameters()

    def loss(output, target):
        return losses.bce(output, target) + sum(w * w for w in weights)

    findings = diagnose(fit(net, *XOR, loss=loss, backend="compiled"))
    assert "original's weights" in findings.note and not any(f.trial for f in findings)


def test_weights_that_a_copy_would_share_are_left_alone():
    net = network()
    last = net.layers[-1].parameters()
    net.parameters = lambda: last
    history = fit(net, *CIRCLES, epochs=3)
    before = repr(last)
    assert "original's weights" in diagnose(history).note and repr(last) == before


def test_a_paused_trainer_with_a_thinned_curve():
    trainer = Trainer(network(), *CIRCLES, lr=1e-5, longest_curve=20)
    assert kinds(trainer.run(300))[0] == "learning-rate-low"
    assert trainer.run(1).epochs == 301


def test_a_small_budget_says_what_it_left_out(capsys):
    findings = diagnose(fit(network(), *CIRCLES, lr=1e-6), effort=0.01, progress=True)
    assert "trials ran for" in findings.note and "effort=" in findings.note
    assert "diagnose" in capsys.readouterr().err


def test_calls_that_make_no_sense():
    history = fit(network(), *XOR, epochs=1)
    for arguments in [(history.net,), (history.loss,), (history, *XOR), (history.net, XOR[0])]:
        with pytest.raises(TypeError, match=r"diagnose\(history\)"):
            diagnose(*arguments)
    with pytest.raises(ValueError, match="effort"):
        diagnose(history, effort=0)
    history.net.layers[0].neurons[0].b = None
    with pytest.raises(ValueError, match="changed shape"):
        diagnose(history)


def test_the_debugger_does_not_wait_for_numpy():
    code = "import sys; from micrograd_mlp.debug import Debugger; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("seed", [21, 25, 62])
def test_more_epochs_are_no_cure_if_they_gain_nothing_on_the_validation_rows(seed):
    X, y = need("sklearn.datasets").make_blobs(3000, centers=3, cluster_std=3, random_state=seed)
    net = MLP(2, [8, 3], "relu", "softmax", seed=seed)
    history = fit(net, X[:120], y[:120], validation=0.25, patience=20)
    for finding in diagnose(history):
        assert finding.trial.validation_accuracy > history.validation_accuracy + 0.02
