"""Each instruction as NumPy calls on arrays that are made once.

An array has one line for each element, and one column for each row of the data, or one in all.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine import ops
from ...tables import Array
from ..ir.program import Instruction
from ..ir.rounding import rounding_error
from .machine import aligned_zeros

type Call = Callable[[], object]

# NumPy knows most primitives by the op's own name.
_SPELLED_OUT = {"sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negative"}

LONG_LINE = 256
"""From this many rows on, NumPy is quickest if it takes an array line by line, with no buffer."""
_LARGE = 4096  # numbers

_ZERO, _ONE = np.array(0.0), np.array(1.0)
_SATURATED = np.array(40.0)  # from here on, a sigmoid rounds to 1


def new_array(shape: tuple[int, ...], dtype: type = float) -> NDArray[Any]:
    """A large one starts on a cache line, which makes every pass over it a quarter quicker."""
    if dtype is float and (size := math.prod(shape)) >= _LARGE:
        return aligned_zeros(size).reshape(shape)
    return np.empty(shape, dtype)


def calls_for(line: Instruction, operands: list[Array], out: Array) -> list[Call]:
    """The calls that put the result of `line` in `out`."""
    kind, x = line.kind, operands[0]
    if kind == "apply":
        return _elementwise(line, [v.reshape(()) if v.size == 1 else v for v in operands], out)
    if kind == "take":
        return [partial(x.take, np.array(line.detail), 0, out, "clip")]
    if kind == "scatter":
        return [partial(out.fill, 0.0), _scatter(line.detail, x, out)]
    if kind == "join":
        return [partial(np.concatenate, operands, 0, out)]
    if kind == "spread":
        return [partial(np.copyto, out, x)]
    if kind == "fold":
        pieces = x.reshape(-1, *out.shape)  # splitting one axis never makes a copy
        if len(pieces) > 2 and line.detail is ops.ADD and line.width == 1:
            return [partial(np.ones((1, len(x))).dot, x, out)]
        if len(pieces) == 2:
            return [partial(_ufunc(line), *pieces, out=out)]
        return [partial(_ufunc(line).reduce, pieces, 0, None, out)]
    if kind == "sum_rows":  # a product with ones is quicker than `sum`
        return [partial(x.dot, np.ones((x.shape[1], 1)), out)]
    if kind == "outer":
        return [_product(x, operands[1].T, out.reshape(len(x), -1))]
    if kind == "matmul_t":
        return [_product(x.reshape(-1, len(out)).T, operands[1], out)]
    _, inputs, bias = operands
    if line.is_in_order:
        return [partial(_sum_in_order, x.reshape(len(out), len(inputs), -1), inputs, bias, out)]
    bias = bias.reshape(()) if bias.size == 1 else bias
    return [_product(x.reshape(len(out), -1), inputs, out), partial(np.add, out, bias, out)]


def _ufunc(line: Instruction) -> Any:
    return getattr(np, _SPELLED_OUT.get(line.detail.name, line.detail.name))


def _product(a: Array, b: Array, out: Array) -> Call:
    if 1 in (a.size, b.size):  # `dot` takes a lone 0 times inf or nan to be 0
        return partial(np.multiply, a, b, out)
    if out.size >= _LARGE and min(*a.shape, *b.shape) > 1:  # slower to start, but then quicker
        return partial(np.matmul, a, b, out)
    return partial(a.dot, b, out)


def _elementwise(line: Instruction, operands: list[Array], out: Array) -> list[Call]:
    op, x = line.detail, operands[0]
    if op in (ops.MAXIMUM, ops.MINIMUM):
        return [partial(_ufunc(line), *operands, out=out)]
    if op is ops.RELU:  # against a lone 0, `maximum` takes four times as long
        zeros = np.zeros(out.shape[1] if out.shape[1] >= LONG_LINE else out.shape)
        return [partial(np.maximum, x, zeros, out=out)]
    if op is ops.STEP:
        return [partial(np.heaviside, x, _ONE, out)]
    if op is ops.SIGMOID:
        spare = new_array(out.shape)
        return [
            partial(np.minimum, x, _SATURATED, out=out),
            partial(np.exp, out, out),
            partial(np.add, out, _ONE, spare),
            partial(np.divide, out, spare, out),
        ]
    if op is ops.WHERE:
        return _choice(line, operands, out)
    return [partial(_ufunc(line), *operands, out)]


def _choice(line: Instruction, operands: list[Any], out: Array) -> list[Call]:
    test, a, b = operands
    is_zero = [repr(side.number) == "0.0" for side in line.operands[1:]]
    if not any(is_zero):
        return [lambda: np.copyto(out, np.where(test, a, b))]
    # A gate. Multiplying a number's bits by 0 or 1 is far quicker than `where`, and as exact.
    passed, bits = (a if is_zero[1] else b).view(np.int64), out.view(np.int64)
    if is_zero[1] and test.dtype == bool:
        return [partial(np.multiply, passed, test, bits)]
    is_open = np.empty(test.shape, bool)
    return [
        partial(np.not_equal, test, _ZERO, is_open)
        if is_zero[1]
        else partial(np.logical_not, test, is_open),
        partial(np.multiply, passed, is_open, bits),
    ]


def _scatter(indices: Any, x: Array, out: Array) -> Call:
    if isinstance(indices, range):
        return partial(np.copyto, out[indices.start : indices.stop], x)
    if len(set(indices)) == len(indices):
        return partial(out.__setitem__, np.array(indices), x)
    order = np.argsort(indices, kind="stable")
    targets, starts = np.unique(np.array(indices)[order], return_index=True)
    return lambda: out.__setitem__(targets, np.add.reduceat(x[order], starts))


def _sum_in_order(weights: Array, inputs: Array, bias: Array, out: Array) -> None:
    """`W x + b`, rounded just as `ops.weighted_sum` rounds it."""
    total, error, size = bias, np.zeros_like(out), _size_unless_whole(bias, _ONE)
    for column, x in zip(weights.swapaxes(0, 1), inputs, strict=True):
        before, term = total, column * x
        total = before + term
        error += rounding_error(before, term, total)
    np.add(total, np.where(np.isfinite(error), error, 0.0), out)
    bound = np.abs(weights).max(axis=1) * np.abs(inputs).sum(axis=0) + size
    if (suspects := (out != 0) & (np.abs(out) <= 2 * ops.ROUNDING * bound)).any():
        for column, x in zip(weights.swapaxes(0, 1), inputs, strict=True):
            size = size + _size_unless_whole(column, x)
        out[suspects & (np.abs(out) <= ops.ROUNDING * size) & (size < np.inf)] = 0.0


def _size_unless_whole(w: Array, x: Array) -> Array:
    return np.where((w == np.floor(w)) & (x == np.floor(x)), 0.0, np.abs(w * x))
