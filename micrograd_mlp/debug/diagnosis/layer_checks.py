"""What can go wrong in a layer.

Healthy networks have some silent and some saturated units too. So those count only while the
network has not learnt, and only beyond what a fresh network shows by chance.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from ...graph.text import number
from ...nn import activations
from .evidence import Evidence, LayerEvidence
from .finding import Finding, listing

_KNOCKED_OUT = -4  # healthy training leaves the biases of its dead units above this
_VANISHED = 2e-3  # four or five sigmoid layers shrink a gradient this much


def _units(layer: LayerEvidence, chosen: Any) -> str:
    return f"{layer.where} ({listing(list(compress(layer.units, chosen)))})"


def _rows(layer: LayerEvidence) -> str:
    return "this input" if len(layer.z) == 1 else f"all {len(layer.z):,} rows examined"


def dead_relu(layer: LayerEvidence, has_learnt: bool) -> Iterator[Finding]:
    if layer.kind != "relu":
        return
    highest = layer.z.max(axis=0)
    dead = highest <= 0
    alarming = dead.all()
    if layer.passes:
        biases = layer.weights[:, -1]  # fresh ones are 0
        pushed_away = (biases < 0) & (-highest > np.ptp(layer.z, axis=0) / 2)
        if len(layer.z) == 1:
            alarming &= biases.any()
        elif has_learnt:
            alarming |= dead.mean() >= 0.25 and np.median(biases[dead]) < _KNOCKED_OUT
        else:
            alarming |= pushed_away.any() or (dead.mean() >= 0.5 and biases[dead].any())
    if alarming:
        yield Finding(
            "dead-relu",
            _units(layer, dead),
            f"{dead.sum()} of {len(dead)} ReLUs give 0 on {_rows(layer)} (z is at most "
            f"{number(highest[dead].max())}), so no gradient gets through to what feeds them",
            "activation='leaky_relu', a lower lr, or fresh weights (restarts=)",
        )


def saturated(layer: LayerEvidence) -> Iterator[Finding]:
    flat = activations.saturated(layer.kind, layer.z)
    stuck = flat.mean(axis=0) >= 0.9
    if flat.mean() >= 0.6 or (len(flat) >= 4 and stuck.any()):
        units = flat.any(axis=0) if flat.mean() >= 0.6 else stuck
        yield Finding(
            "saturated",
            _units(layer, units),
            f"{flat[:, units].mean():.0%} of their weighted sums lie where {layer.kind} is flat "
            f"(|z| is typically {number(float(np.median(abs(layer.z[:, units]))), 3)}), and there "
            "the slope is under 4% of its peak",
            "smaller weights (init='auto'), scaled inputs, or a lower lr",
        )


def flat_activation(evidence: Evidence) -> Iterator[Finding]:
    """A step before the output, or a user's function that a gradient enters and never leaves."""
    for layer in reversed(evidence.layers):
        is_flat = layer.kind in ("step", "sign") and layer.feeds_a_layer
        if layer.kind == "custom" and not evidence.gradient_size(layer):
            outputs = (
                f.output for one in layer.passes for f in one.firings if f.output is not None
            )
            is_flat = any(map(evidence.gradient.get, outputs))
        if is_flat:
            fact = "its activation has a slope of 0, so no gradient gets back through it"
            yield Finding("vanishing-gradient", layer.where, fact, "sigmoid, tanh or relu")
            return


def vanishing_gradient(evidence: Evidence) -> Iterator[Finding]:
    layers = evidence.layers
    if len(layers) < 3:
        return
    first, last = evidence.gradient_size(layers[0]), evidence.gradient_size(layers[-1])
    if 0 < first < _VANISHED * last:
        yield Finding(
            "vanishing-gradient",
            layers[0].where,
            f"the gradient has size {number(first, 2)} here, and {number(last, 2)} in "
            f"{layers[-1].where}: each layer on the way back multiplies it by a small slope",
            "relu or tanh in place of sigmoid, init='auto', or fewer layers",
        )


def linear_collapse(layer: LayerEvidence) -> Iterator[Finding]:
    if layer.kind == "linear" and layer.feeds_a_layer:
        yield Finding(
            "linear-collapse",
            layer.where,
            "it is linear and feeds another layer, so the two equal one, with W = W2 W1",
            "an activation that bends, such as relu or tanh",
        )


def symmetric_weights(layer: LayerEvidence, has_learnt: bool) -> Iterator[Finding]:
    if not layer.feeds_a_layer:
        return
    alike = defaultdict(list)
    for unit, row in enumerate(layer.weights.round(9) + 0.0):
        alike[row.tobytes()].append(unit)
    twins = max(alike.values(), key=len)
    if len(twins) > 1 and (len(alike) == 1 or not has_learnt):
        yield Finding(
            "symmetric-weights",
            _units(layer, np.isin(range(len(layer.units)), twins)),
            f"{len(twins)} units have the same weights and bias, so they do the work of one",
            "random starting weights (init='auto')",
        )
