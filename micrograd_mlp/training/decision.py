"""The one rule that turns a network's outputs into a class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..nn import Module
from ..nn.mlp import is_standard
from ..nn.remembering import recall
from ..tables import Array, Indices
from .output_layer import output_layer

type Label = str | int | float

MIDDLES = {"sigmoid": 0.5, "step": 0.5, "tanh": 0.0, "sign": 0.0}
STEPS = ("step", "sign")


@dataclass(frozen=True)
class Decision:
    """An output at or above `threshold` means the second of two `classes`.

    Without a threshold there is one output for each class, and the largest wins.

    >>> Decision(("no", "yes"), threshold=0.5).labels(np.array([[0.2], [0.5]])).tolist()
    ['no', 'yes']
    """

    classes: tuple[Label, ...]
    threshold: float | None = None

    @property
    def names(self) -> list[str]:
        """The classes as text."""
        return [f"{label:g}" if isinstance(label, float) else str(label) for label in self.classes]

    def indices(self, outputs: Array) -> Indices:
        """Each row's class, counted from 0. In a tie for the largest, the first wins.

        Several outputs with a threshold are several questions, so each row gets several answers.
        """
        outputs = outputs.reshape(len(outputs), -1)
        if self.threshold is None:
            return np.asarray(outputs.argmax(axis=1))
        answers = (outputs >= self.threshold).astype(np.intp)
        return answers[:, 0] if answers.shape[1] == 1 else answers

    def labels(self, outputs: Array) -> NDArray[np.generic]:
        """Each row's class, as the user calls it."""
        return np.asarray(np.array(self.classes)[self.indices(outputs)])

    def margins(self, outputs: Array, patterns: Indices | None = None) -> Array:
        """For each class and each row, a number that is above 0 inside the class's region.

        Where each row gets several answers, `patterns` lists the combinations to look for.
        """
        outputs = outputs.reshape(len(outputs), -1)
        if self.threshold is None:
            second, best = np.sort(outputs, axis=1)[:, -2:].T
            return np.asarray(outputs.T - np.where(best == outputs.T, second, best))
        above = outputs - self.threshold
        wanted = [[0], [1]] if patterns is None else patterns
        return np.array([np.where(yes, above, -above).min(axis=1) for yes in wanted])


def decision_of(net: Module, row: list[float] | None = None) -> Decision | None:
    """The rule that `fit` stored, or else the one that the output activation implies.

    One linear output implies none. A Module of the user's is run on `row`, to see its outputs.
    """
    if not is_standard(net) and (classes := recall(net, "classes")) is not None:
        return Decision(tuple(classes), recall(net, "threshold"))
    nout, output = output_layer(net, row)
    if stored := stored_decision(net, nout):
        return stored
    if nout > 1 and output not in STEPS:
        return Decision(tuple(range(nout)))
    if output not in MIDDLES:
        return None
    return Decision((0, 1) if MIDDLES[output] else (-1, 1), MIDDLES[output])


def stored_decision(net: Module, nout: int) -> Decision | None:
    """The rule that the network holds, unless its outputs no longer fit it."""
    classes, threshold = recall(net, "classes"), recall(net, "threshold")
    if classes is None:
        return None if threshold is None else Decision((0, 1), threshold)
    if threshold is None and nout == 1:  # classes that were named by hand
        threshold = MIDDLES.get(output_layer(net)[1], 0.5)
    fits = len(classes) == (nout if threshold is None else 2)
    return Decision(tuple(classes), threshold) if fits else None
