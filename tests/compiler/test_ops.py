"""Every op on every backend, against plain Values and against mpmath."""

import itertools
import math

import numpy as np
import pytest
from support import need

from micrograd_mlp import (
    Layer,
    Value,
    batched,
    define_op,
    dot,
    losses,
    maximum,
    minimum,
    predict,
    softmax,
)
from micrograd_mlp.engine.functions import apply
from micrograd_mlp.engine.op import BUILT_IN

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SIZES = [0.0, 5e-324, 1e-300, 1e-17, 1e-8, 0.3, 0.5, 1.0, 2.0, 3.0, 19.5, 38.0, 400.0, 709.5, 710.0]
SIZES += [740.0, 800.0, 1e300, math.inf]
EXTREMES = [*SIZES, *(-size for size in SIZES), math.nan]
FEW = [0.0, -0.0, 1.0, -1.0, 0.25, 2.0, -3.0, 1e300, math.inf, -math.inf, math.nan]
OPS = [op for op in BUILT_IN.values() if op.name != "dot"]


def assert_close(actual, expected, rtol=1e-12, atol=1e-320):
    np.testing.assert_allclose(actual, expected, rtol=rtol, atol=atol)


def points_for(op):
    count = len(op.derivatives)
    return list(itertools.product(EXTREMES if count == 1 else FEW[:: count - 1], repeat=count))


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_forward_at_extreme_inputs(op, backend):
    def function(row):
        return apply(op, *row)

    points = points_for(op)
    assert_close(batched(function, backend)(points), batched(function, "scalar")(points))


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_gradient_at_extreme_inputs(op, backend):
    def gradients(backend):
        points = [[Value(x) for x in point] for point in points_for(op)]
        batched(lambda row: [apply(op, *p) * row[0] for p in points], backend).backward([1, 2, 4])
        return [[x.grad for x in point] for point in points]

    assert_close(gradients(backend), gradients("scalar"), rtol=1e-11, atol=1e-17)


EXACT = {
    "tanh": lambda mp, x: mp.tanh(x),
    "sigmoid": lambda mp, x: 1 / (1 + mp.exp(-x)),
    "elu": lambda mp, x: x if x > 0 else mp.expm1(x),
    "exp": lambda mp, x: mp.exp(x),
    "expm1": lambda mp, x: mp.expm1(x),
    "log": lambda mp, x: mp.log(x) if x > 0 else math.nan,
    "log1p": lambda mp, x: mp.log1p(x) if x > -1 else math.nan,
    "sin": lambda mp, x: mp.sin(x),
}


@pytest.mark.parametrize("name", EXACT)
def test_functions_are_right_to_the_last_digits(name, backend):
    mp, rng = need("mpmath"), np.random.default_rng(0)
    near_zero = 10.0 ** rng.uniform(-30, 0, 200) * rng.choice([-1, 1], 200)
    xs = [*near_zero, *(1 + near_zero), *rng.uniform(-3, 3, 300), *rng.uniform(-700, 700, 200)]
    with mp.workdps(40):
        expected = [float(EXACT[name](mp, mp.mpf(x))) for x in xs]
    assert_close(batched(lambda row: getattr(row[0], name)(), backend)(xs), expected, rtol=2e-15)


def test_a_closed_gate_passes_zero_even_when_infinity_arrives(backend):
    a, b = Value(-1.0), Value(-1.0)
    f = batched(lambda row: (a * row[0]).relu().sqrt() + maximum(b * row[0], 0).sqrt(), backend)
    assert (f.backward([1, 2, 3]), a.grad, b.grad) == (0, 0, 0)


def test_rows_that_fill_up_a_vector_add_nothing(backend):
    a = Value(2.0)
    assert batched(lambda row: a / row[0], backend).backward([1, 1, 0]) == math.inf
    assert a.grad == math.inf


def test_a_users_op_is_known_by_identity_and_differentiated_by_its_own_rule(backend):
    impostor = define_op("tanh", lambda m, x: 2 * x, [lambda m, x, out: 7.0])
    a = Value(1.0)
    f = batched(lambda row: impostor(a * row[0]) + (0 * a).tanh(), backend)
    assert f([1, 3]).tolist() == [2, 6]
    f.backward([1, 3])
    assert a.grad == 14


def test_a_users_op_may_compare_with_operators_and_take_settings(backend):
    clip = define_op(
        "clip",
        lambda m, x, low, high: m.where(x < low, low, m.where(x >= high, high, x)),
        [lambda m, x, low, high, out: m.where(out == x, np.float64(1), 0), None, None],
    )
    a = Value(1.0)
    f = batched(lambda row: clip(a * row[0], -1, 2), backend)
    assert f([-5, 0.5, 9]).tolist() == [-1, 0.5, 2]
    f.backward([-5, 0.75, 9])
    assert a.grad == 0.25


def test_ties_split_the_gradient_as_on_plain_values(backend):
    ws = [Value(1.0) for _ in range(3)]
    batched(lambda row: maximum(maximum(ws[0], ws[1]), ws[2]) * row[0], backend).backward([1])
    assert [w.grad for w in ws] == [0.25, 0.25, 0.5]


def test_cross_entropy_of_huge_logits(backend):
    logits = [Value(900), Value(0), Value(-900)]
    f = batched(lambda row: losses.cross_entropy(logits, row[0]), backend)
    assert f([0, 1, 2]).tolist() == [0, 900, 1800]
    f.backward([1])
    assert [logit.grad for logit in logits] == [1, -1, 0]


def random_function(seed, parameters):
    """A random graph, with the layers, chains and reuse that grouping has to tell apart."""

    def function(row):
        rng = np.random.default_rng(seed)
        pool = [*row, *parameters]

        def some(count, source=pool):
            return [source[i] for i in rng.integers(len(source), size=count)]

        for move in rng.integers(9, size=10):
            n = int(rng.integers(1, 6))
            xs, ys = some(n), some(n, [*pool, 0.5, -2.0, 0.0, 1.0])
            if move == 0:
                pool += [dot(some(n, parameters), xs, y).tanh() for y in ys]
            elif move == 1:
                pool += [
                    sum(w * x for w, x in zip(some(n, parameters), xs, strict=True)) for _ in ys
                ]
            elif move == 2:
                pool += [dot(some(2), some(2, [*row, 3.0]), 1.0).sin() for _ in range(n + 2)]
            elif move == 3:
                pool += softmax(xs)
            elif move == 4:
                pool.append(sum(ys, xs[0]) / 4)
            elif move == 5:
                pool += [(x * y).sigmoid() for x, y in zip(xs, ys, strict=True)]
            elif move == 6:
                pool += [minimum(x, 0.123).elu(0.7) - y for x, y in zip(xs, ys, strict=True)]
            elif move == 7:
                pool += [
                    (x.cos() + 2) ** power for x, power in zip(xs, [2, 0.5, -1, 3, 0], strict=False)
                ]
            else:
                pool += [y + (x + x) for x, y in zip(xs, ys, strict=True)]
        return pool[-4:] + some(2)

    return function


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs(seed, backend):
    rng = np.random.default_rng(seed)
    X, numbers = rng.normal(size=(rng.choice([1, 3, 9, 21, 70]), 3)), rng.normal(size=7)

    def outcome(backend):
        parameters = [Value(number) for number in numbers]
        f = batched(random_function(seed, parameters), backend)
        return [*f(X).ravel(), f.backward(X), *(p.grad for p in parameters)]

    assert_close(outcome(backend), outcome("scalar"), rtol=1e-10, atol=1e-12)


def test_a_sum_before_a_threshold_rounds_as_pythons_sum_does(backend):
    f = batched(lambda row: dot([1e16, 1.0, -1e16], row, -0.5).step(), backend)
    assert f([[1, 1, 1], [1, 0, 1]]).tolist() == [1, 0]


@pytest.mark.parametrize("activation", ["step", "sign", "linear", "relu"])
def test_decimal_sums_that_cancel_are_exactly_zero(activation, backend):
    rng = np.random.default_rng(0)
    tenths, biases = rng.integers(-9, 10, (20, 3)), rng.integers(-9, 10, 20)
    points = np.array(list(itertools.product(range(-2, 4), repeat=3)))
    exact = points @ tenths.T + biases
    found = predict(
        Layer.from_weights(tenths / 10, biases / 10, activation), points, backend=backend
    )
    expected = {"step": exact >= 0, "sign": np.where(exact >= 0, 1, -1), "relu": exact > 0}
    assert (exact == 0).sum() > 50
    np.testing.assert_array_equal(np.sign(found), expected.get(activation, np.sign(exact)))


def test_whole_numbers_are_exact_and_a_dot_of_two_inputs_cancels_too(backend):
    f = batched(lambda row: dot(row[:2], row[2:4], row[4]).step(), backend)
    rows = [[0.2, 0.7, 1, 1, -0.9], [2.0**52, 2.0**52, 1, -1, -1], [0.2, 0.7, 1, 1, -0.9 - 1e-12]]
    assert f(rows).tolist() == [1, 0, 0]
    a = Value(0.3)
    batched(lambda row: dot([a * row[0], a], row).relu(), backend).backward([[2, 3], [1, -1]])
    assert a.grad == 3.5


@pytest.mark.parametrize("rows", [[math.nan], [math.inf, 1, math.nan]])
def test_a_lone_weight_of_zero_hides_no_nan(rows, backend):
    def outcome(backend):
        a, b = Value(0.0), Value(1.0)
        f = batched(lambda row: dot([a], [dot([b], row)]), backend)
        return [*f(rows), f.backward(rows), a.grad, b.grad]

    np.testing.assert_equal(outcome(backend), outcome("scalar"))


@pytest.mark.parametrize("last", [math.nan, 0])
def test_a_nan_in_the_traced_row_does_not_change_the_formula_of_bce(last, backend):
    f = batched(lambda row: losses.bce(row[0].sigmoid(), 0), backend)
    assert f([math.nan, 50, last])[1] == 50


from_zero_on = define_op(
    "from_zero_on", lambda m, x: m.where(x > 0, x + 1, 0), [lambda m, x, out: m.greater(x, 0)]
)


@pytest.mark.parametrize(
    "bend", [Value.relu, Value.leaky_relu, abs, lambda z: maximum(z, 0), from_zero_on]
)
def test_weights_set_by_hand_fall_on_the_same_side_of_a_kink(bend, backend):
    def outcome(backend):
        *ws, b = parameters = [Value(w) for w in (0.1, -0.1, 0.2, 0.3)]
        f = batched(lambda row: bend(dot(ws, row, b)), backend)
        X = list(itertools.product(range(-4, 8), repeat=3))
        return [*f(X), f.backward(X), *(p.grad for p in parameters)]

    assert_close(outcome(backend), outcome("scalar"))
