"""What can go wrong in a layer.

Healthy networks have some silent and some saturated units too. So those count only while the
network has not learnt, and only beyond what a fresh network shows by chance.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ...graph.text import number
from ...tables import HOW_TO_SCALE, unscaled_columns
from .evidence import Stage
from .finding import Finding

_FLAT_BEYOND = {"tanh": 2.65, "sigmoid": 5.3}  # there the slope is under 2% of its peak
_KNOCKED_OUT = -4  # healthy training leaves the biases of its dead units above this
_VANISHED = 2e-3  # four or five sigmoid layers shrink a gradient this much


def listing(names: Sequence[str], most: int = 4) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _units(stage: Stage, chosen: Any) -> str:
    return f"{stage.where} ({listing(list(compress(stage.units, chosen)))})"


def _rows(stage: Stage) -> str:
    return "this input" if len(stage.z) == 1 else f"all {len(stage.z):,} rows examined"


def dead_relu(stage: Stage, has_learnt: bool) -> Iterator[Finding]:
    if stage.kind != "relu":
        return
    highest = stage.z.max(axis=0)
    dead = highest <= 0
    alarming = dead.all()
    if stage.passes:
        biases = stage.weights()[:, -1]  # fresh ones are 0
        pushed_away = (biases < 0) & (-highest > np.ptp(stage.z, axis=0) / 2)
        if len(stage.z) == 1:
            alarming &= biases.any()
        elif has_learnt:
            alarming |= dead.mean() >= 0.25 and np.median(biases[dead]) < _KNOCKED_OUT
        else:
            alarming |= pushed_away.any() or (dead.mean() >= 0.5 and biases[dead].any())
    if alarming:
        yield Finding(
            "dead-relu",
            _units(stage, dead),
            f"{dead.sum()} of {len(dead)} ReLUs give 0 on {_rows(stage)} (z is at most "
            f"{number(highest[dead].max())}), so no gradient gets through to what feeds them",
            "activation='leaky_relu', a lower lr, or fresh weights (restarts=)",
        )


def saturated(stage: Stage) -> Iterator[Finding]:
    if stage.kind not in _FLAT_BEYOND:
        return
    flat = abs(stage.z) > _FLAT_BEYOND[stage.kind]
    stuck = flat.mean(axis=0) >= 0.9
    if flat.mean() >= 0.6 or (len(flat) >= 4 and stuck.any()):
        units = flat.any(axis=0) if flat.mean() >= 0.6 else stuck
        yield Finding(
            "saturated",
            _units(stage, units),
            f"{flat[:, units].mean():.0%} of their weighted sums lie where {stage.kind} is flat "
            f"(|z| is typically {number(float(np.median(abs(stage.z[:, units]))), 3)}), and there "
            "the slope is under 2% of its peak",
            "smaller weights (init='auto'), scaled inputs, or a lower lr",
        )


def vanishing_gradient(stages: list[Stage]) -> Iterator[Finding]:
    first, last = (float(np.linalg.norm(stages[i].gradient)) for i in (0, -1))
    if steps := [stage for stage in stages if stage.kind == "step" and len(stages) > 1]:
        yield Finding(
            "vanishing-gradient",
            steps[-1].where,
            "a step has a slope of 0, so no gradient gets back through it",
            "sigmoid, tanh or relu",
        )
    elif len(stages) >= 3 and 0 < first < _VANISHED * last:
        yield Finding(
            "vanishing-gradient",
            stages[0].where,
            f"the gradient has size {number(first, 2)} here, and {number(last, 2)} in "
            f"{stages[-1].where}: each layer on the way back multiplies it by a small slope",
            "relu or tanh in place of sigmoid, init='auto', or fewer layers",
        )


def linear_collapse(stage: Stage) -> Iterator[Finding]:
    if stage.kind == "linear" and stage.feeds_a_layer:
        yield Finding(
            "linear-collapse",
            stage.where,
            "it is linear and feeds another layer, so the two equal one, with W = W2 W1",
            "an activation that bends, such as relu or tanh",
        )


def symmetric_weights(stage: Stage, has_learnt: bool) -> Iterator[Finding]:
    if not stage.feeds_a_layer:
        return
    alike = defaultdict(list)
    for unit, row in enumerate(stage.weights().round(9).tolist()):
        alike[tuple(row)].append(unit)
    twins = max(alike.values(), key=len)
    if len(twins) > 1 and (len(alike) == 1 or not has_learnt):
        yield Finding(
            "symmetric-weights",
            _units(stage, np.isin(range(len(stage.units)), twins)),
            f"{len(twins)} units have the same weights and bias, so they do the work of one",
            "random starting weights (init='auto')",
        )


def unscaled_inputs(X: np.ndarray, columns: Sequence[str]) -> Iterator[Finding]:
    odd = unscaled_columns(X)
    if odd.any():
        worst = int((abs(X).max(axis=0) * odd).argmax())
        yield Finding(
            "unscaled-inputs",
            listing(list(compress(columns, odd))),
            f"{columns[worst]} runs from {number(X[:, worst].min())} to "
            f"{number(X[:, worst].max())}, but starting weights and lr suit inputs of about size 1",
            HOW_TO_SCALE,
        )
