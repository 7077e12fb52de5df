"""The code for each kind of instruction, one stage of a program at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from ..program import ROW_SUMS, Instruction, Program, Stage
from .code import Register, Variable, Whole
from .frame import Frame
from .primitives import PRIMITIVES
from .products import is_tiled, multiply, put_rows_first, sum_in_order, sum_over_rows
from .threads import is_worth_sharing, share

_ELEMENTWISE = ("apply", "spread")
_WRITTEN_IN_PLACE = 16  # weights; a larger product is a function of its own


def write_stage(frame: Frame, program: Program, stage: Stage) -> None:
    """Neighbours of one shape that work element by element share a loop, and stay in registers."""
    tiled = [line for line in program.of_kind("outer") if is_tiled(line, frame.lanes)]
    needed_rows_first = {line.operands[1] for line in tiled}
    for fused, run in groupby(
        [line for line in program.instructions if line.stage is stage],
        lambda line: line.kind in _ELEMENTWISE and (line.width, line.per_row),
    ):
        lines = list(run)
        if fused:
            _elementwise(frame, program, lines)
        for line in lines:
            if line.operands and not (fused or line.is_slice):
                _instruction(frame, line)
            if line in needed_rows_first:
                put_rows_first(frame, line)


def _elementwise(frame: Frame, program: Program, lines: list[Instruction]) -> None:
    inside, ends = set(lines), program.ends
    kept = [line for line in lines if line in ends or not inside.issuperset(program.users[line])]
    for element, row, lanes in _everywhere(frame, lines[0]):
        read = partial(frame.read, element=element, row=row, lanes=lanes)
        values = compute(lines, read if lines[0].per_row else along(frame, element, lanes))
        for line in kept:
            frame.write(line, element, row, values[line])


def _everywhere(frame: Frame, line: Instruction) -> Iterator[tuple[Whole, Whole, int]]:
    if line.per_row:
        for element in frame.code.loop(0, line.width):
            yield from ((element, row, frame.lanes) for row in frame.vectors())
    else:
        for element, lanes in frame.code.pieces(line.width, frame.lanes):
            yield element, 0, lanes


def along(frame: Frame, element: Whole, lanes: int) -> Callable[[Instruction], Register]:
    """Reads shared numbers with neighbouring elements in the lanes."""

    def read(line: Instruction) -> Register:
        if line.width == 1:
            return frame.read(line, 0, 0, lanes)
        return frame.load(frame.cell(line, element), lanes)

    return read


def compute(
    lines: Sequence[Instruction], read: Callable[[Instruction], Register]
) -> dict[Instruction, Register]:
    """One vector of each of these elementwise instructions."""
    values: dict[Instruction, Register] = {}
    for line in lines:
        operands = [values.get(operand) or read(operand) for operand in line.operands]
        values[line] = operands[0] if line.kind == "spread" else PRIMITIVES[line.detail](*operands)
    return values


def _instruction(frame: Frame, line: Instruction) -> None:
    if is_tiled(line, frame.lanes):
        if line.multiplications <= _WRITTEN_IN_PLACE:
            multiply(frame, line)
        else:
            work = line.multiplications * frame.layout.plan.block_rows
            share(frame, partial(multiply, line=line), is_worth_sharing(work))
    elif line.kind in ROW_SUMS:
        sum_over_rows(frame, line)
    else:
        _OTHERS[line.kind](frame, line)


def _index(frame: Frame, indices: Sequence[int], position: Whole) -> Whole:
    if isinstance(position, int):
        return indices[position]
    if isinstance(indices, range):
        return position + indices.start
    return frame.load(position + frame.layout.table(indices), 0)


def _take(frame: Frame, line: Instruction) -> None:
    for i in frame.code.loop(0, line.width):
        source = _index(frame, line.detail, i)
        for row, lanes in frame.across(line):
            frame.write(line, i, row, frame.read(line.operands[0], source, row, lanes))


def _scatter(frame: Frame, line: Instruction) -> None:
    (operand,) = line.operands
    for element, row, lanes in _everywhere(frame, line):
        frame.write(line, element, row, frame.code.literal("double", lanes, 0.0))
    for i in frame.code.loop(0, operand.width):
        target = _index(frame, line.detail, i)
        for row, lanes in frame.across(line):
            total = frame.read(line, target, row, lanes) + frame.read(operand, i, row, lanes)
            frame.write(line, target, row, total)


def _join(frame: Frame, line: Instruction) -> None:
    start = 0
    for part in line.operands:
        for element, row, lanes in _everywhere(frame, part):
            frame.write(
                line, element + start, row, frame.load(frame.cell(part, element, row), lanes)
            )
        start += part.width


def _fold(frame: Frame, line: Instruction) -> None:
    (operand,) = line.operands
    for i in frame.code.loop(0, line.width):
        for row, lanes in frame.across(line):
            total = Variable(frame.read(operand, i, row, lanes))
            for start in frame.code.loop(line.width, operand.width, line.width):
                term = frame.read(operand, start + i, row, lanes)
                total.set(PRIMITIVES[line.detail](total.get(), term))
            frame.write(line, i, row, total.get())


_OTHERS: dict[str, Callable[[Frame, Instruction], Any]] = {
    "take": _take,
    "scatter": _scatter,
    "join": _join,
    "fold": _fold,
    "matmul": sum_in_order,
}
