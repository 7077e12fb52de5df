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
from .decision import STEPS, Decision, Label, stored_decision
from .output_layer import output_layer
from .targets import LOSSES, Encoder, Loss, Mask, choose_loss, labels_in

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
    input_names: list[str] | None = None
    coded: tuple[Label, ...] = ()
    """The classes, if the targets are codes for them, and not the labels themselves."""
    weights: Array | None = None
    """How much each row counts."""
    reduction: str = "mean"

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
        return self.loss_for(self.net(x), target)

    def loss_for(self, output: Any, target: Any) -> Value:
        """The same, given the network's output."""
        if len(target) == 1:
            (target,) = target
            if self.nout > 1 and type(target) is float and target.is_integer():
                target = int(target)  # a user's loss may index with it
        loss = self.loss(output, target)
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
        if self.decision and (labels := labels_in(cells, self.coded, name)):
            targets = encoder.from_labels(labels, self.decision.classes, name)
        else:
            targets = encoder.from_numbers(y if hasattr(y, "__array__") else cells, name)
        _require_as_many(inputs, targets, name)
        return Rows(inputs, targets, _sample_weights(sample_weight, inputs))

    def with_data(self, X: object, y: object, name: str) -> Self:
        """The same task on other data, which errors call `name`."""
        inputs, targets, _ = self.read(X, y, name=name)
        encoder = Encoder(self.loss, self.nout, self.output)
        rule = self.decision
        labels = encoder.labels_of(targets, rule, bool(self.coded)) if rule else None
        if rule and labels is None and encoder.decision_for(targets, targets, (), None):
            raise ValueError(f"{name} y must have the same labels as the run: {rule.names}")
        decision = None if labels is None else rule
        return replace(
            self, X=inputs, targets=targets, weights=None, decision=decision, labels=labels
        )

    def weighted(self, sample_weight: object) -> Self:
        """The same task with a weight for each row. "balanced" makes every class count the same."""
        if isinstance(sample_weight, str) and sample_weight == "balanced":
            if self.labels is None or self.labels.ndim > 1:
                raise ValueError("sample_weight='balanced' needs one label for each row")
            sizes = np.bincount(self.labels)
            sample_weight = sizes[sizes > 0].mean() / sizes[self.labels]
        weights = _sample_weights(sample_weight, self.X)
        if weights is not None and not weights.any():
            raise ValueError("every sample_weight is zero, so there is nothing to learn from")
        return replace(self, weights=weights)

    def with_threshold(self, threshold: float | None) -> Self:
        """The same task with another threshold, if it has one at all."""
        if not self.decision or threshold is None or self.decision.threshold in (None, threshold):
            return self
        return replace(self, decision=replace(self.decision, threshold=threshold))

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
    stored = stored_decision(net, nout)
    targets, decision, coded = _read_targets(y, encoder, stored, afresh)
    _require_as_many(inputs, targets, "y")
    labels = encoder.labels_of(targets, decision, bool(coded)) if decision else None
    names = recall(net, "input_names") or column_names(X)
    task = Task(net, encoder.loss, inputs, targets, nout, output, decision, labels, names, coded)
    if stored and not afresh:
        task = task.with_threshold(stored.threshold)
    return task if sample_weight is None else task.weighted(sample_weight)


def _read_targets(
    y: object, encoder: Encoder, stored: Decision | None, afresh: bool
) -> tuple[Array, Decision | None, tuple[Label, ...]]:
    """The targets, the rule if they are labels, and the classes if the targets are codes."""
    cells = as_cells(y, "y")
    known = stored.classes if stored and encoder.needs_codes_for(stored) else ()
    given, coded = labels_in(cells, known, "y"), known
    if given and (afresh or not known) and not set(given) <= set(known):  # a new set of labels
        given = as_words(cells, "y")
        coded = encoder.classes_for(given, "y") if given else ()
    if given:
        targets = encoder.from_labels(given, coded, "y")
    else:
        targets = encoder.from_numbers(y if hasattr(y, "__array__") else cells, "y")

    may_keep_rule = not afresh and coded == known
    if stored and may_keep_rule and encoder.labels_of(targets, stored, bool(coded)) is not None:
        return targets, stored, coded
    coded = coded if given else ()
    return targets, encoder.decision_for(targets, cells, coded, stored), coded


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
