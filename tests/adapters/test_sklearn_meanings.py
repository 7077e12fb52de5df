"""With the same settings and seed, the estimators give the numbers of scikit-learn's own MLP."""

import copy
import pickle

import numpy as np
import pytest
from support import need

need("sklearn")
from sklearn import neural_network  # noqa: E402
from sklearn.preprocessing import StandardScaler  # noqa: E402

import micrograd_mlp.sklearn  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(230, 3))
SCORES = X @ RNG.normal(size=(3, 3)) + RNG.normal(size=(230, 3)) / 2
WEIGHTS = RNG.uniform(0.1, 3, 230)
TARGETS = {
    "two classes": np.where(SCORES[:, 0] > 0.5, "yes", "no"),
    "three classes": 10 * SCORES.argmax(axis=1),
    "one quantity": SCORES[:, 0] + 2,
    "two quantities": SCORES[:, :2],
}
USUAL = {"hidden_layer_sizes": (5, 4), "alpha": 0.3, "learning_rate_init": 0.02, "max_iter": 8}
ATTRIBUTES = ["loss_", "loss_curve_", "n_iter_", "t_", "n_layers_", "n_outputs_"]
ATTRIBUTES += ["best_loss_", "validation_scores_", "best_validation_score_"]


@pytest.fixture(params=TARGETS)
def kind(request):
    return request.param


def pair(kind, **settings):
    name = "MLPClassifier" if "classes" in kind else "MLPRegressor"
    modules = micrograd_mlp.sklearn, neural_network
    return [getattr(module, name)(**USUAL | settings, random_state=1) for module in modules]


def classes(kind):
    return {"classes": np.unique(TARGETS[kind])} if "classes" in kind else {}


def assert_same(ours, theirs):
    for name in ATTRIBUTES:
        expected = getattr(theirs, name)
        assert getattr(ours, name) == (expected and pytest.approx(expected, rel=1e-8)), name
    for name in ("coefs_", "intercepts_"):
        for mine, other in zip(getattr(ours, name), getattr(theirs, name), strict=True):
            np.testing.assert_allclose(mine, other, atol=1e-8, strict=True)
    assert ours.out_activation_ == theirs.out_activation_
    method = "predict_log_proba" if hasattr(theirs, "classes_") else "predict"
    answers = [getattr(model, method)(X) for model in (ours, theirs)]
    np.testing.assert_allclose(*answers, atol=1e-7, strict=True)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"activation": "logistic", "beta_1": 0.5, "beta_2": 0.9, "epsilon": 1e-3},
        {"activation": "identity", "hidden_layer_sizes": (), "alpha": 50, "shuffle": False},
        {"activation": "tanh", "solver": "sgd", "batch_size": 37},
        {"solver": "sgd", "momentum": 0.5, "nesterovs_momentum": False},
        {"solver": "sgd", "momentum": 0, "alpha": 0, "n_iter_no_change": np.inf},
        {"tol": 0.02, "n_iter_no_change": 2, "max_iter": 99},
        {"early_stopping": True, "validation_fraction": 0.23, "tol": 0.01, "max_iter": 99},
    ],
    ids=str,
)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_fit(kind, settings, weights):
    ours, theirs = (m.fit(X, TARGETS[kind], sample_weight=weights) for m in pair(kind, **settings))
    assert_same(ours, theirs)
    assert ours.n_iter_ < 99


@pytest.mark.parametrize("backend", ["scalar", "numpy", "native"])
def test_every_backend(backend):
    ours, theirs = pair("three classes", max_iter=2)
    y = TARGETS["three classes"]
    assert_same(ours.set_params(backend=backend).fit(X, y), theirs.fit(X, y))


@pytest.mark.parametrize("solver", ["adam", "sgd"])
def test_partial_fit_goes_on_across_batches_and_copies(kind, solver):
    ours, theirs = pair(kind, solver=solver)
    for rows in np.split(np.arange(230), [1, 3, 50, 51]):
        for model in (ours, theirs):
            model.partial_fit(X[rows], TARGETS[kind][rows], **classes(kind))
        ours = copy.deepcopy(pickle.loads(pickle.dumps(ours)))
    assert_same(ours, theirs)


def test_a_warm_start_that_finds_nothing_better_keeps_the_best_weights():
    ours, y = pair("one quantity", warm_start=True, early_stopping=True)[0], TARGETS["one quantity"]
    best = ours.fit(X, y).predict(X)
    np.testing.assert_array_equal(ours.set_params(alpha=1e4).fit(X, y).predict(X), best)


def test_warm_start_and_partial_fit_after_fit(kind):
    models, y = pair(kind, warm_start=True), TARGETS[kind]
    assert_same(*(m.fit(X, y).fit(X[:99], y[:99]).partial_fit(X, y) for m in models))


def test_weights_put_in_by_hand_are_used(kind):
    models = [model.fit(X, TARGETS[kind]) for model in pair(kind)]
    for model in models:
        model.coefs_[0][1] = 0.25
        model.intercepts_[1] = np.arange(4.0)
    assert_same(*models)
    assert_same(*(model.partial_fit(X, TARGETS[kind]) for model in models))


def test_far_from_unit_size_it_is_theirs_behind_a_scaler_with_the_loss_in_your_units():
    ours, theirs = pair("one quantity", tol=0.02, n_iter_no_change=2, max_iter=99)
    large, y = 1e4 * X - 7e5, 300 * TARGETS["one quantity"]
    standard = StandardScaler().fit_transform(large)
    ours.fit(large, y)
    theirs.fit(standard, (y - y.mean()) / y.std())
    np.testing.assert_allclose(ours.predict(large), theirs.predict(standard) * y.std() + y.mean())
    np.testing.assert_allclose(ours.loss_curve_, np.multiply(theirs.loss_curve_, y.var()))


def test_without_scaling_it_is_theirs_on_any_data():
    ours, theirs = pair("one quantity")
    y = 300 * TARGETS["one quantity"]
    assert_same(ours.set_params(scale=False).fit(X + 40, y), theirs.fit(X + 40, y))
