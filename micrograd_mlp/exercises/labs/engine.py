"""Marks the lab "engine", with the experiments of `check_engine`."""

from types import ModuleType

from ..engine_check.cases import Backward, backward_by_hand, own_backward
from ..engine_check.inspection import Inspection
from ..engine_check.operations import OPERATIONS
from .expecting import Wrong, expect

_BASIC = ("a + b", "a * b", "a + 2", "a * 2")
_POWERS = ("a ** 2", "a ** 3", "a ** -1", "a ** 0.5")


def multiplying(student: ModuleType) -> None:
    """Multiplying"""
    try:
        _inspect(student, backward=backward_by_hand)
    except Wrong as wrong:
        note = "Your backward() is part 2. Here, check sets y.grad = 1 and calls each _backward()."
        raise Wrong(f"{wrong}\n{note}") from None


def backward(student: ModuleType) -> None:
    """The backward pass"""
    _inspect(student)
    a, b = student.Value(3.0), student.Value(5.0)
    for _ in range(2):  # as a training loop does
        a.grad = b.grad = 0.0
        (a * b).backward()
    expect(
        "With a = 3 and b = 5: a.grad after (a * b).backward(), a.grad = 0, and the same again",
        a.grad,
        5,
        "backward() remembers nodes from an earlier call. A list or a set that is a default "
        "argument, or lies outside the function, is made only once.",
    )


def powers(student: ModuleType) -> None:
    """Powers"""
    _inspect(student, *_POWERS)


def functions(student: ModuleType) -> None:
    """exp, tanh and relu"""
    _inspect(student, "a.exp()", "a.tanh()", "a.relu()")


def the_rest(student: ModuleType) -> None:
    """The rest of arithmetic"""
    forms = ("-a", "a - b", "a - 2", "a / b", "a / 2", "2 + a", "2 * a", "2 - a", "2 / a")
    _inspect(student, *forms, *_POWERS)


PARTS = (multiplying, backward, powers, functions, the_rest)


def _inspect(student: ModuleType, *forms: str, backward: Backward = own_backward) -> None:
    operations = [each for each in OPERATIONS if each.form in (*_BASIC, *forms)]
    by_form = {operation.form: operation for operation in operations}
    for form in forms or _BASIC:  # here nothing may be missing, so let the first gap raise
        by_form[form].alone()[0].build(student.Value)
    backward(list(operations[0].alone()[0].build(student.Value).values()))
    report = Inspection(student.Value, backward).run(operations)
    if report.faults:
        raise Wrong(str(report.faults[0]))
    if report.missing:
        raise Wrong(f"{report.missing[0]} should give a Value whose .data is a plain number.")
