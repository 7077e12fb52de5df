"""Python's arithmetic operators, for the other kinds of number that a rule can be called on."""

from collections.abc import Callable
from typing import Any, Self

from . import ops
from .op import Op


def both_ways(op: Op) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    """The methods for `self op other` and for `other op self`."""
    return lambda a, b: a.apply(op, a, b), lambda b, a: b.apply(op, a, b)


class Operators:
    """A subclass says once, in `apply`, what an op does to its kind of number."""

    __slots__ = ()

    @classmethod
    def apply(cls, op: Op, *operands: Any) -> Self:
        """`op` on these operands, some of which may be plain numbers."""
        raise NotImplementedError

    __add__, __radd__ = both_ways(ops.ADD)
    __sub__, __rsub__ = both_ways(ops.SUB)
    __mul__, __rmul__ = both_ways(ops.MUL)
    __truediv__, __rtruediv__ = both_ways(ops.DIV)
    __pow__, __rpow__ = both_ways(ops.POW)

    def __neg__(self) -> Self:
        return self.apply(ops.NEG, self)

    def __abs__(self) -> Self:
        return self.apply(ops.ABS, self)
