"""An experiment as the JSON that the painters take."""

from typing import Any

import numpy as np

from ..graph.markup import markup
from ..graph.text import MINUS, number
from ..training.measuring import gradient_function
from ..training.scores import Scores, score
from ..viz import Features, Json, NetworkView, PlaneView, curve_data
from .data import CANVAS
from .experiment import Experiment

MOST_CURVE_POINTS = 400
_PLANE_GRID, _MAP_GRID = 48, 20


class Curve:
    """One point for each span of epochs. The spans double as the run grows, so it stays short."""

    def __init__(self) -> None:
        self._span = 1
        self._points: dict[int, tuple[int, list[float]]] = {}

    def with_point(self, epoch: int, values: list[float]) -> list[tuple[int, list[float]]]:
        """The curve up to this point, which is its newest."""
        if self._points.setdefault(epoch // self._span, (epoch, values))[0] == epoch:
            self._points[epoch // self._span] = epoch, values  # a weight may have been edited
        while len(self._points) > MOST_CURVE_POINTS:
            self._span *= 2
            points, self._points = self._points.values(), {}
            for point in points:
                self._points.setdefault(point[0] // self._span, point)
        return [*(point for point in self._points.values() if point[0] < epoch), (epoch, values)]


class Views:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        data, table = experiment.data, experiment.data.table
        features = None
        is_plain = data.input_names == table.names and data.input_units is None
        if len(table.names) > 2 or not is_plain:
            order = np.argsort(data.is_held_out, kind="stable")
            points, axes = table.columns[order, :2], tuple(table.names[:2])
            features = Features(points, data.inputs_over_plane, axes, data.target_units)
        limits = CANVAS if experiment.settings.data == "drawn" else None
        self.plane = PlaneView(
            experiment.task, experiment.held_out, features, limits, _PLANE_GRID, target=table.target
        )
        map_inputs = self.plane.grid(_MAP_GRID) if self.plane.dimensions == 2 else None
        self.network = NetworkView(experiment.net, map_inputs, experiment.X)
        self.curve = Curve()
        self.is_solved = False
        """Whether every training row was right in the last frame."""
        self._gradient = None if experiment.by_rows else gradient_function(experiment.task, "auto")

    def scene(self) -> Json:
        """What all frames share."""
        return {"plane": self.plane.scene, "network": self.network.scene}

    def frame(self) -> Json:
        """All that changes with the weights."""
        experiment = self.experiment
        training = "Training, balanced" if experiment.is_balanced else "Training"
        tasks = {training: experiment.task, "Held out": experiment.held_out}
        scores = {name: score(task) for name, task in tasks.items() if task}
        self.is_solved = scores[training].accuracy == 1
        return {
            "plane": self.plane.frame(),
            "network": self.network.frame(self._gradient and self._gradient()[1]),
            "curve": self._curve(list(scores.values())),
            "scores": markup(t"{[self._line(*pair) for pair in scores.items()]}"),
            "counted": "Rows shown" if experiment.by_rows else "Epoch",
            "epoch": f"{experiment.steps:,}",
            "remark": self._remark(),
        }

    def describe(self, point: int) -> str:
        scene: Any = self.plane.scene
        units = ", in standard units below" * self.experiment.settings.scale
        return f"The point {scene['points'][point]['text']}{units}"

    def _curve(self, scores: list[Scores]) -> Json:
        experiment = self.experiment
        values = [float(one.wrong or 0) if experiment.by_rows else one.loss for one in scores]
        epochs, lines = zip(*self.curve.with_point(experiment.steps, values), strict=True)
        series = [(epochs, line) for line in zip(*lines, strict=True)]
        curve = curve_data(series[0], series[1] if series[1:] else None, counts=experiment.by_rows)
        by_rows = {"title": "Rows that are wrong", "across": "rows shown"}
        return curve | by_rows if experiment.by_rows else curve

    def _line(self, name: str, scores: Scores) -> object:
        loss = f"loss {number(scores.loss, 3)}"
        if self.experiment.by_rows:
            loss = f"{scores.wrong:,} of {scores.rows:,} wrong"
        if scores.accuracy is not None:
            verdict = f"{scores.percent} right".replace(".0%", "%")
        else:
            verdict = "" if scores.r2 is None else f"R² {number(scores.r2, 3, MINUS)}"
        return t"<span>{name}</span><span>{loss}</span><b>{verdict}</b>"

    def _remark(self) -> str:
        experiment = self.experiment
        if experiment.visit:
            row, outputs = experiment.visit
            x, target = _listed(experiment.X[row]), _listed(experiment.task.targets[row])
            z, output = _listed([y.held[0] for y in outputs]), _listed([y.data for y in outputs])
            is_right = [y.data for y in outputs] == experiment.task.targets[row].tolist()
            weights = _listed(experiment.vector.read())
            verdict = "Right: no change" if is_right else f"Wrong: the weights become {weights}"
            return f"x = {x} gave z = {z} and output {output}, for target {target}. {verdict}."
        units = "The loss is in standard units. " if experiment.data.target_units else ""
        is_slice = len(experiment.data.table.names) > 2
        return units + "The colours are a slice, with the other inputs at their means." * is_slice


def _listed(numbers: Any) -> str:
    texts = [number(x, 4, MINUS) for x in np.ravel(numbers)[:7].tolist()]
    texts[6:] = ["…"] * len(texts[6:])
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
