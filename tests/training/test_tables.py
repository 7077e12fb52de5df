"""A real table: text labels, named columns, and numbers far from 1."""

import copy

import numpy as np
import pytest
from support import need

from micrograd_mlp import (
    MLP,
    Layer,
    Neuron,
    Perceptron,
    Trainer,
    classify,
    datasets,
    evaluate,
    fit,
    load,
    predict,
    save,
)
from micrograd_mlp.training.scaling import far_from_unit_size


@pytest.fixture(scope="module")
def wine():
    need("pandas")
    data = need("sklearn.datasets").load_wine(as_frame=True)
    return data.data, data.target.map({0: "nebbiolo", 1: "grignolino", 2: "barbera"})


def test_a_raw_data_frame_trains_is_saved_and_classifies(wine, tmp_path):
    X, y = wine
    net = MLP(13, [16, 3], output="softmax", seed=0)
    assert fit(net, X[::2], y[::2]).converged
    metrics = need("sklearn.metrics")
    for model in (net, load(save(net, tmp_path / "wine.json"))):
        assert (model.input_names, model.classes) == (list(X), sorted(set(y)))
        found = classify(model, X[X.columns[::-1]].assign(note="ignored")[1::2])
        scores = evaluate(model, X[1::2], y[1::2])
        assert scores.accuracy == metrics.accuracy_score(y[1::2], found) > 0.93
        assert (scores.confusion == metrics.confusion_matrix(y[1::2], found)).all()
        assert scores.loss == pytest.approx(metrics.log_loss(y[1::2], predict(model, X[1::2])))
        assert scores.baseline == y[1::2].value_counts(normalize=True).max()
        assert "barbera" in str(scores) and evaluate(model, X[:3], y[:3]).classes == net.classes


def test_columns_and_labels_that_do_not_match_are_refused(wine):
    X, y = wine
    net = MLP(13, [3], output="softmax", seed=0)
    history = fit(net, X, y, validation=(X[X.columns[::-1]], y), epochs=20)
    assert history.validation_accuracy == history.accuracy
    backwards = X[X.columns[::-1]][:5]
    for rows in (backwards.to_dict("records"), [row for _, row in backwards.iterrows()]):
        assert (predict(net, rows) == predict(net, X[:5])).all()
    with pytest.raises(ValueError, match="no column 'hue'"):
        predict(net, X.rename(columns={"hue": "tint"}))
    with pytest.raises(ValueError, match=r"row 0 holds the text 'Nebbiolo'.*classes"):
        evaluate(net, X, y.str.title())
    fit(net, X.to_numpy()[:70], y[:70], epochs=1)  # two of the three classes, and no names
    assert (net.input_names, net.classes) == (list(X), sorted(set(y)))


@pytest.mark.parametrize("output", ["sigmoid", "tanh", "linear", "step", "sign"])
@pytest.mark.parametrize("classes", [2, 3])
def test_text_labels_suit_every_output(output, classes):
    X, indices = datasets.blobs(30, classes=classes)
    y = np.array(["c", "a", "b"])[indices].tolist()
    net = Perceptron(2, 1 if classes == 2 else 3, output, seed=0)
    assert fit(net, X, y, epochs=100).converged and classify(net, X).tolist() == y


def test_several_questions_get_several_answers():
    X, y = datasets.and_gate()[0], [[0, 0], [0, 1], [0, 1], [1, 1]]
    net = Layer(2, 2, "sigmoid", seed=0)
    assert fit(net, X, y).converged and classify(net, X).tolist() == y
    assert evaluate(net, X, y).baseline == 0.5


@pytest.mark.parametrize("backend", ["scalar", "numpy"])
@pytest.mark.parametrize("loss", ["mse", "half_squared"])
def test_scaling_is_training_on_standardised_data_with_losses_in_the_users_units(loss, backend):
    rng = np.random.default_rng(0)
    X = rng.normal([500, 0.002], [80, 0.0001], (12, 2))
    Y = rng.normal([1e6, -3e-5], [1e5, 1e-5], (12, 2))
    scaled, by_hand = (MLP(2, [3, 2], "tanh", seed=0) for _ in range(2))
    options = {"loss": loss, "epochs": 8, "backend": backend}
    history = fit(scaled, X, Y, snapshots=9, validation=(X, Y), **options)
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    fit(by_hand, standard, (Y - Y.mean(axis=0)) / Y.std(axis=0), **options)
    expected = predict(by_hand, standard) * Y.std(axis=0) + Y.mean(axis=0)
    np.testing.assert_allclose(predict(scaled, X), expected, rtol=1e-9)
    assert history.final_loss == pytest.approx(((expected - Y) ** 2).mean())
    assert history.validation_loss == pytest.approx([*history.loss[1:], history.final_loss])
    assert history.r2 == pytest.approx(need("sklearn.metrics").r2_score(Y, expected))
    assert history.snapshots[-1].weights.tolist() == [p.data for p in scaled.parameters()]


@pytest.mark.parametrize("bias", [True, False])
def test_a_network_that_is_not_as_drawn_goes_on_from_the_same_function(bias):
    X, y = datasets.plane(30)
    X, y, net = X * 100 + 50, y * 1000, MLP(2, [3, 1], "tanh", bias=bias, seed=0)
    first = fit(net, X, y, epochs=50)
    assert first.scaling and fit(net, X, y, epochs=1).loss == pytest.approx([first.final_loss])


def test_a_learners_own_optimizer_gets_the_data_as_it_is():
    X, y = datasets.moons(20)
    nets = [Neuron(2, "sigmoid", seed=0) for _ in range(3)]
    fit(nets[0], X * 100, y, optimizer="adam", epochs=3)
    fit(nets[1], X * 100, y, scale=False, epochs=3)
    fit(nets[2], X * 100, y, epochs=3)
    assert nets[0].line() == nets[1].line() != nets[2].line()


@pytest.mark.parametrize(
    ("column", "is_far"),
    [
        ([0, 1, 1, 0], False),
        ([0, 5, 10, 20], False),
        ([21.3] * 4, False),
        ([0] * 999 + [0.004], False),
        ([0, 0, 0, 0], False),
        ([100, 300, 200, 50], True),
        ([0.001, -0.002, 0.004, 0], True),
        ([7.01, 7.02, 6.98, 7.0], True),
        ([1e300, -1e300, 0, 0], True),
    ],
)
def test_what_counts_as_far_from_unit_size(column, is_far):
    assert far_from_unit_size(np.array(column, float)[:, None]).tolist() == [is_far]


def test_many_columns_of_moderate_size_are_scaled():
    X, y = need("sklearn.datasets").load_digits(return_X_y=True)
    assert not far_from_unit_size(X / 16).any()
    assert fit(MLP(64, [16, 10], output="softmax", seed=0), X[:200], y[:200], epochs=50).converged


def test_a_constant_column_is_centred_and_not_divided(tmp_path):
    X, y = datasets.moons(103)
    X = np.column_stack([X * 100, np.full(103, 21.3)])
    net = MLP(3, [8, 1], "tanh", "sigmoid", seed=0)
    history = fit(net, X, y)
    assert (history.scaling.inputs.centre[2], history.scaling.inputs.spread[2]) == (21.3, 1)
    assert evaluate(load(save(net, tmp_path / "n.json")), X, y).accuracy == history.accuracy > 0.98


def test_frozen_weights_are_never_rescaled():
    class HeadOnly(MLP):
        def parameters(self):
            return self.layers[-1].parameters()

    net, (X, y) = HeadOnly(2, [2, 1], output="sigmoid", seed=0), datasets.moons(10)
    before = copy.deepcopy(net)
    assert fit(net, X * 100, y, epochs=2).scaling is None
    assert (net.layers[0].weights == before.layers[0].weights).all()
    with pytest.raises(ValueError, match="frozen"):
        Trainer(net, X, y, scale=True)
