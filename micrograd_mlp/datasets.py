"""Small data sets with two inputs. Each gives `(X, y)`: arrays, with labels counted from 0.

`plane` and `bumps` are for regression, and give heights from -1 to 1 in place of labels.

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

__all__ = [
    "and_gate",
    "blobs",
    "bumps",
    "circles",
    "moons",
    "or_gate",
    "plane",
    "quadrants",
    "spirals",
    "xor",
]

type Dataset = tuple[NDArray[np.float64], NDArray[np.int64]]
type Surface = tuple[NDArray[np.float64], NDArray[np.float64]]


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


def quadrants(n: int = 200, noise: float = 0.05, seed: int | None = 0) -> Dataset:
    """XOR spread over the plane: 1 where the inputs differ in sign."""
    n, rng = _checked(n, 2, noise, seed)
    order = rng.permutation(n)
    labels, first = order % 2, np.where(order // 2 % 2, -1, 1)
    signs = np.column_stack([first, np.where(labels, -first, first)])
    X = signs * rng.uniform(0.1, 1.5, (n, 2)) + rng.normal(0, noise, (n, 2))
    return X, labels.astype(np.int64)


def plane(n: int = 200, noise: float = 0.05, seed: int | None = 0) -> Surface:
    """A slope, `(x1 + x2) / 3`, which one linear neuron can fit."""
    return _surface(lambda x1, x2: (x1 + x2) / 3, n, noise, seed)


def bumps(n: int = 200, noise: float = 0.05, seed: int | None = 0) -> Surface:
    """Three hills and three hollows, laid out like a chessboard."""
    return _surface(lambda x1, x2: np.cos(np.pi * x1) * np.sin(np.pi * x2 / 1.5), n, noise, seed)


def _gate(labels: list[int]) -> Dataset:
    return np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]), np.array(labels, np.int64)


def _turn(fraction: Any) -> Any:
    return np.exp(2j * np.pi * fraction)


def _scatter(
    curve: Callable[[Any, Any], Any], n: int, classes: int, noise: float, seed: int | None
) -> Dataset:
    """Points spread evenly along each class's curve in the complex plane, then jittered."""
    classes = whole_number(classes, "classes", least=2)
    n, rng = _checked(n, classes, noise, seed)
    order = rng.permutation(n)
    labels = order % classes
    points = curve(labels, (order // classes + 0.5) / math.ceil(n / classes))
    X = np.column_stack([points.real, points.imag]) + rng.normal(0, noise, (n, 2))
    return X, labels.astype(np.int64)


def _surface(height: Callable[[Any, Any], Any], n: int, noise: float, seed: int | None) -> Surface:
    """The noise moves the points and not their heights, which so stay within a tanh's reach."""
    n, rng = _checked(n, 1, noise, seed)
    X = rng.uniform(-1.5, 1.5, (n, 2))
    return X + rng.normal(0, noise, (n, 2)), height(*X.T)


def _checked(n: int, least: int, noise: float, seed: int | None) -> tuple[int, np.random.Generator]:
    if not 0 <= as_float(noise, "noise") < math.inf:
        raise ValueError(f"noise must be finite and at least 0, but got {noise}")
    rng = np.random.default_rng(seed if seed is None else whole_number(seed, "seed", least=0))
    return whole_number(n, "n", least), rng
