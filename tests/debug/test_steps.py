import math
import random
import re
import sys
import warnings

import pytest

from micrograd_mlp import MLP, Layer, Value, define_op, dot, losses, maximum, minimum, no_grad
from micrograd_mlp.debug import Debugger
from micrograd_mlp.engine import ops
from micrograd_mlp.engine.functions import apply

UNARY = ["exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid", "relu", "step", "elu", "leaky_relu"]
BINARY = [Value.__add__, Value.__sub__, Value.__mul__, Value.__truediv__, Value.__pow__]


def random_graph(seed, size=12):
    """Shared nodes, kinks, infinities and nans included."""
    rng = random.Random(seed)
    values = [Value(rng.choice([0, 1, -2, rng.uniform(-2, 2)])) for _ in range(3)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        for _ in range(size):
            a, b, c = values[-1], rng.choice(values), rng.choice([*values, 2, -0.5])
            kind = rng.random()
            if kind < 0.35:
                values.append(getattr(a, rng.choice(UNARY))())
            elif kind < 0.9:
                values.append(rng.choice([*BINARY, maximum, minimum])(a, c))
            else:
                values.append(dot([a, b], [b, c], b))
    return values[-1]


def same(a, b):
    return a == b or (math.isnan(a) and math.isnan(b))


def local_of(y, x):
    return Debugger(y).run(until=lambda step: step.source is y and step.node is x).working["local"]


@pytest.fixture
def neuron():
    w1, x1, w2, x2, b = (
        Value(number, label=name)
        for name, number in {"w1": -3, "x1": 2, "w2": 1, "x2": 0, "b": 6.5}.items()
    )
    z = dot([w1, w2], [x1, x2], b)
    y = z.tanh()
    return Debugger(y)


def test_a_neuron_reads_as_on_a_blackboard(neuron):
    assert str(neuron.step()) == "z = w1·x1 + w2·x2 + b = -3·2 + 1·0 + 6.5 = 0.5"
    assert str(neuron.step()) == "y = tanh(z) = tanh(0.5) ≈ 0.4621"
    assert neuron.step().total == 1
    assert "∂y/∂z = 1 - y² = 1 - 0.4621² ≈ 0.7864" in str(neuron.step())
    step, slope = neuron.step(), 1 / math.cosh(0.5) ** 2
    assert (step.phase, step.node, step.source) == ("backward", neuron["w1"], neuron["z"])
    numbers = step.upstream, step.local, step.contribution, step.total
    assert numbers == pytest.approx((slope, 2, 2 * slope, 2 * slope))


def test_a_node_used_twice_collects_two_contributions():
    x = Value(3.0)
    h = 2 * x
    d = Debugger(h * h + h)
    into_h = [step for step in d.steps if step.phase == "backward" and step.node is h]
    assert [(step.contribution, step.total) for step in into_h] == [(1, 1), (6, 7), (6, 13)]
    assert "7 + 6 = 13  (contribution 3 of 3)" in str(into_h[-1])
    assert "use 2 of 2" in str(into_h[-1])


@pytest.mark.parametrize("seed", range(300))
def test_it_ends_on_the_very_gradients_of_backward_and_changes_nothing(seed):
    y = random_graph(seed)
    d = Debugger(y)
    values = [d[name] for name in d.names]
    before = repr(values)
    assert all(str(step) for step in d.steps)
    d.run()
    assert repr(values) == before
    y.backward()
    assert all(same(d.grad(value), value.grad) for value in values)


@pytest.mark.parametrize("seed", range(150))
def test_the_arithmetic_on_show_can_be_checked_by_hand(seed):
    functions = {**vars(ops.FLOATS), "__builtins__": {}}
    for step in Debugger(random_graph(seed, size=6)).steps:
        for line in [step.headline, *step.working.values()]:
            found = re.search(r"= ([^=≈]+) ([=≈]) (-?[\d.]+(e-?\d+)?)($|, since|  \()", line)
            if not found or re.search(r"v\d|out|nan|inf", found[1]):
                continue
            python = found[1].translate(str.maketrans({"·": "*", "²": "**2", "^": "**"}))
            try:
                by_hand = eval(python.replace("³", "**3"), functions)
            except ArithmeticError, ValueError:
                continue  # on the way through an infinity
            shown = float(found[3])
            assert by_hand == pytest.approx(shown, rel=3e-3), line
            assert (found[2] == "=") == math.isclose(by_hand, shown, rel_tol=1e-12), line


@pytest.mark.parametrize("activation", ["tanh", "relu", "elu", lambda z: z * z.sigmoid()])
def test_a_network_ends_on_the_gradients_of_backward(activation):
    net = MLP(2, [8, 4, 3], activation, "softmax", seed=1)
    loss = sum(losses.cross_entropy(net([0.3 * i, 1 - i]), i) for i in range(3))
    d = Debugger(loss)
    assert all(str(step) for step in d.steps)
    d.run()
    loss.backward()
    assert [d.grad(p) for p in net.parameters()] == [p.grad for p in net.parameters()]


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        (lambda x: x**2, 3, "2·x = 2·3 = 6"),
        (lambda x: x**3, -2, "3·x² = 3·(-2)² = 12"),
        (lambda x: 1 / x, 2, "-y / x = -0.5 / 2 = -0.25"),
        (Value.sigmoid, 0, "y·(1 - y) = 0.5·(1 - 0.5) = 0.25"),
        (Value.relu, -2, "0, since x ≤ 0 (-2 ≤ 0)"),
        (Value.leaky_relu, -2, "0.01, since x ≤ 0 (-2 ≤ 0)"),
        (Value.elu, -1, "exp(x) = exp(-1) ≈ 0.3679, since x ≤ 0 (-1 ≤ 0)"),
        (Value.tanh, 5, "1 - y² = 1 - 0.9999092² ≈ 0.0001816"),
        (lambda x: maximum(x, 1.00002), 1.00001, "0, since x < 1.00002 (1.00001 < 1.00002)"),
        (lambda x: losses.bce(x, 1), 0.5, "-1 / x = -1 / 0.5 = -2"),
        (lambda x: apply(ops.DETACH, x), 1, "0, since no gradient flows this way through detach"),
    ],
)
def test_formulas(function, at, expected):
    x = Value(at)
    y = function(x)
    assert local_of(y, x) == f"∂y/∂x = {expected}"


def test_a_users_op_gets_its_formula():
    softplus = define_op(
        "softplus", lambda m, x: m.log(1 + m.exp(x)), [lambda m, x, out: 1 - m.exp(-out)]
    )
    x = Value(0.0)
    y = softplus(x)
    d = Debugger(y)
    with no_grad():
        assert str(d.steps[0]) == "y = softplus(x) = softplus(0) ≈ 0.6931"
        assert "1 - exp(-y) = 1 - exp(-0.6931) ≈ 0.5" in str(d.steps[-1])


@pytest.mark.parametrize("rule", [lambda m, x, out: math.cos(x), lambda m, x, out: (x == 0) * 1.0])
def test_a_rule_that_works_only_on_floats_shows_its_number(rule):
    x = Value(0.0)
    y = define_op("mine", lambda m, x: m.sin(x), [rule])(x)
    assert local_of(y, x) == "∂y/∂x = 1"


def test_a_closed_gate_stops_infinity():
    x = Value(-1.0)
    d = Debugger(x.relu().sqrt())
    assert d.steps[-1].contribution == 0
    assert "a closed gate stops even inf" in str(d.steps[-1])


def test_it_uses_the_numbers_that_the_graph_was_computed_from():
    w = Value(3.0)
    y = w * w
    w.data, w.grad = 10, 99
    d = Debugger(y)
    d.run()
    assert (str(d.steps[0]), d.data(w), d.grad(w)) == ("y = w·w = 3·3 = 9", 3, 6)
    assert (w.data, w.grad) == (10, 99)


def test_labels_are_bracketed_and_harmless():
    y = Value(2.0, label="a+b") * Value(3.0, label="\x1b[2J")
    d = Debugger(y)
    assert str(d.steps[0]) == "y = (a+b)·\ufffd[2J = 2·3 = 6"
    assert "∂y/∂(a+b)" in str(d.steps[2])


def test_moving(neuron):
    assert (neuron.position, neuron.back(), neuron.data("z"), neuron.data("b")) == (
        0,
        None,
        None,
        6.5,
    )
    assert neuron.step() is neuron.back() is neuron.steps[0]
    assert neuron.run(until="z") is neuron.steps[0]
    assert neuron.run(until="backward").node is neuron.result
    assert neuron.grad("b") is None
    assert neuron.run(until=neuron["b"]).local == 1
    assert (neuron.done, neuron.step(), neuron.run(until="z")) == (True, None, None)
    neuron.back()
    assert neuron.grad("b") is None
    assert neuron.jump(2) is neuron.current is neuron.steps[1]


def test_breakpoints_and_watches(neuron):
    neuron.breakpoints.append("y")
    neuron.watch("w2")
    assert [neuron.run().node.label for _ in range(3)] == ["", "", "w2"]
    assert str(neuron).endswith("w2 = 1, ∂y/∂w2 = 0")
    assert neuron.run() is None and neuron.done


def test_running_to_the_first_number_that_is_not_finite():
    x = Value(0.0)
    d = Debugger(x.sqrt() + 1)
    step = d.run(until="not-finite")
    assert (step.node, step.total) == (x, math.inf)


def test_stepping_over_neurons_and_layers():
    net = MLP(2, [3, 1], lambda z: z * z.sigmoid(), "sigmoid", seed=0)
    d = Debugger(net([1, 2]))
    assert [d.name(step.node) for step in d.next()] == ["h1.z", "v1", "h1"]
    assert d.name(d.next("layer")[-1].node) == "h3"
    assert [d.name(step.node) for step in d.next("layer")] == ["y.z", "y"]
    assert [step.source for step in d.next()] == [None]
    assert len(d.next()) == 1 + 7
    assert len(d.next("node")) == 2
    d.next("layer")
    assert d.done and d.next() == []


def test_a_function_gives_names_and_lines():
    def squash(sum_):
        out = sum_.tanh()
        return out  # noqa: RET504

    def model():
        weight, inputs = Value(2.0), [Value(1.0), Value(3.0)]
        hidden = squash(weight * inputs[0]) + inputs[1]
        bent = squash(hidden)
        return bent * 2

    previous = sys.gettrace()
    d = Debugger(model)
    assert sys.gettrace() is previous
    forward = [(d.name(s.node), s.line.text) for s in d.steps if s.phase == "forward"]
    assert forward == [
        ("sum_", "hidden = squash(weight * inputs[0]) + inputs[1]"),
        ("out", "out = sum_.tanh()"),
        ("hidden", "hidden = squash(weight * inputs[0]) + inputs[1]"),
        ("bent", "out = sum_.tanh()"),
        ("out#2", "return bent * 2"),
    ]
    assert [d.name(leaf) for leaf in d.leaves] == ["weight", "inputs[0]", "inputs[1]"]
    assert re.search(r"test_steps.py:\d+  hidden = ", str(d.steps[-1]))


def test_a_failing_function_leaves_no_tracer():
    previous = sys.gettrace()
    with pytest.raises(ZeroDivisionError):
        Debugger(lambda: 1 / 0)
    assert sys.gettrace() is previous


def test_a_leaf_and_a_long_chain():
    x = Value(2.0)
    assert [step.total for step in Debugger(x).steps] == [1]
    d = Debugger(sum([x] * 20_000))
    d.run()
    assert d.grad(x) == d.why(x).total == d.why(x).count == 20_000


def test_mistakes(neuron):
    with no_grad():
        unrecorded = Value(1.0) * 2
    for mistake, words in [
        (lambda: Debugger(3.0), "needs one Value"),
        (lambda: Debugger(lambda: Layer(1, 2)([1])), "pick one"),
        (lambda: Debugger(MLP(2, [1])), "no arguments"),
        (lambda: Debugger(unrecorded), "no_grad"),
        (lambda: neuron.run(until="w3"), "w1"),
        (lambda: neuron.run(until=Value(1.0)), "not computed from"),
        (lambda: neuron.grad(3), "Value or its name"),
        (lambda: neuron.jump(99), "from 0 to 9"),
        (lambda: neuron.next("epoch"), "neuron or layer"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            mistake()
    assert neuron.position == 0
