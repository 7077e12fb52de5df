import sys

import numpy as np
import pytest
from support import need

from micrograd_mlp import MLP, Layer, Module, Neuron, Value, datasets, fit, losses, optim, predict

XOR = datasets.xor()


def weights(net):
    return [p.data for p in net.parameters()]


def classifier(outputs=1, seed=0):
    return MLP(2, [8, outputs], output="sigmoid" if outputs == 1 else "softmax", seed=seed)


@pytest.mark.parametrize("name", ["xor", "moons", "circles", "blobs"])
def test_the_defaults_train_well(name):
    X, y = getattr(datasets, name)()
    net = MLP(2, [16, 1], output="sigmoid", seed=0)
    history = fit(net, X, y)
    assert history.accuracy == np.mean((predict(net, X) >= 0.5) == y) >= 0.98
    assert len(history.loss) == 500


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_the_defaults_train_well_on_real_tables(name):
    X, y = getattr(need("sklearn.datasets"), f"load_{name}")(return_X_y=True)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    net = MLP(X.shape[1], [16, y.max() + 1], output="softmax", seed=0)
    fit(net, X[::2], y[::2])
    assert np.mean(predict(net, X[1::2]).argmax(axis=1) == y[1::2]) >= 0.92


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_restarts_solve_xor_for_every_seed(activation):
    counts = []
    for seed in range(200):
        net = MLP(2, [2, 1], activation=activation, output="sigmoid", seed=seed)
        history = fit(net, *XOR, restarts=100, seed=seed, epochs=150)
        assert history.converged and (predict(net, XOR[0]).round() == XOR[1]).all()
        counts.append(history.restarts)
    assert 0 in counts and max(counts) > 1


def test_restarts_leave_frozen_layers_alone():
    class HeadOnly(MLP):
        def parameters(self):
            return self.layers[-1].parameters()

    net = HeadOnly(2, [2, 1], output="sigmoid", seed=0)
    body = net.layers[0].weights
    assert fit(net, *datasets.circles(), epochs=5, restarts=2).restarts == 2
    assert (net.layers[0].weights == body).all()


def test_restarts_keep_the_best_run():
    def final_loss(restarts):
        net = Neuron(2, "sigmoid", seed=0)
        history = fit(net, *XOR, restarts=restarts, epochs=3)
        assert (history.restarts, history.converged) == (restarts, False)
        p = predict(net, XOR[0])
        assert history.final_loss == pytest.approx(-np.log(np.where(XOR[1], p, 1 - p)).mean())
        return -history.accuracy, history.final_loss

    results = [final_loss(n) for n in range(8)]
    assert results == sorted(results, reverse=True) and results[0] != results[-1]


@pytest.mark.parametrize(
    ("name", "by_hand"),
    [
        ("sgd", optim.SGD),
        ("momentum", lambda *a, **k: optim.SGD(*a, **k, momentum=0.9)),
        ("adam", optim.Adam),
    ],
)
def test_fit_is_the_loop_that_one_writes_by_hand(name, by_hand):
    X, y = datasets.moons(70)
    fitted, manual = classifier(), classifier()
    history = fit(fitted, X, y, optimizer=name, epochs=5, weight_decay=0.01, backend="scalar")
    optimizer = by_hand(manual.parameters(), lr=0.05, weight_decay=0.01)
    for recorded in history.loss:
        loss = sum(losses.bce(manual(row), t) for row, t in zip(X, y, strict=True)) / len(X)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        assert recorded == pytest.approx(loss.data, rel=1e-12)
    np.testing.assert_allclose(weights(fitted), weights(manual), atol=1e-10)
    assert {p.grad for p in fitted.parameters()} == {0}


def test_mini_batches_cover_every_row_in_a_seeded_order():
    def order(seed):
        seen = []

        def loss(output, target):
            seen.append(target)
            return output * 0 + target

        rows = np.arange(10.0)
        history = fit(
            Neuron(1), rows, rows, loss=loss, epochs=2, batch_size=4, seed=seed, backend="scalar"
        )
        assert history.loss[0] == pytest.approx(
            np.mean([np.mean(seen[i:j]) for i, j in [(0, 4), (4, 8), (8, 10)]])
        )
        return seen[:10], seen[10:20]

    first, second = order(0)
    assert sorted(first) == sorted(second) == list(range(10)) and first != second
    assert order(0) == (first, second) != order(1)


def test_every_form_of_the_data_gives_the_same_result():
    pandas = need("pandas")
    X, y = XOR

    def trained(X, y, outputs):
        net = classifier(outputs)
        fit(net, X, y, epochs=3)
        return tuple(weights(net))

    inputs = [X.tolist(), tuple(map(tuple, X)), X.astype(bool), X.astype(np.float16), list(X)]
    inputs += [
        np.asfortranarray(X),
        pandas.DataFrame({"a": X[:, 0] > 0, "b": X[:, 1]}, index=[9, 3, 5, 1]),
    ]
    inputs += [pandas.DataFrame(X).astype("Int64")]
    labels = [y.tolist(), y[:, None], y > 0, y.astype(np.uint8), np.eye(2)[y], pandas.Series(y)]
    labels += [pandas.get_dummies(y), pandas.Series(y, dtype="category")]
    for outputs in (1, 2):
        results = [trained(form, y, outputs) for form in inputs]
        results += [trained(X, form, outputs) for form in labels]
        assert set(results) == {trained(X, y, outputs)}


def test_predict_shapes():
    assert predict(classifier(), XOR[0]).shape == (4,)
    assert predict(classifier(3), XOR[0][:1]).shape == (1, 3)
    assert predict(Neuron(1), [1, 2, 3]).shape == (3,)
    with pytest.raises(ValueError, match="single sample"):
        predict(classifier(), [1, 0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[0, 0], [0, 1], [1, np.nan], [1, 1]]}, "row 2, column 1 is empty or nan"),
        ({"X": [[0, 0], [0, 1], [1, None], [1, 1]]}, "row 2, column 1 is empty"),
        ({"X": [[0, 0], [0, np.inf], [1, 0], [1, 1]]}, "row 1.*infinite"),
        ({"X": np.ma.masked_equal(XOR[0], 1)}, "row 1, column 1 is empty"),
        ({"X": [[0, 0], [0, 1], [1, 0], ["1", 1]]}, "row 3, column 0 holds the text '1'"),
        ({"X": [[0, 0], [0], [1, 0], [1, 1]]}, "row 1 has 1"),
        ({"X": XOR[0] * 1j}, "real number"),
        ({"X": np.ones((4, 3))}, "3 column.*2"),
        ({"X": np.ones((4, 2, 1))}, "shape"),
        ({"X": [], "y": []}, "no rows"),
        ({"y": [0, 1, 1]}, "4 rows.*3"),
        ({"y": [0, 1, 2, 0]}, "row 2 is 2"),
        ({"y": [-1, 1, 1, -1]}, "row 0 is -1"),
        ({"y": list("abca")}, "3 different text label.*softmax"),
        ({"y": ["0.5", "1.5", "n/a", "2"]}, "row 2 holds the text 'n/a'"),
        ({"y": ["a", "b", None, "a"]}, "row 2 is empty"),
        ({"y": [0, 1, "one", 0]}, "row 2 holds the text 'one'"),
        ({"X": list(np.ma.masked_equal(XOR[0], 1))}, "row 1, column 1 is empty"),
        ({"y": list(np.ma.masked_equal(XOR[1], 1))}, "row 1 is empty"),
        ({"X": [[0, 0], [0, 10**400], [1, 0], [1, 1]]}, "1.8e308"),
        ({"y": [1, 4, 9.5, 1], "loss": "mse"}, "row 1.*between 0 and 1"),
        ({"y": [0, 0.5, 2.5, 1], "net": MLP(2, [1], output="tanh")}, "row 2.*between -1 and 1"),
        ({"y": [0, -0.5, 2.5, 1], "net": MLP(2, [1], output="relu")}, "row 1.*between 0 and inf"),
        ({"sample_weight": [1, 1, -1, 1]}, "below 0"),
        ({"sample_weight": [1, 1, 1]}, "sample_weight has 3"),
        ({"sample_weight": [0, 0, 0, 0]}, "zero"),
        ({"reduction": "none"}, "'mean', 'sum'"),
        ({"scale": "yes"}, "scale"),
        ({"callback": 3}, "callback"),
        ({"optimizer": optim.Adam([Value(1)])}, "partial"),
        ({"y": [0, 1, 3, 0], "net": classifier(3)}, "row 2.*0 to 2"),
        ({"y": [0, 0.5, 1, 0], "net": classifier(3)}, "row 1"),
        ({"y": np.ones((4, 3)), "net": classifier(3)}, "row 0.*one 1"),
        ({"y": [0, 1, -1, 0], "loss": "hinge", "net": MLP(2, [1])}, "hinge needs the labels"),
        ({"loss": "hinge"}, "unbounded"),
        ({"y": [1, 2, 2, 1], "loss": "mse"}, "row 1.*between 0 and 1"),
        ({"X": XOR[0] * 1e300, "net": MLP(2, [1], seed=0), "scale": False}, "before any"),
        ({"loss": "bce", "net": MLP(2, [1])}, "sigmoid"),
        ({"loss": "cross_entropy"}, "bce"),
        ({"loss": "l2"}, "mse"),
        ({"loss": lambda output, target: 1.0}, "Value"),
        ({"optimizer": "rmsprop"}, "momentum"),
        ({"backend": "gpu"}, "scalar"),
        ({"lr": -1}, "lr"),
        ({"epochs": 0}, "epochs"),
        ({"batch_size": 0.5}, "batch_size"),
        ({"validation": 0.01}, "leaves none"),
        ({"validation": (XOR[0], [0, 1, 5, 0])}, "validation y, row 2"),
        ({"net": MLP(2, [2, 1], activation="step")}, "slope is 0"),
    ],
)
def test_bad_input_changes_no_weight(change, message):
    arguments = {"net": classifier(), "X": XOR[0], "y": XOR[1], **change}
    before = weights(arguments["net"])
    with pytest.raises((ValueError, TypeError), match=message):
        fit(**arguments)
    assert weights(arguments["net"]) == before


def test_a_data_frames_fault_is_named_by_its_column():
    frame = need("pandas").DataFrame({"age": [1, 2, 3, 4], "size": ["1", "2", "big", "4"]})
    with pytest.raises(ValueError, match="row 2, column 'size' holds the text 'big'"):
        fit(classifier(), frame, XOR[1])


@pytest.mark.parametrize(("lr", "epochs"), [(100, 500), (1e200, 1)])
def test_a_learning_rate_that_blows_up(lr, epochs):
    net = MLP(2, [4, 1], activation="linear", seed=0)
    before = weights(net)
    with pytest.raises(ValueError, match=r"epoch \d+.*lower lr"):
        fit(net, *XOR, optimizer="sgd", lr=lr, epochs=epochs)
    assert weights(net) == before


def test_early_stopping_goes_back_to_the_best_epoch():
    net, unseen = classifier(), datasets.moons(60, noise=0.4, seed=1)
    history = fit(net, *datasets.moons(20, noise=0.4), validation=unseen, patience=10)
    best = min(history.validation_loss)
    assert history.epochs == history.best_epoch + 10 == history.validation_loss.index(best) + 11
    p = predict(net, unseen[0])
    assert -np.log(np.where(unseen[1], p, 1 - p)).mean() == pytest.approx(best)
    assert history.validation_accuracy == np.mean(p.round() == unseen[1])


def test_ctrl_c_keeps_what_was_learnt():
    calls = iter(range(10**6))

    def loss(output, target):
        if next(calls) == 4 * 30 + 2:
            raise KeyboardInterrupt
        return losses.bce(output, target)

    stopped, finished = classifier(), classifier()
    with pytest.warns(UserWarning, match="interrupted"):
        history = fit(stopped, *XOR, loss=loss, restarts=3, backend="scalar")
    assert (
        history.interrupted
        and history.loss == fit(finished, *XOR, epochs=30, backend="scalar").loss
    )
    assert weights(stopped) == weights(finished)


def test_progress_shows_only_when_someone_is_watching(capsys, monkeypatch):
    monkeypatch.setattr("micrograd_mlp.training.progress._PATIENCE", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    fit(classifier(), *XOR, epochs=5)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    fit(classifier(), *XOR, epochs=5, progress=False)
    assert capsys.readouterr() == ("", "")
    fit(classifier(), *XOR, epochs=5)
    assert "5/5" in capsys.readouterr().err


def test_a_loss_that_grows_is_reported():
    history = fit(Neuron(2, "linear", seed=0), *datasets.moons(), optimizer="sgd", lr=1, epochs=50)
    assert not history.converged and "has grown" in history.message


def test_accuracy_follows_a_loss_of_ones_own():
    X, y = datasets.moons(50)
    for loss, threshold in [(lambda z, t: losses.hinge(z, t), 0), (lambda z, t: (z - t) ** 2, 0.5)]:
        net = Neuron(2, "linear", seed=0)
        assert fit(net, X, y, loss=loss).accuracy == np.mean((predict(net, X) >= threshold) == y)


def test_snapshots_span_the_run():
    net = classifier()
    start = weights(net)
    snapshots = fit(net, *XOR, epochs=40, snapshots=5).snapshots
    assert [s.epoch for s in snapshots] == [0, 10, 20, 30, 40]
    assert (snapshots[0].weights.tolist(), snapshots[-1].weights.tolist()) == (start, weights(net))


def test_regression_reaches_least_squares():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 2))
    Y = X @ [[1, 2], [-3, 0.5]] + rng.normal(size=(30, 2))
    layer = Layer(2, 2, "linear", seed=0)
    history = fit(layer, X, Y, optimizer="momentum")
    solution = np.linalg.lstsq(np.column_stack([X, np.ones(30)]), Y, rcond=None)[0]
    np.testing.assert_allclose(
        np.column_stack([layer.weights, layer.biases]), solution.T, atol=1e-6
    )
    assert history.levelled_off and not history.converged and history.accuracy is None


def test_a_module_of_ones_own():
    class Bump(Module):
        def __init__(self):
            self.width, self.height = Value(1.0), Value(1.0)

        def __call__(self, x):
            return (self.height - self.width * x[0] * x[0]).sigmoid()

    x = np.linspace(-3, 3, 20)
    assert fit(Bump(), x, abs(x) < 2).accuracy == 1
    with pytest.raises(ValueError, match="reset"):
        fit(Bump(), x, abs(x) < 2, restarts=1)


@pytest.mark.parametrize("name", ["moons", "circles", "spirals", "blobs", "quadrants"])
def test_data_sets_are_seeded_and_balanced(name):
    make = getattr(datasets, name)
    X, y = make(51, seed=1)
    assert X.shape == (51, 2) and np.bincount(y).tolist() == [26, 25]
    assert (make(51, seed=1)[0] == X).all() and (make(51, seed=2)[0] != X).any()


@pytest.mark.parametrize("make", [datasets.plane, datasets.bumps])
def test_the_regression_sets_can_be_learnt(make):
    X, y = make(noise=0)
    assert abs(y).max() <= 1 and (make(noise=0.1)[0] != X).all()
    assert fit(MLP(2, [16, 16, 1], "tanh", seed=0), X, y, lr=0.02).converged


def test_a_tensor_that_requires_grad_is_named():
    tensor = need("torch").tensor(XOR[0], requires_grad=True)
    for X in (tensor, list(tensor)):
        with pytest.raises(TypeError, match=r"X holds a tensor.*detach"):
            fit(classifier(), X, XOR[1])


def test_a_loop_of_fits_gets_one_hint():
    net = classifier()
    with pytest.warns(UserWarning, match="Trainer") as caught:
        for _ in range(25):
            fit(net, *XOR, epochs=1)
    assert [warning.filename for warning in caught] == [__file__]
