"""Testing a student's own autograd engine against ours."""

from collections.abc import Callable

from ...engine.checks import describe
from .inspection import Inspection
from .operations import OPERATIONS
from .report import Fault, Report

__all__ = ["Fault", "Report", "check_engine"]


def check_engine(engine: Callable[[float], object]) -> Report:
    """Test a class in micrograd's style: one with `.data`, `.grad`, arithmetic and `.backward()`.

    Only results and the gradients of leaves are compared, so it may work in any way inside.
    An operation that it lacks is listed as missing, and is no failure.

    >>> from micrograd_mlp import Value
    >>> check_engine(Value).passed
    True
    """
    if not callable(engine):
        raise TypeError(
            f"check_engine takes the class itself, as in check_engine(Value), "
            f"but got {describe(engine)}"
        )
    return Inspection(engine).run(OPERATIONS)
