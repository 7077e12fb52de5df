"""Checking gradients against the definition of a derivative."""

import math
import sys
from collections.abc import Callable, Iterable

from .backward import computed_nodes
from .checks import as_float, describe, quietly
from .functions import as_sequence
from .higher_order import grad
from .recording import require_gradients
from .value import Value

# No one step suits every function: a long one misses sharp bends, a short one drowns in rounding.
_STEPS = (1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)


class GradientMismatch(ValueError):
    """`backward` and finite differences disagree."""


def gradcheck(
    function: Callable[..., Value], point: Iterable[Value | float], tolerance: float = 1e-6
) -> bool:
    """True if `backward` agrees with finite differences at `point`; else raises, with a table.

    `point` holds numbers, or leaves such as `net.parameters()`, which are nudged and put back.
    `tolerance` is relative to the size of each gradient. No `.grad` is touched.

    >>> gradcheck(lambda a, c: (a * c).exp(), [0.5, 2.0])
    True
    """
    require_gradients("gradcheck")
    point = as_sequence(point, "the point")
    leaves = [_as_leaf(coordinate) for coordinate in point]
    result = _call(function, leaves)
    noise = _rounding_error(result)
    rows = []
    for index, claimed in enumerate(gradient.data for gradient in grad(result, leaves)):
        measured, uncertainty = _finite_difference(function, leaves, leaves[index], noise)
        if not abs(claimed - measured) <= tolerance * abs(measured) + uncertainty:
            rows.append(f"{index:>5} {leaves[index]:>12.6g} {claimed:>18.10g} {measured:>18.10g}")
    if rows:
        header = f"{'input':>5} {'at':>12} {'backward':>18} {'finite difference':>18}"
        advice = "Either a derivative is wrong, or the function is not smooth at this point."
        raise GradientMismatch("\n".join(["the gradients differ:", header, *rows, advice]))
    return True


def _as_leaf(coordinate: Value | float) -> Value:
    if isinstance(coordinate, Value):
        return coordinate if coordinate.op is None else Value(coordinate.data)
    return Value(as_float(coordinate, "a coordinate"))


def _rounding_error(result: Value) -> float:
    """How far off the result may be: each node's own rounding, times its effect on the result."""
    nodes = computed_nodes(result)
    effects = [abs(n.data * g.data) for n, g in zip(nodes, grad(result, nodes), strict=True)]
    return sys.float_info.epsilon * sum(filter(math.isfinite, effects))


def _call(function: Callable[..., Value], leaves: list[Value]) -> Value:
    result = function(*leaves)
    if not isinstance(result, Value):
        raise TypeError(f"the function must return one Value, but gave {describe(result)}")
    return result


def _finite_difference(
    function: Callable[..., Value], leaves: list[Value], leaf: Value, noise: float
) -> tuple[float, float]:
    """The slope along one input, from the step that measures it best, and how far it may be off."""
    x = leaf.data

    def at(position: float) -> float:
        leaf._data = position
        try:
            with quietly():  # a step may leave the function's domain
                return _call(function, leaves).data
        finally:
            leaf._data = x

    def central(step: float) -> tuple[float, float]:
        above, below = at(x + step), at(x - step)
        rounding = 2 * (noise + sys.float_info.epsilon * max(abs(above), abs(below))) / step
        return (above - below) / ((x + step) - (x - step)), rounding

    estimates = []
    for step in {step * scale for step in _STEPS for scale in (1.0, abs(x))}:
        if x + step / 2 != x:
            (coarse, _), (fine, rounding) = central(step), central(step / 2)
            # Halving the step quarters the error, so the two together cancel most of it.
            estimates.append((abs(fine - coarse) + rounding, fine + (fine - coarse) / 3))
    usable = [estimate for estimate in estimates if math.isfinite(estimate[0])]
    uncertainty, slope = min(usable, default=(0.0, math.nan))
    return slope, uncertainty
