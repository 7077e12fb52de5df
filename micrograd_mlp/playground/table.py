"""A learner's CSV file, as named columns of numbers or of classes."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from io import StringIO

from .readers import quoted
from .settings import MOST_CLASSES, MOST_COLUMNS, MOST_ROWS, MOST_TABLE_BYTES

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
_SLIPS = 0.05  # a column with a larger share of text is no column of numbers


@dataclass(frozen=True)
class Column:
    name: str
    cells: dict[int, str]
    """By their line in the file."""
    point: str = "."
    """The decimal sign."""

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether all its cells do, or all but a few slips, which `numbers` then reports."""
        values = self._values
        texts = sum(isinstance(value, str) for value in values)
        return texts < len(values) and texts <= max(1, _SLIPS * len(values))

    @property
    def holds_classes(self) -> bool:
        """Whether it is text, or a few whole numbers that come again and again."""
        values = self._values
        are_few = len(set(values)) <= min(MOST_CLASSES, max(2, len(values) / 2))
        return not self.holds_numbers or (are_few and all(type(x) is not float for x in values))

    @property
    def can_be_predicted(self) -> bool:
        """Names, remarks and constants cannot."""
        count = len(set(self._values))
        return count >= 2 and (self.holds_numbers or count <= MOST_CLASSES)

    def gaps(self) -> set[int]:
        """The lines on which it is empty."""
        return {line for line, cell in self.cells.items() if cell.lower() in _MISSING}

    def without(self, lines: set[int]) -> Column:
        kept = {at: cell for at, cell in self.cells.items() if at not in lines}
        return replace(self, cells=kept) if lines else self

    @cached_property
    def _values(self) -> list[float | str]:
        return [_read(cell, self.point) for cell in self.without(self.gaps()).cells.values()]

    def numbers(self) -> list[float]:
        """Of a column without gaps."""
        for line, cell in zip(self.cells, self._values, strict=True):
            if isinstance(cell, str):
                raise ValueError(
                    f"on line {line}, the column {quoted(self.name)} has {quoted(cell)} where a "
                    f"number such as 1234{self.point}5 should be. Correct it, or delete that line"
                )
        return list(map(float, self._values))

    def labels(self) -> list[str]:
        """As text, in which 1 and 1.0 are the same."""
        labels = list(map(str, self._values))
        if not 2 <= (count := len(set(labels))) <= MOST_CLASSES:
            raise ValueError(
                f"the playground tells 2 to {MOST_CLASSES} classes apart, but the column "
                f"{quoted(self.name)} has {count:,}. Predict another column, or a number"
            )
        return labels


def as_text(content: bytes) -> str:
    if len(content) > MOST_TABLE_BYTES:
        raise ValueError(f"a CSV file may have {MOST_TABLE_BYTES:,} bytes at most: keep fewer rows")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError('this file is not UTF-8 text: save it as "CSV UTF-8"') from None


@lru_cache(maxsize=4)
def read_columns(text: str) -> list[Column]:
    """The columns that have a name on the first line. Empty lines are skipped."""
    first_line = "".join(text.lstrip().splitlines()[:1])
    separator = next((sign for sign in "\t;" if sign in first_line), ",")
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} of the file is not CSV: {error}") from None
    lines = {line: row for line, row in rows if any(row)}
    header = lines.pop(min(lines)) if lines else []
    names = [name for name in header if name]
    # Semicolons are the separator of those who write 2,5.
    point = "," if separator == ";" and re.search(r'(?m)(^|;)[ "-]*\d+,\d', text) else "."
    if len(names) < 2 or not all(isinstance(_read(name, point), str) for name in names):
        raise ValueError(
            "the file's first line must name two columns or more, such as height,weight,species, "
            f"but it is {quoted(separator.join(header))}"
        )
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise ValueError(f"{times} columns are called {quoted(name)}: give each its own name")
    if not 2 <= len(lines) <= MOST_ROWS or len(names) > MOST_COLUMNS:
        raise ValueError(
            f"a table may have 2 to {MOST_ROWS:,} rows and up to {MOST_COLUMNS} columns, "
            f"but this one has {len(lines):,} and {len(names):,}"
        )
    for line, row in lines.items():
        if len(row) != len(header):
            raise ValueError(
                f"line {line} has {len(row)} cells, but the first line has {len(header)}. "
                "Correct it, or delete that line"
            )
    return [
        Column(name, {line: row[at] for line, row in lines.items()}, point)
        for at, name in enumerate(header)
        if name
    ]


def _read(cell: str, point: str) -> float | str:
    """The number, as an int if it is whole; or else the text."""
    if re.fullmatch(rf"[+-]?(\d+([{point}]\d*)?|[{point}]\d+)([eE][+-]?\d+)?", cell):
        number = float(cell.replace(point, "."))
        if math.isfinite(number):
            return int(number) if number.is_integer() else number
    return cell
