"""Comparing what a student's function gave with what it should, and choosing a hint."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...graph.text import number, printable


class Wrong(Exception):
    """A part of a lab is not right yet. The message is for the student."""


def require(is_so: object, finding: str, hint: str) -> None:
    if not is_so:
        raise Wrong(f"{finding}\n{textwrap.fill(f'Hint: {hint}', 88)}")


def expect(
    what: str, got: object, right: Any, hint: str, slips: Mapping[str, object] | None = None
) -> None:
    """`slips` holds a better hint for each well-known mistake, with what that mistake gives."""
    if matches(got, right):
        return
    if got is None:
        hint = "A function gives None when it reaches no return."
    hint = next((better for better, wrong in (slips or {}).items() if matches(got, wrong)), hint)
    if isinstance(got, np.ndarray) and got.shape != np.shape(right):
        require(False, f"{what} has the shape {got.shape}, not {np.shape(right)}.", hint)
    require(False, f"{what}\n    is        {_show(got)}\n    expected  {_show(right)}", hint)


def matches(got: Any, right: Any) -> bool:
    """Whether these hold the same numbers in the same shape, be they lists, tuples or arrays."""
    got, right = _plain(got), _plain(right)
    if isinstance(right, list):
        is_as_long = isinstance(got, list) and len(got) == len(right)
        return is_as_long and all(map(matches, got, right, strict=True))
    return isinstance(got, int | float) and bool(np.isclose(got, right, rtol=1e-6, atol=1e-9))


def _plain(thing: object) -> object:
    if hasattr(thing, "backward"):  # a Value: ours, or the student's own
        return getattr(thing, "data", None)
    match thing:
        case np.ndarray() | np.generic():
            return thing.tolist()
        case tuple():
            return list(thing)
    return thing


def _show(thing: object) -> str:
    match _plain(thing):
        case float(x):
            return number(x, 6)
        case list(items):
            return printable(f"[{', '.join(map(_show, items[:40]))}]", limit=200)
        case other:
            return printable(repr(other), limit=200)
