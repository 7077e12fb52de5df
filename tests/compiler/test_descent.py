"""The compiled step that training drives, against the loop that one would write by hand."""

import numpy as np
import pytest

from micrograd_mlp import MLP, Value, losses
from micrograd_mlp.compiler.descent import Rows, compile_descent
from micrograd_mlp.optim import Update, adam, descend

rng = np.random.default_rng(0)
X, Y, WEIGHTS = rng.normal(size=(23, 3)), rng.normal(size=(23, 2)), rng.uniform(0, 2, 23)
ROWS, ADAM = Rows(X, Y), Update(adam, (0.05, 0.0, 0.9, 0.999, 1e-8), 2)


def new_net():
    return MLP(3, [5, 2], "tanh", seed=0)


def descent_for(net, backend, batch_size=5, **settings):
    def row_loss(x, target):
        return losses.mse(net(x), target)

    return compile_descent(net, losses.mse, row_loss, ROWS, backend, batch_size, **settings)


def numbers(net):
    return [p.data for p in net.parameters()]


def loss_by_hand(net, rows, weights, reduction):
    total = sum(weights[i] * losses.mse(net(X[i]), Y[i]) for i in rows)
    return total if reduction == "sum" else total / (weights[rows].sum() or 1)


@pytest.mark.parametrize("reduction", ["mean", "sum"])
@pytest.mark.parametrize("weights", [None, WEIGHTS * (np.arange(23) >= 5)])
def test_weights_reduction_and_a_decay_for_each_parameter(weights, reduction, backend):
    net, plain = new_net(), new_net()
    decay = rng.uniform(0, 0.5, len(net.parameters()))
    orders, rows = np.array([np.arange(23), rng.permutation(23)]), Rows(X, Y, weights)
    descent = descent_for(net, backend, reduction=reduction)
    epochs = descent.run(Update(descend, (0.02, decay), 0), rows, 5, 2, orders, validation=rows)

    weights = np.ones(23) if weights is None else weights
    for epoch, order in enumerate(orders):
        for batch, start in enumerate(range(0, 23, 5)):
            loss = loss_by_hand(plain, order[start : start + 5], weights, reduction)
            assert epochs.batch_losses[epoch, batch] == pytest.approx(loss.data)
            plain.zero_grad()
            loss.backward()
            for p, own_decay in zip(plain.parameters(), decay, strict=True):
                p.data -= 0.02 * (p.grad + own_decay * p.data)
        loss = loss_by_hand(plain, order, weights, reduction)
        assert epochs.validation_losses[epoch] == pytest.approx(loss.data)
        assert epochs.weights(epoch) == pytest.approx(numbers(plain))
    plain.zero_grad()
    loss.backward()
    assert descent.gradient(rows)[0] == pytest.approx(loss.data)
    assert descent.gradient(rows)[1] == pytest.approx([p.grad for p in plain.parameters()])
    assert numbers(net) == pytest.approx(numbers(plain))


@pytest.mark.parametrize("batch_size", [4, 23])
def test_the_same_bits_however_a_run_is_cut(batch_size, backend):
    def outcome(pieces):
        net = new_net()
        descent = descent_for(net, backend, batch_size)
        runs = [descent.run(ADAM, ROWS, batch_size, count, validation=ROWS) for count in pieces]
        curves = [np.concatenate(parts).tolist() for parts in list(zip(*runs, strict=True))[:2]]
        return curves, numbers(net)

    assert outcome([9]) == outcome([1, 5, 3]) == outcome([1] * 9)


def test_a_worked_example_goes_on_rounding_as_it_began():
    net = MLP(3, [2], output=lambda z: z.relu())
    net.layers[0].weights, net.layers[0].biases = [[0.1, 0.2, 0.3]] * 2, [0.5, 0.5]
    descent = descent_for(net, "compiled")
    descent.step(ADAM, ROWS)
    assert not descent.is_stale()


def test_the_optimizer_goes_on_through_other_sizes_settings_and_wiring(backend, torch):
    net = new_net()
    descent = descent_for(net, backend)
    tensors = [
        torch.tensor(a, requires_grad=True)
        for layer in net.layers
        for a in (layer.weights, layer.biases)
    ]
    optimizer, bend = torch.optim.Adam(tensors), torch.tanh
    for rows, lr, decay in [(2, 0.1, 0), (23, 0.0, 0), (1, 0.03, 0.1), (9, 0.2, 0), (9, 0.1, 0)]:
        if lr == 0.2:
            assert not descent.is_stale()
            net.activation, bend = "sigmoid", torch.sigmoid
            assert descent.is_stale()
            stale, descent = descent, descent_for(net, "auto", previous=descent)
            descent.state, descent.steps = stale.state, stale.steps
            assert descent.backend == backend
        optimizer.param_groups[0].update(lr=lr, weight_decay=decay)
        hidden = bend(torch.tensor(X[:rows]) @ tensors[0].T + tensors[1])
        loss = ((hidden @ tensors[2].T + tensors[3] - torch.tensor(Y[:rows])) ** 2).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        update = ADAM._replace(settings=(lr, decay, *ADAM.settings[2:]))
        assert descent.step(update, Rows(X[:rows], Y[:rows])) == pytest.approx(loss.item())
    np.testing.assert_allclose(net.layers[0].weights, tensors[0].detach(), rtol=1e-9)


def test_a_loss_that_is_not_finite_ends_the_run_with_no_update(backend):
    net = MLP(3, [2], seed=0)
    run = descent_for(net, backend).run(Update(descend, (1e9, 0.0), 0), ROWS, 5, 50, None, ROWS)
    assert np.isfinite(run.batch_losses[:-1]).all()
    assert not np.isfinite(run.batch_losses[-1, -1])
    assert len(run.validation_losses) == len(run.batch_losses) < 50
    assert np.isfinite(numbers(net)).all()


def test_a_users_loss_is_stale_once_a_number_in_it_changes():
    net, scale = new_net(), Value(2.0)

    def row_loss(x, target):
        return scale * losses.mse(net(x), target)

    descent = compile_descent(net, row_loss, row_loss, ROWS, "compiled", 23)
    descent.step(ADAM, ROWS)
    assert not descent.is_stale()
    scale.data = 3.0
    assert descent.is_stale()
