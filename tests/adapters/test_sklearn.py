import pickle

import numpy as np
import pytest
from support import need

from micrograd_mlp import MLP, classify, datasets, predict

need("sklearn")
from sklearn.datasets import load_diabetes, load_wine  # noqa: E402
from sklearn.model_selection import GridSearchCV, cross_val_score  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.preprocessing import StandardScaler  # noqa: E402
from sklearn.utils.estimator_checks import parametrize_with_checks  # noqa: E402

from micrograd_mlp.sklearn import MLPClassifier, MLPRegressor  # noqa: E402


@parametrize_with_checks([MLPClassifier(), MLPRegressor()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_search_over_a_pipeline_with_a_data_frame_and_text_labels():
    X, y = load_wine(return_X_y=True, as_frame=True)
    names = y.map({0: "Barolo", 1: "Grignolino", 2: "Barbera"})
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(random_state=0))
    grid = {"mlpclassifier__activation": ["logistic", "relu"], "mlpclassifier__alpha": [0.1, 1e4]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X, names)
    assert search.best_score_ > 0.95 and search.best_params_["mlpclassifier__alpha"] == 0.1
    assert set(search.predict(X)) == set(names)


def test_the_trained_network_takes_rows_as_they_are():
    X, y = load_wine(return_X_y=True)
    model = pickle.loads(pickle.dumps(MLPClassifier(8, random_state=0).fit(X, y)))
    assert isinstance(model.net_, MLP) and model.score(X, y) > 0.98
    np.testing.assert_allclose([p.data for p in model.net_(X[0])], model.predict_proba(X)[0])


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, -1e12)])
def test_targets_of_any_scale(scale, shift):
    X, y = load_diabetes(return_X_y=True)
    plain = MLPRegressor(random_state=0).fit(X, y).predict(X)
    model = MLPRegressor(random_state=0).fit(X, y * scale + shift)
    np.testing.assert_allclose((predict(model.net_, X) - shift) / scale, plain, rtol=1e-6)


def test_the_defaults_do_not_overfit_a_small_noisy_table():
    X, y = load_diabetes(return_X_y=True)
    assert cross_val_score(MLPRegressor(random_state=0), X, y).mean() > 0.46  # least squares: 0.48


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic"])
def test_the_default_penalty_leaves_room_to_learn_small_tables(activation):
    for X, y in (datasets.xor(), datasets.circles()):
        assert (
            MLPClassifier(8, activation, max_iter=2000, random_state=0).fit(X, y).score(X, y) == 1
        )


def test_early_stopping():
    X, y = datasets.moons(60, noise=0.5)
    model = MLPClassifier(early_stopping=True, max_iter=2000, random_state=0).fit(X, y)
    assert model.n_iter_ == len(model.loss_curve_) < 2000


def test_a_faulty_column_is_named():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.loc[3, "hue"] = None
    with pytest.raises(ValueError, match="row 3, column 'hue'"):
        MLPClassifier().fit(X, y)


def test_sample_weights_count_as_repeats():
    model = MLPClassifier(random_state=0).fit([[1.0]] * 4, [0, 0, 0, 1], sample_weight=[1, 1, 1, 3])
    assert model.predict_proba([[1.0]])[0] == pytest.approx([0.5, 0.5], abs=0.01)


def test_small_sample_weights_do_not_make_the_default_penalty_crush_the_network():
    X, y = load_diabetes(return_X_y=True)
    plain = MLPRegressor(random_state=0).fit(X, y)
    weighted = MLPRegressor(random_state=0).fit(X, y, sample_weight=np.full(len(y), 1 / len(y)))
    np.testing.assert_allclose(weighted.predict(X), plain.predict(X))


@pytest.mark.parametrize("form", [lambda masked: masked, list], ids=["array", "rows"])
@pytest.mark.parametrize("estimator", [MLPClassifier, MLPRegressor])
def test_hidden_cells_are_refused(estimator, form):
    X, y = datasets.xor()
    hidden_X, hidden_y = form(np.ma.masked_equal(X, 1)), form(np.ma.masked_equal(y, 1))
    model = estimator(max_iter=1).fit(X, y)
    for call in (
        lambda: model.predict(hidden_X),
        lambda: model.partial_fit(hidden_X, y),
        lambda: model.fit(X, hidden_y),
        lambda: model.fit(X, y, sample_weight=hidden_y),
    ):
        with pytest.raises(ValueError, match=r"masked|is empty"):
            call()


def test_the_defaults_learn_from_a_stream_of_small_unscaled_batches():
    rng, model = np.random.default_rng(0), MLPRegressor(random_state=0)
    for _ in range(200):
        X = rng.normal(500, 100, (10, 4))
        model.partial_fit(X, X @ [1, -2, 3, 0])
    assert model.score(X, X @ [1, -2, 3, 0]) > 0.98


def test_partial_fit_refuses_what_it_was_not_told_of_and_keeps_its_network():
    X, y = datasets.xor()
    with pytest.raises(ValueError, match="classes must be passed"):
        MLPClassifier().partial_fit(X, y)
    model = MLPClassifier().partial_fit(X, y, classes=[0, 1])
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="the class 2"):
        model.partial_fit(X, y + 1)
    with pytest.raises(ValueError, match="not the same as before"):
        model.partial_fit(X, y, classes=[0, 1, 2])
    np.testing.assert_array_equal(model.predict_proba(X), before)


def test_the_network_remembers_the_names_and_the_history_can_be_read():
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = MLPClassifier(8, random_state=0).fit(X, y.map(dict(enumerate("cab"))))
    assert list(classify(model.net_, X[X.columns[::-1]])) == list(model.predict(X))
    assert model.history_.epochs == model.n_iter_ == len(model.history_.loss)
    assert model.history_.accuracy > 0.98


def test_the_network_of_two_classes_gives_their_names():
    X, y = datasets.moons()
    model = MLPClassifier(random_state=0).fit(X, np.where(y, 7, -3))
    assert list(classify(model.net_, X)) == list(model.predict(X))


@pytest.mark.parametrize("warm_start", [False, True])
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"solver": "lbfgs"}, "solver"),
        ({"alpha": -1}, "alpha"),
        ({"n_iter_no_change": 0}, "n_iter_no_change"),
        ({"solver": "sgd", "learning_rate_init": 1e9}, "lr"),
    ],
)
def test_a_fit_that_fails_leaves_the_last_one(settings, message, warm_start):
    X, y = load_diabetes(return_X_y=True)
    model = MLPRegressor(4, max_iter=20, warm_start=warm_start, random_state=0).fit(X, y)
    before, curve = model.predict(X), list(model.loss_curve_)
    with pytest.raises(ValueError, match=message):
        model.set_params(**settings).fit(X, y)
    np.testing.assert_array_equal(model.predict(X), before)
    assert model.loss_curve_ == curve
