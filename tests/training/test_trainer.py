"""A run that is paused, steered and resumed."""

import copy
import gc
import itertools
import pickle
import random
import sys
import weakref
from functools import partial

import numpy as np
import pytest
from support import need

from micrograd_mlp import (
    MLP,
    Layer,
    Module,
    Neuron,
    Trainer,
    Value,
    datasets,
    evaluate,
    fit,
    losses,
    optim,
    predict,
)
from micrograd_mlp.training import DivergedError
from micrograd_mlp.training.fitting import fit_task

X, y = datasets.moons(22)
both_ways = pytest.mark.parametrize("backend", ["scalar", "numpy"])


def network(seed=0):
    return MLP(2, [3, 1], "tanh", "sigmoid", seed=seed)


def weights(net):
    return [p.data for p in net.parameters()]


@pytest.mark.parametrize("backend", ["scalar", "numpy", "native"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"batch_size": 5, "scale": True},
        {"batch_size": 5, "validation": 0.3, "patience": 3, "lr": 0.5},
        {"optimizer": "momentum", "l1": 0.01, "sample_weight": np.arange(22), "batch_size": 8},
    ],
    ids=str,
)
def test_pieces_give_the_same_bits_as_one_run_even_through_a_pickle(options, backend):
    if backend == "native":
        need("llvmlite")
    whole = fit(network(), X, y, epochs=20, backend=backend, **options)
    trainer = Trainer(network(), X, y, backend=backend, **options)
    for epochs, duplicate in [(1, copy.deepcopy), (7, lambda t: pickle.loads(pickle.dumps(t)))]:
        trainer.run(epochs)
        trainer = duplicate(trainer)
    trainer.run(3)
    history = trainer.run(9)
    assert weights(trainer.net) == weights(whole.net)
    assert (history.loss, history.validation_loss) == (whole.loss, whole.validation_loss)
    assert (history.message, history.best_epoch) == (whole.message, whole.best_epoch)


@both_ways
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_steps_with_weights_penalties_and_a_changing_rate_match_pytorch(reduction, backend):
    torch = need("torch")
    net, counts = network(), np.linspace(0, 2, 22)
    arrays = [array for layer in net.layers for array in (layer.weights, layer.biases)]
    W1, b1, W2, b2 = theirs = [torch.tensor(array, requires_grad=True) for array in arrays]
    optimizer = torch.optim.SGD(theirs, 0.1, momentum=0.8, nesterov=True, weight_decay=0.01)
    factory = partial(optim.SGD, momentum=0.8, nesterov=True)
    settings = {"weight_decay": 0.01, "l1": 0.02, "reduction": reduction, "backend": backend}
    trainer = Trainer(net, X, y, optimizer=factory, **settings)
    for step, rows in enumerate([slice(0, 9), slice(9, 10), slice(3, 22), slice(0, 9)], 1):
        trainer.lr = optimizer.param_groups[0]["lr"] = 0.1 / step
        trainer.l2 = 0.03 * (step - 1)
        x, t, w = (torch.tensor(array[rows], dtype=torch.float64) for array in (X, y, counts))
        z = (torch.tanh(x @ W1.T + b1) @ W2.T + b2)[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(z, t, w, reduction="sum")
        loss = loss / w.sum() if reduction == "mean" else loss
        assert trainer.step(X[rows], y[rows], counts[rows]) == pytest.approx(loss.item())
        optimizer.zero_grad()
        (
            loss + sum(0.02 * W.abs().sum() + trainer.l2 / 2 * (W * W).sum() for W in (W1, W2))
        ).backward()
        optimizer.step()
    np.testing.assert_allclose(net.layers[0].weights, W1.detach(), rtol=1e-10)
    np.testing.assert_allclose(net.layers[1].biases, b2.detach(), rtol=1e-10)


@both_ways
def test_the_textbooks_loop_row_by_row_in_order(backend):
    net = Layer.from_weights([[0.5]], [0.0], "linear")
    settings = {"optimizer": "sgd", "lr": 0.1, "batch_size": 1, "shuffle": False, "epochs": 1}
    history = fit(
        net, [1, 2], [2, 3], loss="half_squared", reduction="sum", backend=backend, **settings
    )
    # The errors are -1.5, and then 0.65·2 + 0.15 - 3 = -1.55.
    assert weights(net) == pytest.approx([0.65 + 0.31, 0.15 + 0.155])
    assert history.loss == pytest.approx([(1.5**2 + 1.55**2) / 2])


@both_ways
def test_a_sample_weight_is_a_repeated_row(backend):
    counts, raw = np.arange(22) % 3, X * 100
    weighted = fit(network(), raw, y, sample_weight=counts, epochs=10, backend=backend)
    repeated = fit(network(), raw.repeat(counts, 0), y.repeat(counts), epochs=10, backend=backend)
    assert weights(weighted.net) == pytest.approx(weights(repeated.net))
    assert weighted.final_loss == pytest.approx(repeated.final_loss)
    assert weighted.accuracy == pytest.approx(repeated.accuracy)


def edit(net, rng):
    """One random change, the same for two networks that get generators in the same state."""
    layer = rng.choice(net.layers)
    neuron, kind = rng.choice(layer.neurons), rng.randrange(9)
    if kind == 0:
        rng.choice(neuron.w).data += rng.random()
    elif kind == 1:
        neuron.w[0] = Value(rng.random())
    elif kind == 2:
        neuron.w[-1] = rng.choice(net.parameters())
    elif kind == 3:
        net.activation = rng.choice(["tanh", "sigmoid", "elu", lambda z: z.sin()])
    elif kind == 4:
        layer.neurons.reverse()
    elif kind == 5:
        width = rng.randrange(2, 5)
        net.layers[:] = MLP(2, [width, 1], "tanh", net.output, seed=rng.randrange(9)).layers
    elif kind == 6:
        net.reset(rng.randrange(9))
    elif kind == 7:
        neuron.b = rng.choice([None, 0.25, Value(0.5)])
    else:
        net.layers[-1].activation = rng.choice(["sigmoid", "linear"])


@pytest.mark.parametrize("seed", range(20))
def test_random_edits_between_calls_are_all_seen(seed):
    """Against a loop by hand, which keeps nothing but each Value's velocity."""
    rng, nets, velocity = random.Random(seed), [network(seed), network(seed)], {}
    options = {"optimizer": "momentum", "lr": 0.1, "backend": "scalar" if seed < 4 else "auto"}
    trainer = Trainer(nets[0], X, y, **options)

    def by_hand(rows):
        loss = losses.bce if nets[1].output == "sigmoid" else losses.mse
        terms = [loss(nets[1](x), t) for x, t in zip(X[rows], y[rows], strict=True)]
        nets[1].zero_grad()
        (mean := sum(terms) / len(terms)).backward()
        return mean.data

    def update():
        for p in nets[1].parameters():
            velocity[p] = 0.9 * velocity.get(p, 0) + p.grad
            p.data -= trainer.lr * velocity[p]

    for _ in range(25):
        match rng.randrange(6):
            case 0 | 1:
                state = rng.random()
                for net in nets:
                    edit(net, random.Random(state))
                trainer.lr = rng.choice([0.1, 0.03])
            case 2:
                rows = slice(rng.randrange(20), None)
                assert trainer.step(X[rows], y[rows]) == pytest.approx(by_hand(rows))
                update()
            case 3:
                assert trainer.run(1).loss[-1] == pytest.approx(by_hand(slice(None)))
                update()
            case 4:
                assert trainer.history.final_loss == pytest.approx(by_hand(slice(None)))
                assert trainer.gradients() == pytest.approx([p.grad for p in nets[1].parameters()])
            case 5:
                trainer = copy.deepcopy(trainer)
                nets[0] = trainer.net
        assert weights(nets[0]) == pytest.approx(weights(nets[1]))
        assert predict(nets[0], X[:3]) == pytest.approx([nets[1](x).data for x in X[:3]])


def test_a_weight_that_is_changed_under_scaling_is_seen():
    trainer = Trainer(network(), X * 1000, y)
    trainer.run(5)
    trainer.net.layers[0].neurons[0].w[0].data = 0.01
    by_hand = np.mean(
        [losses.bce(trainer.net(x), t).data for x, t in zip(X * 1000, y, strict=True)]
    )
    edited = weights(trainer.net)
    assert trainer.history.weights.tolist() == weights(trainer.net) == edited
    assert trainer.run(1).loss[-1] == pytest.approx(by_hand)


@pytest.mark.parametrize("seed", range(8))
def test_under_scaling_no_edit_or_copy_changes_the_function(seed):
    rng, raw, heights = random.Random(seed), X * 100, y * 0.5 + X[:, 0] * 0.1 + 0.2
    trainer = Trainer(network(seed), raw, heights, loss="mse")
    for _ in range(12):
        trainer.run(1)
        edit(net := trainer.net, rng)
        if not net.is_as_drawn():
            expected = np.mean((predict(net, raw) - heights) ** 2)
            trainer = copy.deepcopy(trainer) if rng.random() < 0.5 else trainer
            assert trainer.step(raw, heights) == pytest.approx(expected)


@both_ways
def test_a_callback_sees_each_epoch_and_may_stop_the_run(backend):
    seen = []

    def watch(history):
        seen.append((history.epochs, history.final_loss))
        return history.accuracy > 0.8 or seen

    history = fit(network(), X, y, callback=watch, restarts=2, backend=backend)
    assert [epoch for epoch, _ in seen] == list(range(1, history.epochs + 1))
    assert [loss for _, loss in seen[:-1]] == pytest.approx(history.loss[1:])
    assert history.accuracy > 0.8 and history.epochs < 500 and history.restarts == 0


def test_what_a_callback_writes_is_kept_and_patience_still_counts():
    def clip(history):
        history.net.layers[0].neurons[0].w[0].data = 0.001
        return history.epochs == stop

    stop = 3
    assert fit(network(), X * 100, y, callback=clip).net.layers[0].weights[0, 0] == pytest.approx(
        0.001
    )
    stop = None
    assert fit(network(), X, y, callback=clip, lr=0, patience=4).epochs < 10


def test_a_run_that_stopped_early_goes_on_from_its_best_epoch_when_it_is_steered():
    trainer = Trainer(network(), X, y, validation=0.3, patience=3, lr=0.5)
    epochs, best_loss = trainer.run(500).epochs, trainer.history.final_loss
    assert trainer.run(5).epochs == epochs < 500
    trainer.lr = 0.001
    assert trainer.run(2).loss[epochs] == pytest.approx(best_loss)


def test_an_option_that_cannot_change_is_refused():
    trainer = Trainer(network(), X, y)
    for name, value in {"batch_size": 4, "learning_rate": 0.1, "lr": -1}.items():
        with pytest.raises((TypeError, ValueError), match=name):
            setattr(trainer, name, value)
    assert trainer.lr == 0.05


def test_a_change_of_backend_keeps_the_optimizer_and_the_shuffling():
    trainer = Trainer(network(), X * 100, y, batch_size=5, backend="scalar")
    for backend in ("numpy", "scalar", "numpy"):
        trainer.run(3)
        trainer.backend = backend
        assert trainer.backend == backend
    whole = fit(network(), X * 100, y, batch_size=5, epochs=9)
    assert trainer.history.loss == pytest.approx(whole.loss)


def interruptions(call):
    """Presses Ctrl-C at the call's first line, then at its second, until it gets to its end."""

    def interrupt(frame, event, _):
        if event == "line" and not next(countdown):
            raise KeyboardInterrupt
        return interrupt if frame.f_globals["__name__"].endswith(("trainer", "driver")) else None

    tracer = sys.gettrace()
    for line in itertools.count():
        countdown = itertools.count(-line)
        sys.settrace(interrupt)
        try:
            call()
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(tracer)
        yield
    assert line > 30


@pytest.mark.parametrize("call", [lambda t: t.step(X * 1000, y), lambda t: t.run(1)])
def test_ctrl_c_at_any_line_leaves_the_network_in_the_users_units(call):
    trainer = Trainer(network(), X * 1000, y, lr=0, backend="numpy")
    expected = weights(trainer.net)
    for _ in interruptions(partial(call, trainer)):
        assert weights(trainer.net) == pytest.approx(expected)
    assert weights(trainer.net) == pytest.approx(expected)


@both_ways
def test_after_ctrl_c_at_any_line_the_run_is_the_one_that_was_never_interrupted(backend):
    settings = {"batch_size": 11, "backend": backend}
    trainer = Trainer(network(), X, y, **settings)
    assert list(interruptions(trainer.run))
    whole = fit(network(), X, y, epochs=trainer.history.epochs, **settings)
    assert trainer.history.loss == whole.loss and weights(trainer.net) == weights(whole.net)


def test_after_ctrl_c_the_network_is_whole_and_the_trainer_goes_on():
    calls = iter(range(10**6))

    def loss(output, target):
        if next(calls) == 22 * 7 + 5:
            raise KeyboardInterrupt
        return losses.bce(output, target)

    trainer = Trainer(network(), X * 1000, y, loss=loss)
    with pytest.raises(KeyboardInterrupt):
        trainer.run(20)
    assert (trainer.history.epochs, trainer.history.interrupted) == (7, True)
    assert weights(trainer.net) == weights(
        fit(network(), X * 1000, y, epochs=7, backend="scalar").net
    )
    assert trainer.run(3).loss == fit(network(), X * 1000, y, epochs=10, backend="scalar").loss


@both_ways
def test_after_divergence_the_trainer_is_where_it_was(backend):
    options = {"optimizer": "momentum", "batch_size": 8, "snapshots": 4, "backend": backend}
    trainer = Trainer(MLP(2, [1], seed=0), X, y, **options)
    trainer.run(5)
    trainer.lr = 1000
    with pytest.raises(DivergedError, match="overflowed") as caught:
        trainer.run(500)
    assert caught.value.history.epochs > 5 and not caught.value.history.converged
    with pytest.raises(DivergedError, match="this step"):
        trainer.step(X * 1e200, y)
    trainer.lr = 0.05
    undisturbed = fit(MLP(2, [1], seed=0), X, y, epochs=9, **options)
    assert trainer.run(4).loss == undisturbed.loss
    assert trainer.history.snapshots[-1].weights.tolist() == weights(undisturbed.net)


def test_snapshots_cover_a_run_that_stops_early():
    data, unseen = datasets.moons(20, noise=0.4), datasets.moons(60, noise=0.4, seed=1)
    history = fit(network(), *data, validation=unseen, epochs=3000, patience=100, snapshots=60)
    epochs = [snapshot.epoch for snapshot in history.snapshots]
    assert (len(epochs), epochs[0], epochs[-1]) == (60, 0, history.epochs)
    assert 0 < min(np.diff(epochs)) <= max(np.diff(epochs)) <= 3 * history.epochs / 59
    assert dict(history.snapshots)[history.best_epoch].tolist() == weights(history.net)
    epoch, kept = history.snapshots[40]
    assert kept.tolist() == weights(fit(network(), *data, epochs=epoch).net)


def test_a_long_run_keeps_a_bounded_record():
    options = {"validation": 0.3, "backend": "numpy"}
    trainer = Trainer(network(), X, y, snapshots=8, longest_curve=50, **options)
    for epochs in [1, 70, 3, 500, 426]:
        history = trainer.run(epochs)
    full = fit(network(), X, y, epochs=1000, **options)
    assert history.epochs == 1000 and 25 <= len(history.loss) <= 50
    assert history.loss == [full.loss[epoch - 1] for epoch in history.curve_epochs]
    assert history.validation_loss == full.validation_loss[:: history.stride]
    assert len(history.snapshots) == 8 and history.snapshots[-1].epoch == 1000


def test_a_history_holds_what_it_takes_to_repeat_the_run():
    history = fit(network(), X * 100, y, validation=0.25, batch_size=4, epochs=9, seed=None)
    assert (X[history.held_out] * 100 == history.validation_task.X).all()
    twin = copy.deepcopy(history)
    for parameter, number in zip(twin.net.parameters(), history.start, strict=True):
        parameter.data = number
    assert fit_task(twin.task, twin.options, twin.validation_task).loss == history.loss


def test_a_history_with_a_lambda_can_be_pickled():
    history = fit(network(), X, y, loss=lambda p, t: (p - t) ** 2, epochs=3)
    twin = pickle.loads(pickle.dumps(history))
    assert (repr(twin), twin.loss) == (repr(history), history.loss)


def test_nothing_outlives_its_network():
    gc.disable()
    try:
        trainer = Trainer(network(), X, y)
        assert trainer.run(2).message and fit(trainer.net, X, y, epochs=1).message
        net = weakref.ref(trainer.net)
        del trainer
        assert net() is None
    finally:
        gc.enable()


@both_ways
def test_weight_decay_leaves_an_unused_parameter_alone(backend):
    class Spare(Module):
        def __init__(self):
            self.used, self.spare = Value(1.0), Value(1.0)

        def __call__(self, x):
            return self.used * x[0]

    net = Spare()
    fit(net, [1, 2], [2, 4], weight_decay=0.5, epochs=5, backend=backend)
    assert net.spare.data == 1 != net.used.data


def test_a_callback_that_steers_does_not_renew_patience():
    def steer(history):
        trainer.lr *= 1 - 1e-9
        trainer.net.parameters()[0].data *= 1 - 1e-9

    settings = {"validation": (X, 1 - y), "patience": 5}
    left_alone = fit(network(), X, y, **settings)
    trainer = Trainer(network(), X, y, callback=steer, **settings)
    history = trainer.run(500)
    assert (history.epochs, history.best_epoch) == (left_alone.epochs, left_alone.best_epoch)
    assert history.epochs < 50 and weights(trainer.net) == pytest.approx(weights(left_alone.net))


def test_a_threshold_that_is_assigned_between_runs_is_used():
    trainer = Trainer(network(), X, y, validation=(X, y))
    assert trainer.run(50).accuracy > 0.7
    trainer.net.threshold = 1.5
    assert trainer.history.accuracy == trainer.run(1).validation_accuracy == np.mean(y == 0)


class Clipped(optim.SGD):
    def step(self):
        raise AssertionError("fit has no way to call this")


@pytest.mark.parametrize(
    ("optimizer", "advice"),
    [
        (Clipped, "a loop of your own"),
        (lambda parameters, **rates: optim.SGD(parameters[:1], **rates), "freeze"),
        (lambda parameters, **_: optim.SGD(parameters, lr=1), "give lr="),
        (partial(optim.SGD, weight_decay=0.1), "weight_decay= to fit"),
    ],
)
def test_an_optimizer_whose_own_wishes_would_be_ignored_is_refused(optimizer, advice):
    with pytest.raises(TypeError, match=advice):
        fit(network(), X, y, optimizer=optimizer)


@both_ways
def test_the_penalties_add_their_gradients_to_the_weights_alone(backend):
    net = Neuron.from_weights([2, -3], 5, "linear")
    fit(net, [[0, 0]], [5], optimizer="sgd", lr=0.1, l1=0.5, l2=0.2, epochs=1, backend=backend)
    assert weights(net) == pytest.approx([2 - 0.1 * (0.5 + 0.4), -3 + 0.1 * (0.5 + 0.6), 5])


@both_ways
@pytest.mark.parametrize("scale", [False, True])
def test_row_weights_act_as_repeated_rows_in_every_kind_of_call(backend, scale):
    counts = np.arange(22) % 3
    settings = {"backend": backend, "scale": scale}
    weighted = Trainer(network(), X, y, sample_weight=counts, **settings)
    repeated = Trainer(network(), X.repeat(counts, 0), y.repeat(counts), **settings)
    assert weighted.run(3).loss == pytest.approx(repeated.run(3).loss)
    assert weighted.gradients() == pytest.approx(repeated.gradients())
    loss = weighted.step(X[:2], y[:2], sample_weight=[1, 2])
    assert loss == pytest.approx(repeated.step(X[[0, 1, 1]], y[[0, 1, 1]]))


def test_held_out_rows_keep_their_weights():
    history = Trainer(network(), X, y, sample_weight=np.arange(22), validation=0.3).history
    assert history.validation_task.weights.tolist() == history.held_out.tolist()


@both_ways
def test_a_sum_is_the_mean_times_the_rows_also_beyond_one_graph(backend):
    rows = datasets.moons(70)
    mean, total = (
        Trainer(network(), *rows, reduction=name, backend=backend) for name in ("mean", "sum")
    )
    assert total.gradients() == pytest.approx(70 * mean.gradients())
    assert total.history.final_loss == pytest.approx(70 * mean.history.final_loss)


def test_a_new_output_layer_keeps_the_labels_the_names_and_the_validation():
    table, words = need("pandas").DataFrame(X, columns=["a", "b"]), np.array(["no", "yes"])[y]
    trainer = Trainer(network(), table, words, validation=(table, words), reduction="sum")
    trainer.run(2)
    trainer.net.layers[-1] = Layer(3, 2, "softmax", seed=0)
    history = trainer.run(2)
    assert history.validation_accuracy == history.accuracy is not None
    assert history.validation_loss[-1] == pytest.approx(history.final_loss)
    assert history.final_loss == pytest.approx(22 * evaluate(trainer.net, table, words).loss)
    assert (trainer.net.input_names, trainer.net.classes) == (["a", "b"], ["no", "yes"])


def test_patience_starts_anew_after_an_edit_and_runs_out_again():
    trainer = Trainer(network(), X, y, lr=0, patience=3)
    assert trainer.run(99).epochs == trainer.run(99).epochs == 4
    trainer.net.parameters()[0].data += 1
    assert trainer.history.out_of_patience is False and trainer.run(99).epochs == 8


def test_every_restart_has_the_validation_and_the_callback():
    seen = []
    options = {"lr": 0, "epochs": 2, "restarts": 2, "validation": 0.3}
    fit(network(), X, y, callback=lambda h: seen.append(len(h.validation_loss)), **options)
    assert seen == [1, 2] * 3


@pytest.mark.parametrize("option", ["epochs", "restarts"])
def test_a_trainer_refuses_what_belongs_to_fit(option):
    with pytest.raises(TypeError, match=r"call trainer\.run"):
        Trainer(network(), X, y, **{option: 3})


def test_a_step_names_the_rows_that_do_not_fit():
    trainer = Trainer(network(), X, y)
    with pytest.raises(ValueError, match=r"^X has 3 column"):
        trainer.step([[1, 2, 3]], [1])
    with pytest.raises(ValueError, match=r"but y has 2$"):
        trainer.step([[1, 2]], [1, 0])


def test_fit_settles_its_verdict_and_clears_the_gradients():
    net = network()
    net(X[0]).backward()
    history = fit(net, X, y)
    assert {p.grad for p in net.parameters()} == {0}
    net.reset(5)
    assert history.converged


def test_a_trainer_calls_back_and_learns_new_labels():
    net, seen = network(), []
    fit(net, X, np.array(["a", "b"])[y], epochs=1)
    Trainer(net, X, np.array(["c", "d"])[y], callback=lambda h: seen.append(h.epochs)).run(3)
    assert seen == [1, 2, 3] and net.classes == ["c", "d"]


def test_the_perceptron_rule_goes_on_from_a_weight_that_was_changed():
    unit = Neuron.from_weights([0, 0], 0, "step")
    trainer = Trainer(unit, *datasets.and_gate(), lr=1)
    trainer.run(1)
    unit.w, unit.b = [0.3, -0.2], -0.4
    twin = Neuron.from_weights([0.3, -0.2], -0.4, "step")
    fit(twin, *datasets.and_gate(), lr=1, epochs=2)
    assert trainer.run(2).epochs == 3 and weights(unit) == weights(twin)


def test_scaling_a_trained_network_keeps_its_function_in_every_layer():
    net, targets = MLP(2, [3, 3, 1], "tanh", seed=0), 50 + 10 * X[:, 0]
    fit(net, X, targets, epochs=5, scale=False)
    before = evaluate(net, X, targets).loss
    assert fit(net, X, targets, epochs=1, scale=True).loss[0] == pytest.approx(before)
