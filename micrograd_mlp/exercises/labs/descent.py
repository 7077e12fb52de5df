"""Checking a training loop by where its first steps lead."""

from collections.abc import Callable, Sequence

import numpy as np

from ...engine import Value, grad
from ...tables import Array
from .expecting import expect


def expect_descent(
    weights_after: Callable[[int], object],
    loss: Callable[[list[Value]], Value],
    start: Sequence[float],
    lr: float,
) -> None:
    """`weights_after(epochs)` runs the student's loop from `start`, and should descend `loss`."""

    def gradient(weights: Array) -> Array:
        leaves = [Value(w) for w in weights]
        return np.array([slope.data for slope in grad(loss(leaves), leaves)])

    before = np.array(start, dtype=float)
    step = -lr * gradient(before)
    first = before + step
    second = first - lr * gradient(first)
    expect(
        f"With lr = {lr} and the parameters {list(start)}, what they hold after 1 epoch",
        weights_after(1),
        first,
        "Each parameter should move once, by lr times its gradient of the mean loss over all rows.",
        {
            "Nothing moved. Is there a gradient at the moment of the update? And does the update "
            "change the number inside the parameter, or only make a new Value?": before,
            "They moved uphill. A gradient points to where the loss grows.": before - step,
            "The direction is right, but lr plays no part in the step.": before + step / lr,
        },
    )
    expect(
        "The first epoch is right. What the parameters hold after 2 epochs",
        weights_after(2),
        second,
        "Each epoch needs the gradient at the present weights, and nothing of the one before.",
        {
            "The second step is the new gradient plus the old one. What does backward() do with "
            "a .grad that is there already?": second + step,
            "The second step repeats the first. A loss remembers the numbers from which it was "
            "computed, so when must it be computed?": first + step,
            "There was no second step. Is all the work inside the loop?": first,
        },
    )
