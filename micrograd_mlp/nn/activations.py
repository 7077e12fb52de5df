"""Activations by name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..engine import Value, softmax
from ..engine.checks import as_float, describe
from ..engine.functions import as_value
from ..engine.ops import ELU_ALPHA, LEAKY_RELU_ALPHA

NAMES = ("linear", "step", "sign", "sigmoid", "tanh", "relu", "leaky_relu", "elu", "softmax")
DEFAULT_ALPHA = {"leaky_relu": LEAKY_RELU_ALPHA, "elu": ELU_ALPHA}
FLAT_BEYOND = {"tanh": math.atanh(0.98), "sigmoid": 2 * math.atanh(0.98)}
"""Beyond this |z|, tanh is past ±0.98 and sigmoid past 0.01 or 0.99: under 4% of the top slope."""
SOFTMAX_NEEDS_A_LAYER = "softmax acts on a whole layer: call the layer, not one neuron"


@dataclass(frozen=True)
class Activation:
    """What a neuron does to its weighted sum. Make one only to set `alpha`; else give the name.

    >>> Activation("leaky_relu", alpha=0.2)(Value(-1.0)).data
    -0.2
    """

    name: str
    alpha: float | None = None
    function: Callable[[Value], Value] | None = None
    """A user's own function; None for a built-in activation."""

    def __post_init__(self) -> None:
        if self.function is None and self.name not in NAMES:
            raise ValueError(
                f"unknown activation {self.name!r}: use one of {', '.join(NAMES)}, or a function"
            )
        if self.kind in DEFAULT_ALPHA:
            alpha = DEFAULT_ALPHA[self.name] if self.alpha is None else self.alpha
            object.__setattr__(self, "alpha", as_float(alpha, "alpha"))
            if isinstance(alpha, bool) or not math.isfinite(alpha):
                raise ValueError(f"alpha must be a finite number, but got {alpha}")
        elif self.alpha is not None:
            raise ValueError(f"{self.name} has no alpha: only {' and '.join(DEFAULT_ALPHA)} do")

    @property
    def kind(self) -> str:
        """The name of a built-in activation, and "custom" for a function, whatever its name."""
        return self.name if self.function is None else "custom"

    def __call__(self, z: Value) -> Value:
        if self.kind == "softmax":
            raise ValueError(SOFTMAX_NEEDS_A_LAYER)
        return self.over([z])[0]

    def over(self, sums: list[Value]) -> list[Value]:
        """The outputs of a whole layer, given its weighted sums."""
        if self.function is not None:
            return [as_value(self.function(z), "an activation's result") for z in sums]
        if self.name == "linear":
            return sums
        if self.name == "softmax":
            return softmax(sums)
        method = getattr(Value, "sign_step" if self.name == "sign" else self.name)
        if self.alpha is None:
            return [method(z) for z in sums]
        return [method(z, self.alpha) for z in sums]

    def __str__(self) -> str:
        is_default = self.alpha == DEFAULT_ALPHA.get(self.kind)
        return self.name if is_default else f"{self.name}({self.alpha:g})"

    def __eq__(self, other: object) -> bool:
        """Equal also to the name or function that it was made from."""
        if isinstance(other, Activation):
            return vars(self) == vars(other)
        return other == (self.function or str(self))

    def __hash__(self) -> int:
        return hash(self.function or str(self))


type ActivationLike = str | Activation | Callable[[Value], Value]


def saturated(kind: str, z: Any) -> Any:
    """Whether an activation is nearly flat at `z`, a number or an array of them."""
    return abs(z) > FLAT_BEYOND.get(kind, math.inf)


def activation_for(width: int, given: Any, nonlin: bool | None = None) -> Activation:
    """The activation for a layer this wide, from `activation=` or micrograd's `nonlin=`."""
    if nonlin is not None and given != "relu":
        raise ValueError("give either activation= or nonlin=, not both")
    chosen = as_activation(given if nonlin is None else bool(nonlin))
    if chosen.kind == "softmax" and width == 1:
        raise ValueError("softmax over one unit is always 1: use 'sigmoid', or two or more units")
    return chosen


def as_activation(given: Any) -> Activation:
    """The `Activation` for a name or a function. True and False are micrograd's `nonlin`."""
    if isinstance(given, Activation):
        return given
    if isinstance(given, bool):
        return Activation("relu" if given else "linear")
    if isinstance(given, str):
        return Activation(given)
    if not callable(given):
        raise TypeError(f"an activation is a name or a function, but got {describe(given)}")
    name = getattr(given, "__name__", "<lambda>")
    if name in NAMES and given in (getattr(Value, name, None), softmax):
        return Activation(name)
    return Activation("f" if name == "<lambda>" else name, function=given)
