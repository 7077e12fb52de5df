"""Compiling a program once for each structure, and calling it safely."""

import math
import threading
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ....tables import Array
from ...ir.program import Program
from ..machine import Machine, Order
from .jit import Library, vector_unit
from .layout import CACHE_LINE, Layout, Plan, constants_of
from .loops import write_descend, write_evaluate
from .threads import MOST_THREADS, notice_of, thread_count, workers

_WORK_PER_CALL = 2**29  # multiplications and the like; between calls, Python can see Ctrl-C
_WORTH_STARTING_THREADS = 2**23
_MOST_STRUCTURES = 256
_MOST_CELLS = 2**22
_BLOCK_ROWS = 64

_WORTH_SHARING = 2**20  # in one batch
_FEWEST_ROWS_TO_SHARD = 96
_PARAMETERS_PER_ROW = 700
_ROWS_FOR_MOST_SHARDS = 2048

_lock = threading.Lock()


class Compiled:
    """Machine code, which holds no number of any network, and the layout that it expects."""

    def __init__(self, program: Program, update: Program | None, plan: Plan) -> None:
        self.layout, module = Layout(program, update, plan), dict[str, str]()
        self.descends = not program.results[0].per_row
        if self.descends:
            write_descend(module, program, update, self.layout)
        else:
            write_evaluate(module, program, self.layout)
        self.notice, self.steps = notice_of(self.layout), self.layout.cells_for("steps", 1)
        self.shards = self.layout.cells_for("shards", 2)
        self.block_distance = self.layout.cells_for("block distance", 1)
        self._library = Library(module)
        self.run = self._library.function("run", 10 if self.descends else 5)
        self.work = self._library.function("work", 2) if "work" in module else None


_compiled: dict[Hashable, Compiled] = {}


def _compile(program: Program, update: Program | None, plan: Plan) -> Compiled:
    key = program.structure(), update and update.structure(), plan
    with _lock:
        _compiled[key] = compiled = _compiled.pop(key, None) or Compiled(program, update, plan)
        if len(_compiled) > _MOST_STRUCTURES:
            del _compiled[next(iter(_compiled))]  # the one unused for longest
    return compiled


def _plan(program: Program, rows: int) -> Plan:
    """A few kinds of code serve every number of rows."""
    lanes, registers = vector_unit()
    plan = Plan(lanes, registers // 8, _BLOCK_ROWS)
    if program.results[0].per_row:
        return plan
    if rows <= lanes:  # a batch in one vector needs no loops
        plan = plan._replace(block_rows=lanes)
    if _work_per_row(program) * max(rows, lanes) < _WORTH_SHARING:
        return plan
    # A shard costs a copy of the parameters and of their gradient, so it needs many rows.
    is_long = rows >= max(_FEWEST_ROWS_TO_SHARD, program.parameter_count // _PARAMETERS_PER_ROW)
    return plan._replace(threads_divide="rows" if is_long else "products")


def _work_per_row(program: Program) -> int:
    """In multiplications, or what takes as long."""
    return sum(i.multiplications + 4 * i.width * i.per_row for i in program.instructions)


class NativeMachine(Machine):
    """`rows` is the size of a batch."""

    backend = "native"

    def __init__(self, program: Program, update: Program | None, rows: int) -> None:
        self._code = _compile(program, update, _plan(program, rows))
        self._work_per_row, layout = _work_per_row(program), self._code.layout
        copies = 1
        if layout.plan.threads_divide == "rows":
            copies = MOST_THREADS if rows >= _ROWS_FOR_MOST_SHARDS else 2
        elif not self._code.descends and rows * self._work_per_row >= _WORTH_STARTING_THREADS:
            copies = thread_count()
        # Room for each block's data, so that a full batch is brought into the lanes only once.
        blocks = math.ceil(rows / copies / layout.plan.block_rows)
        is_roomy = self._code.descends and blocks * copies * layout.size <= _MOST_CELLS
        self._rows_kept = rows if is_roomy else 0
        cells = np.zeros((blocks if is_roomy else 1) * copies * layout.size + CACHE_LINE)
        aligned = cells[-cells.ctypes.data // 8 % CACHE_LINE :][: copies * layout.size]
        self._copies = memory = aligned.reshape(copies, layout.size)
        self._address, self._whole_numbers = memory.ctypes.data, memory.view(np.int64)
        super().__init__(program, update)

        count = program.parameter_count
        self.vectors = {name: memory[0, at : at + count] for name, at in layout.vectors.items()}
        for start, line in zip(layout.constants, constants_of(program, update), strict=True):
            memory[:, start : start + line.width] = line.detail
        for start, indices in layout.tables.items():
            self._whole_numbers[:, start : start + len(indices)] = indices
        self._whole_numbers[0, self._code.shards :][:2] = copies, layout.size

    @property
    def steps(self) -> int:
        """Native code keeps the count, so that Ctrl-C cannot come between a step and its count."""
        return int(self._whole_numbers[0, self._code.steps])

    @steps.setter
    def steps(self, count: int) -> None:
        self._whole_numbers[0, self._code.steps] = count

    def evaluate(self, tables: Sequence[Array]) -> Array:
        tables = self._checked(tables, descends=False)
        rows = len(tables[0])
        out = np.empty((rows, self.program.results[0].width))
        copies = self._copies
        copies[1:] = copies[0]

        def run(copy: int, start: int, count: int) -> None:
            first, last = (start + count * (copy + i) // len(copies) for i in (0, 1))
            addresses = copies[copy].ctypes.data, *_addresses([table[first:] for table in tables])
            self._code.run(*addresses, last - first, out[first:].ctypes.data)

        with ThreadPoolExecutor() as pool:  # it starts a thread only when it is given work
            for call in self._calls(rows, 1, least=_BLOCK_ROWS * len(copies)):
                others = [pool.submit(run, copy, *call) for copy in range(1, len(copies))]
                run(0, *call)
                wait(others)
        return out

    def descend(
        self, tables: Sequence[Array], order: Order | None, batch_size: int, losses: Array
    ) -> None:
        tables = self._checked(tables, descends=True)
        rows, plan = len(tables[0]), self._code.layout.plan
        _require(0 < batch_size <= (rows if plan.block_rows > plan.lanes else plan.lanes))
        _require(_is_plain(losses, np.float64) and losses.ndim == 1 and losses.flags.writeable)
        batches = -(-rows // batch_size)

        def rows_before(step: int) -> int:
            return step // batches * rows + step % batches * batch_size

        first = rows_before(self.steps)
        if order is not None:
            _require(_is_plain(order, np.int64) and order.min() >= 0 and order.max() < rows)
            _require(
                order.ndim == 1 and len(order) >= rows_before(self.steps + len(losses)) - first
            )
        keeps_data = order is None and rows == batch_size <= self._rows_kept
        self._whole_numbers[:, self._code.block_distance] = self._copies.size * keeps_data
        with self._threads(len(losses) * max(batch_size, plan.lanes)):
            for start, count in self._calls(len(losses), max(batch_size, plan.lanes)):
                position = rows_before(self.steps)
                listed = 0 if order is None else order[position - first :].ctypes.data
                common = self._address, *_addresses(tables), rows, losses[start:].ctypes.data
                done = self._code.run(
                    *common, listed, batch_size, position % rows, count, keeps_data
                )
                if not math.isfinite(losses[start + done - 1]):
                    return

    def _calls(self, count: int, rows_each: int, least: int = 1) -> Iterator[tuple[int, int]]:
        """Where each call starts among `count` jobs, and how many it does."""
        size = max(_WORK_PER_CALL // (self._work_per_row * rows_each), least)
        return ((start, min(size, count - start)) for start in range(0, count, size))

    def _threads(self, rows: int) -> AbstractContextManager[None]:
        if (work := self._code.work) is None:
            return nullcontext()
        count = thread_count() if rows * self._work_per_row >= _WORTH_STARTING_THREADS else 1
        count = min(count, len(self._copies)) if len(self._copies) > 1 else count
        notice = self._whole_numbers[0, self._code.notice :]
        return workers(lambda part: work(self._address, part), notice, count)

    def _checked(self, tables: Sequence[Array], descends: bool) -> list[Array]:
        """Native code checks nothing, so all that it will read is checked here."""
        tables = [np.require(table, np.float64, ["C", "A"]) for table in tables]
        rows = len(tables[0])
        _require(descends == self._code.descends and len(tables) <= 2 and rows > 0)
        for line in self.program.of_kind("input"):
            _require(tables[line.detail].shape == (rows, line.width))
        return tables


def _addresses(tables: Sequence[Array]) -> tuple[int, int]:
    return tables[0].ctypes.data, tables[-1].ctypes.data


def _is_plain(array: Any, dtype: type) -> bool:
    flags = array.flags
    return bool(array.dtype == dtype and flags.c_contiguous and flags.aligned)


def _require(is_safe: Any) -> None:
    if not is_safe:
        raise ValueError("an array does not have the shape, type or layout that was compiled for")
