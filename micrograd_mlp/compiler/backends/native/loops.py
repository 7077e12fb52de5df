"""The functions that Python calls: the loop over rows, and the loop over batches around it.

Both take `(memory, inputs, targets, row weights, rows, out, trail, …)`.
"""

import math
from collections.abc import Callable
from functools import partial

from ...ir.program import ROW_SUMS, Phase, Program
from ..machine import CACHE_LINE, updated_vectors
from .code import Code, Register, Variable, Whole
from .frame import Frame, transposed
from .instructions import along, compute, write_phase
from .layout import Layout
from .products import is_tiled
from .sums import add_lanes
from .threads import WEIGHTS_WORTH_SHARING, as_function

_COMMON = ("ptr", "ptr", "ptr", "ptr", "i64", "ptr", "ptr")
_WRITTEN_IN_PLACE = 64  # parameters; a larger update is a function of its own


def write_evaluate(module: dict[str, str], program: Program, layout: Layout) -> None:
    """Fill rows `first` to `last` of `out`, which lists all rows for each line of the trail."""
    code = Code(module, "run", *_COMMON, "i64", "i64")
    rows, out, trail, first, last = code.parameters[4:]
    frame, (result,), count = Frame(code, layout), program.results, program.parameter_count
    for line in code.loop(first // rows, (last - 1) // rows + 1):
        code.copy(frame.address_of("parameters"), code.address(trail, line * count), count)
        write_phase(frame, program, Phase.BEFORE)
        above = line * rows
        begin, end = first - code.smaller(first, above), code.smaller(last - above, rows)
        for start in code.loop(begin, end, layout.sizes.block_rows):
            block = Frame(code, layout, code.smaller(end - start, layout.sizes.block_rows))
            _fetch(block, program, start.__add__)
            write_phase(block, program, Phase.ROWS)
            for row in code.loop(0, block.rows):
                for element in code.loop(0, result.width):
                    cell = (above + start + row) * result.width + element
                    code.store(out, cell, block.read(result, element, row, 1))
    code.finish()


def write_descend(
    module: dict[str, str], program: Program, update: Program | None, layout: Layout
) -> None:
    """Do batches `begin` to `end` of `Machine.descend`, and return the one at which it stopped."""
    code = Code(module, "run", *_COMMON, "ptr", "i64", "i64", "i64", "i64")
    _, *tables, rows, losses, trail, order, batch_size, begin, end, keeps_data = code.parameters
    frame, count = Frame(code, layout), program.parameter_count
    batches = (rows - 1) // batch_size + 1
    epoch, position = Variable(begin // batches), Variable(begin % batches * batch_size)
    for batch in code.loop(begin, end):
        size = code.smaller(batch_size, rows - position.get())
        first = position.get() + code.select(order.is_given(), epoch.get() * rows, 0)
        divisor, has_data = code.load(losses, batch, 0), batch * keeps_data
        if layout.sizes.threads_divide == "rows":
            _in_shards(frame, program, [*tables, order, first, size, divisor, has_data])
        else:
            _rows(frame, program, order, first, size, divisor, has_data)
        write_phase(frame, program, Phase.AFTER)
        _collect_gradients(frame, program)

        loss = frame.read(program.results[0], 0, 0, 1) / code.load(losses, batch, 1)
        code.store(losses, batch, loss)
        code.leave_when(code.any(abs(loss) < math.inf).equals(0), batch)
        step = frame.load(layout.cells_for("steps", 1), 0) + 1
        frame.store(layout.cells_for("steps", 1), step)
        if update:
            frame.store(layout.cells_for("step", 1), code.vector_of(step))
            _update(frame, update)
        position.set(position.get() + size)
        with code.when(position.get().equals(rows)):
            with code.when(trail.is_given()):
                line = code.address(trail, epoch.get() * count)
                code.copy(line, frame.address_of("parameters"), count)
            position.set(0)
            epoch.set(epoch.get() + 1)
    code.finish(end)


def _rows(
    frame: Frame,
    program: Program,
    order: Register,
    first: Whole,
    count: Whole,
    divisor: Register,
    has_data: Register,
) -> None:
    """Everything up to the sums over `count` rows of a batch, block by block."""
    code, block_rows = frame.code, frame.layout.sizes.block_rows

    def row_number(offset: Whole, row: Whole) -> Whole:
        number = Variable(first + offset + row)
        with code.when(order.is_given()):
            number.set(code.load(order, number.get(), 0))
        return number.get()

    share = frame.layout.cells_for("1/rows", 1)
    frame.store(share, divisor)  # a float's bits, which came as a whole number
    frame.store(share, 1.0 / frame.load(share, 1))
    write_phase(frame, program, Phase.BEFORE)
    for offset in [0] if frame.has_one_vector else code.loop(0, count, block_rows):
        block = frame.for_block(code.smaller(count - offset, block_rows), offset)
        with code.when(has_data.equals(0)):
            _fetch(block, program, partial(row_number, offset))
        write_phase(block, program, Phase.ROWS)
    for line in program.of_kind(*ROW_SUMS):
        if not (frame.has_one_vector or is_tiled(line, frame.lanes)):
            add_lanes(frame, line)


def _in_shards(frame: Frame, program: Program, batch: list[Register]) -> None:
    """Each shard of the batch goes through a copy of the memory. Then their sums are added."""
    layout, lanes = frame.layout, frame.lanes
    settings, notes = layout.cells_for("shards", 2), layout.cells_for("batch", len(batch))
    shard = Code(frame.code.module, "shard", *["ptr"] * 5, *["i64"] * 4)
    _rows(Frame(shard, layout), program, *shard.parameters[4:])
    shard.finish()

    def division(frame: Frame) -> tuple[Whole, Whole, Whole]:
        """How many shards have rows, how many rows each has, and how far apart the copies lie."""
        size, most = frame.load(notes + 5, 0), frame.load(settings, 0)
        each = ((size - 1) // (most * lanes) + 1) * lanes
        return (size - 1) // each + 1, each, frame.load(settings + 1, 0)

    def write(frame: Frame, part: Whole, parts: Whole) -> None:
        code, (shards, each, distance) = frame.code, division(frame)
        *addresses, first, size, divisor, has_data = (
            frame.load(notes + i, 0) for i in range(len(batch))
        )
        pointers = [address.converted("inttoptr", "ptr") for address in addresses]
        for number in code.loop(shards * part // parts, shards * (part + 1) // parts):
            copy = code.address(frame.memory, number * distance)
            with code.when(number > 0):
                theirs = code.address(copy, layout.vectors["parameters"])
                code.copy(theirs, frame.address_of("parameters"), program.parameter_count)
            count = code.smaller(each, size - number * each)
            code.call("@shard", copy, *pointers, first + number * each, count, divisor, has_data)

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
    write_phase(frame, program, Phase.DATA)


def _collect_gradients(frame: Frame, program: Program) -> None:
    for start, line in program.gradients.items():
        home = frame.layout.vectors["gradient"] + start
        if frame.layout.start(line) != home:
            for element, lanes in frame.code.pieces(line.width, frame.lanes):
                frame.store(element + home, along(frame, element, lanes)(line))


def _update(frame: Frame, update: Program) -> None:
    work, count = [line for line in update.instructions if line.operands], update.parameter_count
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
            for name, new in zip(updated_vectors(update), news, strict=True):
                frame.store(element + frame.layout.vectors[name], new)

    if count <= _WRITTEN_IN_PLACE:
        write(frame)
    else:
        shared = count >= WEIGHTS_WORTH_SHARING and bool(frame.layout.sizes.threads_divide)
        as_function(frame, write, among_threads=shared)
