import math
import warnings
from fractions import Fraction

import numpy as np
import pytest

from micrograd_mlp import Neuron, dot, softmax
from micrograd_mlp import Value as V


@pytest.mark.parametrize(
    ("function", "point", "value", "gradient"),
    [
        (V.tanh, [400], 1, [0]),
        (V.sigmoid, [-800], 0, [0]),
        (V.elu, [800], 800, [1]),
        (pow, [3, 2], 9, [6, 9.887510598012987]),
        (lambda x: 5**x, [2], 25, [40.23594781085251]),
        (pow, [0, 3], 0, [0, 0]),
        (lambda x: x**2, [-3], 9, [-6]),
        (lambda x: x**0, [0], 1, [0]),
        (lambda x: np.float32(2) * x ** np.int64(2), [3], 18, [12]),
        (lambda x: np.True_ - Fraction(1, 2) * x + np.array(2.0), [4], 1, [-0.5]),
        (lambda a, b: softmax([a, b])[0], [1000, 1000], 0.5, [0.25, -0.25]),
    ],
)
def test_numbers(function, point, value, gradient):
    leaves = [V(x) for x in point]
    result = function(*leaves)
    result.backward()
    assert type(result.data) is float and all(type(leaf.grad) is float for leaf in leaves)
    assert result.data == value
    assert [leaf.grad for leaf in leaves] == pytest.approx(gradient, rel=1e-15)


@pytest.mark.parametrize(
    ("work", "result", "message"),
    [
        (lambda: V(-4) ** 0.5, math.nan, "pow(-4.0, 0.5)"),
        (lambda: V(0).log(), -math.inf, "log(0.0)"),
        (lambda: V(710).exp(), math.inf, "exp(710.0)"),
        (lambda: V(1) / 0, math.inf, "div(1.0, 0.0)"),
        (lambda: 1e308 * V(10), math.inf, "mul(1e+308, 10.0)"),
        (lambda: V(math.inf) - math.inf, math.nan, "sub(inf, inf)"),
        (lambda: Neuron.from_weights([1e200])([1e200]), math.inf, "dot(1e+200, 1e+200, 0.0)"),
        (lambda: dot([V(0).log() * 2], [3]) + 1, -math.inf, "log(0.0)"),
    ],
)
def test_the_op_that_leaves_the_finite_numbers_warns_at_the_users_line(work, result, message):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        np.testing.assert_equal(work().data, result)
    (warning,) = caught
    assert warning.category is RuntimeWarning and message in str(warning.message)
    assert (warning.filename, warning.lineno) == (__file__, work.__code__.co_firstlineno)


@pytest.mark.parametrize("name", ["relu", "step", "leaky_relu", "elu", "sigmoid", "tanh"])
def test_no_activation_hides_a_nan(name):
    assert math.isnan(getattr(V(math.nan), name)().data)


@pytest.mark.parametrize("bad", ["3", None, [1.0], 1j, V(1), np.array([1.0]), np.complex64(1)])
def test_only_real_numbers_are_accepted(bad):
    with pytest.raises(TypeError, match="None" if bad is None else type(bad).__name__):
        V(bad)
    with pytest.raises(TypeError, match="real number"):
        V(1).data = bad


def test_assigned_numbers_become_plain_floats():
    v = V(np.int8(1))
    v.data, v.grad = np.float32(0.5), 2
    assert (type(v.data), type(v.grad)) == (float, float)


@pytest.mark.parametrize("convert", [float, math.exp, lambda v: np.array([v], dtype=float)])
def test_a_value_does_not_turn_into_a_float(convert):
    with pytest.raises((TypeError, ValueError)) as caught:
        convert(V(1))
    assert "v.exp()" in f"{caught.value} {caught.value.__cause__}"


def test_comparing():
    a, b, twin = V(1), V(3), V(3)
    assert a < b <= twin and b > 2 >= a and b == 3 and np.float32(3) == b and b != 4
    assert b != twin and len({b, twin, b}) == 2 and twin not in [a, b]
    assert max(a, b) is b and sorted([b, a])[0] is a and not V(0) and a


def test_printing():
    w = V(1 / 3, label="w")
    assert f"{w:.3f}" == "0.333"
    assert repr(w) == f"{w}" == f"Value(label='w', data={1 / 3}, grad=0.0)"


def test_op_and_inputs():
    x = V(2)
    y = 5 - x
    assert (x.op, x.inputs) == (None, ())
    assert y.op.name == "sub" and y.inputs[1] is x and y.inputs[0].data == 5
    assert y.inputs[0] is y.inputs[0] and isinstance(y.inputs[0], V)


def test_values_work_inside_numpy_arrays():
    numbers = np.array([[0.1, -0.2], [0.3, 0.4]])
    W = np.array([[V(w) for w in row] for row in numbers])
    x = np.array([1.0, 2.0])
    y = np.tanh(W @ x).mean()
    y.backward()
    expected = np.outer(1 - np.tanh(numbers @ x) ** 2, x) / 2
    np.testing.assert_allclose([[w.grad for w in row] for row in W], expected)
    assert [v.data for v in V(2) * x] == [v.data for v in x * V(2)] == [2, 4]
    assert (V(2) < x * 1.5).tolist() == [False, True]
    assert np.std(W).data == pytest.approx(numbers.std())


@pytest.mark.parametrize("a", [0.0, -0.0, 1e200, -1e200])
@pytest.mark.parametrize("b", [-3, -2, 2, 3, 5, 2.5, -1.5])
def test_a_power_beyond_the_floats_is_what_numpy_gives(a, b):
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        np.testing.assert_equal((V(a) ** b).data, np.power(a, float(b)))
