"""A finished picture as it stood at some moment of a pass. `stage.js` does the same on a page."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from ..diagram.marks import Mark, Part, Path, Rect, Run, Text
from ..diagram.picture import Picture
from ..style import LIT

_HALO, _TARGETS_HALO = 7, 12


class PrintedNumber(NamedTuple):
    handle: str
    box: str
    text: str
    is_gradient: bool
    is_given: bool


class Blanks:
    """The parts of a picture that change during a pass: its numbers, badges and lights."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture

    def numbers(self) -> Iterator[PrintedNumber]:
        for part in self._picture.drawing.parts:
            for run in (run for mark in part.marks if isinstance(mark, Text) for run in mark.runs):
                if handle := _handle_of(run):
                    kinds = "grad" in run.classes.split(), "given" in run.classes.split()
                    yield PrintedNumber(handle, _handle_of(part), run.text, *kinds)

    def flagged(self) -> list[str]:
        """The boxes that have a badge, such as "dead"."""
        return [_handle_of(part) for part in self._picture.drawing.parts if _is_flag(part)]

    def filled_in(
        self,
        text_of: Callable[[str], str],
        flagged: Collection[str],
        lit: Collection[str] = (),
        targets: Collection[str] = (),
    ) -> Picture:
        """With these numbers and these badges. The `targets` are lit most."""

        def number_in(run: Run) -> Run:
            return run._replace(text=text_of(handle)) if (handle := _handle_of(run)) else run

        def filled(mark: Mark) -> Mark:
            if isinstance(mark, Text):
                return mark._replace(runs=list(map(number_in, mark.runs)))
            return mark

        drawing, parts, halos = self._picture.drawing, [], []
        for part in drawing.parts:
            handle = _handle_of(part)
            if _is_flag(part) and handle not in flagged:
                continue
            marks = list(map(filled, part.marks))
            if handle in lit and marks and not isinstance(outline := marks[0], Text):
                if self._picture.level == "matrix":  # its cells leave no room for a halo
                    marks[0] = outline._replace(fill=LIT)
                else:
                    halos.append(_halo(outline, _TARGETS_HALO if handle in targets else _HALO))
            hover = part.hover.partition("\n")[0].partition(": ")[0]  # the rest tells the ending
            parts.append(Part(part.classes, marks, hover))
        parts.insert(
            sum(part.classes in ("paper", "cluster") for part in parts), Part("lit", halos)
        )
        return self._picture.with_drawing(drawing._replace(parts=parts))


def _handle_of(owner: Run | Part) -> str:
    return owner.classes.rpartition(" ")[2].removesuffix("-copy").removesuffix("-flag")


def _is_flag(part: Part) -> bool:
    return part.classes.endswith("-flag")


def _halo(outline: Rect | Path, thickness: float) -> Mark:
    fill = LIT if isinstance(outline, Rect) else "none"
    return outline._replace(fill=fill, stroke=LIT, thickness=thickness, dash=())
