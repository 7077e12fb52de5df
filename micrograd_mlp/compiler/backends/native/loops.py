"""The functions that Python calls: the loop over rows, and the loop over batches around it.

Both take `(memory, row table, target table, rows, out, …)`.
"""

import math
from collections.abc import Callable
from functools import partial

from ...ir.program import ROW_SUMS, Program, Stage
from ..machine import vector_names
from .code import Code, Register, Variable, Whole
from .frame import Frame, transposed
from .layout import CACHE_LINE, Layout
from .stages import along, compute, write_stage
from .threads import WEIGHTS_WORTH_SHARING, as_function

_COMMON = ("ptr", "ptr", "ptr", "i64", "ptr")
_WRITTEN_IN_PLACE = 64  # parameters; a larger update is a function of its own


def write_evaluate(module: dict[str, str], program: Program, layout: Layout) -> None:
    """Put each row's results in `out`."""
    code = Code(module, "run", *_COMMON)
    rows, out = code.parameters[3:]
    frame, (result,) = Frame(code, layout), program.results
    write_stage(frame, program, Stage.BEFORE)
    for start in code.loop(0, rows, layout.plan.block_rows):
        block = Frame(code, layout, code.smaller(rows - start, layout.plan.block_rows))
        _fetch(block, program, start.__add__)
        write_stage(block, program, Stage.ROWS)
        for row in code.loop(0, block.rows):
            for element in code.loop(0, result.width):
                cell = (start + row) * result.width + element
                code.store(out, cell, block.read(result, element, row, 1))
    code.finish()


def write_descend(
    module: dict[str, str], program: Program, update: Program | None, layout: Layout
) -> None:
    """Do `count` batches, put their losses in `out`, and return how many were done."""
    code = Code(module, "run", *_COMMON, "ptr", "i64", "i64", "i64", "i64")
    _, X, targets, rows, losses, order, batch_size, first_row, count, keeps_data = code.parameters
    frame = Frame(code, layout)
    is_shuffled = order.converted("ptrtoint", "i64").differs(0)
    position, rows_done = Variable(first_row), Variable(code.whole(0))
    for batch in code.loop(0, count):
        size = code.smaller(batch_size, rows - position.get())
        first = code.select(is_shuffled, rows_done.get(), position.get())
        has_data = batch * keeps_data
        if layout.plan.threads_divide == "rows":
            _in_shards(frame, program, [X, targets, order, first, size, has_data])
        else:
            _rows(frame, program, order, first, size, size, has_data)
        write_stage(frame, program, Stage.AFTER)
        _collect_gradients(frame, program)

        loss = frame.read(program.results[0], 0, 0, 1) / code.vector_of(size)
        code.store(losses, batch, loss)
        step = frame.load(layout.cells_for("steps", 1), 0) + 1
        frame.store(layout.cells_for("steps", 1), step)
        is_finite = code.emit("i1", 0, f"extractelement {abs(loss) < math.inf}, i32 0")
        code.leave_when(is_finite.equals(0), batch + 1)
        if update:
            frame.store(layout.cells_for("step", 1), code.vector_of(step))
            _update(frame, update)
        rows_done.set(rows_done.get() + size)
        position.set(code.select(position.get() + size < rows, position.get() + size, 0))
    code.finish(count)


def _rows(
    frame: Frame,
    program: Program,
    order: Register,
    first: Whole,
    count: Whole,
    batch_size: Whole,
    has_data: Register,
) -> None:
    """Everything up to the sums over `count` rows of a batch, block by block."""
    code, block_rows = frame.code, frame.layout.plan.block_rows

    def row_number(offset: Whole, row: Whole) -> Whole:
        number = Variable(first + offset + row)
        with code.when(order.converted("ptrtoint", "i64").differs(0)):
            number.set(code.load(order, number.get(), 0))
        return number.get()

    frame.store(frame.layout.cells_for("1/rows", 1), 1.0 / code.vector_of(batch_size))
    write_stage(frame, program, Stage.BEFORE)
    for offset in [0] if frame.has_one_vector else code.loop(0, count, block_rows):
        block = frame.for_block(code.smaller(count - offset, block_rows), offset)
        with code.when(has_data.equals(0)):
            _fetch(block, program, partial(row_number, offset))
        write_stage(block, program, Stage.ROWS)


def _in_shards(frame: Frame, program: Program, batch: list[Register]) -> None:
    """Each shard of the batch goes through a copy of the memory. Then their sums are added."""
    layout, lanes = frame.layout, frame.lanes
    settings, notes = layout.cells_for("shards", 2), layout.cells_for("batch", len(batch))
    shard = Code(frame.code.module, "shard", *["ptr"] * 4, *["i64"] * 4)
    _rows(Frame(shard, layout), program, *shard.parameters[3:])
    shard.finish()

    def division(frame: Frame) -> tuple[Whole, Whole, Whole]:
        """How many shards have rows, how many rows each has, and how far apart the copies lie."""
        size, most = frame.load(notes + 4, 0), frame.load(settings, 0)
        each = ((size - 1) // (most * lanes) + 1) * lanes
        return (size - 1) // each + 1, each, frame.load(settings + 1, 0)

    def write(frame: Frame, part: Whole, parts: Whole) -> None:
        code, (shards, each, distance) = frame.code, division(frame)
        *addresses, first, size, has_data = (frame.load(notes + i, 0) for i in range(len(batch)))
        pointers = [address.converted("inttoptr", "ptr") for address in addresses]
        for number in code.loop(shards * part // parts, shards * (part + 1) // parts):
            copy, start = (
                code.address(frame.memory, number * distance),
                layout.vectors["parameters"],
            )
            with code.when(number > 0):
                for cell in code.loop(start, start + program.parameter_count, lanes):
                    code.store(copy, cell, frame.load(cell, lanes))
            count = code.smaller(each, size - number * each)
            code.call("@shard", copy, *pointers, first + number * each, count, size, has_data)

    for i, note in enumerate(batch):
        frame.store(notes + i, note)
    as_function(frame, write, among_threads=True)
    shards, _, distance = division(frame)
    for number in frame.code.loop(1, shards):
        for line in program.of_kind(*ROW_SUMS):
            for element, width in frame.code.pieces(line.width, lanes):
                cell = frame.cell(line, element)
                theirs = frame.load(number * distance + cell, width)
                frame.store(cell, frame.load(cell, width) + theirs)


def _fetch(frame: Frame, program: Program, row_number: Callable[[Whole], Whole]) -> None:
    """Bring in the block's rows, one to a lane, and compute what depends on them alone."""
    code, lanes = frame.code, frame.lanes
    numbers = frame.layout.cells_for("row numbers", lanes)
    for row in frame.vectors():
        for lane in code.loop(0, lanes):
            frame.store(lane + numbers, row_number(code.smaller(row + lane, frame.rows - 1)))
        for line in program.of_kind("input"):
            table = code.parameters[1 + line.detail]
            starts = [frame.load(numbers + lane, 0) * line.width for lane in range(lanes)]
            for column, count in code.pieces(line.width, lanes):
                vectors = [code.load(table, at + column, count).resized(lanes) for at in starts]
                for i, vector in enumerate(transposed(vectors)[:count]):
                    frame.write(line, column + i, row, vector)
    write_stage(frame, program, Stage.DATA)


def _collect_gradients(frame: Frame, program: Program) -> None:
    for start, line in program.gradients.items():
        home = frame.layout.vectors["gradient"] + start
        if frame.layout.start(line) != home:
            for element, lanes in frame.code.pieces(line.width, frame.lanes):
                frame.store(element + home, along(frame, element, lanes)(line))


def _update(frame: Frame, update: Program) -> None:
    work, count = update.work_in(Stage.BEFORE), update.parameter_count
    once = [line for line in work if line.width < count]  # such as Adam's corrections
    for line, value in compute(once, along(frame, 0, 1), {}).items():
        frame.write(line, 0, 0, value)
    each = [line for line in work if line.width == count]

    def write(frame: Frame, part: Whole = 0, parts: Whole = 1) -> None:
        lines = math.ceil(count / CACHE_LINE)  # the cells past the last parameter are spare
        first, last = (lines * (part + i) // parts * CACHE_LINE for i in (0, 1))
        for element in frame.code.loop(first, last, frame.lanes):
            read = along(frame, element, frame.lanes)
            values = compute(each, read, {})
            news = [values.get(line) or read(line) for line in update.results]
            for name, new in zip(vector_names(update)[1:], news, strict=True):
                frame.store(element + frame.layout.vectors[name], new)

    if count <= _WRITTEN_IN_PLACE:
        write(frame)
    else:
        shared = count >= WEIGHTS_WORTH_SHARING and bool(frame.layout.plan.threads_divide)
        as_function(frame, write, among_threads=shared)
