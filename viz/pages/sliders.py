"""What `sliders.js` needs to let a learner move a single neuron's line."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from micrograd_mlp.engine import Value

from .page import Json
from .plane import PlaneView
from .targets import Classes

_SUMS = [sign * 10.0 ** (power / 4) for power in range(-12, 49) for sign in (-1, 1)]


def sliders_of(plane: PlaneView, frames: list[Json]) -> Json | None:
    """None unless the network is one neuron with two inputs."""
    if list(map(len, plane.layers)) != [1]:
        return None
    neuron, targets = plane.neurons[0], plane.targets

    def class_at(z: float) -> int:
        output = neuron.activation(Value(z)).data
        if isinstance(targets, Classes):
            return int(targets.decision.indices(np.array([[output]]))[0])
        return int(output >= targets.middle)

    cuts = list(_cuts(class_at))
    is_held_out = plane.rows >= len(plane.task.X)
    groups = {"rows": ~is_held_out, "held-out rows": is_held_out}
    shown = " shown" if len(plane.rows) <= plane.rows[-1] else ""
    return {
        "names": ["w1", "w2", "b"][: 2 if neuron.b is None else 3],
        "stops": _stops(np.abs([frame["lines"][0] for frame in frames]).max(axis=0).tolist()),
        "cuts": cuts,
        "classes": [class_at(z) for z in (min(_SUMS), *cuts)],
        "groups": [
            {"name": name + shown, "rows": np.flatnonzero(chosen).tolist()}
            for name, chosen in groups.items()
            if chosen.any() and isinstance(targets, Classes)
        ],
    }


def _cuts(class_at: Callable[[float], int]) -> Iterator[float]:
    """Each weighted sum from which on the class is another, found by bisection."""
    for low, high in pairwise(sorted([0.0, *_SUMS])):
        if (below := class_at(low)) != class_at(high):
            for _ in range(64):
                middle = (low + high) / 2
                low, high = (middle, high) if class_at(middle) == below else (low, middle)
            yield high


def _stops(sizes: list[float]) -> list[float]:
    """Round numbers, wider apart further out, that reach past these sizes and a textbook's 5."""
    reach = max(5.0, min(1.5 * max(sizes), 1e12))
    finest = max(-9, min(-1, math.floor(math.log10(min(filter(None, sizes), default=1)))))
    small = [n * 10.0**power for power in range(finest, -1) for n in (1, 2, 5)]
    usual = [n / 10 for n in (*range(1, 20), *range(20, 50, 5), *range(50, 100, 10))]
    large = [n * 10.0**power for power in range(1, 13) for n in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 7)]
    stops = [float(f"{stop:.3g}") for stop in (*small, *usual, *large) if stop <= reach]
    return [*(-stop for stop in stops), 0.0, *stops]
