"""The backend that is always there: a program as a list of NumPy calls."""

import math
from collections.abc import Sequence

import numpy as np

from ...tables import Array
from ..ir.program import ROW_SUMS, Instruction, Phase, Program
from .machine import CACHE_LINE, Machine, Order, aligned_zeros, updated_vectors, vector_lengths
from .numpy_blocks import Block, bind, calls_of, place, run
from .numpy_calls import LONG_LINE, Call

_NUMBERS_AT_ONCE = 2**19  # rows go through in blocks of about this many numbers, to stay in cache
_UPDATED_AT_ONCE = 2**14  # parameters, for the same reason
_FEWEST_ROWS = 256  # that keep a matrix product efficient
_MOST_NUMBERS = 2**23
_BLOCKS_KEPT = 4


class NumpyMachine(Machine):
    backend = "numpy"

    def __init__(self, program: Program, update: Program | None = None) -> None:
        super().__init__(program, update)
        self.vectors = {
            name: aligned_zeros(n) for name, n in vector_lengths(program, update).items()
        }
        self._step, self._share = np.zeros((1, 1)), np.zeros((1, 1))
        self._shared = self._shared_arrays(program)
        for start, line in program.gradients.items():  # computed right where they belong
            self._shared.setdefault(line, self.vectors["gradient"][start:][: line.width, None])
        self._before = bind(program, Phase.BEFORE, self._shared)
        self._sums = [
            self._shared.setdefault(line, np.empty((line.width, 1)))
            for line in program.of_kind(*ROW_SUMS)
        ]
        self._after = bind(program, Phase.AFTER, self._shared)
        for start, line in program.gradients.items():
            self._after += _copy(self.vectors["gradient"][start:], self._shared[line])
        self._from_settings, self._update = self._bind_update(update) if update else ([], [])

        width = sum(line.width for line in program.instructions if line.per_row)
        self._block_rows = max(_NUMBERS_AT_ONCE // width, min(_FEWEST_ROWS, _MOST_NUMBERS // width))
        self._block_rows = self._block_rows // CACHE_LINE * CACHE_LINE or 1
        self._blocks: dict[int, Block] = {}

    def _shared_arrays(self, program: Program) -> dict[Instruction, Array]:
        given = {name: vector[:, None] for name, vector in self.vectors.items()}
        given |= {"step": self._step, "1/rows": self._share}
        arrays = {line: given[line.detail] for line in program.of_kind("given", "state")}
        for line in program.of_kind("parameters"):
            arrays[line] = given["parameters"][line.detail : line.detail + line.width]
        return arrays | {c: np.array(c.detail)[:, None] for c in program.of_kind("constant")}

    def _bind_update(self, update: Program) -> tuple[list[Call], list[Call]]:
        """The calls that depend on the settings alone, and those of each step."""
        arrays, old = self._shared_arrays(update), update.of_kind("state")
        homes = list(zip(update.results, updated_vectors(update), strict=True))
        for line, name in homes:
            readers = [
                user for state in old if state.detail == name for user in update.users[state]
            ]
            if all(reader.serial <= line.serial for reader in readers):
                arrays.setdefault(line, self.vectors[name][:, None])  # the old one is done with
        once = bind(update, Phase.BEFORE, arrays)
        lines, count = place(update, Phase.AFTER, arrays), update.parameter_count
        each = calls_of([line for line in lines if line.width < count], arrays)
        whole = [line for line in lines if line.width == count]
        in_passing = {id(arrays[line]) for line in whole if line not in update.results}
        for start in range(0, count, _UPDATED_AT_ONCE):
            part = slice(start, min(start + _UPDATED_AT_ONCE, count))
            pieces = {
                line: array[: part.stop - start] if id(array) in in_passing else array[part]
                for line, array in arrays.items()
                if len(array) == count
            }
            each += calls_of(whole, arrays | pieces)
            for line, name in homes:
                each += _copy(self.vectors[name][part], (arrays | pieces)[line])
        return once, each

    def _block(self, rows: int) -> Block:
        if rows >= LONG_LINE:
            np.setbufsize(LONG_LINE)  # until the caller's `errstate` ends
        if rows not in self._blocks:
            if len(self._blocks) == _BLOCKS_KEPT:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[rows] = Block(self.program, dict(self._shared), rows)
        return self._blocks[rows]

    @np.errstate(all="ignore")
    def evaluate(self, tables: Sequence[Array], trail: Array | None = None) -> Array:
        (result,), rows = self.program.results, len(tables[0])
        out = np.empty((1 if trail is None else len(trail), rows, result.width))
        for start in range(0, rows, self._block_rows):
            part = slice(start, min(start + self._block_rows, rows))
            block = self._block(part.stop - start)
            work, results = self._before + block.work_on(tables, part), block.arrays[result].T
            for line in range(len(out)):
                if trail is not None:
                    self.vectors["parameters"][:] = trail[line]
                run(work)
                out[line, part] = results
        return out

    @np.errstate(all="ignore")
    def descend(
        self,
        tables: Sequence[Array],
        batch_size: int,
        losses: Array,
        order: Order | None = None,
        trail: Array | None = None,
    ) -> None:
        rows, total = len(tables[0]), self._shared[self.program.results[0]]
        batches = -(-rows // batch_size)
        again: list[Call] = []
        if order is None and rows == batch_size <= self._block_rows:  # the same rows every time
            again = self._before + self._block(rows).work + self._after
        run(self._from_settings)
        for index, divisor in enumerate(losses.tolist()):
            epoch, batch = divmod(index, batches)
            if again and index:
                run(again)
            else:
                start = batch * batch_size
                first = start if order is None else start + epoch * rows
                self._share[0, 0] = 1 / divisor
                self._batch(tables, order, first, min(batch_size, rows - start))
            losses[index] = loss = total.item() / divisor
            if not math.isfinite(loss):
                return
            self._step[0, 0] = self.steps + 1
            run(self._update)
            if trail is not None and batch == batches - 1:
                trail[epoch] = self.vectors["parameters"]
            self.steps += 1

    def _batch(self, tables: Sequence[Array], order: Order | None, first: int, size: int) -> None:
        run(self._before)
        for start in range(first, first + size, self._block_rows):
            earlier = [array.copy() for array in self._sums] if start > first else []
            rows = slice(start, min(start + self._block_rows, first + size))
            block = self._block(rows.stop - start)
            block.fill(tables, rows if order is None else order[rows])
            run(block.work)
            for array, part in zip(self._sums, earlier, strict=False):
                array += part
        run(self._after)


def _copy(vector: Array, array: Array) -> list[Call]:
    """The call that puts `array` at the start of `vector`, unless it lies there already."""
    home = vector[: len(array), None]
    return [] if np.may_share_memory(home, array) else [lambda: np.copyto(home, array)]
