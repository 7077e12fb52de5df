"""What can go wrong in a hand-written loop, and which of `fit`'s settings it amounts to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...graph.text import number
from ...tables import Array
from ...training.measuring import gradient_of
from ...training.options import Options
from .examination import parameter_names
from .finding import Finding, listing
from .recorder import LoopHistory
from .remedy import copy_with

_LOOP = "your loop"
_ROUNDING = 1e-12


def slips(loop: LoopHistory, may_run: bool) -> Iterator[Finding]:
    """`may_run` allows calling the network, for a gradient that the loop did not leave behind."""
    if loop.task.counts_mistakes:
        return  # the perceptron rule has no gradient, and no graph
    if np.allclose(loop.start, loop.weights, rtol=0, atol=_ROUNDING):
        yield from _no_update(loop, may_run)
        return
    if _reuses_a_graph(loop):
        yield Finding(
            "stale-graph",
            _LOOP,
            "the weights move, but every epoch uses the first one's forward pass, so its gradient "
            "is that of the starting weights",
            "calling the network, and working out the loss, inside the loop",
        )
    if not loop.loss[-1] <= loop.loss[0] and _climbs(loop, may_run):
        yield Finding(
            "wrong-sign",
            _LOOP,
            "each update goes along the gradient, which points uphill: the loss has grown from "
            f"{number(loop.loss[0])} to {number(loop.loss[-1])}",
            "p.data -= lr * p.grad, with a minus",
        )
    if any(epoch.added_to_old_grads for epoch in loop.watched):
        yield Finding(
            "stale-gradients",
            _LOOP,
            "backward adds to a .grad that the last update has already used, so each step is the "
            "sum of all the gradients so far",
            "zero_grad() before each backward()",
        )


def left_out_of_the_update(loop: LoopHistory) -> Finding | None:
    """Parameters that have a gradient, but never moved. They may have been frozen on purpose."""
    is_idle = (loop.start == loop.weights) & (abs(_gradient_at(loop, loop.weights)) > 1e-6)
    is_idle &= abs(_gradient_at(loop, loop.start)) > 1e-6
    names = list(parameter_names(loop.task).values())
    if loop.task.counts_mistakes or not is_idle.any():
        return None
    idle = listing([names[index] for index in np.flatnonzero(is_idle)])
    fact = f"the update never moves {idle}, though each has a gradient"
    return Finding("no-update", _LOOP, fact, "for p in net.parameters(), in the update")


def _reuses_a_graph(loop: LoopHistory) -> bool:
    """A Value shows its age. A plain number can only stay the same, while the weights do not."""
    if loop.watched[-1].gradient is not None:
        return loop.epochs > 1 and all(epoch.reused_a_graph for epoch in loop.watched[1:])
    has_moved_far = not np.allclose(loop.start, loop.weights, rtol=0, atol=1e-6)
    return loop.epochs > 2 and len(set(loop.loss)) == 1 and loop.loss[0] != 0 and has_moved_far


def _no_update(loop: LoopHistory, may_run: bool) -> Iterator[Finding]:
    last = loop.watched[-1]
    gradient = (
        _gradient_at(loop, loop.start) if last.gradient is None and may_run else last.gradient
    )
    if gradient is not None and abs(gradient).max() < _ROUNDING:
        return  # the loop may be right: there is no gradient to follow
    if last.grads.any():
        why, advice = (
            "though each has its .grad",
            "p.data -= lr * p.grad for each p, with lr above 0",
        )
    elif last.ran_backward:
        why, advice = (
            "as .grad is cleared after backward, or never used",
            "the order zero_grad(), backward(), update",
        )
    else:
        why = "as backward is never called" if last.gradient is not None else "and every .grad is 0"
        advice = "loss.backward() after zero_grad() and before the update"
    yield Finding(
        "no-update", _LOOP, f"no weight has moved in {loop.epochs:,} epochs, {why}", advice
    )


def _climbs(loop: LoopHistory, may_run: bool) -> bool:
    """A rate that is too high makes the loss grow too, but its steps set off downhill."""
    slopes = []
    for epoch in loop.watched:
        gradient = _gradient_at(loop, epoch.before) if may_run else epoch.grads
        if not gradient.any() and epoch.gradient is not None and epoch.ran_backward:
            gradient = epoch.gradient
        slopes.append(_cosine(epoch.step, gradient))
    return slopes[0] > 0 and not any(slope < 0 for slope in slopes)


def options_like(loop: LoopHistory) -> Options:
    """The optimizer and the rate that would have made its first step, or else `fit`'s defaults."""
    step, gradient = loop.watched[0].step, _gradient_at(loop, loop.start)
    options = replace(loop.options, epochs=loop.epochs, scale=False)
    # Adam's first step has the same length for every weight.
    directions = {"sgd": gradient, "adam": np.sign(gradient)}
    optimizer = max(directions, key=lambda name: abs(_cosine(step, directions[name])))
    if abs(gradient).max() < _ROUNDING:
        return options
    lr = np.linalg.norm(step) / np.linalg.norm(directions[optimizer])
    return (
        replace(options, optimizer=optimizer, lr=float(f"{lr:.3g}")) if 0 < lr < np.inf else options
    )


def _gradient_at(loop: LoopHistory, weights: Array) -> Array:
    task = replace(loop.task, net=copy_with(loop.net, weights))
    return gradient_of(task, loop.measuring_backend)[1]


def _cosine(a: Array, b: Array) -> float:
    return float(np.nan_to_num(a @ b / (np.linalg.norm(a) * np.linalg.norm(b))))
