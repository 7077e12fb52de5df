"""The `m` that writes instructions: a rule, called on `Symbol`s, compiles itself."""

from functools import partial
from typing import Any, NoReturn, Self

from ...engine import ops
from ...engine.checks import as_float
from ...engine.op import Op
from ...engine.operators import Operators, both_ways
from .program import Instruction
from .shapes import constant

COMPARISONS = (ops.GREATER, ops.GREATER_EQUAL, ops.LESS, ops.LESS_EQUAL, ops.EQUAL, ops.NOT_EQUAL)

SWITCHED_OFF = constant(0.0)
"""An optimizer's setting of 0. Unlike any other 0, it makes a product 0 unseen."""


def apply(op: Op, *operands: Instruction) -> Instruction:
    """The instructions for `op`, in primitives, and without those that would change nothing."""
    if op.definition is not None:
        return instruction_of(op.definition(SYMBOLS, *map(Symbol, operands)))
    if simpler := _simplified(op, *operands):
        return simpler
    numbers = [operand.number for operand in operands if operand.number is not None]
    if len(numbers) == len(operands):
        return constant(op.forward(*numbers))
    return elementwise(op, *operands)


def elementwise(op: Op, *operands: Instruction) -> Instruction:
    """One instruction for `op`, as it stands."""
    width = max(operand.width for operand in operands)
    return Instruction("apply", operands, width, any(x.per_row for x in operands), op)


def _simplified(op: Op, *operands: Instruction) -> Instruction | None:
    if op is ops.WHERE:
        return _simplified_choice(*operands)
    a, b = operands[0], operands[-1]
    if op in (ops.ADD, ops.MUL) and SWITCHED_OFF in operands:
        return SWITCHED_OFF if op is ops.MUL else b if a is SWITCHED_OFF else a
    if op is ops.MUL and a.number == 1:
        return b
    if op in (ops.MUL, ops.DIV, ops.POW) and b.number == 1:
        return a
    if op is ops.POW and b.number in (2, 3, 4):
        return apply(ops.MUL, apply(ops.POW, a, constant(b.number - 1)), a)
    return None


def _simplified_choice(test: Instruction, a: Instruction, b: Instruction) -> Instruction | None:
    if test.number is not None:
        return a if test.number else b
    if test.detail is not ops.WHERE:
        return None
    # A gate's slope is itself a choice between 0 and 1: make that choice once.
    inner, *slopes = test.operands
    if [slope.number for slope in slopes] not in ([0, 1], [1, 0]):
        return None
    if a.detail is ops.MUL and a.operands[1] is test:
        a = a.operands[0]
    return apply(ops.WHERE, inner, *((a, b) if slopes[0].number else (b, a)))


def instruction_of(operand: Any) -> Instruction:
    """What a formula gave: a `Symbol`, or a plain number."""
    if isinstance(operand, Symbol):
        return operand.instruction
    return constant(as_float(operand, "a number in a formula"))


class Symbol(Operators):
    """Stands for the numbers that an instruction will give."""

    __array_ufunc__ = None  # so that a NumPy number on the left leaves the operator to us

    def __init__(self, instruction: Instruction) -> None:
        self.instruction = instruction

    @classmethod
    def apply(cls, op: Op, *operands: Any) -> Self:
        return cls(apply(op, *map(instruction_of, operands)))

    __gt__, __lt__ = both_ways(ops.GREATER)
    __ge__, __le__ = both_ways(ops.GREATER_EQUAL)
    __eq__, __ne__ = (both_ways(op)[0] for op in (ops.EQUAL, ops.NOT_EQUAL))

    def __bool__(self) -> NoReturn:
        raise TypeError("it decides with `if`, `max` or `min`, where it should use m.where")

    def __float__(self) -> NoReturn:
        raise TypeError("it needs a plain number, as math.exp(x) does, where m.exp(x) would not")


SYMBOLS = ops.Namespace(lambda op: partial(Symbol.apply, op))
