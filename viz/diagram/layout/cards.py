"""How one box looks: a title on a tinted card, above a white field with the numbers."""

from collections.abc import Iterator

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
from ..levels.numerals import NOT_FINITE
from ..marks import Mark, Part, Rect, Run, Text, width_of
from ..scene import Box, Line, Number

NABLA = "∇ "
_RIM, _PAD, _GAP = 3, 7, 8
_WIDEST_TITLE = 128


class Card:
    """A box, measured. Its size does not depend on the numbers in it."""

    def __init__(self, box: Box) -> None:
        self.box, self.look = box, LOOKS[box.role]
        self._label_room = max(
            (text_width(ln.label) + _GAP for ln in box.lines if ln.label and (ln.value or ln.grad)),
            default=0,
        )
        field = max(map(self._room_for, box.lines), default=0)
        self._title = self._title_lines(max(field, _WIDEST_TITLE))
        self._head = len(self._title) * LINE_HEIGHT + 7
        self.width = max(field, *map(width_of, self._title)) + 2 * _PAD + (0 if box.lines else 10)
        self.height: float = self._head + (
            len(box.lines) * LINE_HEIGHT + 4 + _RIM if box.lines else 1
        )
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

    def _room_for(self, line: Line) -> float:
        value = line.value.room if line.value else 0
        grad = (
            line.grad.room + (0 if line.label and not line.value else text_width(NABLA))
            if line.grad
            else 0
        )
        if not value and not grad:
            return text_width(line.label)
        return self._label_room + value + grad + (_GAP if value and grad else 0)

    def parts(self) -> Iterator[Part]:
        box = self.box
        classes = f"node {box.role.replace(' ', '-')} {box.handle}"
        yield Part(
            classes, list(self._marks()), "\n".join([box.title, *map(in_full, box.lines)]).strip()
        )
        if box.flag:
            width = text_width(box.flag) + 14
            left, top = self.x + self.width - width + 5, self.y - 15
            badge = Rect(left, top, width, 19, 9.5, _colour_of(box.flag), PAPER)
            word = Text(left + width / 2, top + 9.5, [Run(box.flag, PAPER)], "middle")
            yield Part(f"flag {box.handle}-flag", [badge, word])

    def _marks(self) -> Iterator[Mark]:
        look, lines, flag = self.look, self.box.lines, self.box.flag
        x, y, width, height = self.x, self.y, self.width, self.height
        stroke, thickness = (_colour_of(flag), 2.4) if flag else (look.stroke, 1.2)
        yield Rect(
            x,
            y,
            width,
            height,
            min(look.radius, height / 2),
            look.fill,
            stroke,
            thickness,
            look.dash,
        )
        top = (
            y + 4 + LINE_HEIGHT / 2
            if lines
            else y + (height - (len(self._title) - 1) * LINE_HEIGHT) / 2
        )
        for row, runs in enumerate(self._title):
            yield Text(x + width / 2, top + row * LINE_HEIGHT, runs, "middle")
        if lines:
            field = height - self._head - _RIM
            yield Rect(
                x + _RIM, y + self._head, width - 2 * _RIM, field, max(look.radius - _RIM, 1), PAPER
            )
            pitch = (field - 4) / len(lines)
            for row, line in enumerate(lines):
                yield from self._texts(line, y + self._head + 2 + (row + 0.5) * pitch)

    def _texts(self, line: Line, y: float) -> Iterator[Text]:
        left, right = self.x + _PAD + 2, self.x + self.width - _PAD - 2
        if not line.label or not (line.value or line.grad):
            runs = (
                [Run(line.label, MUTED)]
                if line.label
                else [*value_runs(line.value), *grad_runs(line.grad)]
            )
            yield Text((left + right) / 2, y, runs, "middle")
            return
        yield Text(left, y, [Run(line.label, MUTED if line.value else GRADIENT)])
        if not line.value:
            yield Text(right, y, grad_runs(line.grad)[1:], "end")
            return
        grads = [other.grad.room for other in self.box.lines if other.value and other.grad]
        if not grads:
            yield Text(right, y, value_runs(line.value), "end")
        elif line.value.room > grads[0]:  # a range, which takes both columns
            yield Text((left + self._label_room + right) / 2, y, value_runs(line.value), "middle")
        else:
            divide = right + 2 - grads[0] - text_width(NABLA)
            yield Text(divide - _GAP - 2, y, value_runs(line.value), "end")
            if line.grad:
                yield Text(divide, y, grad_runs(line.grad))


def value_runs(value: Number | None) -> list[Run]:
    return [Run(value.text, INK, classes=f"value {value.handle}")] if value else []


def grad_runs(grad: Number | None) -> list[Run]:
    return (
        [Run(NABLA, GRADIENT), Run(grad.text, GRADIENT, classes=f"grad {grad.handle}")]
        if grad
        else []
    )


def in_full(line: Line) -> str:
    """A line with every digit, for hovering."""
    numbers = (("value", line.value), ("gradient", line.grad))
    facts = ", ".join(
        f"{kind} {number.exact}" for kind, number in numbers if number and number.exact
    )
    return ": ".join(filter(None, (line.label, facts)))


def _colour_of(flag: str) -> str:
    return ALARM if flag == NOT_FINITE else WARNING
