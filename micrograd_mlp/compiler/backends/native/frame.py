"""A function that works on one block of rows, and how it reaches an instruction's numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...ir.program import Instruction, Phase
from .code import Code, Register, Whole
from .layout import Layout


@dataclass(frozen=True)
class Frame:
    code: Code
    layout: Layout
    rows: Whole = 0
    """How many rows the block has. The lanes beyond them repeat the last row."""
    rows_before: Whole = 0
    """How many of the batch's rows came in earlier blocks."""
    data_shift: Whole = 0
    """If every batch has the same rows, each block keeps its data in cells this much further on."""

    def for_block(self, rows: Whole, rows_before: Whole) -> Frame:
        if self.has_one_vector:
            return Frame(self.code, self.layout, rows, rows_before)
        distance = self.load(self.layout.cells_for("block distance", 1), 0)
        shift = rows_before // self.layout.sizes.block_rows * distance
        return Frame(self.code, self.layout, rows, rows_before, shift)

    @property
    def memory(self) -> Register:
        return self.code.parameters[0]

    @property
    def lanes(self) -> int:
        return self.layout.sizes.lanes

    @property
    def has_one_vector(self) -> bool:
        return self.layout.sizes.block_rows == self.lanes

    def vectors(self) -> Iterator[Whole]:
        """The first row of each vector."""
        return self.code.loop(0, self.lanes if self.has_one_vector else self.rows, self.lanes)

    def across(self, line: Instruction) -> Iterator[tuple[Whole, int]]:
        """The first row and the lanes of each vector that one element of `line` takes."""
        if line.per_row:
            return ((row, self.lanes) for row in self.vectors())
        return iter([(0, 1)])

    def cell(self, line: Instruction, element: Whole, row: Whole = 0) -> Whole:
        start = self.layout.start(line)
        if line.width > 1:
            start = element * self.layout.step(line) + start
        return start + row + self.shift_of(line) if line.per_row else start

    def shift_of(self, line: Instruction) -> Whole:
        return self.data_shift if line.phase is Phase.DATA else 0

    def read(self, line: Instruction, element: Whole, row: Whole, lanes: int) -> Register:
        """One element for several rows. A shared one is repeated."""
        if line.per_row:
            return self.load(self.cell(line, element, row), lanes)
        if line.kind == "constant" and line.fixed_detail:
            return self.code.literal("double", lanes, line.detail[0])
        return self.load(self.cell(line, element), 1).resized(lanes)

    def read_together(self, line: Instruction, elements: list[Whole], row: Whole) -> Register:
        return joined([self.read(line, element, row, self.lanes) for element in elements])

    def write(self, line: Instruction, element: Whole, row: Whole, value: Register) -> None:
        self.store(self.cell(line, element, row), value)

    def load(self, cell: Whole, lanes: int) -> Register:
        return self.code.load(self.memory, cell, lanes)

    def store(self, cell: Whole, value: Any) -> None:
        self.code.store(self.memory, cell, value)

    def address_of(self, vector: str) -> Register:
        return self.code.address(self.memory, self.layout.vectors[vector])

    def vectors_to_sum(self) -> Iterator[tuple[Whole, Register | None]]:
        """The first row of each vector, and for a last one that is not full, its real lanes."""
        whole = 0 if self.has_one_vector else self.rows // self.lanes * self.lanes
        yield from ((row, None) for row in self.code.loop(0, whole, self.lanes))
        numbers = ", ".join(f"double {lane}.0" for lane in range(self.lanes))
        lane = Register(self.code, "double", self.lanes, f"<{numbers}>")
        for row in self.code.loop(whole, 1 if self.has_one_vector else self.rows, self.lanes):
            yield row, lane < self.code.vector_of(self.rows - row).resized(self.lanes)


def joined(vectors: list[Register]) -> Register:
    """One long vector, which LLVM cuts up again. It then takes turns among the parts."""
    whole, *others = vectors
    for more in others:
        whole = whole.shuffled(range(whole.lanes + more.lanes), more.resized(whole.lanes))
    return whole


def exchange(a: Register, b: Register, distance: int) -> tuple[Register, Register]:
    """One round of a transposition: `a` and `b` trade stretches of `distance` lanes."""
    lanes = range(a.lanes)
    low = [lane - distance + a.lanes if lane & distance else lane for lane in lanes]
    return a.shuffled(low, b), a.shuffled([lane + distance for lane in low], b)


def transposed(vectors: list[Register]) -> list[Register]:
    """As many vectors as they have lanes, with lines and columns swapped."""
    vectors, distance = list(vectors), 1
    while distance < len(vectors):
        for i in range(len(vectors)):
            if not i & distance:
                vectors[i], vectors[i + distance] = exchange(
                    vectors[i], vectors[i + distance], distance
                )
        distance *= 2
    return vectors


def totals(vectors: list[Register]) -> Register:
    """One vector, whose lane i is the sum over the lanes of `vectors[i]`."""
    count, distance = len(vectors), 1
    while distance < vectors[0].lanes:
        pairs = zip(vectors[::2], [*vectors[1::2], vectors[-1]], strict=False)
        vectors = [low + high for low, high in (exchange(a, b, distance) for a, b in pairs)]
        distance *= 2
    return vectors[0].resized(count)
