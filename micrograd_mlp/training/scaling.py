"""Training in standard units, for a network that takes and gives the user's units.

Standardising a column is a linear map, and so is a layer, so the first and the last layer can
absorb it. That is `fold`: what is left is an ordinary network, with nothing to remember.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .. import losses
from ..compiler.descent import Rows
from ..engine import Value
from ..engine.functions import apply
from ..engine.ops import DETACH
from ..nn import Network, Neuron
from ..nn.mlp import is_standard
from ..tables import Array
from .options import Options
from .targets import Loss, Mask
from .task import Task

_LARGE, _SMALL = 25, 0.05
_ROUNDING = 1e-14  # a column that varies by no more than this share of its size is constant


def far_from_unit_size(table: Array) -> Mask:
    """Which columns are large, or vary only a little. Starting weights and `lr` suit neither."""
    least, most = table.min(axis=0), table.max(axis=0)
    size, span = np.maximum(-least, most), most - least
    narrow = (span > _ROUNDING * size) & (span < np.maximum(size / 5, _SMALL))
    far = (size > _LARGE) | narrow
    if far.any():  # one outlier, or a few specks in an empty column, says nothing of the unit
        columns = table[:, far] / size[far]
        typical = size[far] * np.sqrt((columns * columns).mean(axis=0))
        far[far] = (typical > _LARGE) | (narrow[far] & (typical > span[far] / 5))
    if math.hypot(*size) > _LARGE:  # many columns that lean the same way add up in a weighted sum
        with np.errstate(all="ignore"):
            lean = np.abs(table.mean(axis=0))
        far |= (lean > 3) & (math.hypot(*lean) > _LARGE)
    return np.asarray(far)


class Units(NamedTuple):
    """Each column's centre, and its spread around that."""

    centre: Array
    spread: Array

    @classmethod
    def of(cls, table: Array, weights: Array | None = None, centred: bool = True) -> Self:
        """The mean and the standard deviation. A constant column is centred, and not divided."""
        size = np.abs(table).max(axis=0)
        size[size == 0] = 1
        shrunk = table / size  # so that no square overflows
        centre = np.average(shrunk, axis=0, weights=weights) * centred
        spread = np.sqrt(np.average((shrunk - centre) ** 2, axis=0, weights=weights))
        counted = shrunk if weights is None else shrunk[weights > 0]
        is_constant = np.ptp(counted, axis=0) <= _ROUNDING if centred else spread == 0
        centre = np.where(is_constant, counted[0], centre)
        return cls(centre * size, np.where(is_constant, 1.0, spread * size))

    def apply(self, table: Array) -> Array:
        """The table in standard units."""
        return (table - self.centre) / self.spread


class Scaling:
    """Converts data and weights. Weights are arrays, in the order of `parameters()`."""

    def __init__(self, net: Network, inputs: Units, targets: Units | None = None) -> None:
        self.inputs, self.targets = inputs, targets
        self._shapes = [(len(layer), len(_numbers_of(layer[0]))) for layer in net.grid()]
        self._widths = [len(layer[0].w) for layer in net.grid()]

    @np.errstate(all="ignore")  # a run that diverges gets one clear error
    def fold(self, standard: Array) -> Array:
        """The weights that do in the user's units what these do in standard units."""
        weights = standard.copy()
        W, b = self._layer(weights, 0)
        W /= self.inputs.spread
        b -= W @ self.inputs.centre
        if self.targets:
            W, b = self._layer(weights, -1)
            W *= self.targets.spread[:, None]
            b[:] = b * self.targets.spread + self.targets.centre
        return weights

    def unfold(self, folded: Array) -> Array:
        """The reverse of `fold`."""
        weights = folded.copy()
        if self.targets:
            W, b = self._layer(weights, -1)
            W /= self.targets.spread[:, None]
            b[:] = (b - self.targets.centre) / self.targets.spread
        W, b = self._layer(weights, 0)
        b += W @ self.inputs.centre
        W *= self.inputs.spread
        return weights

    def of_rows(self, rows: Rows) -> Rows:
        """These rows in standard units."""
        targets = self.targets.apply(rows.targets) if self.targets else rows.targets
        return Rows(self.inputs.apply(rows.X), targets, rows.weights)

    def of_task(self, task: Task) -> Task:
        """The task in standard units. Its loss still comes out in the user's."""
        X, targets, _ = self.of_rows(task.data)
        loss = task.loss
        if self.targets:
            loss = InUsersUnits(loss, tuple(self.targets.spread.tolist()))
        return replace(task, X=X, targets=targets, loss=loss)

    def _layer(self, weights: Array, index: int) -> tuple[Array, Array]:
        """Views of a layer's W and b. Without biases, b is a scratch array."""
        start = sum(rows * columns for rows, columns in self._shapes[:index])
        (rows, columns), width = self._shapes[index], self._widths[index]
        block = weights[start : start + rows * columns].reshape(rows, columns)
        return block[:, :width], block[:, width] if columns > width else np.zeros(rows)


@dataclass(frozen=True)
class InUsersUnits:
    """A loss with its gradient in standard units, and its number in the user's."""

    loss: Loss
    spreads: tuple[float, ...]
    is_pure = True

    def __call__(self, output: Any, target: Any) -> Value:
        outputs, targets = (output, target) if len(self.spreads) > 1 else ([output], [target])
        errors = [(y - t) * s for y, t, s in zip(outputs, targets, self.spreads, strict=True)]
        reported, followed = self.loss(errors, [0.0] * len(errors)), self.loss(output, target)
        return apply(DETACH, reported) + (followed - apply(DETACH, followed))


def choose_scaling(task: Task, options: Options) -> Scaling | None:
    """The scaling that `options.scale` asks for, if any."""
    is_auto, net = options.scale == "auto", task.net
    if not options.scale or (is_auto and options.optimizer != "auto"):
        return None
    has_free_targets = task.output == "linear" and task.loss in (losses.mse, losses.half_squared)
    tables = [task.X, task.targets] if has_free_targets else [task.X]
    if is_auto and not any(far_from_unit_size(table).any() for table in tables):
        return None
    if not (is_standard(net) and _is_plain(net)):
        if is_auto:
            return None
        raise ValueError(
            "scale=True rewrites the first and the last layer, so it takes a Neuron, Layer or MLP "
            "with no frozen or shared weights and no code of its own: scale the data yourself"
        )
    grid = net.grid()
    inputs = Units.of(task.X, task.weights, centred=grid[0][0].b is not None)
    if not has_free_targets:
        return Scaling(net, inputs)
    return Scaling(net, inputs, Units.of(task.targets, task.weights, grid[-1][0].b is not None))


def _is_plain(net: Network) -> bool:
    """Whether `parameters()` begins with every weight and bias, layer by layer, as full tables."""
    grid = net.grid()
    listed = [number for layer in grid for neuron in layer for number in _numbers_of(neuron)]
    are_tables = all(len({neuron.b is None for neuron in layer}) == 1 for layer in grid)
    return are_tables and listed == list(net.parameters())[: len(listed)]


def _numbers_of(neuron: Neuron) -> list[Value]:
    return [*neuron.w] if neuron.b is None else [*neuron.w, neuron.b]
