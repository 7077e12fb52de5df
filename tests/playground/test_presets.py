"""Each preset opens, and its answer is true."""

import math

import numpy as np
import pytest
from support import need

from micrograd_mlp import predict
from micrograd_mlp.debug import diagnose
from micrograd_mlp.playground.presets import PRESETS
from micrograd_mlp.training.measuring import gradient_of
from micrograd_mlp.training.scores import score


@pytest.fixture
def lesson(learner):
    return lambda name, **changes: learner(f"preset={name}").set(**changes)


def scores(me, held_out=False):
    experiment = me.core.experiment
    return score(experiment.held_out if held_out else experiment.task)


def gradients_at(me, row):
    loss = me.core.experiment.loss_at(row)
    loss.backward()
    return loss.data, [parameter.grad for parameter in me.net.parameters()]


@pytest.mark.parametrize("name", PRESETS)
def test_it_opens_with_its_question_and_takes_a_step(learner, name):
    me = learner(f"preset={name}")
    assert me.reply["link"] == f"preset={name}" and "?" in me.reply["panel"]["controls"]["question"]
    assert me.do("step")["frame"]["epoch"] == "1"


def test_the_numbers_to_work_out_on_paper(lesson):
    assert lesson("neuron").net([1, 1]).data == pytest.approx(0.731, abs=5e-4)
    assert lesson("forward-pass").net([1, 1]).data == 0
    loss, gradients = gradients_at(lesson("chain-rule"), 3)
    assert (loss, gradients[0]) == (64, 48)
    assert gradients_at(lesson("exam"), 3) == (2, [2, 2, 2, 0, 0, 0, 6, 0, 2])
    assert [layer.weights.shape for layer in lesson("matrices").net.layers] == [(4, 2), (3, 4)]


def test_what_one_line_can_and_cannot_do(lesson):
    assert scores(lesson("boundary")).accuracy < 0.7
    assert scores(lesson("boundary", start="1,1,0")).accuracy == 1
    assert scores(lesson("no-bias").train(500)).accuracy < 1
    assert scores(lesson("no-bias", bias="yes").train(500)).accuracy == 1
    assert scores(lesson("one-neuron-xor").train(500)).loss == pytest.approx(math.log(2))
    circling = lesson("perceptron-xor").train(40)
    assert circling.weights == circling.train(4).weights and scores(circling).accuracy < 1
    assert scores(lesson("features").train(300)).accuracy < 0.75
    assert scores(lesson("features", features="x1,x2,x1*x1,x2*x2").train(300)).accuracy > 0.98


def test_the_outputs_of_one_layer_are_apart(lesson):
    me = lesson("single-layer").train(100)
    assert (me.net.nin, me.net.nout, scores(me).accuracy) == (4, 3, 1)
    before = predict(me.net, me.core.experiment.X)
    me.do("edit", index=0, weight=9)
    assert (predict(me.net, me.core.experiment.X) != before).any(axis=0).tolist() == [1, 0, 0]


def test_the_loss_and_descent(lesson):
    before, after = scores(lesson("loss")), scores(lesson("loss").train(100))
    assert before.accuracy == 1 and after.loss < before.loss / 5
    slow, good, wild = (
        scores(lesson("gradient-descent", lr=lr).train(20)) for lr in (0.01, 0.1, 3)
    )
    assert good.loss < slow.loss < 1000 < wild.loss
    plain, rolling = (lesson("loss-surface", optimizer=o).train(200) for o in ("sgd", "momentum"))
    assert scores(rolling).loss < scores(plain).loss / 3


def test_logistic_regression(lesson):
    me = lesson("logistic-regression").train(2000)
    model = need("sklearn.linear_model").LogisticRegression(alpha=0, tol=1e-10)
    model.fit(me.core.experiment.X, me.core.experiment.y)
    assert me.weights == pytest.approx([*model.coef_[0], *model.intercept_], abs=1e-4)
    assert me.weights == pytest.approx(lesson("logistic-regression", seed=1).train(2000).weights)
    clean = lesson("logistic-regression", noise=0).train(1000)
    assert clean.weights[0] + 0.1 < clean.train(2000).weights[0]


def test_the_activations(lesson):
    assert scores(lesson("why-activations").train(300)).accuracy < 0.75
    assert scores(lesson("why-activations", activation="tanh").train(300)).accuracy > 0.98
    kinds = "sigmoid", "tanh", "relu"
    sigmoid, *others = (scores(lesson("activations", activation=k).train(300)).loss for k in kinds)
    assert sigmoid > 2 * max(others)


def test_dead_units_and_vanishing_gradients(lesson):
    dead = lesson("dead-relu")
    start = dead.weights[6:12]
    assert dead.reply["frame"]["network"]["flags"].count("dead") == 2
    assert dead.train(1000).weights[6:12] == start
    for kind in ("elu", "leaky_relu"):
        assert scores(lesson("dead-relu", activation=kind).train(1000)).loss < scores(dead).loss / 2
    deep = lesson("vanishing-gradient")
    sizes = np.abs(gradient_of(deep.core.experiment.task)[1])
    assert sizes[:12].max() < sizes[-5:].max() / 100
    assert scores(deep.train(300)).loss > 0.68
    assert scores(lesson("vanishing-gradient", activation="tanh").train(300)).loss < 0.35


def test_what_each_layer_adds(lesson):
    assert scores(lesson("half-planes").train(500)).accuracy > 0.98
    assert scores(lesson("half-planes", hidden="2").train(500)).accuracy < 0.95
    square = lesson("convex-region")
    assert scores(square).accuracy > 0.97
    square.do("edit", index=16, weight=-25)
    assert (predict(square.net, [[0, 1], [-1, 0], [1, 1]]) > 0.5).tolist() == [True, True, False]
    assert scores(lesson("any-region")).accuracy > 0.97
    outcomes = [scores(lesson("xor", seed=seed).train(500)).accuracy for seed in (1, 0)]
    assert outcomes[0] == 1 > min(outcomes)


def test_shapes_and_held_out_rows(lesson):
    def held_out(name, epochs, **changes):
        return scores(lesson(name, **changes).train(epochs), held_out=True)

    assert held_out("softmax", 1000).accuracy > 0.9
    assert held_out("choosing-a-shape", 1500).accuracy < 0.75
    assert held_out("choosing-a-shape", 1500, hidden="16,16").accuracy > 0.95
    assert held_out("regression", 1500).r2 < 0.9 < held_out("regression", 1500, hidden="8,8").r2
    early, late = held_out("overfitting", 60).loss, held_out("overfitting", 800).loss
    assert late > 2 * max(early, held_out("overfitting", 800, l2=0.01).loss)


def test_dead_units_are_named_though_the_others_have_learnt_a_part(lesson):
    (finding,) = diagnose(lesson("dead-relu").train(300).core.experiment.history())
    assert (finding.kind, finding.where) == ("dead-relu", "layer 1 (h3, h4)")
    assert finding.trial.accuracy > 0.95
