"""The input plane in a replay: the rows once, and the regions and lines for each frame.

A region is sent as a grid of classes, each with the margin by which it wins. The margins let the
page draw a smooth border between the points of the grid.
"""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from micrograd_mlp.compiler import batched
from micrograd_mlp.graph.text import MINUS, number
from micrograd_mlp.nn import Neuron
from micrograd_mlp.tables import Array
from micrograd_mlp.training.task import Task

from ..plots.classes import NO_AND_YES, Classes, classes_of

_GRID = 64
_GRID_ON_PLAIN_VALUES = 24
_MOST_POINTS = 1000
_MOST_LINES = 64
_NO_CLASS = 255


class PlaneView:
    """Reads the numbers that are in the network at the moment."""

    def __init__(self, task: Task, layers: list[list[Neuron]]) -> None:
        self.task, self.nin = task, task.X.shape[1]
        self.rows = spread(len(task.X), _MOST_POINTS)
        self.notes = []
        if self.nin > 2:
            self.notes.append(f"With {self.nin:,} inputs, there is no plane to draw.")
            return
        self.neurons = layers[0][:_MOST_LINES] if layers and self.nin == 2 else []
        self._is_one_neuron = [len(layer) for layer in layers] == [1] and self.nin == 2
        if len(self.rows) < len(task.X):
            self.notes.append(f"The plane shows {len(self.rows):,} of {len(task.X):,} rows.")
        if self.neurons and len(self.neurons) < len(layers[0]):
            self.notes.append(f"It shows the lines of {_MOST_LINES} of {len(layers[0]):,} neurons.")

        self._read_targets()
        # Where the last activation only squashes, the sums behind it give a sharper border.
        by_rank = self._classes.patterns is None
        squashes = task.output in ("sigmoid", "step") or (task.output == "softmax" and by_rank)
        self._on_logits = bool(layers) and self.nin == 2 and self._has_labels and squashes
        net: Any = task.net
        self._scores = batched(net.logits if self._on_logits else net)
        self._scores(task.X[:1])
        self.size = _GRID_ON_PLAIN_VALUES if self._scores.backend_reason else _GRID

        self.across = _padded(task.X[:, 0])
        self.up = _padded(task.X[:, 1] if self.nin == 2 else task.targets[:, 0])
        if self.nin == 1:
            self._grid = np.linspace(*self.across, 3 * self.size)[:, None]
        else:
            sides = [np.linspace(*side, self.size) for side in (self.across, self.up)]
            self._grid = np.column_stack([axis.ravel() for axis in np.meshgrid(*sides)])

    def _read_targets(self) -> None:
        """Quantities make two classes here: those below the middle, and those above."""
        classes, first = classes_of(self.task), self.task.targets[:, 0]
        self._has_labels = classes is not None
        if classes is not None:
            self._threshold, self._strength = self.task.threshold, np.ones(len(first))
            self._full_shade = 1.0 if classes.patterns is None else 1 - self._threshold
        else:
            low, high = float(first.min()), float(first.max())
            self._threshold, self._full_shade = (low + high) / 2, (high - low) / 2 or 1.0
            self._strength = np.abs(first - self._threshold) / self._full_shade
            names = [f"towards {number(end, 3, MINUS)}" for end in (low, high)]
            classes = Classes(names, (first >= self._threshold).astype(int), NO_AND_YES)
        self._classes = classes

    def frame(self, right: NDArray[np.bool_] | None) -> dict[str, Any]:
        if self.nin > 2:
            return {}
        scores = self._scores(self._grid).reshape(len(self._grid), -1)
        wrong = [] if right is None else np.flatnonzero(~right[self.rows]).tolist()
        if self.nin == 1:
            reach = 100 * (self.up[1] - self.up[0])
            first = scores.argmax(axis=1).astype(float) if self._shows_index else scores[:, 0]
            response = first.clip(self.up[0] - reach, self.up[1] + reach)
            return {"wrong": wrong, "response": _rounded(np.nan_to_num(response))}
        lines = _rounded(np.array([neuron.line() for neuron in self.neurons]))
        return {"wrong": wrong, "lines": lines, "regions": self._regions(scores)}

    @property
    def _shows_index(self) -> bool:
        """Whether the first column of the targets is the index of the output that should win."""
        return self._classes.patterns is None and self.task.targets.shape[1] == 1

    def _regions(self, scores: Array) -> dict[str, Any]:
        scores = scores if self._has_labels else scores[:, :1]
        threshold = 0 if self._on_logits else self._threshold
        leads = self._classes.leads(np.nan_to_num(scores).clip(-1e100, 1e100), threshold)
        best = leads.max(axis=0)
        is_won, margins = (best > 0) & ~np.isnan(scores).any(axis=1), np.abs(best)
        largest = float(margins.max()) or 1.0
        return {
            "classes": _as_text(np.where(is_won, leads.argmax(axis=0) % _NO_CLASS, _NO_CLASS)),
            "margins": _as_text(np.minimum(256 * np.sqrt(margins / largest), 255)),
            "largest": largest,
        }

    def data(self) -> dict[str, Any] | None:
        """What all frames share."""
        if self.nin > 2:
            return None
        task, has_classes = self.task, self._has_labels or self.nin == 2
        height = task.X[:, 1] if self.nin == 2 else task.targets[:, 0]
        look = (
            [self._classes.of_rows, self._strength.round(2)]
            if has_classes
            else [0 * height, 0 * height + 1]
        )
        has_bias = self._is_one_neuron and self.neurons[0].b is not None
        keys = ["◯ wrong"] * self._has_labels + ["┄ where a neuron's z is 0"] * bool(self.neurons)
        output = "The output" if task.nout == 1 or self._shows_index else "The first output"
        patterns = self._classes.patterns
        if self.nin == 2 and patterns is not None and len(patterns) < 2 ** patterns.shape[1]:
            keys.append("grey: the outputs name no class")
        return {
            "title": "Decision regions" if self._has_labels and self.nin == 2 else output,
            "axes": ["x1", "x2" if self.nin == 2 else "y"],
            "across": self.across,
            "up": self.up,
            "points": np.column_stack([task.X[:, 0], height, *look])[self.rows].tolist(),
            "classes": self._classes.names[:20] if has_classes else [],
            "keys": keys,
            "grid": self.size,
            "fullShade": 0 if task.output == "step" else 4 if self._on_logits else self._full_shade,
            "lineNames": [neuron.tag.name for neuron in self.neurons],
            "sliders": ["w1", "w2"] * self._is_one_neuron + ["b"] * has_bias,
            "hasTwoSides": self._has_labels,
        }


def spread(count: int, most: int) -> list[int]:
    """Up to `most` evenly spaced indices, with the first and the last."""
    indices: list[int] = np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()
    return indices


def _padded(numbers: Array) -> tuple[float, float]:
    low, high = float(numbers.min()), float(numbers.max())
    margin = (0.25 if len(numbers) <= 20 else 0.1) * (high - low) or max(1.0, abs(low))
    return low - margin, high + margin


def _rounded(numbers: Array) -> Any:
    return [_rounded(x) for x in numbers] if numbers.ndim else float(f"{numbers:.9g}")


def _as_text(numbers: NDArray[Any]) -> str:
    return b64encode(numbers.astype(np.uint8).tobytes()).decode()
