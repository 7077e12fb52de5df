"""What a node shows of itself, and the lecture's single steps."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from micrograd_mlp import Value, dot, grad, maximum, no_grad
from micrograd_mlp.engine.functions import VALUES
from micrograd_mlp.engine.shares import gradients, shares


def test_a_node_shows_its_op_operands_numbers_and_slopes():
    a, b = Value(3.0), Value(-2.0)
    c = a * b
    a.data, c.data = 10, 0
    assert (c.op.name, c.operands, c.held, c.out, c.slopes) == ("mul", (a, b), (3, -2), -6, (-2, 3))
    assert (a.op, a.operands, a.held, a.out, a.slopes) == (None, (), (), 10, ())
    assert a.serial < b.serial < c.serial
    assert ((5 - b).operands, (5 - b).slopes) == ((5.0, b), (1, -1))
    assert (b.relu().operands, b.relu().held, b.relu().slopes) == ((b,), (-2,), (0,))
    z = dot([a, b], [4, 5], 6)
    assert (z.held, z.slopes, z.out) == ((10, -2, 4, 5, 6), (4, 5, 10, -2, 1), 36)
    choice = VALUES.where(b, a, 7)
    assert (choice.operands, choice.held, choice.slopes) == ((b, a, 7.0), (-2, 10, 7), (None, 1, 0))


def test_the_lectures_neuron_one_step_at_a_time():
    x1, w1, b = Value(2.0), Value(-3.0), Value(6.8813735870195432)
    product = x1 * w1
    n = product + b
    o = n.tanh()
    o.grad = 1.0
    o._backward()
    assert (n.grad, product.grad, product.reached) == (pytest.approx(0.5), 0, False)
    n._backward()
    b._backward()
    assert (product.grad, b.grad, w1.grad) == (pytest.approx(0.5), pytest.approx(0.5), 0)
    product._backward()
    assert (x1.grad, w1.grad) == pytest.approx((-1.5, 1.0))


def test_a_product_really_runs_through_the_chain_rule(monkeypatch):
    monkeypatch.setattr(Value, "pass_back", lambda self: None)
    a = Value(3.0)
    (a * a + a).backward()
    assert a.grad == 0


@given(st.lists(st.floats(-3, 3), min_size=3, max_size=3))
def test_asking_gives_what_backward_gives_and_touches_nothing(numbers):
    a, b, c = leaves = [Value(number) for number in numbers]
    y = dot([a, b], [c, a], b).tanh() * maximum(a, c).relu() + VALUES.where(c, a * a, b)
    asked = gradients(y)
    assert not any(value.has_grad for value in asked)
    y.backward()
    assert [asked.get(v, 0) for v in leaves] == pytest.approx([v.grad for v in leaves], abs=1e-12)


def test_a_closed_gate_passes_zero_of_anything():
    x = Value(-1.0)
    assert shares(x.relu(), math.inf) == [0] and shares(x * 2, 3.0) == [6, 0]
    assert shares(x, 1.0) == []


def test_a_leaf_behind_a_closed_gate_has_a_gradient_and_an_unused_one_has_none():
    w, x, unused = Value(-1.0), Value(-2.0), Value(1.0)
    (dot([w], [1]).relu() + x.relu()).backward()
    assert [(v.has_grad, v.grad) for v in (w, x, unused)] == [(True, 0), (True, 0), (False, 0)]


@pytest.mark.parametrize("differentiate", [lambda y, x: y.backward(), lambda y, x: grad(y, [x])])
def test_a_result_made_under_no_grad_cannot_be_differentiated(differentiate):
    x = Value(2.0)
    with no_grad():
        results = [x * x, x.exp(), dot([x], [x]), maximum(x, 0)]
    for y in results:
        with pytest.raises(ValueError, match="no_grad"):
            differentiate(y, x)
    (results[0] * 3).backward()  # it is still a leaf like any other
    assert (results[0].grad, x.grad) == (3, 0)


@pytest.mark.parametrize("use", [lambda v, n: v * n, lambda v, n: n - v, lambda v, n: v < n])
def test_a_whole_number_too_large_for_a_float(use):
    with pytest.raises(ValueError, match="fit in a float"):
        use(Value(1), 10**400)


def test_a_label_may_come_second():
    assert Value(1.0, "x").label == "x"


tenths = st.integers(-30, 30)


@given(st.lists(st.tuples(tenths, tenths), min_size=1, max_size=6), st.integers(-1, 1))
def test_a_sum_of_decimals_has_the_sign_that_it_has_on_paper(terms, hundredths):
    bias = hundredths - sum(w * x for w, x in terms)
    z = dot([w / 10 for w, _ in terms], [x / 10 for _, x in terms], bias / 100)
    assert z.data == pytest.approx(hundredths / 100, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("ws", "xs", "bias", "z"),
    [
        ([1], [-1e-300], 0, -1e-300),
        ([1, 1], [1, -1], -1e-18, -1e-18),
        ([1e16, 1, -1e16], [1, 1, 1], -0.5, 0.5),
        ([0.5], [1], -0.500000000000002, -2e-15),
        ([3], [1 / 3], -1, 0),
    ],
)
def test_a_small_sum_that_is_no_rounding_error_stays(ws, xs, bias, z):
    assert dot(ws, xs, bias).data == pytest.approx(z, rel=0.1, abs=0)
