"""Using a trained network: `predict`, `classify` and `evaluate`."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..nn import Module
from ..tables import Array
from .decision import decision_of
from .predicting import outputs
from .scores import Scores, score
from .task import Loss, inputs_for, make_task


def predict(net: Module, X: Any, *, backend: str = "auto") -> Array:
    """The network's output for each row of `X`: of shape (n,) for one output, else (n, k).

    >>> from micrograd_mlp import Neuron
    >>> predict(Neuron.from_weights([1, 2], 3, activation="linear"), [[0, 0], [1, 1]])
    array([3., 6.])
    """
    found = outputs(net, inputs_for(net, X), backend)
    return found[:, 0] if found.shape[1] == 1 else found


def classify(net: Module, X: Any, *, backend: str = "auto") -> NDArray[Any]:
    """The class of each row of `X`, in the labels that `fit` was given.

    >>> from micrograd_mlp import Neuron, fit
    >>> net = Neuron(1, "sigmoid", seed=0)
    >>> _ = fit(net, [150, 160, 180, 190], ["short", "short", "tall", "tall"])
    >>> classify(net, [155, 200]).tolist()
    ['short', 'tall']
    """
    inputs = inputs_for(net, X)
    found = outputs(net, inputs, backend)
    if (decision := decision_of(net, inputs[0].tolist())) is None:
        raise ValueError(
            "this network has not been fitted on labels, and its output suggests no threshold: "
            "use predict, and compare its numbers with your own"
        )
    if (rows := np.flatnonzero(np.isnan(found).any(axis=1))).size:
        raise ValueError(f"the network's output for row {rows[0]} is nan, which is no class")
    return decision.labels(found)


def evaluate(
    net: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Loss = "auto",
    sample_weight: Any = None,
    backend: str = "auto",
) -> Scores:
    """The loss on these rows, the accuracy or R², and what a constant answer would get.

    >>> from micrograd_mlp import Neuron, datasets
    >>> scores = evaluate(Neuron.from_weights([1, 1], -0.5, "step"), *datasets.xor())
    >>> scores.accuracy, scores.baseline, scores.confusion.tolist()
    (0.75, 0.5, [[1, 1], [0, 2]])
    """
    task = make_task(net, X, y, loss, sample_weight, check_range=False)
    is_a_guess = task.decision and not task.coded and not {*task.decision.classes} <= {-1, 0, 1}
    if is_a_guess and decision_of(net, task.X[0].tolist()) is None:  # as on two rows of ratings
        task = replace(task, decision=None, labels=None)
    return score(task, backend)
