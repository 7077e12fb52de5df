"""How one box looks: a title on a tinted card, above a white field with the numbers."""

from collections.abc import Iterable, Iterator, Sequence

from ...style import (
    ALARM,
    GRADIENT,
    INK,
    LINE_HEIGHT,
    LOOKS,
    MUTED,
    PAPER,
    WARNING,
    text_width,
    wrapped,
)
from ..levels.numerals import NOT_FINITE, WRONG
from ..marks import Mark, Part, Point, Rect, Run, Text, width_of
from ..scene import Box, Edge, Number, Row

NABLA = "∇ "
_RIM, _PAD, _GAP = 3, 7, 8
_WIDEST_TITLE = 128


class Card:
    """A box, measured. Its size does not depend on the numbers in it."""

    def __init__(self, box: Box, rows: Sequence[Row], row_height: float) -> None:
        self.box, self.rows, self.look = box, rows, LOOKS[box.role]
        labels = [row.label for row in rows if row.label and (row.value or row.grad)]
        self._label_room = max((text_width(label) + _GAP for label in labels), default=0)
        field = max(map(self._room_for, rows), default=0)
        self._title = self._title_lines(max(field, _WIDEST_TITLE))
        self._head = len(self._title) * LINE_HEIGHT + 6
        self.width = max(field, *map(width_of, self._title)) + 2 * _PAD + (0 if rows else 10)
        self.height = self._head + (len(rows) * row_height + 3 + _RIM if rows else 2)
        self.x = self.y = 0.0

    def _title_lines(self, room: float) -> list[list[Run]]:
        box, ink = self.box, self.look.ink
        name = Run(box.name, ink, bold=ink != MUTED)
        if not box.formula:
            return [[name]]
        whole = [name, Run(f" = {box.formula}", ink)]
        if width_of(whole) <= room:
            return [whole]
        return [[name], *([Run(text, ink)] for text in wrapped(f"= {box.formula}", room))]

    def _room_for(self, row: Row) -> float:
        if not row.value and not row.grad:
            return text_width(row.label)
        room = (self._label_room if row.label else 0) + (row.value.room if row.value else 0)
        if row.grad:
            nabla = 0 if row.label and not row.value else text_width(NABLA)
            room += nabla + row.grad.room + (_GAP if row.value else 0)
        return room

    def middle_of_row(self, index: int) -> float:
        pitch = (self.height - self._head - _RIM - 3) / len(self.rows)
        return self.y + self._head + 1.5 + (index + 0.5) * pitch

    def parts(self, arrows: Iterable[Point]) -> Iterator[Part]:
        """A badge takes the corner where it covers the fewest of these points of arrows."""
        box = self.box
        yield part_of(box, list(self._marks()))
        if box.flag:
            width, points = text_width(box.flag) + 12, list(arrows)
            corners = [
                Rect(left, top, width, 17, 8.5, _colour_of(box.flag), PAPER)
                for top in (self.y - 14, self.y + self.height - 3)
                for left in (self.x + self.width - width + 5, self.x - 5)
            ]
            badge = min(corners, key=lambda corner: sum(map(corner.covers, points)))
            word = Text(badge.x + width / 2, badge.y + 8.5, [Run(box.flag, PAPER)], "middle")
            outline = self._outline("none", badge.fill, 2.4)
            yield Part(f"flag {box.handle}-flag", [outline, badge, word])

    def _outline(self, fill: str, stroke: str, thickness: float) -> Rect:
        radius = min(self.look.radius, self.height / 2)
        size = self.width, self.height
        return Rect(self.x, self.y, *size, radius, fill, stroke, thickness, self.look.dash)

    def _marks(self) -> Iterator[Mark]:
        look = self.look
        x, y, width, height = self.x, self.y, self.width, self.height
        yield self._outline(look.fill, look.stroke, 1.2)
        head = self._head + 1 if self.rows else height
        top = y + (head - (len(self._title) - 1) * LINE_HEIGHT) / 2
        for index, runs in enumerate(self._title):
            yield Text(x + width / 2, top + index * LINE_HEIGHT, runs, "middle")
        if self.rows:
            size = width - 2 * _RIM, height - self._head - _RIM
            yield Rect(x + _RIM, y + self._head, *size, max(look.radius - _RIM, 1), PAPER)
            for index, row in enumerate(self.rows):
                yield from self._texts(row, self.middle_of_row(index))

    def _texts(self, row: Row, y: float) -> Iterator[Text]:
        left, right = self.x + _PAD + 2, self.x + self.width - _PAD - 2
        if not row.value and not row.grad:
            yield Text((left + right) / 2, y, [Run(row.label, MUTED)], "middle")
            return
        if not row.label and not (row.value and row.grad):
            runs = [*value_runs(row.value), *grad_runs(row.grad)]
            yield Text((left + right) / 2, y, runs, "middle")
            return
        if row.label:
            yield Text(left, y, [Run(row.label, MUTED if row.value else GRADIENT)])
        grads = [other.grad.room for other in self.rows if other.value and other.grad]
        if not row.value:
            yield Text(right, y, grad_runs(row.grad)[1:], "end")
        elif not grads:
            yield Text(right, y, value_runs(row.value), "end")
        elif row.value.room > grads[0]:  # a range, which takes both columns
            yield Text((left + self._label_room + right) / 2, y, value_runs(row.value), "middle")
        else:
            divide = right + 2 - grads[0] - text_width(NABLA)
            yield Text(divide - _GAP + 2, y, value_runs(row.value), "end")
            if row.grad:
                yield Text(divide, y, grad_runs(row.grad))


def part_of(owner: Box | Edge, marks: Sequence[Mark]) -> Part:
    """The marks of a box or an edge, with the classes and the hover text that go with it."""
    if isinstance(owner, Edge):
        hover = in_full(owner.row) if owner.row else f"{owner.source.name} → {owner.target.name}"
        return Part(f"edge {owner.handle}", marks, hover)
    hover = "\n".join([owner.title, *map(in_full, owner.rows)]).strip()
    return Part(f"node {owner.role.replace(' ', '-')} {owner.handle}", marks, hover)


def value_runs(value: Number | None) -> list[Run]:
    if value is None:
        return []
    return [Run(value.text, INK, classes=f"value {'given ' * value.is_given}{value.handle}")]


def grad_runs(grad: Number | None) -> list[Run]:
    if grad is None:
        return []
    return [Run(NABLA, GRADIENT), Run(grad.text, GRADIENT, classes=f"grad {grad.handle}")]


def in_full(row: Row) -> str:
    """A row with every digit, for hovering."""
    numbers = (("value", row.value), ("gradient", row.grad))
    facts = ", ".join(f"{kind} {n.exact}" for kind, n in numbers if n and n.exact)
    return ": ".join(filter(None, (row.label, facts)))


def _colour_of(flag: str) -> str:
    return ALARM if flag in (NOT_FINITE, WRONG) else WARNING
