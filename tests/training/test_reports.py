"""The bounds that the manual gives for each verdict, and the words and figures that report it."""

from dataclasses import replace

import numpy as np
import pytest

from micrograd_mlp import (
    MLP,
    Layer,
    Module,
    Neuron,
    Perceptron,
    Trainer,
    Value,
    classify,
    datasets,
    evaluate,
    fit,
)
from micrograd_mlp.training import DivergedError
from micrograd_mlp.training.scaling import far_from_unit_size

XOR = datasets.xor()


def with_curves(loss, held_out=(), **fields):
    """An unsolved run, as if it had gone like this."""
    history = fit(Neuron.from_weights([1], 0, "linear"), [0, 1, 2], [0, 2, 1], lr=0, epochs=1)
    return replace(history, loss=loss, validation_loss=[*held_out], epochs=len(loss), **fields)


@pytest.mark.parametrize(("last", "is_level"), [(4.96, True), (5.04, True), (4.94, False)])
def test_a_loss_is_level_if_its_last_tenth_is_within_one_percent(last, is_level):
    history = with_curves([9.0] * 80 + [5.0] * 10 + [last] * 10)
    assert history.levelled_off == is_level
    assert ("has levelled off" if is_level else "is still moving") in history.message


def test_a_short_run_is_level_only_if_it_ran_out_of_patience_on_that_loss():
    assert not with_curves([5.0] * 9).levelled_off and with_curves([5.0] * 10).levelled_off
    assert with_curves([5.0] * 9, out_of_patience=True).levelled_off
    assert not with_curves([5.0] * 9, [5.0] * 9, out_of_patience=True).levelled_off


@pytest.mark.parametrize(("first", "has_grown"), [(0.32, True), (0.34, False)])
def test_a_loss_has_grown_if_it_has_doubled(first, has_grown):
    message = with_curves([first, 0.5]).message
    assert (f"has grown, from {first} to 0.6667" in message) == has_grown
    assert "no gradient" not in message


@pytest.mark.parametrize(
    ("first", "last", "since"), [(3, 2.11, 2), (3, 2.09, None), (50, 2.6, 2), (50, 2.4, None)]
)
def test_overfitting_is_a_rise_of_5_percent_of_the_lowest_and_1_of_the_first(first, last, since):
    held_out = [first, 2, *[last] * 18]
    assert with_curves([*range(20, 0, -1)], held_out).overfits_since == since
    assert with_curves([1.0] * 20, held_out).overfits_since is None


def test_the_summary_has_each_figure_under_its_name():
    net = Neuron.from_weights([1], 0, "linear")
    rows = {"X": [0, 1, 2], "y": [0, 2, 1], "validation": ([0, 2, 4], [1, 2, 3])}
    history = fit(net, **rows, lr=0, patience=3, backend="numpy")
    assert repr(replace(history, restarts=2)).splitlines() == [
        "History: epochs 4, loss 0.6667 -> 0.6667, R² 0.000, validation loss 0.6667, "
        "validation R² 0.000, restarts 2, backend numpy.",
        "Stopped early: no better loss since epoch 1. It explains under 99% of the variance of the "
        "targets (R² 0.000). On the validation rows it has R² 0.000. The loss is still moving. "
        "To find out why, call diagnose(history).",
    ]
    assert history.validation_r2 == pytest.approx(0)
    assert fit(net, [0, 1, 2], [0, 1, 2], lr=0, epochs=1).message.startswith("It explains over 99%")
    assert "diagnose" not in replace(history, interrupted=True).message


@pytest.mark.parametrize(
    ("labels", "said"), [([0, 1, 1], "every training row right"), ([0, 0, 1], "1 of 3 training")]
)
def test_the_message_counts_the_wrong_rows(labels, said):
    net = Neuron.from_weights([1], 0, "sigmoid")
    assert said in fit(net, [-1, 1, 2], labels, lr=0, epochs=1).message


def test_scores_print_the_baseline_and_the_confusion():
    net = Neuron.from_weights([1], 0, "sigmoid")
    assert repr(evaluate(net, [-9, 9, 9, 9], [0, 0, 1, 1])).splitlines() == [
        "Scores: accuracy 75.0%, where a constant answer gets 50.0%; loss 2.25 (bce).",
        "is \\ taken for  0  1",
        "             0  1  1",
        "             1  0  2",
    ]
    line = Neuron.from_weights([1], 0, "linear")
    assert "R² 0.000, where a constant answer gets 0;" in repr(evaluate(line, [0, 1, 2], [0, 2, 1]))


@pytest.mark.parametrize("backend", ["scalar", "numpy"])
def test_weighted_scores_are_those_of_repeated_rows(backend):
    net, rng = MLP(2, [3, 2], "tanh", seed=0), np.random.default_rng(0)
    X, Y, counts = rng.normal(size=(6, 2)), rng.normal(size=(6, 2)), [3, 1, 0, 2, 1, 5]
    weighted = evaluate(net, X, Y, sample_weight=counts, backend=backend)
    repeated = evaluate(net, X.repeat(counts, 0), Y.repeat(counts, 0))
    assert (weighted.r2, weighted.loss) == pytest.approx((repeated.r2, repeated.loss))


def test_a_constant_target_is_judged_by_its_size():
    net = Layer.from_weights([[0], [0]], [0.5, 2], "linear")
    assert evaluate(net, [1, 2], [[0, 2.5]] * 2).r2 == pytest.approx(1 - (0.5**2 + 0.2**2) / 2)


def test_evaluate_takes_targets_that_the_output_cannot_reach():
    assert evaluate(Neuron.from_weights([0], 0, "tanh"), [0, 1], [2.5, 3.5]).loss == 9.25


@pytest.mark.parametrize(
    ("net", "labels"),
    [
        (Neuron.from_weights([1], 0, "sigmoid"), [0, 1]),
        (Neuron.from_weights([1], 0, "step"), [0, 1]),
        (Neuron.from_weights([1], 0, "tanh"), [-1, 1]),
        (Neuron.from_weights([1], 0, "sign"), [-1, 1]),
        (Layer.from_weights([[1], [-1]], None, "linear"), [1, 0]),
        (Perceptron.from_weights([[1], [0]]), [[0, 1], [1, 1]]),
    ],
)
def test_a_network_that_was_never_fitted_classifies_by_its_activation(net, labels):
    class Wrapped(Module):
        def __call__(self, x):
            return net(x)

    for model in (net, Wrapped()):
        assert classify(model, [-0.1, 0.1]).tolist() == labels


def test_an_output_of_nan_is_no_class():
    net = Neuron.from_weights([1], 0, lambda z: z.sqrt())
    net.threshold = 1
    with pytest.warns(RuntimeWarning), pytest.raises(ValueError, match="row 1 is nan"):
        classify(net, [4, -1, -2])


def test_the_rule_says_which_output_no_line_separates():
    X, y = XOR
    history = fit(Perceptron(2, 2, init="zeros"), X, np.c_[datasets.and_gate()[1], y])
    assert "for output 2" in history.message and "output 1" not in history.message
    assert "for output" not in fit(Perceptron(2, 1, init="zeros"), X, y).message
    assert {"y1.z", "y2.z"} <= set(history.table().split())


@pytest.mark.parametrize(("activation", "off"), [("step", "0"), ("sign", "-1")])
def test_the_table_shows_the_output_of_a_unit_that_is_off(activation, off):
    unit = Neuron.from_weights([0.5], -0.7, activation)
    line = fit(unit, [1], [1], lr=0.1, epochs=1).table().splitlines()[1]
    assert line.split() == ["1", "1", "1", "-0.2", off, "0.6", "-0.6"]


@pytest.mark.parametrize(
    ("column", "is_far"),
    [
        ([-26, 26], True),
        ([-30, -26], True),
        ([-24, 24], False),
        ([0] * 99 + [200], False),
        ([-0.02, 0.02], True),
        ([-0.03, 0.03], False),
        ([8.1, 10], True),
        ([7.9, 10], False),
        ([1000, 1000], True),
        ([3, 3], False),
    ],
)
def test_far_from_unit_size_is_as_the_manual_says(column, is_far):
    beside = np.linspace(-1, 1, len(column))
    assert far_from_unit_size(np.c_[column, beside]).tolist() == [is_far, False]


def test_many_columns_that_lean_one_way_are_far_from_unit_size():
    assert far_from_unit_size(np.tile([[2.0], [5.0]], 52)).all()
    assert not far_from_unit_size(np.tile([[2.0], [5.0]], 50)).any()


def test_a_module_that_lists_other_things_as_parameters_is_told_which():
    class Listed(Module):
        def __init__(self, second):
            self.parameters = lambda: [self.a, second]
            self.a = Value(1.0)

        def __call__(self, x):
            return self.a * x[0]

    with pytest.raises(TypeError, match="number 2 is not one"):
        fit(Listed(0.5), [1], [2])
    with pytest.raises(ValueError, match="parameter 2 is no leaf"):
        fit(Listed(Value(1.0) * 2), [1], [2])


def test_after_divergence_the_record_is_as_it_was_before_the_call():
    rows = np.linspace(-1, 1, 8)
    settings = {"optimizer": "sgd", "batch_size": 2, "snapshots": 50, "validation": (rows, rows)}
    trainer = Trainer(Neuron(1, "linear", seed=0), rows, 3 * rows, **settings)

    def record():
        history = trainer.history
        snapshots = [(epoch, weights.tolist()) for epoch, weights in history.snapshots]
        return history.epochs, [*history.loss], [*history.validation_loss], snapshots

    trainer.run(3)
    before, trainer.lr = record(), 30
    with pytest.raises(DivergedError) as caught:
        trainer.run(500)
    assert record() == before and caught.value.history.message == str(caught.value)
    assert f"epoch {caught.value.history.epochs + 1}" in str(caught.value)


def test_a_regression_gets_its_r2_also_on_rows_that_hold_only_two_values():
    net = Neuron.from_weights([1], 0.25, "linear")
    fit(net, range(6), range(6), lr=0, epochs=1)
    scores = evaluate(net, [4, 4, 5, 5], [4, 4, 5, 5])
    assert (scores.accuracy, scores.r2) == (None, pytest.approx(0.75))
    fit(net, [4, 4, 5, 5], [4, 4, 5, 5], lr=0, epochs=1)
    assert evaluate(net, [4, 4, 5, 5], [4, 4, 5, 5]).accuracy == 1


def test_an_output_exactly_on_the_threshold_means_the_second_class():
    net = Neuron.from_weights([1], 0, "sigmoid")
    assert classify(net, [-1e-9, 0]).tolist() == [0, 1]
    assert fit(net, [-1, 0], [0, 1], lr=0, epochs=1).converged


@pytest.mark.parametrize("activation", ["sigmoid", "step"])
def test_weighted_rows_count_in_the_confusion_the_baseline_and_the_loss(activation):
    net = Neuron.from_weights([1], 0, activation)
    rows, labels, counts = np.array([-1, 1, 1, -1]), np.array([0, 0, 1, 1]), [5, 1, 2, 0]
    scores = evaluate(net, rows, labels, sample_weight=counts)
    assert scores.confusion.tolist() == [[5, 1], [0, 2]]
    assert (scores.accuracy, scores.baseline, scores.wrong) == (7 / 8, 6 / 8, 1)
    assert scores.loss == pytest.approx(
        evaluate(net, rows.repeat(counts), labels.repeat(counts)).loss
    )


def test_with_several_questions_a_row_is_right_only_if_every_answer_is():
    net, answers = Perceptron.from_weights([[1], [-1]]), [[1, 0], [1, 0], [1, 1], [0, 1]]
    scores = evaluate(net, [1, 2, 3, -1], answers)
    assert (scores.accuracy, scores.loss, scores.baseline) == (0.75, 0.25, 0.5)


@pytest.mark.parametrize(
    ("output", "targets", "classes"),
    [
        ("linear", [-1, 1], [-1, 1]),
        ("linear", [3, 7], None),
        ("linear", [3, 7, 7], [3, 7]),
        ("linear", [0.1, 0.9, 0.9], None),
        ("sigmoid", [0.1, 0.9, 0.9], [0.1, 0.9]),
        ("linear", [3, 3, 3], None),
    ],
)
def test_which_targets_are_labels(output, targets, classes):
    net = Neuron(1, output, seed=0)
    fit(net, range(len(targets)), targets, epochs=1)
    assert net.classes == classes


def test_a_loss_of_ones_own_can_index_with_the_class():
    net = Layer.from_weights([[1], [2]], None, "linear")
    assert evaluate(net, [1, 1], [1, 1], loss=lambda scores, label: scores[label]).loss == 2


def test_of_several_starts_one_that_converges_is_kept_and_ends_the_search():
    net = MLP(2, [2, 1], "relu", "sigmoid", seed=0)
    history = fit(net, *XOR, restarts=200)
    assert history.converged and 0 < history.restarts < 200
    assert classify(net, XOR[0]).tolist() == XOR[1].tolist()


@pytest.mark.parametrize("bias", [True, False])
def test_large_targets_alone_are_scaled(bias):
    rows = np.linspace(-1, 1, 20)
    history = fit(MLP(1, [1], bias=bias, seed=0), rows, 1e6 * rows + 3e6 * bias)
    assert history.scaling is not None and history.r2 > 0.9999
