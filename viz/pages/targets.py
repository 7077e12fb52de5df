"""How the plane shows the two kinds of target: classes, and quantities."""

from base64 import b64encode
from collections.abc import Sequence
from copy import replace

import numpy as np

from micrograd_mlp.graph.text import MINUS, number, printable
from micrograd_mlp.tables import Array, Indices
from micrograd_mlp.training.decision import STEPS
from micrograd_mlp.training.scaling import Units
from micrograd_mlp.training.task import Task

from ..style import SERIES
from .page import Json

_NO_CLASS = 255
_MOST_KEYS = 20
_SURE_SUM = 4.0  # where a sigmoid is past 0.98


class Classes:
    """Each class has a colour and a shape. With several yes-or-no outputs, so has each pattern."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        assert tasks[0].decision is not None
        self.decision, self._is_sharp = tasks[0].decision, tasks[0].output in STEPS
        self._labels = np.concatenate([np.asarray(task.labels) for task in tasks])
        self._patterns = None
        names = [printable(name) for name in self.decision.names]
        if self._labels.ndim == 1:
            word = "" if isinstance(self.decision.classes[0], str) else "class "
            self.indices, self.names = self._labels, [word + name for name in names]
        else:
            self._patterns, self.indices = np.unique(self._labels, axis=0, return_inverse=True)
            self.names = [f"({', '.join(names[i] for i in row)})" for row in self._patterns]
        targets = np.concatenate([task.targets[:, 0] for task in tasks])
        self.heights = self.indices if self.decision.threshold is None else targets

    def title(self, is_flat: bool) -> str:
        return "Decision regions" if is_flat else "The output"

    def legend(self, is_flat: bool) -> list[Json]:
        keys: list[Json] = [
            {"text": name, "shape": i, "colour": SERIES[i % len(SERIES)]}
            for i, name in enumerate(self.names[:_MOST_KEYS])
        ]
        if is_flat and self._patterns is not None and len(self.names) < 2 ** len(self._labels[0]):
            keys.append({"text": "no class", "shape": 1, "colour": "#888888", "strength": 0.5})
        return [*keys, {"text": "wrong", "ring": True}]

    def marker(self, row: int, is_flat: bool) -> Json:
        return {"shape": int(self.indices[row])}

    def text(self, row: int) -> str:
        return self.names[int(self.indices[row])]

    def heights_of(self, outputs: Array) -> Array:
        by_rank = self.decision.threshold is None
        return self.decision.indices(outputs).astype(float) if by_rank else outputs[:, 0]

    def wrong(self, rows: Indices, outputs: Array) -> list[int]:
        differs = self.decision.indices(outputs) != self._labels[rows]
        return np.flatnonzero(differs.reshape(len(rows), -1).any(axis=1)).tolist()

    def regions(self, outputs: Array, sums: Array) -> Json:
        """Sums do not saturate, so their margins give a smoother border, if it is the same one."""
        decision, scores, sure = self.decision, outputs, 0.5
        on_sums = decision if decision.threshold is None else replace(decision, threshold=0.0)
        if np.array_equal(on_sums.indices(sums), decision.indices(outputs)):
            decision, scores, sure = on_sums, sums, _SURE_SUM if (sums != outputs).any() else 1.0
        scores = np.nan_to_num(scores).clip(-1e100, 1e100)
        margins = decision.margins(scores, self._patterns)
        best = margins.max(axis=0)
        has_class = (best >= 0) & ~np.isnan(outputs).any(axis=1)
        winners = margins.argmax(axis=0) if self._patterns is not None else decision.indices(scores)
        classes = np.where(has_class, winners % _NO_CLASS, _NO_CLASS)
        return _regions(classes, np.abs(best), sure, faintest=90 if self._is_sharp else 40)


class Quantities:
    """Targets below the middle have one colour and those above another, stronger further out."""

    def __init__(self, tasks: Sequence[Task], name: str, units: Units | None) -> None:
        self._has_several = tasks[0].nout > 1
        self._name, self._units = printable(name), units
        self.heights = self.heights_of(np.vstack([task.targets for task in tasks]))
        low, high = float(self.heights.min()), float(self.heights.max())
        self.middle, self._reach = (low + high) / 2, (high - low) / 2 or 1.0
        self.names = [f"{self._name} = {number(end, 3, MINUS)}" for end in (low, high)]

    def title(self, is_flat: bool) -> str:
        return "The first output" if self._has_several else "The output"

    def legend(self, is_flat: bool) -> list[Json]:
        if not is_flat:
            return [{"text": "the data", "colour": SERIES[0]}]
        return [
            {"text": self.names[0], "colour": SERIES[0], "strength": 1},
            {"text": number(self.middle, 3, MINUS), "colour": SERIES[0], "strength": 0},
            {
                "text": number(self.middle + self._reach, 3, MINUS),
                "colour": SERIES[1],
                "strength": 1,
            },
        ]

    def marker(self, row: int, is_flat: bool) -> Json:
        if not is_flat:
            return {"colour": SERIES[0]}
        offset = (float(self.heights[row]) - self.middle) / self._reach
        return {"colour": SERIES[offset >= 0], "strength": round(abs(offset), 2)}

    def text(self, row: int) -> str:
        return f"{self._name} = {number(float(self.heights[row]), minus=MINUS)}"

    def heights_of(self, outputs: Array) -> Array:
        """In the table's own units. Adding first gives back a 0 as exactly 0."""
        if units := self._units:
            outputs = (outputs + units.centre / units.spread) * units.spread
        return outputs[:, 0]

    def wrong(self, rows: Indices, outputs: Array) -> list[int]:
        return []

    def regions(self, outputs: Array, sums: Array) -> Json:
        offsets = np.nan_to_num(self.heights_of(outputs)).clip(-1e100, 1e100) - self.middle
        classes = np.where(np.isnan(outputs[:, 0]), _NO_CLASS, offsets >= 0)
        return _regions(classes, np.abs(offsets), self._reach, faintest=0)


def _regions(classes: Indices, margins: Array, sure: float, faintest: int) -> Json:
    """A grid of classes, each with the margin by which it wins. At `sure`, the shade is full."""
    largest = float(margins.max()) or 1.0
    return {
        "classes": as_base64(classes),
        "margins": as_base64(np.minimum(256 * np.sqrt(margins / largest), 255)),
        "contrast": largest / sure,
        "faintest": faintest,
    }


def as_base64(numbers: Array | Indices) -> str:
    """Numbers from 0 to 255, a byte each."""
    return b64encode(numbers.astype(np.uint8).tobytes()).decode()
