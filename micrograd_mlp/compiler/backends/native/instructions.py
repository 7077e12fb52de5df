"""The code for each kind of instruction, one phase of a program at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import filterfalse, product, repeat
from typing import Any

from ...ir.program import ROW_SUMS, Instruction, Phase, Program
from .code import Register, Variable, Whole
from .frame import Frame, joined
from .primitives import LONG_CHAINS, apply_primitive
from .products import (
    is_shallow,
    is_tiled,
    multiply,
    one_element,
    put_rows_first,
    takes_odd_rows_apart,
)
from .sums import sum_in_order, sum_over_rows, sums_for
from .threads import WEIGHTS_WORTH_SHARING, as_function

_LONGEST_LOOP = 40  # instructions; more would run out of registers, and be slow to compile
_MOST_RIDING = 3  # sums over rows for each element, that a loop computes on its way
_WRITTEN_IN_PLACE = 16  # weights; a larger product is a function of its own


def write_phase(frame: Frame, program: Program, phase: Phase) -> None:
    """Neighbours of one shape that work element by element share a loop, and stay in registers."""
    needed_rows_first = {
        line.operands[1]
        for line in program.of_kind("outer", "matmul")
        if takes_odd_rows_apart(line, frame.layout.sizes)
        or (line.kind == "outer" and is_tiled(line, frame.lanes))
    }
    done: set[Instruction] = set()
    for lines, sums in _loops([line for line in program.instructions if line.phase is phase]):
        done.update(lines)
        if _is_elementwise(first := lines[0]):
            riders = [line for line in sums if _rides_with(frame, line, first)]
            done.update(riders)
            _elementwise(frame, program, lines, riders, done)
        elif first.operands and not first.is_slice:
            _instruction(frame, first)
        for line in filter(needed_rows_first.__contains__, lines):
            put_rows_first(frame, line)
        for line in filterfalse(done.__contains__, sums):
            _instruction(frame, line)
            done.add(line)


def _rides_with(frame: Frame, line: Instruction, first: Instruction) -> bool:
    if frame.has_one_vector or is_tiled(line, frame.lanes) or not first.per_row:
        return False
    widths = [operand.width for operand in line.operands]
    is_square = widths == [first.width] * 2 and first.width > 1  # it needs other elements too
    return first.width in widths and line.width <= _MOST_RIDING * first.width and not is_square


def _is_elementwise(line: Instruction) -> bool:
    return line.kind in ("apply", "spread") or is_shallow(line)


def _loops(lines: list[Instruction]) -> list[tuple[list[Instruction], list[Instruction]]]:
    """The instructions that share each loop, and the sums over rows among or after them."""
    loops: list[tuple[list[Instruction], list[Instruction]]] = []
    for line in lines:
        if line.kind in ROW_SUMS and loops:
            loops[-1][1].append(line)
        elif loops and _can_join(loops[-1][0], line):
            loops[-1][0].append(line)
        else:
            loops.append(([line], []))
    return loops


def _can_join(loop: list[Instruction], line: Instruction) -> bool:
    first = loop[0]
    if (first.width, first.per_row) != (line.width, line.per_row) or len(loop) >= _LONGEST_LOOP:
        return False
    return _is_elementwise(first) and line.kind in ("apply", "spread")


def _elementwise(
    frame: Frame,
    program: Program,
    lines: list[Instruction],
    riders: list[Instruction],
    done: set[Instruction],
) -> None:
    inside, ends, width = {*lines, *riders}, program.ends, lines[0].width
    kept = [line for line in lines if line in ends or not inside.issuperset(program.users[line])]
    spent = [
        operand
        for operand in dict.fromkeys(operand for line in lines for operand in line.operands)
        if operand.phase is Phase.ROWS and operand.per_row and operand.width == width
        if not (operand in inside or operand in ends or operand.is_slice)
        if all(user in done and not user.is_slice for user in program.users[operand])
        if not (is_shallow(lines[0]) and operand in lines[0].operands)
    ]
    for old, new in zip(spent, kept if lines[0].per_row else [], strict=False):
        frame.layout.reuse(old, new)

    if lines[0].per_row:
        _loop_over_rows(frame, lines, riders, kept)
        return
    for element, lanes in frame.code.pieces(width, frame.lanes):
        values = compute(lines, along(frame, element, lanes), {})
        for line in kept:
            frame.write(line, element, 0, values[line])


def _loop_over_rows(
    frame: Frame, lines: list[Instruction], riders: list[Instruction], kept: list[Instruction]
) -> None:
    # A long chain such as tanh's keeps the processor waiting, unless several go side by side.
    is_long = not riders and any(line.detail in LONG_CHAINS for line in lines)
    width, together = lines[0].width, frame.layout.sizes.tile_vectors if is_long else 1
    for start, count in frame.code.pieces(width, together, unroll=not is_long):
        sums = [total for line in riders for total in sums_for(frame, line, width, start)]
        elements = [start + i for i in range(count)]
        for row, real in frame.vectors_to_sum() if sums else zip(frame.vectors(), repeat(None)):
            values = {
                line: joined([one_element(frame, line, element, row) for element in elements])
                for line in filter(is_shallow, lines)
            }
            compute(lines, partial(frame.read_together, elements=elements, row=row), values)
            for total in sums:
                total.add(values, row, real)
            for line, i in product(kept, range(count)):
                own = range(i * frame.lanes, (i + 1) * frame.lanes)
                frame.write(line, elements[i], row, values[line].shuffled(own))
        for total in sums:
            total.keep()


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
    lines: Sequence[Instruction],
    read: Callable[[Instruction], Register],
    values: dict[Instruction, Register],
) -> dict[Instruction, Register]:
    """Add to `values` one vector of each of these elementwise instructions."""
    for line in lines:
        if line not in values:
            given = [values.get(operand) or read(operand) for operand in line.operands]
            values[line] = (
                given[0] if line.kind == "spread" else apply_primitive(line.detail, *given)
            )
    return values


def _instruction(frame: Frame, line: Instruction) -> None:
    if is_tiled(line, frame.lanes) and line.multiplications <= _WRITTEN_IN_PLACE:
        multiply(frame, line)
    elif is_tiled(line, frame.lanes):
        is_large = line.multiplications >= WEIGHTS_WORTH_SHARING
        shared = is_large and frame.layout.sizes.threads_divide == "products"
        as_function(frame, partial(multiply, line=line), among_threads=shared)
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
                total.set(apply_primitive(line.detail, total.get(), term))
            frame.write(line, i, row, total.get())


_OTHERS: dict[str, Callable[[Frame, Instruction], Any]] = {
    "take": _take,
    "scatter": _scatter,
    "join": _join,
    "fold": _fold,
    "matmul": sum_in_order,
}
