"""The rows that the settings ask for: generated, drawn, read from a file, or given."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..tables import Array
from ..training.scaling import Units
from .catalogue import FEATURES, SOURCES
from .readers import quoted
from .settings import Settings
from .table import read_columns

CANVAS = ((-2.0, 2.0), (-2.0, 2.0))


@dataclass(frozen=True)
class Table:
    """Rows as they come, before any features or scaling."""

    columns: Array
    names: list[str]
    y: NDArray[Any]
    note: str = ""
    """What of a file is not used."""
    target: str = "y"


@dataclass(frozen=True)
class Data:
    table: Table
    is_held_out: NDArray[np.bool_]
    expand: Callable[[Array], Array]
    """From the table's columns to the network's inputs, before scaling."""
    input_names: list[str]
    input_units: Units | None = None
    target_units: Units | None = None

    def inputs(self, columns: Array) -> Array:
        expanded = self.expand(columns)
        return self.input_units.apply(expanded) if self.input_units else expanded

    def inputs_over_plane(self, points: Array) -> Array:
        """The plane is the first two columns. It cuts through any others at their means."""
        columns = np.tile(self.table.columns.mean(axis=0), (len(points), 1))
        columns[:, : points.shape[1]] = points
        return self.inputs(columns)

    def rows(self, held_out: bool) -> tuple[Array, NDArray[Any]]:
        """`(X, y)` to train on, or to test on."""
        chosen = self.is_held_out == held_out
        y = self.table.y[chosen]
        if self.target_units:
            y = self.target_units.apply(y.reshape(len(y), -1))
        return self.inputs(self.table.columns)[chosen], y

    def standardised(self, targets_too: bool, centred: bool) -> Self:
        """Only a network with biases can take the centring over into its weights."""
        X, y = self.rows(held_out=False)
        target_units = Units.of(y.reshape(len(y), -1), centred=centred) if targets_too else None
        return replace(self, input_units=Units.of(X, centred=centred), target_units=target_units)


def make_data(settings: Settings, given: Table | None = None) -> Data:
    table = _table(settings, given)
    if has_signed_labels(settings, table):
        table = replace(table, y=2 * table.y - 1)
    has_classes = answer_of(settings) == "class"
    groups = table.y if has_classes else np.zeros(len(table.y))
    held_out = _hold_out(groups, settings.held_out if may_hold_out(settings) else 0)
    if not has_features(settings):
        data = Data(table, held_out, lambda columns: columns, table.names)
    elif features := [FEATURES[name] for name in settings.features]:

        def expand(columns: Array) -> Array:
            return np.column_stack([feature.compute(*columns.T) for feature in features])

        data = Data(table, held_out, expand, [feature.title for feature in features])
    else:
        raise ValueError("a network needs at least one input: choose another first")
    return data.standardised(not has_classes, settings.bias) if settings.scale else data


def answer_of(settings: Settings) -> str:
    """Whether a "class" or a "number" is predicted."""
    return SOURCES[settings.data].answer if has_features(settings) else settings.answer


def has_features(settings: Settings) -> bool:
    return settings.data not in ("table", "given")


def has_signed_labels(settings: Settings, table: Table) -> bool:
    """An output from -1 to 1 gets those two as its labels."""
    has_two = has_features(settings) and answer_of(settings) == "class" and table.y.max() == 1
    return bool(has_two and settings.output in ("sign", "tanh"))


def may_hold_out(settings: Settings) -> bool:
    """A logic gate needs all four of its rows."""
    source = SOURCES[settings.data]
    return source.generate is None or source.takes("n")


def generator_options(settings: Settings) -> dict[str, float]:
    """The keywords for the data set's function."""
    options = {
        "n": settings.rows,
        "noise": settings.noise,
        "classes": settings.classes,
        "seed": settings.data_seed,
    }
    return {name: value for name, value in options.items() if SOURCES[settings.data].takes(name)}


def drawn_points(settings: Settings) -> list[tuple[float, ...]]:
    """Each `(x1, x2, class)`. A class that has no point is given one, on a circle."""
    if any(len(point) != 3 for point in settings.points):
        raise ValueError("a drawn point is three numbers: x1, x2 and its class")
    points = [point for point in settings.points if point[2] in range(settings.classes)]
    for label in sorted(set(range(settings.classes)) - {point[2] for point in points}):
        angle = math.tau * label / settings.classes
        points.append((round(-math.cos(angle), 2), round(math.sin(angle), 2), label))
    return points


def _table(settings: Settings, given: Table | None) -> Table:
    if generate := SOURCES[settings.data].generate:
        X, y = generate(**generator_options(settings))
        return Table(X, ["x1", "x2"], y)
    if settings.data == "drawn":
        points = np.array(drawn_points(settings))
        return Table(points[:, :2], ["x1", "x2"], points[:, 2].astype(int))
    if settings.data == "table":
        return _from_file(settings)
    if given is None:
        raise ValueError("this link was made with data from a notebook, which a link does not hold")
    return given


def _from_file(settings: Settings) -> Table:
    columns = read_columns(settings.table)
    if max([settings.target, *settings.columns]) >= len(columns):
        raise ValueError(f"the link asks for a column that is not among the table's {len(columns)}")
    inputs = [columns[at] for at in settings.columns if at != settings.target]
    if not inputs:
        raise ValueError("a network needs a column of numbers as input, besides the one to predict")
    used = [*inputs, columns[settings.target]]
    gaps = set().union(*(column.gaps() for column in used))
    *inputs, target = (column.without(gaps) for column in used)
    if len(target.cells) < 2:
        raise ValueError("fewer than two rows have something in every column that is used")
    y = target.labels() if settings.answer == "class" else target.numbers()
    numbers = np.column_stack([column.numbers() for column in inputs])
    left_out = [
        f"the column {quoted(column.name)}, which is not all plain numbers"
        for at, column in enumerate(columns)
        if at != settings.target and not column.holds_numbers
    ]
    if gaps:
        left_out.append(f"{len(gaps):,} row(s) with an empty cell, the first on line {min(gaps)}")
    note = f"Left out: {'; '.join(left_out)}." if left_out else ""
    return Table(numbers, [column.name for column in inputs], np.array(y), note, target.name)


def _hold_out(groups: NDArray[Any], share: float) -> NDArray[np.bool_]:
    """Evenly spaced rows of each group, and never its first. A row added later moves no other."""
    held_out = np.zeros(len(groups), dtype=bool)
    for group in np.unique(groups, axis=0):
        rows = np.flatnonzero((groups == group).reshape(len(groups), -1).all(axis=1))
        held_so_far = np.floor(np.arange(len(rows) + 1) * share + 1e-9)
        held_out[rows] = np.diff(held_so_far) > 0
    return held_out
