import math
import threading

import numpy as np
import pytest

from micrograd_mlp import Value as V
from micrograd_mlp import define_op, dot, grad, gradcheck, maximum, minimum, no_grad, softmax

quiet = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def slopes(function, *point):
    """The gradient by `backward`, after checking that `grad` gives the same."""
    leaves = [V(x) for x in point]
    result = function(*leaves)
    symbolic = [g.data for g in grad(result, leaves)]
    assert [leaf.grad for leaf in leaves] == [0] * len(point)
    result.backward()
    np.testing.assert_allclose(symbolic, [leaf.grad for leaf in leaves], rtol=1e-14)
    return [leaf.grad for leaf in leaves]


def test_leaves_add_up_and_inner_nodes_start_afresh():
    x = V(2)
    inner = x * 3 + 1
    y = inner * 5
    y.backward()
    y.backward()
    assert (x.grad, inner.grad, y.grad) == (30, 5, 1)
    x.grad = 0
    y.backward()
    assert x.grad == 15


@pytest.mark.parametrize("square", [lambda w: w * w, lambda w: w**2, lambda w: dot([w], [w])])
def test_a_node_remembers_its_operands(square):
    w = V(3)
    y = square(w)
    w.data = 10
    y.backward()
    (slope,) = grad(y, [w])
    assert (w.grad, slope.data, grad(slope, [w])[0].data) == (6, 6, 2)


def test_a_node_remembers_its_own_result():
    x = V(1.0)
    y = x.exp()
    y.data = 100
    y.backward()
    assert x.grad == grad(y, [x])[0].data == math.e


def test_a_node_used_twice_collects_both():
    assert slopes(lambda x: (h := 2 * x) * h + h, 3) == [26]


def test_derivatives_of_any_order():
    for at, expected in [(2, [12, 12, 6, 0, 0]), (0, [0, 0, 6, 0, 0])]:
        x = V(at)
        y, found = x**3, []
        for _ in expected:
            (y,) = grad(y, [x])
            found.append(y.data)
        assert found == expected


def test_a_polynomial_with_a_constant_term_is_smooth_at_zero():
    x = V(0)
    (slope,) = grad(sum((k + 1) * x**k for k in range(4)), [x])
    assert (slope.data, grad(slope, [x])[0].data) == (2, 6)


def test_the_mixed_derivative_of_a_power_at_exponent_zero():
    a, b = V(4), V(0)
    assert grad(grad(a**b, [a])[0], [b])[0].data == 0.25


def test_grad_for_inner_nodes_and_strangers():
    x, stranger = V(3), V(1)
    h = 2 * x
    assert [g.data for g in grad(h * h, [h, x, stranger])] == [12, 24, 0]


@quiet
@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        (V.log, 0, math.inf),
        (V.sqrt, 0, math.inf),
        (lambda x: 1 / x, 0, -math.inf),
        (lambda x: x**0.5, 0, math.inf),
        (lambda x: x**-1, 0, -math.inf),
        (lambda x: maximum(x, 0).sqrt(), -1, 0),
        (lambda x: (-minimum(x, 0)).sqrt(), 1, 0),
        (lambda x: x.relu().sqrt(), -1, 0),
        (lambda x: x.step().sqrt(), -1, 0),
        (lambda x: (x**3) ** (1 / 3), 0, math.nan),
        (lambda x: dot([x], [0]).sqrt(), 1, math.nan),
        (lambda x: dot([x], [math.inf]) * 0, 1, math.nan),
        (abs, 0, 0),
        (V.relu, 0, 0),
        (V.step, 0, 0),
        (V.leaky_relu, 0, 0.01),
        (lambda x: x.elu(2.0), 0, 2),
        (lambda x: maximum(x, x), 1, 1),
        (lambda x: maximum(x, 1), 1, 0.5),
    ],
)
def test_edges_and_kinks(function, at, expected):
    np.testing.assert_equal(slopes(function, at), [expected])


def test_alpha_can_be_learnt():
    assert gradcheck(lambda x, alpha: x.leaky_relu(alpha) * x.elu(alpha), [-0.7, 0.3])


def test_the_cs231n_sigmoid_circuit():
    def circuit(w0, w1, b):
        return 1 / (1 + (-(w0 * -1 + w1 * -2 + b)).exp())

    assert circuit(V(2), V(-3), V(-3)).data == pytest.approx(0.731058579, abs=1e-9)
    expected = [-0.196611933, -0.393223866, 0.196611933]
    assert slopes(circuit, 2, -3, -3) == pytest.approx(expected, abs=1e-9)


def test_dot_is_one_node_with_its_operands_in_order():
    w, x, b = V(2), V(5), V(1)
    y = dot(np.array([w, 3]), (v for v in [4, x]), b)
    assert (y.op.name, y.data, [v.data for v in y.inputs]) == ("dot", 24, [2, 3, 4, 5, 1])
    assert slopes(lambda w, x, b: dot([w * w, x], [x, x], b.exp()), 2, 5, 0) == [20, 14, 1]
    assert dot([], []).data == 0
    with pytest.raises(ValueError, match=r"2 weight.*1"):
        dot([w, w], [x])
    with pytest.raises(TypeError, match="str"):
        dot([w], ["3"])


def test_softmax_has_the_textbook_jacobian():
    z = [0.3, -1.0, 0.3]
    p = np.exp(z) / np.exp(z).sum()
    found = [slopes(lambda *z, i=i: softmax(z)[i], *z) for i in range(3)]
    np.testing.assert_allclose(found, np.diag(p) - np.outer(p, p), rtol=1e-14)


def test_no_grad_gives_leaves_and_ends_with_its_block():
    x = V(2)
    with pytest.raises(KeyError), no_grad():
        with no_grad():
            pass
        results = [x * x, 1 - x, x.tanh(), dot([x], [x]), maximum(x, 1), *softmax([x, x])]
        assert all(r.op is None and r.inputs == () for r in results)
        assert results[0].data == 4
        raise KeyError
    assert (x * x).op.name == "mul"


def test_no_grad_leaves_other_threads_alone():
    seen = []
    with no_grad():
        thread = threading.Thread(
            target=lambda: seen.append(slopes(lambda x: dot([x], [x]).relu() * 2, 3))
        )
        thread.start()
        thread.join()
    assert seen == [[12]]


softplus = define_op(
    "softplus", lambda m, x: m.log(1 + m.exp(x)), [lambda m, x, out: 1 - m.exp(-out)]
)


def test_an_op_of_ones_own_has_derivatives_of_any_order():
    x = V(0.3)
    s = x.sigmoid().data
    (slope,) = grad(softplus(x), [x])
    assert [slope.data, grad(slope, [x])[0].data] == pytest.approx([s, s * (1 - s)], rel=1e-14)
    assert slopes(softplus, 0.3) == pytest.approx([s], rel=1e-14)


def test_an_op_may_have_many_operands_and_settings():
    scaled = define_op(
        "scaled",
        lambda m, a, b, k: k * a * b,
        [lambda m, a, b, k, out: k * b, lambda m, a, b, k, out: k * a, None],
    )
    assert slopes(lambda a, b: scaled(a + 0, b, 10), 2, 3) == [30, 20]
    assert slopes(lambda b: scaled(2, b, 10), 3) == [20]
    with pytest.raises(TypeError, match="no derivative"):
        scaled(V(1), V(2), V(3))
    with pytest.raises(TypeError, match="3 operand"):
        scaled(V(1))


@quiet
def test_an_op_of_ones_own_never_raises_or_turns_complex():
    root = define_op("root", lambda m, x: abs(x**0.5), [lambda m, x, out: 0.5 / m.sin(x) ** 0.5])
    np.testing.assert_equal([root(V(-1)).data, *slopes(root, -1)], [math.nan, math.nan])
    assert slopes(root, 0) == [math.inf]
    assert softplus(V(800)).data == math.inf


def test_an_op_named_like_a_built_in_one_leaves_that_alone():
    define_op("tanh", lambda m, x: x, [lambda m, x, out: 7])
    assert slopes(V.tanh, 0) == [1]


@pytest.mark.parametrize(
    ("forward", "derivatives"),
    [(lambda x: x, [lambda m, x, out: 1]), (lambda m, x: x, [lambda m, x: 1]), (abs, abs)],
)
def test_define_op_checks_its_functions(forward, derivatives):
    with pytest.raises(TypeError, match="must be"):
        define_op("bad", forward, derivatives)


@pytest.mark.parametrize("scale", [1e-9, 1.0, 1e9])
def test_gradcheck_catches_a_slightly_wrong_rule(scale):
    def sine(error):
        return define_op("sine", lambda m, x: m.sin(x), [lambda m, x, out: m.cos(x) * (1 + error)])

    assert gradcheck(lambda a, x: scale * a * sine(0)(x), [2.0, 0.5]) is True
    with pytest.raises(ValueError, match="finite difference") as caught:
        gradcheck(lambda a, x: scale * a * sine(1e-5)(x), [2.0, 0.5])
    assert [line.split()[0] for line in str(caught.value).splitlines()[2:-1]] == ["1"]


@pytest.mark.parametrize(
    ("function", "at"),
    [
        (V.log, 1e-9),
        (V.exp, 300),
        (V.sin, 1e5),
        (V.tanh, 25),
        (V.relu, 1e-5),
        (V.cos, 0),
        (lambda x: x**3, 0),
        (lambda x: x + 1e9, 1),
        (lambda x: x * x, 1e12),
        (lambda x: (1000 * x).sin(), 0.3),
        (lambda x: (x + 1000) - 1000, 0.1),
        (lambda x: x.sin() ** 2 + x.cos() ** 2, 0.7),
        (lambda x: (x.exp()).log() - x, 0.7),
    ],
)
def test_gradcheck_accepts_right_rules_at_awkward_points(function, at):
    assert gradcheck(function, [at])


def test_gradcheck_checks_leaves_that_the_function_closes_over():
    w = V(2.0)
    assert gradcheck(lambda _: w * w, [w])
    with pytest.raises(ValueError, match="differ"):
        gradcheck(lambda _: w * w.data, [w])
    assert (w.data, w.grad) == (2, 0)


def test_the_slope_of_elu_fades_but_is_not_zero():
    assert slopes(V.elu, -40) == [math.exp(-40)]


def test_an_unknown_function_of_m_lists_the_known_ones():
    with pytest.raises(TypeError, match=r"'tan'.*tanh"):
        define_op("tan", lambda m, x: m.tan(x), [lambda m, x, out: 1])(V(1))


def test_gradcheck_sees_a_cut_graph():
    with pytest.raises(ValueError, match="differ"):
        gradcheck(lambda x: x * V(x.data), [2.0])
