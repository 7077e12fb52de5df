"""What `painters/plane.js` paints: the rows once, and the regions and lines for each frame."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from micrograd_mlp.engine import Value
from micrograd_mlp.graph.text import MINUS, number, printable
from micrograd_mlp.nn import Neuron, blueprint
from micrograd_mlp.nn.mlp import is_standard
from micrograd_mlp.nn.tags import sum_behind
from micrograd_mlp.tables import Array
from micrograd_mlp.training.predicting import outputs_as_list
from micrograd_mlp.training.scaling import Units
from micrograd_mlp.training.snapshots import spread
from micrograd_mlp.training.task import Task

from ..style import SERIES
from .evaluating import evaluator
from .page import Json
from .targets import Classes, Quantities

type Limits = tuple[float, float]

_MOST_POINTS, _MOST_LINES = 1000, 64
_GRID_ON_PLAIN_VALUES = 24


class Features(NamedTuple):
    """For a plane whose axes are not the network's inputs."""

    points: Array
    """Where the training rows lie in the plane, and then the held-out rows."""
    expand: Callable[[Array], Array]
    """From points of the plane to the network's inputs."""
    axes: tuple[str, ...] = ("x1", "x2")
    target_units: Units | None = None
    """Those that were taken out of the targets, and that the plane puts back."""


class PlaneView:
    """A task's rows among the network's answers. With one input, the answer is a curve."""

    def __init__(
        self,
        task: Task,
        held_out: Task | None = None,
        features: Features | None = None,
        limits: tuple[Limits, Limits] | None = None,
        size: int = 64,
        backend: str = "auto",
        target: str = "y",
    ) -> None:
        self.task, self._limits, self._target = task, limits, target
        tasks = [task, held_out] if held_out else [task]
        inputs = np.vstack([one.X for one in tasks])
        names = task.input_names or [f"x{i}" for i in range(1, inputs.shape[1] + 1)]
        self._features = features or Features(inputs, np.asarray, tuple(names))
        self.dimensions = self._features.points.shape[1]
        self.rows = np.array(spread(_MOST_POINTS, len(inputs) - 1))
        """The rows that are drawn, counting the held-out ones after the others."""
        self._inputs = inputs[self.rows]
        units = self._features.target_units
        self.targets = Quantities(tasks, target, units) if task.decision is None else Classes(tasks)

        self.layers: list[list[Neuron]] = []
        """The network's neurons, if the first layer's lines lie in this plane."""
        self._line_names: list[str] = []
        if self.dimensions == 2 and features is None and is_standard(net := task.net):
            self.layers, self._line_names = net.grid(), [tag.name for tag in net.tags()[0]]
        self.neurons = self.layers[0][:_MOST_LINES] if self.layers else []
        self._is_pure = blueprint(task.net) is not None or backend not in ("auto", "scalar")
        self.size = size if self._is_pure else min(size, _GRID_ON_PLAIN_VALUES)

    @cached_property
    def scene(self) -> Json | None:
        """What all frames share; None if there are too many inputs for a plane."""
        if self.dimensions > 2:
            return None
        is_flat = self.dimensions == 2
        legend = self.targets.legend(is_flat)
        if len(self.task.X) <= self.rows[-1]:
            legend.append({"text": "hollow: held out", "colour": SERIES[0], "hollow": True})
        if self.neurons:
            legend.append({"text": "a neuron's z = 0", "line": "neuron-line"})
        if not is_flat:
            legend.append({"text": "the network", "line": "response"})
        return {
            "title": self.targets.title(is_flat),
            "axes": [printable(axis, 28) for axis in (*self._features.axes, self._target)[:2]],
            "across": self.limits[0],
            "up": self.limits[1],
            "points": [self._point(row, is_flat) for row in self.rows.tolist()],
            "colours": [SERIES[i % len(SERIES)] for i in range(len(self.targets.names))],
            "legend": legend,
            "lineNames": self._line_names[:_MOST_LINES],
        }

    def frame(self) -> Json:
        """The network's answers with the weights that it has now."""
        if self.dimensions > 2:
            return {}
        outputs, sums = np.hsplit(self._run(), 2)
        count = len(self.rows)
        frame: Json = {"wrong": self.targets.wrong(self.rows, outputs[:count])}
        if self.dimensions == 1:
            low, high = self.limits[1]
            reach = 100 * (high - low)
            heights = np.nan_to_num(self.targets.heights_of(outputs[count:]))
            response = heights.clip(low - reach, high + reach).tolist()
            return frame | {"response": [float(f"{height:.6g}") for height in response]}
        lines = [list(neuron.line()) for neuron in self.neurons]
        regions = self.targets.regions(outputs[count:], sums[count:])
        return frame | {"lines": np.nan_to_num(lines).tolist(), "regions": regions}

    def grid(self, size: int) -> Array:
        """The network's inputs at `size` by `size` points, row by row from the bottom."""
        sides = np.meshgrid(*(np.linspace(*side, size) for side in self.limits))
        points = np.column_stack([side.ravel() for side in sides])
        return self._features.expand(points[:, : self.dimensions])

    @cached_property
    def limits(self) -> tuple[Limits, Limits]:
        """The ends of the two axes."""
        return self._limits or (_padded(self._places[:, 0]), _padded(self._places[:, 1]))

    @cached_property
    def _places(self) -> Array:
        return np.column_stack([self._features.points, self.targets.heights])[:, :2]

    @cached_property
    def _run(self) -> Callable[[], Array]:
        """On the rows that are drawn, and then on the grid or along the line."""
        if self.dimensions == 2:
            between = self.grid(self.size)
        else:
            between = self._features.expand(np.linspace(*self.limits[0], 3 * self.size)[:, None])
        return evaluator(self._outputs_and_sums, np.vstack([self._inputs, between]), self._is_pure)

    def _outputs_and_sums(self, row: list[Value]) -> list[Value]:
        outputs = outputs_as_list(self.task.net(row))
        return outputs + [y if (z := sum_behind(y)) is None else z for y in outputs]

    def _point(self, row: int, is_flat: bool) -> Json:
        axes, points = self._features.axes, self._features.points
        facts = [
            f"{printable(axis)} = {number(x, minus=MINUS)}"
            for axis, x in zip(axes, points[row].tolist(), strict=True)
        ]
        is_held_out = row >= len(self.task.X)
        return {
            "at": self._places[row].tolist(),
            "hollow": is_held_out,
            "text": ", ".join([*facts, self.targets.text(row)]) + " (held out)" * is_held_out,
            **self.targets.marker(row, is_flat),
        }


def _padded(numbers: Array) -> Limits:
    low, high = float(numbers.min()), float(numbers.max())
    margin = (0.25 if len(numbers) <= 20 else 0.1) * (high - low) or max(1.0, abs(low))
    return low - margin, high + margin
