import pickle

import numpy as np
import pytest
from support import need

from micrograd_mlp import MLP, datasets, predict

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
