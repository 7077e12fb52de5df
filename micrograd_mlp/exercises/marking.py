"""Deciding whether a typed answer is right."""

import math
import re
from decimal import Decimal
from typing import Any

from ..debug import Step
from ..engine.ops import FLOATS
from ..graph.text import number

_DECIMAL = r"[-+]?(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:e[-+]?\d{1,2})?"


def right_answers(step: Step) -> list[float]:
    """The exact number, and then what careful work from the rounded numbers on show gives."""
    node: Any = step.at
    shown = [_as_shown(x) for x in (*node.held, node.out)]
    if step.phase == "forward":
        return [node.out, node.op.forward(*shown[:-1])]
    local, upstream = node.op.slope(FLOATS, step.operand, shown) or 0.0, _as_shown(step.upstream)
    slopes = (local, _as_shown(local), step.local, _as_shown(step.local))
    return [step.contribution, *(upstream * slope for slope in slopes)]


def is_right(typed: str, answers: list[float]) -> bool:
    """Whether this is one of `answers` as a fraction, or rounded to two digits or more.

    >>> [is_right(typed, [0.4621]) for typed in ("0.46", "0.462", "0.5", "0.47")]
    [True, True, False, False]
    """
    text = re.sub(r"\s*([-+/])\s*", r"\1", typed.strip().lower().replace("−", "-"))
    found = re.fullmatch(rf"({_DECIMAL})(?:/({_DECIMAL}))?", text)
    if not found or (found[2] and not float(found[2])):
        raise ValueError("Type a number such as -0.25, or a fraction such as 3/4.")
    given = float(found[1]) / float(found[2] or 1)
    if any(math.isclose(given, answer, rel_tol=1e-3 if found[2] else 1e-9) for answer in answers):
        return True
    _, digits, exponent = Decimal(found[1]).as_tuple()
    places = -int(exponent)
    has_two_digits = (
        len(digits) >= 2 or places >= 2 or math.isclose(given, answers[0], rel_tol=0.01)
    )
    is_precise_enough = not found[2] and given != 0 and has_two_digits
    slack = 0.5 * 10.0**-places * (1 + 1e-9)
    return is_precise_enough and min(answers) - slack <= given <= max(answers) + slack


def _as_shown(x: float) -> float:
    return float(number(x))
