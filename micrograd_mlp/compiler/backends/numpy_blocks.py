"""Giving a program's instructions their arrays, which are used again as soon as they are free."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.ops import WHERE
from ...tables import Array
from ..ir.program import Instruction, Phase, Program
from ..ir.symbols import COMPARISONS
from .machine import Order
from .numpy_calls import Call, calls_for, new_array

_WORTH_NO_COPY = 2**15  # numbers


class Block:
    """The arrays and the calls for one number of rows."""

    def __init__(self, program: Program, arrays: dict[Instruction, Array], rows: int) -> None:
        self._inputs = [(i.detail, np.empty((rows, i.width))) for i in program.of_kind("input")]
        for line, (_, array) in zip(program.of_kind("input"), self._inputs, strict=True):
            arrays[line] = array.T
        self._prepare = bind(program, Phase.DATA, arrays, rows)
        self.work = bind(program, Phase.ROWS, arrays, rows)
        self.arrays = arrays
        is_large = sum(array.size for _, array in self._inputs) > _WORTH_NO_COPY
        self._first_layer = _sole_reader(program) if is_large else None

    def work_on(self, tables: Sequence[Array], rows: slice) -> list[Call]:
        """Fill it, and give the calls. A first layer reads many inputs right where they lie."""
        if self._first_layer is None:
            self.fill(tables, rows)
            return self.work
        weights, _, bias = (self.arrays[operand] for operand in self._first_layer.operands)
        operands, out = [weights, tables[0][rows].T, bias], self.arrays[self._first_layer]
        calls = calls_for(self._first_layer, operands, out)
        return calls + self.work[len(calls) :]

    def fill(self, tables: Sequence[Array], rows: slice | Order) -> None:
        for number, array in self._inputs:
            if isinstance(rows, slice):
                array[:] = tables[number][rows]
            else:
                tables[number].take(rows, 0, array, "clip")
        run(self._prepare)


def _sole_reader(program: Program) -> Instruction | None:
    """The matrix product that comes first, if nothing else reads the rows."""
    inputs, work = (
        program.of_kind("input"),
        program.work_in(Phase.DATA) + program.work_in(Phase.ROWS),
    )
    if len(inputs) != 1 or inputs[0].detail or program.users[inputs[0]] != work[:1]:
        return None
    is_product = work and work[0].kind == "matmul" and not work[0].is_in_order
    return work[0] if is_product and work[0].phase is Phase.ROWS else None


def bind(
    program: Program, phase: Phase, arrays: dict[Instruction, Any], rows: int = 1
) -> list[Call]:
    """The calls of one phase."""
    return calls_of(place(program, phase, arrays, rows), arrays)


def place(
    program: Program, phase: Phase, arrays: dict[Instruction, Any], rows: int = 1
) -> list[Instruction]:
    """Give each instruction of a phase an array, unless it has one, and list those that compute."""
    computing = []
    ends = set(program.ends)
    spare: dict[Any, list[Array]] = defaultdict(list)  # an array used again is still in the cache
    last_read_by: dict[Instruction, list[Array]] = defaultdict(list)
    for line in program.work_in(phase):
        users = program.users[line]
        if line.is_slice and line not in arrays:
            arrays[line] = arrays[line.operands[0]][line.detail.start : line.detail.stop]
            continue
        finished = last_read_by.pop(line, [])
        while finished and line.kind == "apply":  # it can work in place
            spare[_form(finished[-1])].append(finished.pop())
        if line not in arrays:
            is_test = line.detail in COMPARISONS and line not in ends and _only_tested(line, users)
            form = (line.width, rows if line.per_row else 1), bool if is_test else float
            arrays[line] = spare[form].pop() if spare[form] else new_array(*form)
            is_passing = all(user.phase is phase and not user.is_slice for user in users)
            if is_passing and line not in ends and arrays[line].size > 1:
                last_read_by[max(users, key=lambda user: user.serial)].append(arrays[line])
        computing.append(line)
        for array in finished:
            spare[_form(array)].append(array)
    return computing


def calls_of(lines: list[Instruction], arrays: dict[Instruction, Array]) -> list[Call]:
    each = (calls_for(line, [arrays[x] for x in line.operands], arrays[line]) for line in lines)
    return [call for calls in each for call in calls]


def _form(array: Array) -> tuple[tuple[int, ...], type]:
    return array.shape, bool if array.dtype == bool else float


def _only_tested(line: Instruction, users: list[Instruction]) -> bool:
    return all(user.detail is WHERE and line not in user.operands[1:] for user in users)


def run(calls: list[Call]) -> None:
    for call in calls:
        call()
