"""The weights that a network starts from."""

import math
import operator
import random
from numbers import Integral
from typing import Any

from ..engine.checks import describe
from .parameter import LayerTag

INITS = ("auto", "uniform", "zeros")
MAX_PARAMETERS = 5_000_000

Seed = int | random.Random | None


def whole_number(given: Any, what: str, least: int = 1) -> int:
    """`given` as an int, or an error that says what `what` must be."""
    if isinstance(given, bool) or not isinstance(given, Integral):
        raise TypeError(f"{what} must be a whole number, but got {describe(given)}")
    if (number := operator.index(given)) < least:
        raise ValueError(f"{what} must be at least {least}, but got {number}")
    return number


def check_size(parameters: int) -> None:
    """Refuse at once a network that would take minutes and gigabytes to build."""
    if parameters > MAX_PARAMETERS:
        raise ValueError(
            f"this network would have {parameters:,} weights, and the limit is {MAX_PARAMETERS:,}, "
            "since each is a Python object: use narrower layers"
        )


def generator(seed: Seed) -> Any:
    """A private generator for a seed. Without one, Python's global one, as `random.seed` set it."""
    if seed is None:
        return random
    if isinstance(seed, random.Random):
        return seed
    return random.Random(whole_number(seed, "seed", least=0))


def starting_point(init: str, layer: LayerTag, rng: Any) -> tuple[list[float], float]:
    """One neuron's weights and bias."""
    if init not in INITS:
        raise ValueError(f"unknown init {init!r}: use one of {', '.join(INITS)}")
    if init == "zeros":
        return [0.0] * layer.nin, 0.0
    limit, bias = 1.0 if init == "uniform" else _limit_that_keeps_the_variance(layer), 0.0
    if init == "auto" and layer.must_start_awake and layer.activation.kind == "relu":
        limit, bias = limit / 20, 0.5
    return [rng.uniform(-limit, limit) for _ in range(layer.nin)], bias


def _limit_that_keeps_the_variance(layer: LayerTag) -> float:
    if layer.activation.kind in ("relu", "leaky_relu", "elu"):
        return math.sqrt(6 / layer.nin)  # He: these cut away half of the signal
    return math.sqrt(6 / (layer.nin + layer.width))  # Glorot
