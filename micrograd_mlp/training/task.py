"""What a network is asked to learn: the checked data, the loss, and what counts as right."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..compiler.descent import Rows
from ..engine import Value
from ..engine.checks import describe
from ..nn import Module
from ..nn.mlp import is_standard
from ..nn.remembering import recall
from ..tables import Array, Cells, Indices, as_cells, as_inputs, as_table, as_words, column_names
from .decision import STEPS, Decision, stored_decision
from .output_layer import output_layer
from .targets import LOSSES, Encoder, Loss, Mask, choose_loss

__all__ = ["LOSSES", "Loss", "Task", "inputs_for", "make_task"]


@dataclass(frozen=True, eq=False)
class Task:
    """A network, a loss, and rows of inputs with their targets in the form that the loss takes."""

    net: Module
    loss: Loss
    X: Array
    targets: Array
    """One column for each output, or one column of class indices."""
    nout: int
    output: str
    """The kind of the output activation."""
    decision: Decision | None = None
    """None where the targets are quantities, and not labels."""
    labels: Indices | None = None
    """Each row's class, as `decision.indices` gives them."""
    weights: Array | None = None
    """How much each row counts."""
    reduction: str = "mean"
    input_names: list[str] | None = None

    @property
    def data(self) -> Rows:
        """The rows alone."""
        return Rows(self.X, self.targets, self.weights)

    @property
    def y(self) -> Cells:
        """The user's labels, or else the targets."""
        return np.array(self.decision.classes)[self.labels] if self.decision else self.targets

    @property
    def counts_mistakes(self) -> bool:
        """Whether the loss is the share of rows that are wrong, as it is for step units."""
        return self.output in STEPS and self.loss is LOSSES["mse"]

    def sample_loss(self, x: Any, target: Any) -> Value:
        """The loss for one row of `X` and one of `targets`, given as lists of numbers or Values."""
        if len(target) == 1:
            (target,) = target
            if self.nout > 1 and type(target) is float and target.is_integer():
                target = int(target)  # a user's loss may index with it
        loss = self.loss(self.net(x), target)
        if not isinstance(loss, Value):
            raise TypeError(f"a loss must return one Value, but gave {describe(loss)}")
        return loss

    def is_right(self, outputs: Array) -> Mask | None:
        """For each row, whether it gets its label. None if the targets are not labels."""
        if self.decision is None:
            return None
        right = self.decision.indices(outputs) == self.labels
        return np.asarray(right if right.ndim == 1 else right.all(axis=1))

    def rows(self, indices: Indices) -> Self:
        """The same task on some of its rows."""
        return replace(
            self,
            X=self.X[indices],
            targets=self.targets[indices],
            labels=None if self.labels is None else self.labels[indices],
            weights=None if self.weights is None else self.weights[indices],
        )

    def read(self, X: object, y: object, sample_weight: object = None, name: str = "") -> Rows:
        """Other data, checked and written as this task's is. Errors call it `name`."""
        inputs = as_inputs(X, self.X.shape[1], f"{name} X".lstrip(), self.input_names)
        encoder, name = Encoder(self.loss, self.nout, self.output), f"{name} y".lstrip()
        cells = as_cells(y, name)
        if self.decision and (words := as_words(cells, name)):
            targets = encoder.from_words(words, self.decision.classes, name)
        else:
            targets = encoder.from_numbers(y if hasattr(y, "__array__") else cells, name)
        _require_as_many(inputs, targets, name)
        return Rows(inputs, targets, _sample_weights(sample_weight, inputs))

    def with_data(self, X: object, y: object, name: str) -> Self:
        """The same task on other data, which errors call `name`."""
        inputs, targets, _ = self.read(X, y, name=name)
        encoder = Encoder(self.loss, self.nout, self.output)
        labels = encoder.labels_of(targets, self.decision) if self.decision else None
        decision = None if labels is None else self.decision
        return replace(
            self, X=inputs, targets=targets, weights=None, decision=decision, labels=labels
        )

    def for_present_network(self, loss: str | Loss) -> Task:
        """The same job, after the network's layers have been changed."""
        nout, output = output_layer(self.net, inputs_for(self.net, self.X[:1])[0].tolist())
        if (nout, output) == (self.nout, self.output):
            return self
        data = self.X, self.y, loss, self.weights
        task = make_task(self.net, *data, check_range=False, afresh=True)
        return replace(task, reduction=self.reduction, input_names=self.input_names)


def make_task(
    net: Module,
    X: object,
    y: object,
    loss: str | Loss = "auto",
    sample_weight: object = None,
    *,
    check_range: bool = True,
    afresh: bool = False,
) -> Task:
    """Check the data against the network and the loss. Nothing is changed.

    A fitted network is judged by the rule that it holds, unless it is to be trained `afresh`.
    """
    inputs = inputs_for(net, X)
    nout, output = output_layer(net, inputs[0].tolist())
    encoder = Encoder(choose_loss(loss, nout, output), nout, output, check_range)
    stored, cells, classes = stored_decision(net, nout), as_cells(y, "y"), None
    if words := as_words(cells, "y"):
        classes = stored.classes if stored and not afresh else None
        if classes is None or not isinstance(classes[0], str):
            classes = encoder.classes_for(words, stored, "y")
        targets = encoder.from_words(words, classes, "y")
    else:
        targets = encoder.from_numbers(y if hasattr(y, "__array__") else cells, "y")
    _require_as_many(inputs, targets, "y")

    decision = stored if stored and not afresh and classes in (None, stored.classes) else None
    if decision is None or (labels := encoder.labels_of(targets, decision)) is None:
        decision = encoder.decision_for(targets, cells, classes)
        labels = encoder.labels_of(targets, decision) if decision else None
    weights = _sample_weights(sample_weight, inputs)
    if weights is not None and not weights.any():
        raise ValueError("every sample_weight is zero, so there is nothing to learn from")
    names = recall(net, "input_names") or column_names(X)
    return Task(
        net, encoder.loss, inputs, targets, nout, output, decision, labels, weights, "mean", names
    )


def inputs_for(net: Module, X: object) -> Array:
    """`X` as a table that suits the network."""
    if not (callable(net) and hasattr(net, "parameters")) or isinstance(net, type):
        raise TypeError(f"expected a network, such as MLP(2, [4, 1]), but got {describe(net)}")
    return as_inputs(X, net.nin if is_standard(net) else None, "X", recall(net, "input_names"))


def _require_as_many(inputs: Array, others: Array, name: str) -> None:
    if len(others) != len(inputs):
        raise ValueError(f"there are {len(inputs)} rows of inputs, but {name} has {len(others)}")


def _sample_weights(given: object, inputs: Array) -> Array | None:
    if given is None:
        return None
    weights = as_table(given, "sample_weight")
    _require_as_many(inputs, weights, "sample_weight")
    if weights.shape[1] > 1 or weights.min() < 0:
        raise ValueError("sample_weight needs one number for each row, and none below 0")
    return weights[:, 0]
