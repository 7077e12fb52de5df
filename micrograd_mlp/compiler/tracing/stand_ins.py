"""What a traced function gets in place of a row's numbers.

`==`, sets and dicts go by a float's number but by a Value's identity, and never complain. These do.
"""

import sys
from types import FrameType
from typing import Any, Self

from ...engine import Value
from ...engine.op import Op
from ...engine.operators import Operators
from ..fallback import TraceError


class IdentityError(TraceError):
    """A row's Values were used as if equal numbers made them equal. No backend can mend that."""


def is_called_by(frame: FrameType, package: str) -> bool:
    """Whether the function that runs in `frame` was called from that package or module."""
    return bool(frame.f_back and frame.f_back.f_globals.get("__name__", "").startswith(package))


def refuse_identity(frame: FrameType) -> None:
    """Unless the `==` or `hash` that runs in `frame` was called by us, who mean identity."""
    if not is_called_by(frame, "micrograd_mlp."):
        raise IdentityError(
            "it compares Values with ==, or looks one up, but a Value equals no other, whatever "
            "their numbers: use .data, as in row[0].data == row[1].data"
        )


class InputValue(Value):
    """A number of the row."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Value):
            refuse_identity(sys._getframe())
            return self is other
        return super().__eq__(other)

    def __hash__(self) -> int:
        refuse_identity(sys._getframe())  # noqa: SLF001
        return id(self)


class WatchedFloat(Operators, float):  # type: ignore[misc]
    """For a function that is written for floats: it notices a look-up of what is computed, too."""

    @classmethod
    def apply(cls, op: Op, *operands: Any) -> Self:
        if not all(isinstance(operand, (int, float)) for operand in operands):
            return NotImplemented  # type: ignore[no-any-return]
        return cls(op.forward(*map(float, operands)))

    def __hash__(self) -> int:
        raise TraceError("it looks up one of its inputs")
