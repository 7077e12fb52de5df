"""`fit`: a `Trainer` that runs once, or again from fresh weights until it succeeds."""

import math
import warnings
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..engine.checks import users_frame
from ..nn import Module, Network
from ..nn.remembering import FITTED, recall, remember
from .checkpoint import Checkpoint
from .history import History
from .not_finite import Fault
from .options import OptimizerFactory, Options
from .splitting import split
from .task import Loss, Task, make_task
from .trainer import Callback, Trainer

_CALLS_THAT_MAKE_A_LOOP = 10
_calls: WeakKeyDictionary[Module, int] = WeakKeyDictionary()


def fit(
    net: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Loss = "auto",
    optimizer: str | OptimizerFactory = "auto",
    lr: float = 0.05,
    epochs: int = 500,
    batch_size: int | None = None,
    shuffle: bool | None = None,
    reduction: str = "mean",
    sample_weight: Any = None,
    weight_decay: float = 0.0,
    l1: float = 0.0,
    l2: float = 0.0,
    scale: bool | str = "auto",
    validation: tuple[Any, Any] | float | None = None,
    patience: int | None = None,
    restarts: int = 0,
    seed: int | None = 0,
    snapshots: int = 0,
    callback: Callback | None = None,
    progress: bool | None = None,
    backend: str = "auto",
) -> History:
    """Train `net` in place, from its present weights, and say how it went.

    loss: "mse", "half_squared", "bce", "cross_entropy", "hinge", or a function of
        `(output, target)`. "auto" suits the output activation.
    optimizer: "sgd", "momentum", "adam", or a class from `optim`. "auto" is Adam, or for one layer
        of step units the perceptron rule.
    batch_size: rows for each update. None is all of them.
    shuffle: whether each epoch has an order of its own. None is True, but for the perceptron rule.
    reduction: whether a batch's loss is the "mean" or the "sum" over its rows.
    sample_weight: how much each row counts within its batch, or "balanced" for equal classes.
    weight_decay: pulls every parameter toward 0.
    l1, l2: penalties on the weights, and not on the biases.
    scale: whether to train in standard units. "auto" does if the data is far from unit size and
        the optimizer is "auto" too. The network still takes and gives your units.
    validation: `(X, y)` to watch the loss on, or the share of the rows to hold out for that.
    patience: stop after this many epochs without a better loss, and with `validation` go back
        to the best weights.
    restarts: how often to try again from fresh weights while a run has not converged.
    seed: for shuffling, the validation split and restarts.
    snapshots: how many copies of the weights to keep along the way, for `replay`.
    callback: called with the history after each epoch. True stops the run.
    progress: whether to show a bar. None shows one for long work in a terminal or notebook.
    backend: "scalar" (plain Values), "numpy", "native", "compiled" for the quicker of those two,
        or "auto", which compiles only the library's own code.

    >>> from micrograd_mlp import MLP, datasets
    >>> net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
    >>> fit(net, *datasets.xor(), restarts=20).accuracy
    1.0
    """
    keywords = locals()  # all but the data and the two ways of watching are fields of Options
    options = Options(
        **{name: keywords[name] for name in Options.__match_args__ if name in keywords}
    )
    task = make_task(net, X, y, loss, sample_weight, afresh=True)
    task, validation_task, held_out = split(task, validation, options.seed)
    _notice_a_loop(net)
    history = fit_task(task, options, validation_task, callback, progress)
    history.held_out = held_out
    if history.interrupted:
        warnings.warn("fit was interrupted; the network keeps what it has learnt", stacklevel=2)
    return history


def fit_task(
    task: Task,
    options: Options,
    validation_task: Task | None = None,
    callback: Callback | None = None,
    progress: bool | None = False,
) -> History:
    """`fit` on checked data. It leaves the best run in the network, and reports that one."""
    net: Any = task.net
    if not options.restarts:
        return _judged(_run(task, options, validation_task, callback, progress))
    if not hasattr(net, "reset"):
        raise ValueError("restarts need fresh weights: give your Module a method reset(seed)")

    seeds, original = np.random.default_rng(options.seed), Checkpoint(net)
    kept, restarts = original, 0
    try:
        best = latest = _run(task, options, validation_task, callback, progress)
        kept = Checkpoint(net)
        while restarts < options.restarts and not _is_the_last(latest):
            restarts += 1
            net.reset(int(seeds.integers(2**63)))
            latest = _run(task, options, validation_task, callback, progress)
            if _rank(latest) < _rank(best):
                best, kept = latest, Checkpoint(net)
    except Exception:
        kept = original
        raise
    finally:
        kept.restore()
    if best is not latest:
        best.forget_verdict()  # so that what is reported is measured on what is left
    best.restarts, best.interrupted = restarts, latest.interrupted
    return _judged(best)


def _run(
    task: Task,
    options: Options,
    validation: Task | None,
    callback: Callback | None,
    progress: bool | None,
) -> History:
    """One run. An error puts the network back, and Ctrl-C keeps what was learnt."""
    names = {name: recall(task.net, name) for name in FITTED}
    trainer = Trainer.for_task(task, options, validation, callback, progress)
    history, vector = trainer.history, trainer.vector
    try:
        with suppress(KeyboardInterrupt):
            trainer.run(options.epochs)
        if not math.isfinite(history.final_loss):
            raise Fault(history.final_loss).error(options.lr, history.epochs).about(history)
    except Exception:
        vector.write(history.start)
        remember(task.net, **names)
        raise
    for parameter in vector.values:
        if parameter.grad:  # or the next `backward` would add to what was there before
            parameter.grad = 0.0
    return history


def _judged(history: History) -> History:
    """Settle the verdict now, since the network may be changed before it is read."""
    _ = history.message
    return history


def _is_the_last(history: History) -> bool:
    return history.converged or history.interrupted or history.stopped_by_callback


def _rank(history: History) -> tuple[bool, float, float]:
    return not history.converged, -(history.accuracy or 0), history.final_loss


def _notice_a_loop(net: Module) -> None:
    with suppress(TypeError):  # a Module that cannot be a key goes without the hint
        is_fresh = net in _calls and isinstance(net, Network) and net.is_as_drawn()
        _calls[net] = calls = 1 if is_fresh else _calls.get(net, 0) + 1
        if calls == _CALLS_THAT_MAKE_A_LOOP:
            warnings.warn(
                f"fit has been called {calls} times on this network, and each call starts the "
                "optimizer and the shuffling afresh. To go on from where it stopped, make one "
                "trainer = Trainer(net, X, y), and call trainer.run(epochs) in the loop",
                stacklevel=users_frame()[0],
            )
