"""Random expressions with shared nodes, against finite differences, mpmath and PyTorch."""

import itertools
import math
import operator
import random

import mpmath
import numpy as np
import pytest

from micrograd_mlp import Value, dot, grad, gradcheck, maximum, minimum, softmax


def operations(torch=None):
    """Each takes three operands and stays inside its domain."""
    functional = torch and torch.nn.functional
    return [
        lambda a, b, c: a + b,
        lambda a, b, c: a - b,
        lambda a, b, c: a * b,
        lambda a, b, c: 0.5 - a / 3,
        lambda a, b, c: a / (1 + b * b),
        lambda a, b, c: (1 + a.sigmoid()) ** b.tanh(),
        lambda a, b, c: 2 ** a.sin() - b.cos() ** 3,
        lambda a, b, c: a.tanh().exp() + b.tanh().expm1(),
        lambda a, b, c: (0.5 + a * a).log() + (b * b).log1p(),
        lambda a, b, c: (0.5 + a * a).sqrt(),
        lambda a, b, c: abs(a + 0.1) * -b,
        lambda a, b, c: (a + 0.1).relu(),
        lambda a, b, c: functional.elu(a + 0.1, 1.5) if torch else (a + 0.1).elu(1.5),
        lambda a, b, c: functional.leaky_relu(a + 0.1) if torch else (a + 0.1).leaky_relu(),
        lambda a, b, c: (torch.maximum if torch else maximum)(a, b + 0.1),
        lambda a, b, c: (torch.minimum if torch else minimum)(a, b + 0.1),
        lambda a, b, c: a * b + b * c + a if torch else dot([a, b], [b, c], a),
        lambda a, b, c: torch.stack([a, b, c]).softmax(0)[1] if torch else softmax([a, b, c])[1],
    ]


def expression(seed, leaves, torch=None):
    rng, nodes = random.Random(seed), list(leaves)
    for _ in range(14):
        nodes.append(rng.choice(operations(torch))(*rng.choices(nodes, k=3)))
    return sum(nodes[-4:]).sin() + math.prod(leaves).sin()


def point(seed):
    return np.random.default_rng(seed).uniform(-1.5, 1.5, 3).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_first_and_second_derivatives_match_finite_differences(seed):
    assert gradcheck(lambda *xs: expression(seed, xs), point(seed))
    assert gradcheck(lambda *xs: grad(expression(seed, xs), xs)[seed % 3], point(seed))


def test_first_and_second_derivatives_match_pytorch(torch):
    for seed in range(150):
        ours = [Value(x) for x in point(seed)]
        result = expression(seed, ours)
        result.backward()
        hessian = [[h.data for h in grad(g, ours)] for g in grad(result, ours)]

        def theirs(xs, seed=seed):
            return expression(seed, xs, torch)

        at = torch.tensor(point(seed), dtype=torch.float64)
        close = {"rtol": 1e-10, "atol": 1e-10}
        np.testing.assert_allclose(result.data, theirs(at), **close)
        jacobian = torch.autograd.functional.jacobian(theirs, at)
        np.testing.assert_allclose([x.grad for x in ours], jacobian, **close)
        np.testing.assert_allclose(hessian, torch.autograd.functional.hessian(theirs, at), **close)


@pytest.mark.parametrize("x", [-700, -30, -1, -1e-9, 1e-300, 1e-9, 0.5, 30, 700])
def test_activations_match_mpmath(x):
    with mpmath.workdps(50):
        exact = [mpmath.tanh(x), mpmath.sigmoid(x), x if x > 0 else mpmath.expm1(x)]
    found = [Value(x).tanh().data, Value(x).sigmoid().data, Value(x).elu().data]
    np.testing.assert_allclose(found, [float(e) for e in exact], rtol=1e-15)


EXTREMES = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, -3.0, 2.0, 800.0, -801.0, 1e308, -1e308, 1e-308]
EXTREMES += [math.inf, -math.inf, math.nan]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_extreme_gives_what_ieee_arithmetic_gives():
    binary = {operator.truediv: np.divide, maximum: np.maximum, minimum: np.minimum}
    binary[operator.pow] = lambda a, b: np.power([a, a], [b, b])[0]  # arrays get no shortcuts
    for (ours, theirs), a, b in itertools.product(binary.items(), EXTREMES, EXTREMES):
        result = ours(Value(a), Value(b))
        result.backward()
        np.testing.assert_allclose(result.data, theirs(a, b), rtol=1e-14, err_msg=f"{ours} {a} {b}")
    for name in ("exp", "expm1", "log", "log1p", "sqrt", "sin", "cos", "tanh"):
        for x in EXTREMES:
            result = getattr(Value(x), name)()
            result.backward()
            np.testing.assert_allclose(result.data, getattr(np, name)(x), rtol=1e-14)
