import random
import re

import numpy as np
import pytest
from pictures import network, small_net, xor_loss

from micrograd_mlp import MLP, Layer, Neuron, Value, define_op, losses
from micrograd_mlp.debug import matrices


@pytest.mark.parametrize("seed", range(16))
def test_every_array_is_pytorchs(torch, seed):
    rng, F = random.Random(seed), torch.nn.functional
    shape = [rng.randint(2, 5) for _ in range(rng.randint(2, 4))]
    hidden = rng.choice(["tanh", "relu", "sigmoid", "elu"])
    ones = torch.ones(shape[-1], dtype=torch.float64)
    output, finish, ours, theirs = [
        (
            "softmax",
            lambda z: z.softmax(0),
            lambda y: losses.cross_entropy(y, 1),
            lambda a: -a[1].log(),
        ),
        (
            "sigmoid",
            torch.sigmoid,
            lambda y: losses.bce(y, ones.tolist()),
            lambda a: -a.log().mean(),
        ),
        (
            "linear",
            torch.clone,
            lambda y: losses.mse(y, ones.tolist()),
            lambda a: F.mse_loss(a, ones),
        ),
        ("softmax", lambda z: z.softmax(0), lambda y: y[0], lambda a: a[0]),
    ][seed % 4]
    net, x = (
        network(*shape, activation=hidden, output=output),
        [rng.gauss(0, 1) for _ in range(shape[0])],
    )
    found = matrices(ours(net(x)))

    a, kept = torch.tensor(x, dtype=torch.float64), []
    for layer in net.layers:
        W, b = (torch.tensor(p, requires_grad=True) for p in (layer.weights, layer.biases))
        z = W @ a + b
        z.retain_grad()
        kept.append(
            (W, b, a, z, a := (finish if layer is net.layers[-1] else getattr(F, hidden))(z))
        )
    theirs(a).backward()
    for m, (W, b, x, z, a) in zip(found, kept, strict=True):
        expected = (W, b, x, z, a, z.grad, W.grad, b.grad)
        for array, tensor in zip(
            (m.W, m.b, m.x, m.z, m.a, m.delta, m.dW, m.db), expected, strict=True
        ):
            np.testing.assert_allclose(array, tensor.detach(), rtol=1e-10, atol=1e-14)
    assert not any(p.grad for p in net.parameters())


def test_the_working_of_mazurs_example_has_its_numbers_and_the_textbooks_rules():
    hidden = Layer.from_weights([[0.15, 0.20], [0.25, 0.30]], [0.35, 0.35], "sigmoid")
    last = Layer.from_weights([[0.40, 0.45], [0.50, 0.55]], [0.60, 0.60], "sigmoid")
    m = matrices(losses.half_squared(MLP.from_layers([hidden, last])([0.05, 0.1]), [0.01, 0.99]))
    assert m[1].dW[0, 0] == pytest.approx(0.082167041) and m[0].z[0] == pytest.approx(0.3775)
    for part in ("z2 = W2 a1 + b2", "(W2ᵀ δ2) ⊙ sigmoid′(z1)", "∂L/∂W1 = δ1 xᵀ", "0.2984"):
        assert part in str(m)
    assert r"\begin{bmatrix} 0.15 & 0.2 \\ 0.25 & 0.3 \end{bmatrix}" in m.latex
    assert r"\odot" in m.latex and m.latex.isascii() and m.latex in m._repr_latex_()


def test_the_numbers_are_read_from_the_graph():
    odd = define_op("odd", lambda m, z: 2 * z, [lambda m, z, out: 7.0])  # a wrong derivative
    neuron = Neuron.from_weights([3.0], 1, lambda z: odd(z))
    y = neuron([5])
    neuron.w[0].data = 100
    y.backward(), y.backward()
    (m,) = matrices(y)
    assert (m.W.tolist(), m.a.tolist(), m.dW.tolist()) == ([[3]], [32], [[35]])


def test_a_rule_that_does_not_hold_is_not_written():
    net = small_net()
    loss = losses.bce(net([1, 2]), 1)
    plain, penalised = matrices(loss), matrices(loss + net.parameters()[0] ** 2)
    assert penalised[0].dW[0, 0] == pytest.approx(plain[0].dW[0, 0] + 2 * plain[0].W[0, 0])
    assert "δ1 xᵀ" in str(plain) and "δ1 xᵀ" not in str(penalised)
    assert "p - t" in str(plain) and "δ2 a1ᵀ" in str(penalised)


def test_the_last_delta_follows_from_the_target():
    assert "= 0.5 ( p - t )" in str(matrices(losses.mse(network(2, 4)([1, 2]), [0, 0, 1, 0])))
    assert "p - t" not in str(matrices(losses.mse(small_net()([1, 2]), 1)))


def test_a_network_without_biases_has_zeros_in_their_place():
    for layer in matrices(MLP(2, [3, 1], "tanh", bias=False, seed=0)([1, 2])):
        assert not layer.b.any() and layer.db.tolist() == layer.delta.tolist()


def test_several_outputs_have_only_the_forward_half():
    outputs = network(2, 3, 2)([1, 2])
    m = matrices(outputs)
    assert m[-1].a.tolist() == [y.data for y in outputs] and "Backward" not in str(m)
    with pytest.raises(ValueError, match="one result"):
        print(m[0].delta)


@pytest.mark.filterwarnings("ignore:.*gave:RuntimeWarning")
def test_large_and_odd_networks_give_short_and_sound_latex():
    def odd(z):
        return z.sin() * 1e-9

    odd.__name__ = "f_$%}"
    m = matrices(losses.mse(network(100, 12, 1, activation=odd)([1.0] * 100), 0))
    assert len(str(m)) < 12_000 and m.latex.count("{") == m.latex.count("}")
    assert not set("$%") & set(m.latex) and "10^{-" in m.latex
    rows = re.findall(r"begin\{bmatrix\}(.*?)\\(?:\\|end)", m.latex)
    assert max(row.count("&") for row in rows) < 10  # amsmath takes ten columns


@pytest.mark.parametrize(
    ("what", "message"),
    [
        (lambda: xor_loss(small_net()), "one sample"),
        (lambda: Value(1.0).tanh(), "no Neuron"),
        (small_net, r"net\(x\)"),
        (lambda: 0.5, r"net\(x\)"),
    ],
)
def test_bad_input_names_the_way_out(what, message):
    with pytest.raises((ValueError, TypeError), match=message):
        matrices(what())
