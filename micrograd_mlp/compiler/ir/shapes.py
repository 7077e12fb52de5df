"""Making the instructions that only move numbers about. One that would move nothing is left out."""

from collections.abc import Sequence

from ...engine.op import Op
from .program import Instruction


def constant(*numbers: float) -> Instruction:
    """These numbers; or one of them, to be repeated, if they are all the same."""
    if len(set(numbers)) == 1 and (numbers[0] or len(set(map(repr, numbers))) == 1):  # -0.0 == 0.0
        numbers = numbers[:1]
    return Instruction("constant", (), len(numbers), False, numbers)


def take(source: Instruction, indices: Sequence[int]) -> Instruction:
    indices = _compact(indices)
    if indices == range(source.width):
        return source
    return Instruction("take", [source], len(indices), source.per_row, indices)


def scatter(source: Instruction, indices: Sequence[int], width: int) -> Instruction:
    indices = _compact(indices)
    if indices == range(width):
        return source
    return Instruction("scatter", [source], width, source.per_row, indices)


def join(parts: Sequence[Instruction]) -> Instruction:
    if len(parts) == 1:
        return parts[0]
    per_row = any(part.per_row for part in parts)
    parts = [spread(part, part.width, per_row) for part in parts]
    return Instruction("join", parts, sum(part.width for part in parts), per_row)


def spread(source: Instruction, width: int, per_row: bool) -> Instruction:
    if (source.width, source.per_row) == (width, per_row):
        return source
    return Instruction("spread", [source], width, per_row)


def fold(op: Op, source: Instruction, width: int) -> Instruction:
    if source.width == width:
        return source
    return Instruction("fold", [source], width, source.per_row, op)


def sum_rows(source: Instruction) -> Instruction:
    return Instruction("sum_rows", [source], source.width, False)


def _compact(indices: Sequence[int]) -> Sequence[int]:
    """A range if they follow one another, which lets a backend use them where they lie."""
    run, listed = range(indices[0], indices[0] + len(indices)), tuple(indices)
    return run if listed == tuple(run) else listed
