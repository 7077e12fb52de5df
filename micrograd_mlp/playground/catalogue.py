"""The data sets and the input features that there are to choose from."""

from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from .. import datasets
from ..tables import Array


class Source(NamedTuple):
    title: str
    generate: Callable[..., Any] | None = None
    """A function of `datasets`; None where the rows are the learner's own."""
    answer: str = "class"

    def takes(self, option: str) -> bool:
        return self.generate is not None and option in signature(self.generate).parameters


SOURCES = {
    "moons": Source("Moons", datasets.moons),
    "circles": Source("Circles", datasets.circles),
    "quadrants": Source("Corners", datasets.quadrants),
    "blobs": Source("Blobs", datasets.blobs),
    "spirals": Source("Spirals", datasets.spirals),
    "and": Source("AND", datasets.and_gate),
    "or": Source("OR", datasets.or_gate),
    "xor": Source("XOR", datasets.xor),
    "plane": Source("Plane", datasets.plane, "number"),
    "bumps": Source("Bumps", datasets.bumps, "number"),
    "drawn": Source("Draw"),
    "table": Source("CSV"),
    "given": Source("Yours"),  # the X and y of a notebook
}


class Feature(NamedTuple):
    title: str
    compute: Callable[[Array, Array], Array]
    code: str
    """The same, for the script."""


FEATURES = {
    "x1": Feature("x1", lambda x1, x2: x1, "x1"),
    "x2": Feature("x2", lambda x1, x2: x2, "x2"),
    "x1*x1": Feature("x1²", lambda x1, x2: x1 * x1, "x1 * x1"),
    "x2*x2": Feature("x2²", lambda x1, x2: x2 * x2, "x2 * x2"),
    "x1*x2": Feature("x1·x2", lambda x1, x2: x1 * x2, "x1 * x2"),
    "sin1": Feature("sin 3x1", lambda x1, x2: np.sin(3 * x1), "np.sin(3 * x1)"),
    "sin2": Feature("sin 3x2", lambda x1, x2: np.sin(3 * x2), "np.sin(3 * x2)"),
}
