"""Sums over a batch's rows, and weighted sums that have to round as on plain Values.

In a sum over rows, each lane sums its own rows. The lanes are added when the batch is complete.
"""

import math
from typing import Any

from ....engine.ops import ROUNDING
from ...ir.program import Instruction
from ...ir.rounding import rounding_error
from .code import Register, Variable, Whole
from .frame import Frame, totals
from .primitives import multiply_add


class LaneSum:
    """One element of a `sum_rows`, or of an `outer` that is too narrow for tiles."""

    def __init__(self, frame: Frame, line: Instruction, elements: list[Whole]) -> None:
        """`elements` says which element of each operand goes into it."""
        self._frame, self._factors = frame, list(zip(line.operands, elements, strict=True))
        place = elements[0] * line.operands[1].width + elements[1] if elements[1:] else elements[0]
        self._line, self._offset = line, place * frame.lanes
        self.total = Variable(frame.code.literal("double", frame.lanes, -0.0))

    def add(self, at_hand: dict[Instruction, Register], row: Whole, real: Register | None) -> None:
        """One vector of rows, or its `real` lanes. What is not at hand is read."""
        frame = self._frame
        first, *second = (
            at_hand.get(line) or frame.read(line, element, row, frame.lanes)
            for line, element in self._factors
        )
        before = self.total.get()
        after = multiply_add(first, second[0], before) if second else before + first
        self.total.set(frame.code.select(real, after, before) if real else after)

    def keep(self) -> None:
        """Add it to what the earlier blocks gave."""
        frame, cell = self._frame, self._offset + _lane_sums(self._frame, self._line)
        earlier = frame.code.select(frame.rows_before > 0, frame.load(cell, frame.lanes), -0.0)
        frame.store(cell, self.total.get() + earlier)


def sums_for(frame: Frame, line: Instruction, width: int, element: Whole) -> list[LaneSum]:
    """Those of `line` that use one element of its operand of this width."""
    if line.kind == "sum_rows":
        return [LaneSum(frame, line, [element])]
    way = 1 if line.operands[0].width == width else -1
    return [LaneSum(frame, line, [element, other][::way]) for other in range(line.width // width)]


def sum_over_rows(frame: Frame, line: Instruction) -> None:
    """In a loop of its own."""
    inner = line.operands[-1].width
    for start, count in frame.code.pieces(line.width, frame.lanes):
        places = [[(start + i) // inner, (start + i) % inner] for i in range(count)]
        sums = [LaneSum(frame, line, place[-len(line.operands) :]) for place in places]
        for row, real in frame.vectors_to_sum():
            for total in sums:
                total.add({}, row, real)
        if frame.has_one_vector:
            frame.write(line, start, 0, totals([total.total.get() for total in sums]))
        else:
            for total in sums:
                total.keep()


def add_lanes(frame: Frame, line: Instruction) -> None:
    """When the last block is done."""
    lanes, first = frame.lanes, _lane_sums(frame, line)
    for start, count in frame.code.pieces(line.width, lanes):
        vectors = [frame.load((start + i) * lanes + first, lanes) for i in range(count)]
        frame.write(line, start, 0, totals(vectors))


def _lane_sums(frame: Frame, line: Instruction) -> int:
    """The first cell of those that hold a vector for each element, from block to block."""
    return frame.layout.cells_for((line, "lanes"), line.width * frame.lanes)


def sum_in_order(frame: Frame, line: Instruction) -> None:
    """`W x + b`, rounded just as `ops.weighted_sum` rounds it."""
    code, lanes, (weights, inputs, bias) = frame.code, frame.lanes, line.operands
    for i in code.loop(0, line.width):
        for row in frame.vectors():
            total = Variable(frame.read(bias, i, row, lanes))
            error = Variable(code.literal("double", lanes, 0.0))
            size = Variable(code.select(_has_fraction(total.get()), abs(total.get()), 0.0))
            for k in code.loop(0, inputs.width):
                w = frame.read(weights, i * inputs.width + k, row, lanes)
                x = frame.read(inputs, k, row, lanes)
                before, term = total.get(), w * x
                total.set(after := before + term)
                error.set(error.get() + rounding_error(before, term, after))
                is_rounded = _has_fraction(w) | _has_fraction(x)
                size.set(size.get() + code.select(is_rounded, abs(term), 0.0))
            z = total.get() + code.select(abs(error.get()) < math.inf, error.get(), 0.0)
            cancels = (abs(z) <= size.get() * ROUNDING) & (size.get() < math.inf)
            frame.write(line, i, row, code.select(cancels, 0.0, z))


def _has_fraction(x: Register) -> Any:
    return x.differs(x.code.intrinsic("floor", x))
