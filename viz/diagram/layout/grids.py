"""Setting columns of numbers between brackets, one after another along a line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...style import INK
from ..marks import Mark, Part, Path, Rect, Run, Text, width_of
from ..scene import Box, Edge
from .cards import part_of

PAD = 4
LIFT = 2  # between a grid and what stands above it


class Cell(NamedTuple):
    """Some text, and the box or edge whose part of the picture it is, if any."""

    owner: Box | Edge | None
    runs: Sequence[Run]
    room: float
    fill: str = "none"


type Grid = Sequence[Sequence[Cell]]  # column by column


def column_width(cells: Sequence[Cell]) -> float:
    return max(cell.room for cell in cells) + PAD


class GridWriter:
    """Writes with the top left corner at (`x`, `y`), and moves `x` on."""

    def __init__(self, line_height: float) -> None:
        self.line_height = line_height
        self.x = self.y = self.width = 0.0
        self.marks: dict[Box | Edge | None, list[Mark]] = defaultdict(list)

    def parts(self) -> Iterator[Part]:
        yield from (part_of(owner, marks) for owner, marks in self.marks.items() if owner)
        yield Part("grids", self.marks[None])

    def move(self, distance: float) -> None:
        self.x += distance
        self.width = max(self.width, self.x)

    def text(self, runs: list[Run], lines: float = 1, pad: float = 0) -> None:
        """Halfway down so many lines."""
        self.marks[None].append(Text(self.x + pad, self.y + lines * self.line_height / 2, runs))
        self.move(width_of(runs) + 2 * pad)

    def column(self, cells: Sequence[Cell], above: int = 0, anchor: str = "end") -> None:
        """The first cells may stand `above` the others, as headings do."""
        line, width = self.line_height, column_width(cells)
        x = self.x + (width - PAD if anchor == "end" else PAD)
        for index, cell in enumerate(cells, -above):
            top = self.y + index * line - LIFT * (index < 0)
            if cell.fill != "none":
                self.marks[cell.owner].append(Rect(self.x, top, width, line, 0, cell.fill))
            if cell.runs:
                self.marks[cell.owner].append(Text(x, top + line / 2, cell.runs, anchor))
        self.move(width)

    def grid(self, columns: Grid, heading: Run | None = None, above: int = 0) -> None:
        left = self.x
        for cells in columns:
            self.column(cells, above)
        top, bottom = self.y, self.y + (len(columns[0]) - above) * self.line_height
        for x, tip in ((left, left + 4), (self.x, self.x - 4)):
            corners = [((x, top),), ((x, bottom),), ((tip, bottom),)]
            self.marks[None].append(Path((tip, top), corners, stroke=INK, thickness=1.1))
        if heading:
            middle = top - LIFT - self.line_height / 2
            self.marks[None].append(Text((left + self.x) / 2, middle, [heading], "middle"))
