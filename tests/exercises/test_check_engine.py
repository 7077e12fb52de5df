"""Right engines of many designs pass, and each planted fault is named, and no other."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from support import need

from micrograd_mlp import Value
from micrograd_mlp.exercises import check_engine

SOURCE = (Path(__file__).parent / "solutions" / "engine.py").read_text()
BACKWARD = SOURCE[SOURCE.index("        order, seen") : SOURCE.index("    def __pow__")]


def engine(*changes):
    source = SOURCE
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    exec(source, namespace := {})
    return namespace["Value"]


def with_backward(*lines):
    return BACKWARD, "".join(f"        {line}\n" for line in ("self.grad = 1.0", *lines))


class Paths:
    """No sorting and no closures: it follows every path, and only leaves get a gradient."""

    __slots__ = ("data", "edges", "grad")

    def __init__(self, data, edges=()):
        self.data, self.edges, self.grad = np.float32(data), edges, None

    def __add__(self, other):
        return Paths(self.data + other.data, [(self, 1), (other, 1)])

    def __mul__(self, other):
        return Paths(self.data * other.data, [(self, other.data), (other, self.data)])

    def sin(self):
        return Paths(math.sin(self.data), [(self, math.cos(self.data))])

    def tanh(self):
        raise NotImplementedError

    def backward(self, upstream=1.0):
        if not self.edges:
            self.grad = (self.grad or 0) + upstream
        for operand, slope in self.edges:
            operand.backward(upstream * slope)


class Dual:
    """Forward mode: every number carries its derivatives by all the leaves."""

    def __init__(self, data, slopes=None):
        self.data, self.grad, self.slopes = data, 0, slopes or {self: 1}

    def combine(self, data, other, mine, theirs):
        leaves = self.slopes | other.slopes
        slopes = {x: mine * self.slopes.get(x, 0) + theirs * other.slopes.get(x, 0) for x in leaves}
        return Dual(data, slopes)

    def __add__(self, other):
        return self.combine(self.data + other.data, other, 1, 1)

    def __mul__(self, other):
        return self.combine(self.data * other.data, other, other.data, self.data)

    def backward(self):
        for leaf, slope in self.slopes.items():
            leaf.grad = slope


@pytest.mark.parametrize("right", [Value, engine(), Paths, Dual])
def test_a_right_engine_passes(right):
    report = check_engine(right)
    assert report.passed and not report.affected, report


def test_micrograd_passes_and_what_it_lacks_is_listed():
    report = check_engine(need("micrograd.engine").Value)
    assert report.passed and {"a.tanh()", "a ** b", "2 ** a"} < set(report.missing)
    assert "2 / a" in report.right and "Missing" in str(report)
    assert not check_engine(Value).missing
    assert {"a + 2", "a.tanh()", "a - b"} < set(check_engine(Paths).missing)


@pytest.mark.filterwarnings("ignore:The .grad attribute")
def test_pytorch_passes(torch):
    report = check_engine(lambda x: torch.tensor(x, requires_grad=True))
    assert report.passed and not report.missing, report


TANH = ("(1 - out.data**2)", "(1 - out.data)")
RSUB = ("-self + other", "self - other")
MUL_ASSIGNS = ("factor.grad += ", "factor.grad = ")
DEPTH_FIRST = with_backward(
    "def go(v): v._backward(); [go(p) for p in v._prev]",
    "go(self)",
)
BREADTH_FIRST = with_backward(
    "queue = [self]",
    "for v in queue: v._backward(); queue += [p for p in set(v._prev) if p not in queue]",
)
FAULTS = [
    (TANH, "derivative", "tanh"),
    (("(1 - out.data**2)", "1.001 * (1 - out.data**2)"), "derivative", "tanh"),
    (("(self.data > 0) *", "1 *"), "derivative", "relu"),
    (("(exponent - 1)", "exponent"), "derivative", "__pow__"),
    (("exponent * self.data ** (exponent - 1)", "2 * self.data"), "derivative", "__pow__"),
    (("+= factor.data *", "+= self.data *"), "derivative", "__mul__"),
    (("other.grad += 1.0", "other.grad -= 1.0"), "derivative", "__add__"),
    (("out.data * out.grad", "out.data"), "upstream", "exp"),
    (("factor.data * out.grad", "factor.data"), "upstream", "__mul__"),
    (("other.grad += 1.0 * out.grad", "other.grad += 1.0"), "upstream", "__add__"),
    (("(self.data > 0) * out.grad", "max(0, (self.data > 0) * out.grad)"), "upstream", "relu"),
    (MUL_ASSIGNS, "overwrites", "__mul__"),
    (("self.grad += 1.0", "self.grad = 1.0"), "overwrites", "__add__"),
    (("self.grad += (1 -", "self.grad = (1 -"), "overwrites", "tanh"),
    (("self.grad += out.data * out.grad", "pass"), "nothing-passed", "exp"),
    (("visit(operand)", "operand.backward()"), "order", "backward"),
    (RSUB, "reflected", "__rsub__"),
    (("self**-1 * other", "self / other"), "reflected", "__rtruediv__"),
    (("self + -other", "self + other"), "value", "__sub__"),
    (("return self * -1", "self.data *= -1; return self"), "changes-operand", "__neg__"),
    (('(self,), "exp"', '(), "exp"'), "unlinked", "exp"),
    (("(self, factor), ", "(self,), "), "unlinked", "__mul__"),
    (("self.grad = 1.0\n", "pass\n"), "no-start", "backward"),
    (("self.grad = 0.0", "self.grad = 1.0"), "first-gradient", "backward"),
    (("reversed(order)", "order"), "stops-short", "backward"),
    (with_backward("self._backward()"), "stops-short", "backward"),
    (DEPTH_FIRST, "order", "backward"),
    (BREADTH_FIRST, "order", "backward"),
    (("if node not in seen", "if True"), "order", "backward"),
    (
        (
            "seen:\n                seen.add(node)",
            "seen and node.data not in seen:\n                seen.add(node.data)",
        ),
        "equal-numbers",
        "backward",
    ),
    (("visit(operand)", "visit(node._prev)"), "crash", "backward"),
    (("math.tanh(self.data)", "math.tanh(self)"), "crash", "tanh"),
]


@pytest.mark.parametrize(("change", "slip", "method"), FAULTS)
def test_a_fault_is_named_and_no_other(change, slip, method):
    report = check_engine(engine(change))
    assert not report.passed
    assert [(fault.slip, fault.method) for fault in report.faults] == [(slip, method)], report
    assert len(report.faults[0].case.lines) <= 3


def test_faults_that_have_nothing_to_do_with_each_other_are_all_named():
    report = check_engine(engine(TANH, RSUB, MUL_ASSIGNS, DEPTH_FIRST))
    assert {f.slip for f in report.faults} == {"derivative", "reflected", "overwrites", "order"}


def test_every_small_change_to_a_right_engine_is_caught():
    swaps = [
        ("+=", "="),
        ("+=", "-="),
        (" * ", " + "),
        (" + ", " - "),
        (" * out.grad", ""),
        ("1", "2"),
    ]
    mutants = [
        SOURCE[: found.start()] + new + SOURCE[found.end() :]
        for old, new in swaps
        for found in re.finditer(re.escape(old), SOURCE)
    ]
    assert len(mutants) >= 50
    for mutant in mutants:
        report = check_engine(engine((SOURCE, mutant)))
        assert len(report.faults) == 1, (
            f"{set(mutant.splitlines()) - set(SOURCE.splitlines())} {report}"
        )


def test_one_slip_in_every_operation_is_told_once():
    text = str(check_engine(engine(("+=", "="))))
    assert "has 1 fault" in text and "The same slip is in: __mul__, __pow__, exp, relu" in text


def test_the_report_shows_code_that_gives_its_numbers():
    wrong = engine(("self.grad += factor", "self.grad = factor"), MUL_ASSIGNS)
    text = str(check_engine(wrong))
    assert "expected a.grad = 6, but got 3" in text and "= for +=" in text
    code = [line.strip() for line in text.splitlines() if line.startswith(" " * 7)]
    assert code == ["a = Value(3.0)", "y = a * a", "y.backward()"]
    exec("\n".join(code), namespace := {"Value": wrong})
    assert namespace["a"].grad == 3


def test_the_picture_marks_the_first_wrong_gradient():
    report = check_engine(engine(("out.data * out.grad", "out.data")))
    assert f"should be {10 * math.exp(0.5):.4g}" in report.draw().svg
    assert "should be" in check_engine(engine(RSUB)).draw().svg
    with pytest.raises(ValueError, match="nothing to mark"):
        check_engine(Value).draw()


@pytest.mark.parametrize(
    "hopeless", [object, float, dict, type("Bare", (), {"data": 3, "__init__": lambda *_: None})]
)
def test_a_class_that_is_no_engine_does_not_pass(hopeless):
    assert not check_engine(hopeless).passed


def test_an_instance_is_refused():
    with pytest.raises(TypeError, match="the class itself"):
        check_engine(Value(1))
