"""Matching the columns of a table, or the entries of one row, to a network's inputs by name."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any


def as_names(keys: Iterable[object]) -> list[str] | None:
    """The keys as text. None for the default 0, 1, 2, …, which names nothing."""
    listed = list(keys)
    return None if listed == list(range(len(listed))) else list(map(str, listed))


def table_by_name(data: Any, names: Sequence[str], what: str) -> Any:
    """The columns with these names, in that order: of a data frame, or of rows such as dicts."""
    if hasattr(data, "columns"):
        keys = _keys_for(names, list(data.columns), what)
        return data if keys == list(data.columns) else data[keys]
    if isinstance(data, (list, tuple)) and data and all(hasattr(row, "keys") for row in data):
        return [row_by_name(row, names, what) for row in data]
    return data


def row_by_name(row: Any, names: Sequence[str], what: str) -> list[Any]:
    """The entries with these names, in that order: of a dict, or of a data frame's row."""
    return [row[key] for key in _keys_for(names, list(row.keys()), what)]


def _keys_for(names: Sequence[str], keys: list[object], what: str) -> list[object]:
    if (found := as_names(keys)) is None or found == list(names):
        return keys
    has, wants = Counter(found), Counter(names)
    for wanted in names:
        if not has[wanted] == wants[wanted] == 1:
            fault = "more than one column" if wanted in found else "no column"
            raise ValueError(
                f"{what} has {fault} {wanted!r}, but {reprlib.repr(found)}. The network's inputs "
                f"are {reprlib.repr([*names])}: rename the columns, or set net.input_names = None"
            )
    key_of = dict(zip(found, keys, strict=True))
    return [key_of[wanted] for wanted in names]
