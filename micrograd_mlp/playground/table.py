"""A learner's CSV file, as named columns of numbers or of classes."""

import csv
import math
from collections import Counter
from functools import lru_cache
from io import StringIO
from typing import NamedTuple

from .readers import quoted
from .settings import MOST_CLASSES, MOST_COLUMNS, MOST_ROWS, MOST_TABLE_BYTES

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
_DRESS = str.maketrans("", "", ",.' \N{NO-BREAK SPACE}%$€£−")  # as in "1.234,5 €"


class Column(NamedTuple):
    name: str
    cells: dict[int, str]
    """By their line in the file."""

    @property
    def holds_numbers(self) -> bool:
        """Whether any cell looks like one, so that a slip is reported and not passed over."""
        return any(_is_number(cell.translate(_DRESS)) for cell in self.cells.values())

    @property
    def holds_classes(self) -> bool:
        """Whether it is text, or a few whole numbers."""
        kinds = self._kinds()
        are_whole = all(_is_number(cell) and float(cell).is_integer() for cell in kinds)
        return not self.holds_numbers or (are_whole and len(kinds) <= MOST_CLASSES)

    @property
    def can_be_predicted(self) -> bool:
        """Names, remarks and constants cannot."""
        count = len(self._kinds())
        return count >= 2 and (self.holds_numbers or count <= MOST_CLASSES)

    def gaps(self) -> set[int]:
        """The lines on which it is empty."""
        return {line for line, cell in self.cells.items() if cell.lower() in _MISSING}

    def without(self, lines: set[int]) -> Column:
        return Column(self.name, {at: cell for at, cell in self.cells.items() if at not in lines})

    def _kinds(self) -> set[str]:
        return set(self.without(self.gaps()).cells.values())

    def numbers(self) -> list[float]:
        for line, cell in self.cells.items():
            if not _is_number(cell):
                raise ValueError(
                    f"on line {line}, the column {quoted(self.name)} has {quoted(cell)} where a "
                    "number such as 1234.5 should be. Correct it, or delete that line or column"
                )
        return [float(cell) for cell in self.cells.values()]

    def labels(self) -> list[str]:
        if not 2 <= (count := len(self._kinds())) <= MOST_CLASSES:
            raise ValueError(
                f"the playground tells 2 to {MOST_CLASSES} classes apart, but the column "
                f"{quoted(self.name)} has {count:,}. Predict another column, or a number"
            )
        return list(self.cells.values())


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
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} of the file is not CSV: {error}") from None
    lines = {line: row for line, row in rows if any(row)}
    header = lines.pop(min(lines)) if lines else []
    names = [name for name in header if name]
    if len(names) < 2 or any(map(_is_number, names)):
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
        Column(name, {line: row[at] for line, row in lines.items()})
        for at, name in enumerate(header)
        if name
    ]


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False
