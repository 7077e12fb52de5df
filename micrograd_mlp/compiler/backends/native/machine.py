"""Compiling a program once for each structure, and calling it safely."""

import math
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....tables import Array
from ...ir.program import Program
from ..machine import Machine, Order, aligned_zeros, vector_lengths
from .jit import Library, vector_unit
from .layout import Layout, Sizes, constants_of
from .loops import write_descend, write_evaluate
from .products import takes_odd_rows_apart
from .threads import MOST_THREADS, in_threads, notice_of, thread_count, workers

_WORK_PER_CALL = 2**29  # multiplications and the like; between calls, Python can see Ctrl-C
_WORTH_STARTING_THREADS = 2**23
_MOST_STRUCTURES = 256
_MOST_CELLS = 2**22
_BLOCK_ROWS = 64

_WORTH_SHARING = 2**20  # in one batch
_FEWEST_ROWS_TO_SHARD = 96
_PARAMETERS_PER_ROW = 700
_ROWS_FOR_MOST_SHARDS = 2048


class MachineCode:
    """Machine code, which holds no number of any network, and the layout that it expects."""

    def __init__(self, program: Program, update: Program | None, sizes: Sizes) -> None:
        self.layout, module = Layout(program, update, sizes), dict[str, str]()
        if program.is_forward:
            write_evaluate(module, program, self.layout)
        else:
            write_descend(module, program, update, self.layout)
        self.notice, self.steps = notice_of(self.layout), self.layout.cells_for("steps", 1)
        self.shards = self.layout.cells_for("shards", 2)
        self.block_distance = self.layout.cells_for("block distance", 1)
        self._library = Library(module)
        self.run = self._library.function("run", 9 if program.is_forward else 12)
        self.work = self._library.function("work", 2) if "work" in module else None


_compiled: dict[Hashable, MachineCode] = {}


def _compile(program: Program, update: Program | None, sizes: Sizes) -> MachineCode:
    key = program.structure, update and update.structure, sizes
    _compiled[key] = code = _compiled.pop(key, None) or MachineCode(program, update, sizes)
    if len(_compiled) > _MOST_STRUCTURES:
        del _compiled[next(iter(_compiled))]  # the one unused for longest
    return code


class NativeMachine(Machine):
    """`rows` is the size of a batch. Only one thread at a time may make one."""

    backend = "native"

    def __init__(self, program: Program, update: Program | None, rows: int) -> None:
        self.program, self._inputs = program, program.of_kind("input")
        # In multiplications, or what takes as long.
        self._work = sum(i.multiplications + 4 * i.width * i.per_row for i in program.instructions)
        self._division = sizes, copies = self._division_of(rows)
        self._code = _compile(program, update, sizes)
        layout = self._code.layout
        # Room for each block's data, so that a full batch is brought into the lanes only once.
        blocks = math.ceil(rows / copies / sizes.block_rows)
        is_roomy = not program.is_forward and blocks * copies * layout.size <= _MOST_CELLS
        self._rows_kept = rows if is_roomy else 0
        cells = aligned_zeros((blocks if is_roomy else 1) * copies * layout.size)
        self._copies = memory = cells[: copies * layout.size].reshape(copies, layout.size)
        self._address, self._whole_numbers = memory.ctypes.data, memory.view(np.int64)
        super().__init__(program, update)

        lengths = vector_lengths(program, update)
        self.vectors = {
            name: memory[0, at:][: lengths[name]] for name, at in layout.vectors.items()
        }
        for start, line in zip(layout.constants, constants_of(program, update), strict=True):
            memory[:, start : start + line.width] = line.detail
        for start, indices in layout.tables.items():
            self._whole_numbers[:, start : start + len(indices)] = indices
        self._whole_numbers[0, self._code.shards :][:2] = copies, layout.size

    def suits(self, rows: int) -> bool:
        return self._division_of(rows) == self._division

    def _division_of(self, rows: int) -> tuple[Sizes, int]:
        """Which of a few kinds of code serves this many rows, in how many copies of the memory."""
        lanes, registers = vector_unit()
        sizes = Sizes(lanes, registers // 8, _BLOCK_ROWS)
        if self.program.is_forward:
            return sizes, thread_count()
        if rows <= lanes:  # a batch in one vector needs no loops
            sizes = sizes._replace(block_rows=lanes)
        if rows < _BLOCK_ROWS and 0 < rows % lanes <= lanes // 2:
            odd = sizes._replace(odd_rows=rows % lanes)
            if any(takes_odd_rows_apart(line, odd) for line in self.program.instructions):
                sizes = odd
        if self._work * max(rows, lanes) < _WORTH_SHARING:
            return sizes, 1
        # A shard costs a copy of the parameters and of their gradient, so it needs many rows.
        if rows < max(_FEWEST_ROWS_TO_SHARD, self.program.parameter_count // _PARAMETERS_PER_ROW):
            return sizes._replace(threads_divide="products"), 1
        shards = MOST_THREADS if rows >= _ROWS_FOR_MOST_SHARDS else 2
        return sizes._replace(threads_divide="rows"), shards

    @property
    def steps(self) -> int:
        """Native code keeps the count, so that Ctrl-C cannot come between a step and its count."""
        return int(self._whole_numbers[0, self._code.steps])

    @steps.setter
    def steps(self, count: int) -> None:
        self._whole_numbers[0, self._code.steps] = count

    def evaluate(self, tables: Sequence[Array], trail: Array | None = None) -> Array:
        tables, rows = list(map(_contiguous, tables)), len(tables[0])
        trail = self.vectors["parameters"][None].copy() if trail is None else trail
        _require(self.program.is_forward)
        out = np.empty((len(trail), rows, self.program.results[0].width))
        common, total = self._addresses(tables, out, trail, len(trail)), len(trail) * rows
        threads = len(self._copies) if total * self._work >= _WORTH_STARTING_THREADS else 1

        def run(start: int, count: int, part: int) -> None:
            first, last = (start + count * (part + i) // threads for i in (0, 1))
            if first < last:
                self._code.run(self._copies[part].ctypes.data, *common, first, last)

        most = max(_WORK_PER_CALL // self._work, _BLOCK_ROWS * threads)
        for start in range(0, total, most):
            share = partial(run, start, min(most, total - start))
            with in_threads(share, threads):
                share(0)
        return out

    def descend(
        self,
        tables: Sequence[Array],
        batch_size: int,
        losses: Array,
        order: Order | None = None,
        trail: Array | None = None,
    ) -> None:
        tables, rows = list(map(_contiguous, tables)), len(tables[0])
        sizes, count = self._code.layout.sizes, len(losses)
        _require(not self.program.is_forward and losses.ndim == 1 and losses.flags.writeable)
        most_rows = rows if sizes.block_rows > sizes.lanes else sizes.odd_rows or sizes.lanes
        _require(0 < batch_size <= most_rows)
        epochs = math.ceil(count / math.ceil(rows / batch_size))
        if order is not None:
            _require(order.shape == (epochs * rows,) and order.min() >= 0 and order.max() < rows)
        common = *self._addresses(tables, losses, trail, epochs), _address(order, np.int64)
        keeps_data = order is None and rows == batch_size <= self._rows_kept
        self._whole_numbers[:, self._code.block_distance] = self._copies.size * keeps_data
        work = self._work * max(batch_size, sizes.lanes)
        most = max(_WORK_PER_CALL // work, 1)
        with self._workers(work * count):
            for begin in range(0, count, most):
                end = min(begin + most, count)
                if self._code.run(self._address, *common, batch_size, begin, end, keeps_data) < end:
                    return

    def _workers(self, work: int) -> AbstractContextManager[None]:
        if self._code.work is None:
            return nullcontext()
        count = thread_count() if work >= _WORTH_STARTING_THREADS else 1
        count = min(count, len(self._copies)) if len(self._copies) > 1 else count
        notice = self._whole_numbers[0, self._code.notice :]
        return workers(partial(self._code.work, self._address), notice, count)

    def _addresses(
        self, tables: list[Array], out: Array, trail: Array | None, lines: int
    ) -> list[int]:
        """The arguments that both loops take. Native code checks nothing, so that is done here."""
        rows = len(tables[0])
        _require(rows > 0 and len(tables) <= 3)
        _require(all(tables[line.detail].shape == (rows, line.width) for line in self._inputs))
        _require(trail is None or trail.shape == (lines, self.program.parameter_count))
        return [*map(_address, [*tables, None, None][:3]), rows, _address(out), _address(trail)]


def _contiguous(table: Array) -> Array:
    return np.array(table, np.float64, order="C", copy=None if table.flags.aligned else True)


def _address(array: NDArray[Any] | None, dtype: type = np.float64) -> int:
    if array is None:
        return 0
    _require(array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned)
    return array.ctypes.data


def _require(is_safe: object) -> None:
    if not is_safe:
        raise ValueError("an array does not have the shape, type or layout that was compiled for")
