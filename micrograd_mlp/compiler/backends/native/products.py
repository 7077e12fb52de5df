"""Matrix products, where nearly all of a wide network's time goes.

A product is computed tile by tile. A tile's sums stay in registers from start to finish, and each
number that is loaded serves a whole line or column of the tile.
"""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from ...ir.program import PRODUCTS, Instruction
from .code import Register, Variable, Whole
from .frame import Frame, totals, transposed
from .layout import Sizes, padded
from .primitives import multiply_add

_LINES, _MOST_LINES = 6, 8  # in the widest tile, and in a narrower one
_SHALLOW, _DEEP = 3, 16  # terms


class Product(NamedTuple):
    """`out[i][j] = bias[i] + Σₖ left[i][k]·right[k][j]`, with j along the lanes."""

    height: int
    depth: Whole
    left: Callable[[Whole, Whole], Whole]
    """The cell of `left[i][k]`. The next two give the cell where a line starts."""
    right: Callable[[Whole], Whole]
    out: Callable[[Whole], Whole]
    columns: int | None = None
    """None for the rows of the block."""
    bias: Instruction | None = None


def is_shallow(line: Instruction) -> bool:
    """Whether it is a product with so few terms that it is best done element by element."""
    is_free = line.kind == "matmul_t" or (line.kind == "matmul" and not line.is_in_order)
    return is_free and line.operands[1].width <= _SHALLOW


def is_tiled(line: Instruction, lanes: int) -> bool:
    """Whether `multiply` computes it. A narrow outer product would leave most lanes empty."""
    if line.kind == "outer":
        return line.operands[0].width > 2 and line.operands[1].width >= lanes
    return line.kind in PRODUCTS and not (line.is_in_order or is_shallow(line))


def takes_odd_rows_apart(line: Instruction, sizes: Sizes) -> bool:
    """Whether it is a layer that does `sizes.odd_rows` quicker one by one than in a vector."""
    if line.kind != "matmul" or line.is_in_order or not sizes.odd_rows:
        return False
    depth = line.operands[1].width
    return depth >= _DEEP and sizes.odd_rows * (depth / sizes.lanes + 5) < 0.75 * depth


def one_element(frame: Frame, line: Instruction, element: Whole, row: Whole) -> Register:
    """Of a shallow product."""
    product, lanes = _product(frame, line), frame.lanes
    total = frame.read(product.bias, element, row, lanes) if product.bias else None
    for k in range(product.depth):
        left = frame.load(product.left(element, k), 1).resized(lanes)
        right = frame.load(product.right(k) + row, lanes)
        total = multiply_add(left, right, total) if total else left * right
    assert total is not None
    return total


def multiply(frame: Frame, line: Instruction, part: Whole = 0, parts: Whole = 1) -> None:
    """One of `parts` equal parts of the product's lines."""
    code, product = frame.code, _product(frame, line)
    rows = frame.rows
    if takes_odd_rows_apart(line, frame.layout.sizes):
        if frame.has_one_vector:
            _odd_rows(frame, line, 0, part, parts)
            return
        odd = rows % frame.lanes
        with code.when(are_few := (odd > 0) & (odd <= frame.layout.sizes.odd_rows)):
            _odd_rows(frame, line, rows - odd, part, parts)
        rows = code.select(are_few, rows - odd, rows)
    for column, widths in _tile_columns(frame, product.columns, rows):
        most = min(_MOST_LINES, _LINES * frame.layout.sizes.tile_vectors // len(widths))
        # Each tile costs about half a line more than it computes.
        height = min(range(1, most + 1), key=lambda h: math.ceil(product.height / h) * (h + 0.5))
        tiles, in_last = math.ceil(product.height / height), (product.height - 1) % height + 1
        first, last = (tiles * (part + i) // parts * height for i in (0, 1))
        for top in code.loop(first, last, height, unroll=False):
            lines = [top + i for i in range(height)]  # the last tile repeats the last line
            lines[in_last:] = [code.smaller(i, product.height - 1) for i in lines[in_last:]]
            _tile(frame, product, lines, column, widths)


def _product(frame: Frame, line: Instruction) -> Product:
    a, b = line.operands[:2]
    if line.kind == "outer":
        start, out = _rows_first_start(frame, b), frame.layout.start(line)
        return Product(
            a.width,
            frame.rows,
            lambda i, row: frame.cell(a, i, row),
            lambda row: row * padded(b.width) + start,
            lambda i: i * b.width + out,
            columns=b.width,
        )
    down, along = (b.width, 1) if line.kind == "matmul" else (1, line.width)
    return Product(
        line.width,
        b.width,
        lambda i, k: frame.cell(a, i * down + k * along),
        lambda k: frame.cell(b, k),
        lambda i: frame.cell(line, i),
        bias=line.operands[2] if line.kind == "matmul" else None,
    )


def _tile_columns(
    frame: Frame, columns: int | None, rows: Whole
) -> Iterator[tuple[Whole, list[int]]]:
    """Where each tile starts, and how many lanes of each of its vectors count."""
    code, lanes, vectors = frame.code, frame.lanes, frame.layout.sizes.tile_vectors
    if columns is not None:
        for start, count in code.pieces(columns, vectors * lanes, unroll=False):
            yield start, [min(lanes, count - at) for at in range(0, count, lanes)]
    elif frame.has_one_vector:
        yield 0, [lanes]
    else:
        left = Variable((rows + lanes - 1) // lanes)  # vectors, taken from the end
        for count in range(vectors, 0, -1):
            # A tile one vector wide is slow, so five go as three and two.
            spares_one = left.get().equals(count + 1) if count > 2 else left.get() < 0
            for _ in code.loop(0, code.select(spares_one, 0, left.get() // count)):
                left.set(left.get() - count)
                yield left.get() * lanes, [lanes] * count


def _tile(
    frame: Frame, product: Product, lines: list[Whole], column: Whole, widths: list[int]
) -> None:
    code, lanes, bias = frame.code, frame.lanes, product.bias
    columns = [column + j * lanes for j in range(len(widths))]
    zero = code.literal("double", lanes, 0.0)
    firsts = [frame.read(bias, i, 0, lanes) if bias else zero for i in lines]
    sums = [[Variable(first) for _ in columns] for first in firsts]
    # A few sums would each wait for their last addition, so there the terms take turns among more.
    is_deep = isinstance(product.depth, int) and product.depth >= _DEEP
    turns = min(_LINES // product.height, 4) if is_deep else 1
    extra = [[[Variable(zero) for _ in columns] for _ in lines] for _ in range(1, turns)]

    def places() -> Iterator[tuple[Variable, Whole, int]]:
        for i, line in zip(lines, sums, strict=True):
            start = product.out(i) + column
            yield from ((line[j], start + j * lanes, width) for j, width in enumerate(widths))

    if product.columns is not None and not frame.has_one_vector:
        with code.when(frame.rows_before > 0):
            for total, cell, width in places():
                total.set(frame.load(cell, width).resized(lanes))
    for first, count in code.pieces(product.depth, 1 + len(extra)):
        for offset, tile in enumerate([sums, *extra][:count]):
            k = first + offset
            rights = [frame.load(product.right(k) + j, lanes) for j in columns]
            for i, line in zip(lines, tile, strict=True):
                left = frame.load(product.left(i, k), 1).resized(lanes)
                for total, right in zip(line, rights, strict=True):
                    total.set(multiply_add(left, right, total.get()))
    for tile in extra:
        for total, more in zip(chain(*sums), chain(*tile), strict=True):
            total.set(total.get() + more.get())
    for total, cell, width in places():
        frame.store(cell, total.get().resized(width))


def _odd_rows(frame: Frame, line: Instruction, first_row: Whole, part: Whole, parts: Whole) -> None:
    """A few rows would leave most lanes empty, so here the lanes hold neighbouring terms."""
    code, lanes, (weights, inputs, bias) = frame.code, frame.lanes, line.operands
    rows, stride = range(frame.layout.sizes.odd_rows), padded(inputs.width)
    start = first_row * stride + _rows_first_start(frame, inputs)
    height, zero = min(line.width, lanes // 2), code.literal("double", lanes, 0.0)
    first, last = (math.ceil(line.width / height) * (part + i) // parts * height for i in (0, 1))
    for top in code.loop(first, last, height, unroll=False):
        lines = [code.smaller(top + i, line.width - 1) for i in range(height)]
        sums = [[Variable(zero) for _ in rows] for _ in lines]
        for k, count in code.pieces(inputs.width, lanes):
            xs = [frame.load(k + start + row * stride, count) for row in rows]
            for i, own in zip(lines, sums, strict=True):
                w = frame.load(frame.cell(weights, i * inputs.width + k), count).filled(lanes)
                for total, x in zip(own, xs, strict=True):
                    total.set(multiply_add(w, x.filled(lanes), total.get()))
        for i, own in zip(lines, sums, strict=True):
            z = totals([total.get() for total in own]).resized(lanes)
            frame.write(line, i, first_row, z + frame.read(bias, i, 0, lanes))


def put_rows_first(frame: Frame, line: Instruction) -> None:
    """A copy of `line` with each row's elements side by side."""
    start, lanes = _rows_first_start(frame, line), frame.lanes
    for row in frame.vectors():
        for element, count in frame.code.pieces(line.width, lanes):
            vectors = [
                frame.read(line, element + min(i, count - 1), row, lanes) for i in range(lanes)
            ]
            for i, vector in enumerate(transposed(vectors)):
                frame.store((row + i) * padded(line.width) + element + start, vector)


def _rows_first_start(frame: Frame, line: Instruction) -> Whole:
    cells = frame.layout.sizes.block_rows * padded(line.width)
    return frame.layout.cells_for((line, "rows first"), cells) + frame.shift_of(line)
