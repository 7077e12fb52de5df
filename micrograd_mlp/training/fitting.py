"""`fit` and `predict`."""

import random
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..engine.checks import as_float, describe, quietly
from ..engine.recording import require_gradients
from ..nn import Module
from ..nn.initial import whole_number
from ..nn.mlp import is_standard
from ..optim import SGD, Adam, Optimizer
from ..tables import Array
from . import backends
from .history import History
from .perceptron import PerceptronRule
from .progress import Progress
from .run import Plan, Run
from .task import Loss, Task, inputs_for, make_task
from .trainer import Trainer

OPTIMIZERS: dict[str, Callable[..., Optimizer]] = {
    "sgd": SGD,
    "momentum": partial(SGD, momentum=0.9),
    "adam": Adam,
}


def fit(
    net: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Loss = "auto",
    optimizer: str = "auto",
    lr: float = 0.05,
    epochs: int = 500,
    batch_size: int | None = None,
    restarts: int = 0,
    seed: int | None = 0,
    backend: str = "auto",
    progress: bool | None = None,
    snapshots: int = 0,
    weight_decay: float = 0.0,
    validation: tuple[Any, Any] | float | None = None,
    patience: int | None = None,
) -> History:
    """Train `net` in place, from its present weights, and say how it went.

    loss: "mse", "bce", "cross_entropy", "hinge", or a function of `(output, target)`.
        "auto" suits the output activation.
    optimizer: "sgd", "momentum" or "adam". "auto" is Adam, or for one layer of step units the
        perceptron rule.
    batch_size: rows for each update, shuffled anew each epoch by `seed`. None is all of them.
    restarts: how often to try again from fresh weights while a run has not converged.
    backend: "scalar" (plain Values), "numpy", "native", or "auto" for the quickest.
    progress: whether to show a bar. None shows one for long work in a terminal or notebook.
    snapshots: how many copies of the weights to keep along the way, for `replay`.
    validation: `(X, y)` to watch the loss on, or the share of the rows to hold out for that.
    patience: stop after this many epochs without a better loss, and with `validation` go back
        to the best weights.

    >>> from micrograd_mlp import MLP, datasets
    >>> net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
    >>> fit(net, *datasets.xor(), restarts=20).accuracy
    1.0
    """
    require_gradients("fit")
    seed = random.getrandbits(64) if seed is None else whole_number(seed, "seed", least=0)
    shuffler = np.random.default_rng(seed)
    task, held_out = _split(make_task(net, X, y, loss), validation, shuffler)
    plan = Plan(
        whole_number(epochs, "epochs"),
        as_float(lr, "lr"),
        whole_number(snapshots, "snapshots", least=0),
        held_out,
        None if patience is None else whole_number(patience, "patience"),
    )
    if whole_number(restarts, "restarts", least=0) and not hasattr(net, "reset"):
        raise ValueError("restarts need fresh weights: give your Module a method reset(seed)")

    rows = len(task.X)
    size = rows if batch_size is None else min(rows, whole_number(batch_size, "batch_size"))
    new_optimizer = _optimizer(optimizer, net, lr, weight_decay)
    if _has_step(task):
        asked = loss != "auto" or optimizer != "auto" or weight_decay or batch_size not in (None, 1)
        trainer = _perceptron_rule(task, lr, backend, asked_for_descent=bool(asked))
    else:
        trainer = backends.choose_trainer(backend, task, new_optimizer, size, plan.epochs)

    history = _best_run(trainer, plan, restarts, shuffler, Progress(plan.epochs, progress))
    if history.interrupted:
        warnings.warn("fit was interrupted; the network keeps what it has learnt", stacklevel=2)
    return history


def predict(net: Module, X: Any, *, backend: str = "auto") -> Array:
    """The network's output for each row of `X`: of shape (n,) for one output, else (n, k).

    >>> from micrograd_mlp import Neuron
    >>> predict(Neuron.from_weights([1, 2], 3, activation="linear"), [[0, 0], [1, 1]])
    array([3., 6.])
    """
    outputs = backends.outputs(net, inputs_for(net, X), backend)
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs


def _best_run(
    trainer: Trainer, plan: Plan, restarts: int, shuffler: np.random.Generator, bar: Progress
) -> History:
    """Run until one converges, and leave the best one's weights in the network."""
    net: Any = trainer.task.net
    kept = np.array([parameter.data for parameter in trainer.parameters])
    if not np.isfinite(kept).all():
        raise ValueError("the network has a weight that is nan or inf: start from a new one")
    runs: list[tuple[History, Array]] = []
    try:
        with quietly(), np.errstate(all="ignore"):  # divergence gets one clear error
            for attempt in range(restarts + 1):
                if attempt:
                    net.reset(int(shuffler.integers(2**63)))
                run = Run(trainer, plan, shuffler)
                try:
                    run.train(partial(bar.show, restarts=attempt))
                except KeyboardInterrupt:
                    run.history.interrupted = True
                runs = [min([*runs, (run.history, run.conclude())], key=lambda run: _rank(run[0]))]
                if run.history.converged or run.history.interrupted:
                    break
        history, kept = runs[0]
    except KeyboardInterrupt:  # between epochs, or a second time: there is no verdict to give
        kept = runs[0][1] if runs else trainer.weights()
        raise
    finally:
        bar.close()
        trainer.set_weights(kept)
        for parameter in trainer.parameters:
            parameter.grad = 0.0  # or the next `backward` would add to the last batch's
    history.restarts, history.interrupted = attempt, run.history.interrupted
    return history


def _rank(history: History) -> tuple[bool, float, float]:
    return not history.converged, -(history.accuracy or 0), history.final_loss


def _split(task: Task, validation: Any, shuffler: np.random.Generator) -> tuple[Task, Task | None]:
    if validation is None:
        return task, None
    if isinstance(validation, (tuple, list)) and len(validation) == 2:
        return task, task.with_data(validation[0], validation[1], "the validation")
    if not isinstance(validation, float):
        raise TypeError(
            f"validation is (X, y) or a share such as 0.2, but got {describe(validation)}"
        )
    rows = len(task.X)
    if not (0 < validation < 1 and 0 < (held := round(validation * rows)) < rows):
        raise ValueError(
            f"validation={validation} of {rows} rows leaves none to train or validate on"
        )
    order = shuffler.permutation(rows)
    return task.rows(np.sort(order[held:])), task.rows(np.sort(order[:held]))


def _optimizer(name: str, net: Module, lr: float, decay: float) -> Callable[[], Optimizer]:
    kind = OPTIMIZERS.get("adam" if name == "auto" else str(name))
    if kind is None:
        raise ValueError(f"unknown optimizer {name!r}: use one of {', '.join(OPTIMIZERS)}")
    new_optimizer = partial(kind, list(net.parameters()), lr=lr, weight_decay=decay)
    new_optimizer()  # refuses bad settings now, before anything has changed
    return new_optimizer


def _has_step(task: Task) -> bool:
    if is_standard(task.net):
        return any(layer[0].activation.kind == "step" for layer in task.net.grid())
    return task.output == "step"


def _perceptron_rule(task: Task, lr: float, backend: str, asked_for_descent: bool) -> Trainer:
    net = task.net
    flat = (
        "gradient descent cannot train a step activation: its slope is 0, so no weight would move. "
    )
    if not (is_standard(net) and len(net.grid()) == 1):
        raise ValueError(
            flat + "Use sigmoid, tanh or relu; the perceptron rule trains one layer only"
        )
    if asked_for_descent:
        raise ValueError(
            flat + "Leave out loss=, optimizer=, batch_size= and weight_decay= to get the "
            "perceptron rule, or use activation='sigmoid'"
        )
    backends.check_backend(backend)
    if backend not in ("auto", "scalar"):
        raise ValueError("the perceptron rule goes row by row on plain numbers: leave out backend=")
    return PerceptronRule(net, task, lr)
