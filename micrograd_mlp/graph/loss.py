"""A loss as people name it: which one it is, what was predicted, and what was wanted."""

from collections.abc import Sequence
from typing import NamedTuple

from ..engine import Value
from ..engine.backward import computed_nodes
from ..losses import loss_of
from ..nn.tags import sum_behind, unit_of

# The name in words, and the textbook's formula for one output p and its target t.
_LOSSES = {
    "mse": ("mean squared error", "(p − t)²"),
    "half_squared": ("half squared error", "½·(p − t)²"),
    "bce": ("binary cross-entropy", "−t·log(p) − (1 − t)·log(1 − p)"),
    "cross_entropy": ("cross-entropy", "−log(p[t])"),
    "hinge": ("hinge loss", "max(0, 1 − t·p)"),
}


class LossInGraph(NamedTuple):
    """One sample's loss. For `cross_entropy`, the outputs are the probabilities, and the one
    target is the index of the right class."""

    name: str
    title: str
    formula: str
    outputs: Sequence[Value]
    """They may lie outside the graph, as a loss can go on from the weighted sums."""
    predictions: list[float]
    targets: list[float]
    has_computed_targets: bool
    classes: tuple[str, ...] | None

    @property
    def definition(self) -> str:
        """The formula in a sentence."""
        if self.name == "cross_entropy":
            return f"The {self.title} is −log of the probability of the target."
        over = "summed" if self.name == "half_squared" else "averaged"
        rest = f", {over} over the outputs" if len(self.outputs) > 1 else ""
        rest += "; a target of 0 counts as −1" if self.name == "hinge" else ""
        return f"The {self.title} of a prediction p and its target t is {self.formula}{rest}."


def loss_in(node: Value) -> LossInGraph | None:
    """None unless `node` is what one of the functions of `losses` returned."""
    if (tag := loss_of(node)) is None:
        return None
    first = tag.outputs[0]
    unit = unit_of(first if (z := sum_behind(first)) is None else z)
    return LossInGraph(
        tag.name,
        *_LOSSES[tag.name],
        tag.outputs,
        [_as_used(output, node) for output in tag.outputs],
        [_as_used(target, node) for target in tag.targets],
        any(isinstance(target, Value) and target.op for target in tag.targets),
        unit.layer.classes if unit else None,
    )


def _as_used(operand: Value | float, loss: Value) -> float:
    """The number that the loss was given: a leaf may have been assigned another since."""
    if not isinstance(operand, Value):
        return operand
    for node in reversed(computed_nodes(loss)) if operand.op is None else ():
        for other, held in zip(node.operands, node.held, strict=True):
            if other is operand:
                return held
    return operand.out
