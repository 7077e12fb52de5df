"""L1 and L2 penalties on a network's weights, and not on its biases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine import Value
from ..engine.ops import Namespace
from ..nn import Module
from ..nn.mlp import layers_of
from ..optim import State, Update
from ..tables import Array


@dataclass(frozen=True)
class Penalized:
    """An optimizer's formula, given also the gradient of `l1·|p| + l2·p²/2`."""

    formula: Callable[..., Any]

    def __call__(
        self, m: Namespace, p: Any, g: Any, state: State, step: Any, l1: Any, l2: Any, *rest: Any
    ) -> Any:
        return self.formula(m, p, g + l1 * m.sign(p) + l2 * p, state, step, *rest)


def penalized(update: Update, l1: float, l2: float, is_weight: Array) -> Update:
    """`update`, with the penalties on the parameters where `is_weight` is 1."""
    rates = [rate and rate * is_weight for rate in (l1, l2)]
    return Update(Penalized(update.formula), (*rates, *update.settings), update.state_size)


def weights_among(parameters: Sequence[Value], net: Module) -> Array:
    """1 for each parameter that is a weight, and 0 for each bias."""
    grid = layers_of(net, "tell weights from biases, for l1 or l2, in")
    weights = {weight for layer in grid for neuron in layer for weight in neuron.w}
    return np.array([parameter in weights for parameter in parameters], dtype=float)
