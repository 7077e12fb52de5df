"""Where each number lives. Native code works in one array of cells, at places fixed beforehand."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ...ir.program import Instruction, Program
from ..machine import CACHE_LINE, vector_lengths


class Sizes(NamedTuple):
    """The sizes that code is written for."""

    lanes: int
    """How many floats a vector holds."""
    tile_vectors: int
    """How many vectors wide a tile of a matrix product may be, for the registers to hold it."""
    block_rows: int
    """How many rows go through the program together."""
    threads_divide: str = ""
    """What threads share out: the "rows" of a batch, the large "products", or nothing."""
    odd_rows: int = 0
    """How many rows a short batch has beyond its whole vectors, if they are done one by one."""


class Layout:
    """Hands out cells as the code asks for them.

    An instruction that is per row has a line of `stride` cells for each of its elements.
    """

    def __init__(self, program: Program, update: Program | None, sizes: Sizes) -> None:
        self.sizes, self.size = sizes, 0
        self.stride = sizes.lanes if sizes.block_rows == sizes.lanes else padded(sizes.block_rows)
        self.tables: dict[int, Sequence[int]] = {}
        """Lists of indices that must be in place before the code runs, by their first cell."""
        self._starts: dict[Hashable, int] = {}

        lengths = vector_lengths(program, update)
        self.vectors = {name: self.cells_for(name, length) for name, length in lengths.items()}
        self.constants = [self.start(line) for line in constants_of(program, update)]
        for line in program.of_kind("parameters"):
            self._starts[line] = self.vectors["parameters"] + line.detail
        for start, line in program.gradients.items():
            if line.kind not in ("parameters", "given", "take"):  # computed right where it belongs
                self._starts.setdefault(line, self.vectors["gradient"] + start)

    def cells_for(self, owner: Hashable, count: int) -> int:
        """The first of the cells that belong to `owner`."""
        if owner not in self._starts:
            self._starts[owner] = self.size
            self.size += -(-count // CACHE_LINE) * CACHE_LINE
        return self._starts[owner]

    def start(self, line: Instruction) -> int:
        if line.kind in ("given", "state"):
            return self.cells_for(line.detail, line.width)
        if line.is_slice:
            return int(self.start(line.operands[0]) + line.detail.start * self.step(line))
        return self.cells_for(line, line.width * self.step(line))

    def reuse(self, old: Instruction, new: Instruction) -> None:
        """Give `new` the cells of one that is no longer needed, and that is still in the cache."""
        self._starts.setdefault(new, self.start(old))

    def step(self, line: Instruction) -> int:
        """The distance from one of its elements to the next."""
        return self.stride if line.per_row else 1

    def table(self, indices: Sequence[int]) -> int:
        start = self.cells_for(indices, len(indices))
        self.tables[start] = indices
        return start


def constants_of(program: Program, update: Program | None) -> list[Instruction]:
    return program.of_kind("constant") + (update.of_kind("constant") if update else [])


def padded(count: int) -> int:
    """An odd number of cache lines. Lines that are a power of two apart would evict each other."""
    return (-(-count // CACHE_LINE) | 1) * CACHE_LINE
