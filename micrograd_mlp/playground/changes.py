"""What the learner does, as new settings: a control, a file, or a stroke of the pen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..training.decision import STEPS
from .links import preset_settings
from .settings import FEW_ROWS, MOST_POINTS, Settings
from .table import read_columns

STEERING = {"optimizer", "lr", "batch", "l1", "l2", "weight_decay", "pace", "shows", "hide", "code"}
"""A run goes on when these change. Any other setting starts it again."""

_NEW_WEIGHTS = {"hidden", "features", "bias", "output", "init", "seed", "data", "classes"}
_NEW_WEIGHTS |= {"table", "columns", "target", "answer"}
_ERASER = 0.25  # its radius


def changed(old: Settings, texts: Mapping[str, str]) -> Settings:
    """The settings with these changes, and with those that follow from them."""
    if "preset" in texts:
        lesson = preset_settings(old.with_text("preset", texts["preset"]).preset)
        return replace(lesson, hide=old.hide, points=old.points)
    new = old
    for name, text in texts.items():
        new = new.with_text(name, text)
    names = new.differences(old)
    if "output" in names and new.output in STEPS:
        new = replace(new, hidden=(), loss="auto")  # the perceptron rule trains one layer
    if "target" in names and new.table:
        new = _predicting(new, new.target)
    if names & {"data", "answer", "target", "classes"} and not texts.keys() & {"output", "loss"}:
        new = new if new.output in STEPS else replace(new, output="auto", loss="auto")
    if "data" in names:  # a lesson's question was about its own data
        new = replace(new, preset="", scale=new.data == "table")
    if names & _NEW_WEIGHTS and "start" not in texts:
        new = replace(new, start=())
    return new


def with_table(old: Settings, text: str) -> Settings:
    """The last column that can be predicted is, from the others."""
    new = replace(changed(old, {"data": "table"}), table=text, start=(), output="auto", loss="auto")
    columns = read_columns(text)
    if len(columns[0].cells) < FEW_ROWS:
        new = replace(new, held_out=0.0)
    targets = [at for at, column in enumerate(columns) if column.can_be_predicted]
    if not targets:
        raise ValueError("no column of this file holds numbers that vary, or a few classes")
    return _predicting(new, targets[-1])


def _predicting(settings: Settings, target: int) -> Settings:
    """From the columns of numbers, less those so empty that they would cost most of the rows."""
    columns = read_columns(settings.table)
    inputs = tuple(
        at
        for at, column in enumerate(columns)
        if at != target and column.holds_numbers and len(column.gaps()) <= len(column.cells) / 2
    )
    has_classes = target < len(columns) and columns[target].holds_classes
    answer = "class" if has_classes else "number"
    return replace(settings, target=target, columns=inputs, answer=answer)


def drawn_on(old: Settings, places: Sequence[tuple[float, float]], pen: int | str) -> Settings:
    """With a point of the pen's class at each place, or with those near it erased."""
    points = list(old.points)
    if len(places) > MOST_POINTS:
        raise ValueError(f"a stroke may touch {MOST_POINTS:,} places at most")
    for x1, x2 in places:
        if pen == "erase":
            points = [point for point in points if math.dist(point[:2], (x1, x2)) >= _ERASER]
        else:
            points.append((round(x1, 2), round(x2, 2), int(pen)))
    if len(points) > MOST_POINTS:
        raise ValueError(f"there is room for {MOST_POINTS:,} points: erase some first")
    return old.with_text("points", ";".join(",".join(map(str, point)) for point in points))
