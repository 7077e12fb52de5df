import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from micrograd_mlp import MLP, Layer, dot, gradcheck, losses, no_grad, optim, softmax
from micrograd_mlp import Value as V


def test_losses_match_pytorch(torch):
    F = torch.nn.functional
    rng = np.random.default_rng(0)
    for scale in (0.1, 3, 500):
        z, soft = rng.normal(0, scale, 4), rng.uniform(size=4)
        t, signs = torch.tensor(soft), np.array([1, -1, 1, -1])
        pairs = [
            (lambda z, y=soft: losses.mse(z, y), lambda z, t=t: F.mse_loss(z, t)),
            (
                lambda z, y=soft: losses.bce([v.sigmoid() for v in z], y),
                lambda z, t=t: F.binary_cross_entropy_with_logits(z, t),
            ),
            (lambda z: losses.cross_entropy(z, 2), lambda z: F.cross_entropy(z, torch.tensor(2))),
            (
                lambda z: losses.cross_entropy(softmax(z), V(2)),
                lambda z: F.cross_entropy(z, torch.tensor(2)),
            ),
            (
                lambda z, s=signs: losses.hinge(z, s),
                lambda z, s=signs: (1 - torch.tensor(s) * z).relu().mean(),
            ),
        ]
        for ours, theirs in pairs:
            leaves, tensor = [V(x) for x in z], torch.tensor(z, requires_grad=True)
            loss, expected = ours(leaves), theirs(tensor)
            loss.backward()
            expected.backward()
            assert loss.data == pytest.approx(expected.item(), rel=1e-12, abs=1e-15)
            np.testing.assert_allclose([v.grad for v in leaves], tensor.grad, atol=1e-12)


@pytest.mark.parametrize("prepare", [list, softmax])
def test_cross_entropy_of_huge_logits(prepare):
    z = [V(900), V(0), V(-900)]
    loss = losses.cross_entropy(prepare(z), 1)
    loss.backward()
    assert (loss.data, [v.grad for v in z]) == (900, [1, -1, 0])


def test_a_confidently_wrong_sigmoid_still_learns():
    z = V(800)
    loss = losses.bce(z.sigmoid(), 0)
    loss.backward()
    assert (loss.data, z.grad) == (800, 1)


def test_bce_behind_a_softmax():
    z = [V(900), V(0)]
    loss = losses.bce(softmax(z), [0, 1])
    loss.backward()
    assert (loss.data, [v.grad for v in z]) == (900, [1, -1])
    p = softmax([0.1, 0.7, -1])[1]
    assert losses.bce(p, 0.3).data == pytest.approx(losses.bce(V(p.data), 0.3).data)
    assert gradcheck(lambda *z: losses.bce(softmax(z), [0, 1, 0]), [0.1, 0.7, -1])


def test_losses_see_behind_the_activation_under_no_grad_too():
    with no_grad():
        assert losses.bce(V(800).sigmoid(), 0).data == 800
        assert losses.cross_entropy(softmax([V(900), V(0)]), 1).data == 900


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_bce_of_a_plain_probability(p, t):
    assert losses.bce(V(p), t).data == pytest.approx(-t * math.log(p) - (1 - t) * math.log(1 - p))
    assert gradcheck(losses.bce, [p, t])


def test_bce_of_a_certain_and_right_probability():
    for p, slope in [(V(0), 1), (V(1), -1)]:
        loss = losses.bce(p, p.data)
        loss.backward()
        assert (loss.data, p.grad) == (0, slope)


def test_hinge_reads_0_as_minus_1():
    assert losses.hinge(V(0.5), 0).data == losses.hinge(V(0.5), V(-1)).data == 1.5


@pytest.mark.parametrize(
    ("loss", "output", "target", "message"),
    [
        (losses.mse, [V(1), V(2)], 1, "one target per output"),
        (losses.mse, V(1), "1", "str"),
        (losses.bce, V(0.5), -1, "between 0 and 1"),
        (losses.bce, V(2), 1, "sigmoid"),
        (losses.hinge, V(2), 2, "-1"),
        (losses.cross_entropy, V(1), 0, "bce"),
        (losses.cross_entropy, [V(1), V(2)], -1, "0 to 1"),
        (losses.cross_entropy, [V(1), V(2)], 0.5, "0 to 1"),
        (losses.cross_entropy, [V(1), V(2)], [0, 1], "index"),
        (losses.cross_entropy, [softmax([1, 2])[0], V(2)], 0, "mixture"),
    ],
)
def test_what_a_loss_cannot_mean(loss, output, target, message):
    with pytest.raises((ValueError, TypeError), match=message):
        loss(output, target)


@pytest.mark.parametrize("decay", [0, 0.1])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("SGD", {}),
        ("SGD", {"momentum": 0.9}),
        ("Adam", {}),
        ("Adam", {"betas": (0.5, 0.9), "eps": 0.1}),
    ],
)
def test_optimizers_follow_pytorch(torch, name, settings, decay):
    def bumpy(a, b, c):
        return (a * b - 1) ** 2 + (c - a).sin() * b

    ours = [V(x) for x in (0.5, -1.0, 2.0)]
    theirs = torch.tensor([v.data for v in ours], dtype=torch.float64, requires_grad=True)
    our_way = getattr(optim, name)(ours, lr=0.05, weight_decay=decay, **settings)
    their_way = getattr(torch.optim, name)([theirs], lr=0.05, weight_decay=decay, **settings)
    for step in range(20):
        our_way.lr = their_way.param_groups[0]["lr"] = 0.05 - step / 1000
        for optimizer, parameters in [(our_way, ours), (their_way, theirs)]:
            optimizer.zero_grad()
            bumpy(*parameters).backward()
            optimizer.step()
        np.testing.assert_allclose([v.data for v in ours], theirs.detach(), rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: optim.SGD([]), "no parameters"),
        (lambda: optim.SGD(MLP(1, [1])), r"parameters\(\)"),
        (lambda: optim.SGD([V(1) * 2]), "leaf"),
        (lambda: optim.SGD([V(1)], lr=-1), "lr"),
        (lambda: optim.Adam([V(1)], betas=(1, 0.9)), "below 1"),
    ],
)
def test_optimizer_mistakes(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()


def test_mazurs_worked_example():
    hidden = Layer.from_weights([[0.15, 0.20], [0.25, 0.30]], [0.35, 0.35], "sigmoid")
    output = Layer.from_weights([[0.40, 0.45], [0.50, 0.55]], [0.60, 0.60], "sigmoid")
    net = MLP.from_layers([hidden, output])

    def error():  # the mean over two outputs is the sum of the halves
        return losses.mse(net([0.05, 0.10]), [0.01, 0.99])

    error().backward()
    assert error().data == pytest.approx(0.298371109, abs=1e-9)
    assert output.neurons[0].w[0].grad == pytest.approx(0.082167041, abs=1e-9)
    optim.SGD([w for layer in net.layers for n in layer.neurons for w in n.w], lr=0.5).step()
    assert error().data == pytest.approx(0.291027773694, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "settings"), [("Adam", {}), ("SGD", {"momentum": 0.9, "nesterov": True})]
)
def test_an_unused_parameter_is_skipped_and_a_dead_one_decays_as_in_pytorch(name, settings, torch):
    ours = [V(number) for number in (0.5, -2.0, 0.3, 1.5, 0.7)]
    theirs = [torch.tensor(p.data, dtype=torch.float64, requires_grad=True) for p in ours]
    for parameters, module in ((ours, optim), (theirs, torch.optim)):
        used, dead, bias, sometimes, _ = parameters
        optimizer = getattr(module, name)(parameters, lr=0.1, weight_decay=0.2, **settings)
        for step in range(6):
            z = dot([dead], [1.0], bias) if module is optim else dead + bias
            loss = used * used + z.relu() + (sometimes * used if step % 2 else 0)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    assert [p.data for p in ours] == pytest.approx([p.item() for p in theirs], rel=1e-12)
    assert ours[-1].data == 0.7 and ours[1].data != -2


@pytest.mark.parametrize("target", [-0.5, 1.5])
@pytest.mark.parametrize("output", [V(0.3), V(0.3).sigmoid()])
def test_bce_refuses_a_target_that_is_no_probability(output, target):
    with pytest.raises(ValueError, match="bce"):
        losses.bce(output, target)


@pytest.mark.parametrize(("target", "loss"), [(1, 0.75), (0, 1.25), (-1, 1.25)])
def test_hinge_reads_a_target_that_is_a_value_as_it_does_a_number(target, loss):
    assert losses.hinge(V(0.25), V(target)).data == losses.hinge(0.25, target).data == loss


@pytest.mark.parametrize(
    ("make", "path"),
    [
        (lambda w: optim.SGD(w, 0.1, weight_decay=2), [0.5, 0.1]),
        (lambda w: optim.SGD(w, 0.1, momentum=0.5), [0.7, 0.25]),
        (lambda w: optim.SGD(w, 0.1, momentum=0.5, nesterov=True), [0.55, 0.025]),
        (lambda w: optim.Adam(w, 0.1), [0.9, 0.8]),
    ],
)
def test_two_steps_down_a_slope_of_3_are_as_on_paper(make, path):
    w = V(1.0)
    optimizer = make([w])
    for expected in path:
        w.grad = 3
        optimizer.step()
        assert w.data == pytest.approx(expected)
    assert optimizer.steps == 2
