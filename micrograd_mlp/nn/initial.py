"""The weights that a network starts from."""

import math
import operator
import random
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from ..engine.checks import describe
from .parameter import LayerStore

INITS = ("auto", "uniform", "zeros")
LIMITS = {"weights": 5_000_000, "neurons": 100_000}

type Seed = int | random.Random | None


def whole_number(given: Any, what: str, least: int = 1) -> int:
    """`given` as an int, or an error that says what `what` must be."""
    if isinstance(given, bool) or not isinstance(given, Integral):
        raise TypeError(f"{what} must be a whole number, but got {describe(given)}")
    if (number := operator.index(given)) < least:
        raise ValueError(f"{what} must be at least {least}, but got {number}")
    return number


def check_shape(given: Sequence[Any]) -> list[int]:
    """The number of inputs and each layer's width. It refuses what would take gigabytes."""
    sizes = [whole_number(given[0], "the number of inputs")]
    sizes += [whole_number(width, "a layer's width") for width in given[1:]]
    counts = {"weights": math.sumprod(sizes[:-1], sizes[1:]), "neurons": sum(sizes[1:])}
    for what, count in counts.items():
        if count > LIMITS[what]:
            raise ValueError(
                f"this network would have {count:,} {what}, and the limit is {LIMITS[what]:,}, "
                "since each is a Python object: use narrower layers"
            )
    return sizes


def generator(seed: Seed) -> Any:
    """A private generator for a seed. Without one, Python's global one, as `random.seed` set it."""
    if seed is None:
        return random
    if isinstance(seed, random.Random):
        return seed
    return random.Random(whole_number(seed, "seed", least=0))


def starting_point(layer: LayerStore, rng: Any, again: bool = False) -> list[float]:
    """One neuron's weights, and then its bias. `again` asks for a start unlike the last."""
    if layer.init not in INITS:
        raise ValueError(f"unknown init {layer.init!r}: use one of {', '.join(INITS)}")
    if layer.init == "zeros" and not again:
        return [0.0] * (layer.nin + 1)
    limit, bias = 1.0 if layer.init == "uniform" else _limit_that_keeps_the_variance(layer), 0.0
    if layer.init != "uniform" and layer.is_perceptron and layer.activation.kind == "relu":
        limit, bias = limit / 20, 0.5  # each unit is an output, so none may start dead
    return [*[rng.uniform(-limit, limit) for _ in range(layer.nin)], bias]


def _limit_that_keeps_the_variance(layer: LayerStore) -> float:
    if layer.activation.kind in ("relu", "leaky_relu", "elu"):
        return math.sqrt(6 / layer.nin)  # He: these cut away half of the signal
    return math.sqrt(6 / (layer.nin + layer.width))  # Glorot
