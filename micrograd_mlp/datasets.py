"""Small data sets with two inputs. Each gives `(X, y)`: arrays, with labels counted from 0.

The same seed gives the same points, and the classes are mixed, so any slice is a fair sample.

>>> X, y = moons(200, noise=0.1, seed=1)
>>> X.shape, y.shape
((200, 2), (200,))
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .engine.checks import as_float
from .nn.initial import whole_number

__all__ = ["and_gate", "blobs", "circles", "moons", "or_gate", "spirals", "xor"]

Dataset = tuple[NDArray[np.float64], NDArray[np.int64]]


def xor() -> Dataset:
    """1 where exactly one input is 1. No line separates it."""
    return _gate([0, 1, 1, 0])


def and_gate() -> Dataset:
    """1 where both inputs are 1."""
    return _gate([0, 0, 0, 1])


def or_gate() -> Dataset:
    """1 where either input is 1."""
    return _gate([0, 1, 1, 1])


def moons(n: int = 100, noise: float = 0.1, seed: int | None = 0) -> Dataset:
    """Two half circles that hook into each other."""

    def curve(label: Any, along: Any) -> Any:
        arc = np.exp(1j * np.pi * along)
        return np.where(label == 0, arc, 1 + 0.5j - arc)

    return _scatter(curve, n, 2, noise, seed)


def circles(n: int = 100, noise: float = 0.08, seed: int | None = 0) -> Dataset:
    """A ring of class 1 inside a ring of class 0."""
    return _scatter(lambda label, along: (1 - label / 2) * _turn(along), n, 2, noise, seed)


def spirals(n: int = 200, noise: float = 0.03, seed: int | None = 0, classes: int = 2) -> Dataset:
    """One arm for each class, winding out from the centre."""

    def curve(label: Any, along: Any) -> Any:
        return (0.15 + 0.85 * along) * _turn(1.25 * along + label / classes)

    return _scatter(curve, n, classes, noise, seed)


def blobs(n: int = 100, noise: float = 0.3, seed: int | None = 0, classes: int = 2) -> Dataset:
    """One cloud for each class, with the centres on a circle."""
    return _scatter(lambda label, _: 1.5 * _turn(label / classes + 5 / 8), n, classes, noise, seed)


def _gate(labels: list[int]) -> Dataset:
    return np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]), np.array(labels, np.int64)


def _turn(fraction: Any) -> Any:
    return np.exp(2j * np.pi * fraction)


def _scatter(
    curve: Callable[[Any, Any], Any], n: int, classes: int, noise: float, seed: int | None
) -> Dataset:
    """Points spread evenly along each class's curve in the complex plane, then jittered."""
    classes = whole_number(classes, "classes", least=2)
    n = whole_number(n, "n", least=classes)
    if not 0 <= as_float(noise, "noise") < math.inf:
        raise ValueError(f"noise must be finite and at least 0, but got {noise}")
    rng = np.random.default_rng(seed if seed is None else whole_number(seed, "seed", least=0))
    order = rng.permutation(n)
    labels = order % classes
    points = curve(labels, (order // classes + 0.5) / math.ceil(n / classes))
    X = np.column_stack([points.real, points.imag]) + rng.normal(0, noise, (n, 2))
    return X, labels.astype(np.int64)
