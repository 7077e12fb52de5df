"""What `fit` says is true, and is about the network that it leaves."""

import numpy as np
import pytest
from support import need

from micrograd_mlp import (
    MLP,
    Layer,
    Module,
    Neuron,
    Value,
    classify,
    datasets,
    evaluate,
    fit,
    load,
    losses,
    predict,
    save,
)
from micrograd_mlp.training import DivergedError, decision_of

XOR = datasets.xor()


def test_a_poor_fit_that_stopped_falling_has_not_converged():
    x = np.linspace(0, 20, 100)
    history = fit(MLP(1, [16, 1], seed=0), x, np.sin(x), restarts=1)
    r2 = need("sklearn.metrics").r2_score(np.sin(x), predict(history.net, x))
    assert history.r2 == pytest.approx(r2) and f"R² {r2:.3f}" in history.message
    assert (history.converged, history.restarts) == (False, 1)
    assert "diagnose(history)" in history.message


def test_a_loss_of_ones_own_that_never_moves_has_only_levelled_off():
    def loss(outputs, target):
        return (outputs[0] + outputs[1] - target) ** 2

    history = fit(Layer(1, 2, "linear", seed=0), [1, 2, 3], [0.5, 7, 3], loss=loss, lr=0, epochs=30)
    assert history.levelled_off and not history.converged and history.r2 is None


@pytest.mark.parametrize("patience", [None, 10])
def test_it_says_that_it_overfits_and_since_when(patience):
    X, y = need("sklearn.datasets").load_diabetes(return_X_y=True)
    X, y = X / X.std(axis=0), (y - y.mean()) / y.std()
    history = fit(MLP(10, [32, 1], seed=0), X, y, validation=0.25, patience=patience)
    assert history.overfits_since == np.argmin(history.validation_loss) + 1
    assert f"overfits: since epoch {history.overfits_since}" in history.message


@pytest.mark.parametrize("batch_size", [None, 16])
def test_a_healthy_run_does_not_overfit(batch_size):
    for seed in range(4):
        net, data = MLP(2, [8, 1], "tanh", "sigmoid", seed=seed), datasets.circles(300, 0.05, seed)
        history = fit(net, *data, validation=0.3, batch_size=batch_size, epochs=100)
        assert history.validation_accuracy > 0.95 and "overfits" not in history.message


@pytest.mark.parametrize(
    ("loss", "labels", "threshold"),
    [
        ("mse", (0, 1), 0.5),
        ("mse", (-1, 1), 0),
        ("mse", (3, 7), 5),
        ("half_squared", (1.0, 2.0), 1.5),
        ("hinge", (0, 1), 0),
        ("hinge", ("a", "b"), 0),
        (lambda o, t: (10 - 9 * t) * (o - t) ** 2, (0, 1), 0.5),
        (lambda o, t: (1 + 9 * t) * abs(o - t), (False, True), 0.5),
        (lambda o, t: (10 - 9 * t) * losses.bce(o.sigmoid(), t), (0, 1), 0),
        (lambda o, t: (o - (2 * t - 1)) ** 2, ("a", "b"), 0),
    ],
)
def test_one_rule_turns_an_output_into_a_class(loss, labels, threshold):
    X, indices = datasets.blobs(30)
    net, y = Neuron(2, "linear", seed=0), np.array(labels)[indices]
    history = fit(net, X, y, loss=loss, epochs=100)
    assert (net.classes, net.threshold) == (list(labels), threshold)
    assert decision_of(net) == history.task.decision
    assert classify(net, X).dtype == y.dtype and (classify(net, X) == y).all()
    assert history.accuracy == evaluate(net, X, y).accuracy == 1


def test_fit_and_classify_agree_on_scores_that_miss_the_threshold():
    net = Neuron.from_weights([1.3], -1, "linear")
    with pytest.raises(ValueError, match="threshold"):
        classify(net, [0, 1])
    assert fit(net, [0, 1], [0, 1], lr=0, epochs=1).accuracy == 0.5
    assert classify(net, [0, 1]).tolist() == [0, 0]
    net.threshold = 0
    assert classify(net, [0, 1]).tolist() == [0, 1] and evaluate(net, [0, 1], [0, 1]).accuracy == 1


def test_a_flat_activation_is_named_as_the_reason():
    history = fit(Neuron(2, lambda z: 2 * z.step() - 1, seed=0), XOR[0], [-1, 1, 1, -1], epochs=5)
    assert "no gradient reaches any weight" in history.message


@pytest.mark.parametrize("backend", ["scalar", "numpy"])
@pytest.mark.parametrize(
    ("loss", "culprit"),
    [
        (lambda o, t: ((o - t) ** 2).sqrt(), "the slope of sqrt at 0 "),
        (lambda o, t: (o - t - 1).log(), r"log\(-1\) gives nan"),
    ],
)
def test_the_op_that_made_a_nan_is_named(loss, culprit, backend):
    net = Neuron.from_weights([1], 0, "linear")
    with pytest.raises(DivergedError, match=f"epoch 1:.*{culprit}.*diagnose") as caught:
        fit(net, [1, 2], [1, 5], loss=loss, lr=1e-9, backend=backend)
    assert "lr" not in str(caught.value) and net.w[0].data == 1


def test_a_weight_that_is_no_leaf_is_named():
    class Scaled(Module):
        def __init__(self):
            self.w, self.b = Value(0.7) * 0.1, Value(0.0)

        def __call__(self, x):
            return self.w * x[0] + self.b

    neuron = Neuron(1, "linear")
    neuron.w[0] = Value(0.7) * 0.1
    for net in (Scaled(), neuron):
        with pytest.raises(ValueError, match=r"w.* is no leaf"):
            fit(net, [1, 2], [2, 4])


def test_a_helper_object_and_an_activation_are_trained_and_a_kept_output_is_no_fault():
    class Helper:
        def __init__(self):
            self.layer = Layer(1, 1, Gain(), seed=0)

        def parameters(self):
            return self.layer.parameters()

    class Gain(Module):
        def __init__(self):
            self.gain = Value(1.0)

        def __call__(self, z):
            return self.gain * z

    class Model(Module):
        def __init__(self):
            self.helper, self.outputs = Helper(), []

        def __call__(self, x):
            self.outputs[1:] = [self.helper.layer(x)]
            return self.outputs[-1]

    net = Model()
    before = [p.data for p in net.parameters()]
    fit(net, [1, 2], [2, 5], epochs=3)
    assert len(before) == 3 and (np.array([p.data for p in net.parameters()]) != before).all()


def test_a_modules_own_threshold_is_not_overwritten():
    class Gate(Module):
        def __init__(self):
            self.threshold = Value(0.0)

        def __call__(self, x):
            return (x[0] - self.threshold).sigmoid()

    net = Gate()
    assert fit(net, [0, 1, 3, 4], list("nnyy"), epochs=100).converged
    assert 1 < net.threshold.data < 3 and net.classes == ["n", "y"]
    assert classify(net, [0.5, 9]).tolist() == ["n", "y"]


def test_a_subclass_keeps_its_own_attribute_called_classes(tmp_path):
    class Sorter(MLP):
        def __init__(self, classes):
            super().__init__(1, [classes], output="softmax", seed=0)
            self.classes = classes

    net, rows = Sorter(3), [-3, 0, 3]
    assert len(net([1])) == 3
    fit(net, rows, list("abc"))
    assert net.classes == 3 and classify(net, rows).tolist() == list("abc")
    assert load(save(net, tmp_path / "net.json")).classes == list("abc")


class Rebuilt(Module):
    def __init__(self):
        self.reset(0)

    def reset(self, seed):
        self.layers = [Layer(2, 2, "tanh", seed=seed), Layer(2, 1, "sigmoid", seed=seed)]

    def __call__(self, x):
        return self.layers[1](self.layers[0](x))


class Redrawn(Rebuilt):
    def __init__(self):
        Rebuilt.reset(self, 0)

    def reset(self, seed):
        self.layers[0].reset(seed)

    def parameters(self):
        return self.layers[1].parameters()


@pytest.mark.parametrize("kind", [Rebuilt, Redrawn])
def test_restarts_leave_the_best_run_whatever_reset_does(kind):
    X, y = datasets.moons(30, noise=0.3)
    results = []
    for restarts in range(6):
        history = fit(kind(), X, y, restarts=restarts, epochs=4, seed=1)
        assert history.accuracy == np.mean(predict(history.net, X).round() == y)
        assert history.weights.tolist() == [p.data for p in history.net.parameters()]
        results.append((-history.accuracy, history.final_loss))
    assert results == sorted(results, reverse=True) and 1 < len(set(results)) < 6


def test_a_verdict_stays_with_its_run():
    net = MLP(2, [4, 1], "tanh", "sigmoid", seed=0)
    first = fit(net, *XOR, epochs=1, lr=0)
    assert fit(net, *XOR).converged and not first.converged


@pytest.mark.parametrize("classes", [[1, 2, 3], ["1", "2", "3"], [30, 10, 20]])
def test_numbers_are_looked_up_in_the_networks_classes(classes):
    net, rows = Layer.from_weights([[-9], [0], [9]], [0, 5, 0], "softmax"), [-2, 0, 0]
    net.classes = classes
    labels = [int(label) for label in classify(net, rows)]
    assert labels == [int(classes[0]), int(classes[1]), int(classes[1])]
    scores = evaluate(net, rows, labels)
    assert scores.accuracy == 1 and scores.loss < 0.02 and scores.classes == classes
    with pytest.raises(ValueError, match="row 2 holds 0, which is none of the network's classes"):
        evaluate(net, rows, [*labels[:2], 0])
    history = fit(net, rows, labels, validation=(rows, labels), epochs=1)
    assert history.loss[0] == pytest.approx(scores.loss) and history.validation_accuracy == 1
    assert net.classes == classes
    assert fit(net, [-2, 0, 2], [0, 1, 2], epochs=1).converged and net.classes == [0, 1, 2]


def test_two_classes_that_a_sigmoid_cannot_give_are_looked_up():
    net = Neuron.from_weights([9], 0, "sigmoid")
    net.classes = [1, 2]
    scores = evaluate(net, [-1, -1], [1, 1])
    assert scores.accuracy == 1 and scores.loss == pytest.approx(np.log1p(np.exp(-9)))


@pytest.mark.parametrize(("low", "high"), [(-1, 1), (1, 2)])
def test_the_threshold_stays_within_the_outputs_range(low, high):
    def loss(output, label):
        return losses.bce(output, (label - low) / (high - low))

    net, labels = Neuron(1, "sigmoid", seed=0), [low, low, high, high]
    assert fit(net, [-2, -1, 1, 2], labels, loss=loss, epochs=99).converged and net.threshold == 0.5
    assert evaluate(net, [-2, -1, 1, 2], labels).accuracy == 1


def test_other_labels_move_neither_the_threshold_nor_the_classes():
    net, rows = Neuron.from_weights([0.2], 0, "tanh"), [-2, -1, 1, 2]
    fit(net, rows, [-1, -1, 1, 1], lr=0, epochs=1)
    assert evaluate(net, rows, [0, 0, 1, 1]).accuracy == 1
    fit(net, [1, 2], [1, 1], lr=0, epochs=1)
    assert (net.classes, net.threshold) == ([-1, 1], 0)
    with pytest.raises(ValueError, match="validation y must have the same labels"):
        fit(net, rows, [-1, -1, 1, 1], validation=(rows, [0, 0, 1, 1]))


def test_a_fit_that_fails_leaves_the_classes_too():
    net = Neuron(1, "linear", seed=0)
    fit(net, [-1, 1], ["p", "q"], epochs=1)
    with pytest.raises(DivergedError):
        fit(net, [1, 2, 3], [0.5, 7, 9], optimizer="sgd", lr=1e9)
    assert (net.classes, net.threshold) == (["p", "q"], 0.5)


@pytest.mark.parametrize("labels", [list("aaab"), [0.0, 0.0, 0.0, 1.0], [False] * 3 + [True]])
def test_balanced_weights_make_each_class_count_the_same(labels):
    net = Neuron(1, "sigmoid", seed=0)
    history = fit(net, [1] * 4, labels, sample_weight="balanced")
    assert predict(net, [1]) == pytest.approx(0.5, abs=1e-6)
    assert history.task.weights == pytest.approx([2 / 3, 2 / 3, 2 / 3, 2])
    with pytest.raises(ValueError, match="one label for each row"):
        fit(Neuron(1, "linear"), [1, 2, 3], [0.5, 1, 2], sample_weight="balanced")


def test_one_wrong_row_is_never_rounded_up_to_all_right():
    net = Neuron.from_weights([1], 0, "sigmoid")
    assert evaluate(net, [1] * 5000, [1] * 4999 + [0]).headline == "accuracy 99.9%"
    assert evaluate(net, [1] * 5000, [1] * 5000).headline == "accuracy 100.0%"
