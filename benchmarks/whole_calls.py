"""Whole calls with the default backend, beside scikit-learn and PyTorch: microseconds for each.

python benchmarks/whole_calls.py                    # the usual shapes, and others
python benchmarks/whole_calls.py 5-40-4 9-20-2:tanh # these
"""

import copy
import math
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import peers  # first, since it sets NumPy's environment

# isort: split
import numpy as np
import torch
from sklearn.neural_network import MLPClassifier
from timing import freeze_imports

from micrograd_mlp import Trainer, batched, fit, losses, optim, predict
from micrograd_mlp.debug import diagnose

USUAL = ["2-16-16-3", "64-32-10", "784-128-10"]
OTHERS = ["7-24-12-4:tanh", "30-50-5", "400-200-100-10:tanh"]
ROWS, BATCH, LARGE = 2000, 32, 100_000
SECONDS, ROUNDS = 0.02, 5  # each round repeats a call for about this long

type Call = Callable[[], object]


class Match(NamedTuple):
    """The aim is for `other` to take at least `target` times as long as `ours`."""

    name: str
    ours: Call
    other_name: str
    other: Call
    target: float


def best_seconds(calls: list[Call]) -> list[float]:
    """After a first call. They take turns, so that noise hits all alike."""
    best = [math.inf] * len(calls)
    for call in calls:
        call()
    for _ in range(ROUNDS):
        for index, call in enumerate(calls):
            start, count = time.perf_counter(), 0
            while (spent := time.perf_counter() - start) < SECONDS:
                call()
                count += 1
            best[index] = min(best[index], spent / count)
    return best


def classifier(job: peers.Job) -> MLPClassifier:
    """At the job's weights. Each `fit` is one epoch, from where it stands."""
    model = MLPClassifier(job.sizes[1:-1], job.activation, batch_size=BATCH, alpha=0, max_iter=1)
    model.set_params(learning_rate_init=job.lr, shuffle=False, warm_start=True)
    model.fit(job.X, job.labels)
    model.coefs_, model.intercepts_ = ([w.copy() for w in job.weights[i::2]] for i in (0, 1))
    return model


def predicting(job: peers.Job, target: float) -> Iterator[Match]:
    net, model = peers.network(job), classifier(job)
    for rows in (1, 10, ROWS):
        ours, other = (
            partial(predict, net, job.X[:rows]),
            partial(model.predict_proba, job.X[:rows]),
        )
        np.testing.assert_allclose(ours().reshape(rows, -1)[:, -1], other()[:, -1], rtol=1e-9)
        yield Match(
            f"`predict`, {rows:,} row{'s' * (rows > 1)}", ours, "scikit-learn", other, target
        )


def stepping(job: peers.Job, target: float) -> Match:
    X, y = job.X[:BATCH], job.labels[:BATCH]
    trainer = Trainer(
        peers.network(job), job.X, job.labels, optimizer="adam", lr=job.lr, batch_size=BATCH
    )
    layers = [torch.nn.Linear(*sizes, dtype=torch.float64) for sizes in pairwise(job.sizes)]
    for layer, W, b in zip(layers, job.weights[::2], job.weights[1::2], strict=True):
        layer.load_state_dict({"weight": torch.tensor(W.T), "bias": torch.tensor(b)})
    bend = torch.nn.Tanh() if job.activation == "tanh" else torch.nn.ReLU()
    model = torch.nn.Sequential(*[part for layer in layers for part in (layer, bend)][:-1])
    optimizer = torch.optim.Adam(model.parameters(), job.lr, fused=True)
    inputs, labels = torch.tensor(X), torch.tensor(y)

    def with_pytorch() -> float:
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    ours = partial(trainer.step, X, y)
    assert all(math.isclose(ours(), with_pytorch(), rel_tol=1e-9) for _ in range(3))
    return Match("`Trainer.step`, 32 rows", ours, "PyTorch", with_pytorch, target)


def one_epoch(job: peers.Job, target: float) -> Match:
    net, model = peers.network(job), classifier(job)
    settings = {"optimizer": "adam", "lr": job.lr, "batch_size": BATCH, "shuffle": False}
    ours = partial(fit, net, job.X, job.labels, epochs=1, progress=False, **settings)
    other = partial(model.fit, job.X, job.labels)
    assert math.isclose(ours().loss[0], other().loss_, rel_tol=1e-2)  # its ε sits elsewhere
    return Match("`fit`, one epoch of 2,000 rows", ours, "scikit-learn", other, target)


def validating(job: peers.Job) -> Match:
    train = partial(fit, peers.network(job), job.X[:200], job.labels[:200], epochs=200, lr=1e-4)
    without = partial(train, backend="native", progress=False)
    ours = partial(without, validation=(job.X[200:250], job.labels[200:250]))
    return Match("`fit`, validating 200 on 50 rows", ours, "without", without, 1 / 1.5)


def without_a_peer(job: peers.Job) -> dict[str, Call]:
    net, learner = peers.network(job), peers.network(job)
    table, optimizer = np.c_[job.X, job.labels][:BATCH], optim.Adam(learner.parameters())
    loss = batched(lambda row: losses.cross_entropy(learner(row[:-1]), row[-1]))
    return {
        "`batched` and Adam, 32 rows": lambda: (
            optimizer.zero_grad(),
            loss.backward(table),
            optimizer.step(),
        ),
        "`copy.deepcopy`": partial(copy.deepcopy, net),
        "`pickle.dumps`": partial(pickle.dumps, net),
        "`diagnose(net, X, y)`, 2,000 rows": partial(diagnose, net, job.X, job.labels),
    }


def lines_for(shape: str, activation: str = "relu") -> Iterator[str]:
    job = peers.Job(shape, ROWS, activation, "adam")
    target = 1 if sum(w.size for w in job.weights) >= LARGE else 2
    others = stepping(job, target), one_epoch(job, target), validating(job)
    for match in [*predicting(job, target), *others]:
        ours, other = best_seconds([match.ours, match.other])
        times = f"{ours * 1e6:,.0f} | {match.other_name} | {other * 1e6:,.0f}"
        verdict = ", SHORT" if other / ours < match.target else ""
        yield f"{match.name} | {times} | {other / ours:.2f}x | {match.target:.2g}x{verdict}"
    for name, call in without_a_peer(job).items():
        yield f"{name} | {best_seconds([call])[0] * 1e6:,.0f} | | | |"


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # both libraries remark on runs of one epoch
    freeze_imports()
    print("| network | call | ours | beside | its time | its time / ours | aim |")
    print("|---|---|--:|---|--:|--:|--:|")
    for given in sys.argv[1:] or USUAL + OTHERS:
        for line in lines_for(*given.split(":")):
            print(f"| {given} | {line} |", flush=True)
