"""Data as people hold it (lists, tuples, arrays, data frames), as one checked table of floats."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import as_names, table_by_name
from .engine.checks import describe, is_number

Array = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Cells = NDArray[Any]


def as_table(data: Any, name: str = "X", finite: bool = True) -> Array:
    """`data` with one row per sample; flat data is one column. Clean floats are not copied.

    A fault is reported with its row, counted from 0, and its column.
    """
    columns = getattr(data, "columns", None)
    cells = as_cells(data, name)
    if cells.ndim == 1:
        cells = cells[:, None]
    if cells.ndim != 2:
        raise ValueError(f"{name} must have one row per sample, but has shape {cells.shape}")
    if cells.size == 0:
        raise ValueError(f"{name} has no {'columns' if len(cells) else 'rows'}")

    def place(row: int, column: int) -> str:
        if columns is not None:
            return f"{name}, row {row}, column {columns[column]!r}"
        if isinstance(series := getattr(data, "name", None), str):
            return f"{name}, row {row}, column {series!r}"
        return f"{name}, row {row}" + (f", column {column}" if cells.shape[1] > 1 else "")

    if cells.dtype.kind not in "biuf":
        _refuse_what_is_not_a_number(cells, place)
    try:
        table = np.ascontiguousarray(cells, dtype=np.float64)
    except OverflowError:
        raise ValueError(f"{name} has a number beyond a float's limit of about 1.8e308") from None
    if finite and not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0].tolist()
        fault = "is empty or nan" if np.isnan(table[row, column]) else "is infinite"
        raise ValueError(f"{place(row, column)} {fault}: fill it in, or drop the row")
    return table


def as_inputs(
    data: Any, width: int | None, name: str = "X", names: Sequence[str] | None = None
) -> Array:
    """`as_table`, for a network whose inputs have this `width` and these `names`, if known."""
    if names is not None:
        data = table_by_name(data, names, name)
    table = as_table(data, name)
    if width is None or table.shape[1] == width:
        return table
    if np.ndim(data) == 1:
        raise ValueError(
            f"{name} is flat, but the network takes {width} inputs for each row: "
            f"write a single sample as [[x1, x2, ...]]"
        )
    columns = getattr(data, "columns", None)
    listed = "" if columns is None else f" ({', '.join(map(repr, columns))})"
    raise ValueError(
        f"{name} has {table.shape[1]} column(s){listed}, but the network takes {width}"
    )


def column_names(data: Any) -> list[str] | None:
    """The names of a data frame's columns. None for other data, and for the default 0, 1, 2, …"""
    return as_names(data.columns) if hasattr(data, "columns") else None


def as_words(cells: Cells, name: str) -> list[str] | None:
    """The labels, if `cells` is one column of text."""
    if cells.dtype.kind not in "OUT" or cells.size != len(cells):
        return None
    words = cells.ravel().tolist()
    if not any(isinstance(word, str) for word in words):
        return None
    for row, word in enumerate(words):
        if not (isinstance(word, str) and word.strip()):
            if word is None or str(word).strip() in ("", "nan", "<NA>"):
                raise ValueError(f"{name}, row {row} is empty: fill it in, or drop the row")
            return None  # numbers with a stray word, which `as_table` will point out
    return [str(word) for word in words]


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of text as lines, with each column flush right."""
    rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows)


def refuse_masked(data: Any, name: str = "X") -> None:
    """Refuse a masked array that hides a cell, or a list of such rows, as NumPy would unmask it."""
    if (unmasked := _unmasked(data)) is not data:
        cells = as_cells(unmasked, name)
        if cells.dtype == object and len(hidden := np.argwhere(np.equal(cells, np.array(None)))):
            raise ValueError(f"{name}, row {hidden[0, 0]} is masked: fill it in, or drop the row")


def as_cells(data: Any, name: str) -> Cells:
    """`data` as an array of whatever it holds. A masked cell is empty."""
    if type(data) is np.ndarray and data.ndim:
        return data
    try:
        cells = _cells(data, name)
    except RuntimeError as error:
        if "grad" not in str(error):
            raise
        raise TypeError(f"{name} holds a tensor that requires grad: call .detach() on it") from None
    if not cells.ndim:
        raise ValueError(f"{name} must have one row per sample, but is a single number")
    return cells


def _unmasked(data: Any) -> Any:
    """`data`, with None in each masked cell."""
    if isinstance(data, (list, tuple)):
        has_masks = any(hasattr(kind, "filled") for kind in set(map(type, data)))
        return list(map(_unmasked, data)) if has_masks else data
    return data.tolist() if hasattr(data, "filled") and np.ma.is_masked(data) else data


def _cells(data: Any, name: str) -> Cells:
    if hasattr(data, "toarray"):
        raise TypeError(f"{name} is a sparse matrix: pass {name}.toarray()")
    if hasattr(data, "__array__") and hasattr(data := _unmasked(data), "__array__"):
        return np.asarray(data)
    if isinstance(data, (str, bytes, Mapping, Set)) or not isinstance(data, Iterable):
        raise TypeError(f"{name} must be a list, array or data frame, but got {describe(data)}")
    rows = _unmasked(list(data))
    try:
        cells = np.asarray(rows)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
        odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        if odd is None:
            raise ValueError(f"each row of {name} must be a flat list of numbers") from None
        raise ValueError(
            f"{name}, row {odd} has {lengths[odd]} value(s), but row 0 has {lengths[0]}: "
            "all rows must be equally long"
        ) from None
    # One piece of text turns every cell into text, and would hide which one it was.
    return cells if cells.dtype.kind in "biuf" else np.array(rows, dtype=object)


def _refuse_what_is_not_a_number(cells: NDArray[Any], place: Any) -> None:
    faults = ((at, cell) for at, cell in np.ndenumerate(cells) if not _is_numeric(cell))
    first = next(faults, None)
    if first is None:
        return
    if reads_as_number(first[1]):  # one stray word makes pandas read a whole column as text
        first = next((fault for fault in faults if not reads_as_number(fault[1])), first)
    at, cell = first
    if cell is None or str(cell) in ("", "<NA>"):
        raise ValueError(f"{place(*at)} is empty: fill it in, or drop the row")
    if isinstance(cell, str):
        raise ValueError(
            f"{place(*at)} holds the text {str(cell)!r}: turn the column into numbers "
            "(for categories, one column of 0 and 1 for each), or drop it"
        )
    raise ValueError(f"{place(*at)} must be a real number, but is {describe(cell)}")


def _is_numeric(cell: Any) -> bool:
    return is_number(cell) and not isinstance(cell, np.timedelta64)


def reads_as_number(cell: Any) -> bool:
    """Whether it is text such as "3.5"."""
    try:
        float(str(cell))
    except TypeError, ValueError:
        return False
    return isinstance(cell, str)
