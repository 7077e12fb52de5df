"""`batched` as its users meet it."""

import functools
import tracemalloc

import numpy as np
import pytest
from support import need

from micrograd_mlp import MLP, Value, batched, grad, losses, no_grad, predict

X = [[1.0, 2.0], [2.0, 3.0], [3.0, 7.0]]


@pytest.fixture(params=["auto", "scalar", "numpy", "native"])
def any_backend(request):
    if request.param == "native":
        need("llvmlite")
    return request.param


def test_results_mean_and_gradients_that_add_up(any_backend):
    a, b = Value(2.0), Value(1.0)
    f = batched(lambda row: (a * row[0] + b - row[1]) ** 2, any_backend)
    assert f(X).tolist() == [1, 4, 0]
    assert (a.grad, b.grad) == (0, 0)
    mean = f.backward(X)
    assert type(mean) is type(a.grad) is float
    assert (mean, a.grad, b.grad) == pytest.approx((5 / 3, 10 / 3, 2))
    f.backward(X)
    assert b.grad == pytest.approx(4)


def test_changed_parameters_and_variables_are_seen(any_backend):
    a, settings = Value(2.0), {"power": 2, "scale": 3.0}
    f = batched(lambda row: settings["scale"] * (a * row[0]) ** settings["power"], any_backend)
    assert f([1, 2]).tolist() == [12, 48]
    a.data = 1.0
    assert f([1, 2]).tolist() == [3, 12]
    settings.update(power=5, scale=0.5)
    assert f([1, 2]).tolist() == [0.5, 16]


def test_results_that_need_no_work(any_backend):
    a = Value(2.0)
    f = batched(lambda row: [row[1], a, 7, a], any_backend)
    assert f(X).tolist() == [[2, 2, 7, 2], [3, 2, 7, 2], [7, 2, 7, 2]]
    assert (f.backward(X), a.grad) == pytest.approx((3.75, 0.5))
    assert batched(lambda row: 1.5, any_backend).backward(X) == 1.5


def test_a_computed_value_keeps_the_numbers_that_it_was_computed_from(any_backend):
    w = Value(3.0)
    square = w * w
    w.data = 10.0
    f = batched(lambda row: square * row[0] + w, any_backend)
    assert f([1, 3]).tolist() == [19, 37]
    f.backward([1, 3])
    assert w.grad == pytest.approx(2 * 6 + 1)


def test_grad_inside_the_function(any_backend):
    a = Value(2.0)
    f = batched(lambda row: grad((a * row[0]) ** 3, [row[0]])[0], any_backend)
    assert f([1, 2]).tolist() == [24, 96]
    f.backward([1, 2])
    assert a.grad == pytest.approx(90)


def test_inside_no_grad(any_backend):
    a = Value(2.0)
    f = batched(lambda row: a * row[0], any_backend)
    with no_grad():
        assert f([1, 2]).tolist() == [2, 4]
        assert (a * a).op is None
        with pytest.raises(ValueError, match="outside no_grad"):
            f.backward([1, 2])


def test_any_layout_in_memory(backend):
    table = np.arange(60.0).reshape(20, 3)
    misaligned = np.frombuffer(b"\0" + table.tobytes(), offset=1).reshape(20, 3)
    f = batched(lambda row: row[0] * row[1] - row[2], backend)
    for given in (np.asfortranarray(table), table[::-2], table.astype(">f4"), misaligned):
        assert f(given).tolist() == [a * b - c for a, b, c in given.tolist()]


def test_faults_are_reported_as_on_plain_values(any_backend):
    with pytest.warns(RuntimeWarning, match=r"log\(-1.0\) gives nan"):
        assert np.isnan(batched(lambda row: row[0].log(), any_backend)([1, -1, 2])[1])
    f = batched(lambda row: losses.cross_entropy([row[0], -row[0]], row[1]), any_backend)
    for run in (f, f.backward):
        with pytest.raises(ValueError, match="index of the right class"):
            run([[1, 0], [1, 2], [1, 1]])
    with pytest.raises(IndexError):
        batched(lambda row: row[2], any_backend)(X)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: batched(3), "function of one row"),
        (lambda: batched(sum, "cuda"), "auto, scalar, numpy, native"),
        (lambda: batched(sum)([]), "no rows"),
        (lambda: batched(sum)([[1, 2], [3]]), "row 1"),
        (lambda: batched(lambda row: None)(X), "None"),
        (lambda: batched(lambda row: [])(X), "at least one"),
        (lambda: batched(lambda row: ["a"])(X), "real number"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_program_is_as_long_for_wide_layers_as_for_narrow_ones():
    def listing(width):
        net = MLP(3, [width, width], seed=0)
        f = batched(lambda row: losses.cross_entropy(net(row[:3]), row[3]))
        return str(f.program([[1, 2, 3, 0]], gradient=True))

    assert listing(3).count("\n") == listing(60).count("\n")
    assert listing(60).count("matmul(") == listing(60).count("outer(") == 2


def test_hand_written_neurons_become_a_matrix_product():
    W = [[Value(i + j) for j in range(4)] for i in range(5)]
    f = batched(lambda x: [sum(w * v for w, v in zip(ws, x, strict=True)).tanh() for ws in W])
    assert str(f.program([[1, 2, 3, 4]])).count("matmul(") == 1


def test_long_chains_need_no_recursion(backend):
    a = Value(1.0)

    def function(row):
        total = sum([a * row[0]] * 20_000)
        for _ in range(600):
            total = total + 1 - a
        return total

    assert batched(function, backend).backward([1, 3]) == 40_000
    assert a.grad == pytest.approx(40_000 - 600)


def test_native_refuses_a_program_that_would_take_too_long_to_compile():
    need("llvmlite")

    def function(row):
        return functools.reduce(lambda x, _: -x, range(20_001), row[0])

    with pytest.raises(ValueError, match="at most 20,000"):
        batched(function, "native")([1])


def test_predict_needs_memory_only_for_its_output_and_a_fixed_amount(backend):
    net, rows = MLP(2, [64, 64, 1], seed=0), np.ones((400_000, 2))
    predict(net, rows[:9], backend=backend)
    tracemalloc.start()
    outputs = predict(net, rows, backend=backend)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < outputs.nbytes + 10e6
    np.testing.assert_allclose(outputs, net([1, 1]).data, rtol=1e-12)
