"""Training runs whose trouble is known, for measuring `diagnose`. Nothing here calls it.

A set-up is drawn at random, and must train well. Then one fault is planted in it, and it is kept
only if that costs ten points or more on rows that it has never seen.
"""

import itertools
import random
import warnings
from collections.abc import Callable
from copy import replace
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from micrograd_mlp import MLP, History, Module, datasets, fit, losses, predict
from micrograd_mlp.debug import Recorder
from micrograd_mlp.training import DivergedError

Data = tuple[np.ndarray, np.ndarray]
FRESH_ROWS = 2000


def table(inputs: int, rule: Callable, rows: int, noise: float, seed: int) -> Data:
    """Every combination of bits, so there are no other rows to draw."""
    X = np.array(list(itertools.product([0.0, 1.0], repeat=inputs)))
    return X, rule(X.sum(axis=1)).astype(int)


def cloud(inputs: int, rule: Callable, rows: int, noise: float, seed: int) -> Data:
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1.5, 1.5, (rows, inputs))
    y = rule(*X.T)
    if y.dtype == bool:
        return X + rng.normal(0, noise, X.shape), y.astype(int)
    return X, y + rng.normal(0, noise * y.std(), rows)


TABLES = [partial(table, 2, lambda ones: ones == 1), partial(table, 3, lambda ones: ones % 2 == 1)]
CLASSES = [
    datasets.moons,
    lambda rows, noise, seed: datasets.circles(rows, noise * 0.7, seed),
    lambda rows, noise, seed: datasets.spirals(rows, noise / 3, seed),
    lambda rows, noise, seed: datasets.blobs(rows, noise * 3, seed, classes=4),
    partial(cloud, 2, lambda a, b: a * b > 0),
    partial(cloud, 3, lambda a, b, c: a * a + b * b + c * c < 2.2),
]
CURVES = [
    partial(cloud, 1, lambda a: np.sin(3 * a)),
    partial(cloud, 1, lambda a: a**4 - 1),
    partial(cloud, 2, lambda a, b: 2 * np.exp(-a * a - b * b)),
    partial(cloud, 4, lambda a, b, c, d: a * b + np.sin(2 * c) + 0.3 * d),
]


@dataclass(frozen=True)
class SetUp:
    """The data, the network and the options of one run."""

    source: Callable[[int, float, int], Data]
    rows: int
    noise: float
    seed: int
    hidden: list[int]
    activation: str
    options: dict
    network: dict = field(default_factory=dict)
    spoil_data: Callable[..., Data] = lambda X, y: (X, y)
    spoil_net: Callable[[MLP], object] = lambda net: None

    def data(self, fresh: bool = False) -> Data:
        rows = FRESH_ROWS if fresh else self.rows
        return self.spoil_data(*self.source(rows, self.noise, self.seed + fresh))

    def net(self) -> MLP:
        X, y = self.data()
        classes = y.max() + 1 if y.dtype.kind == "i" else 0
        nout, output = {0: (1, "linear"), 2: (1, "sigmoid")}.get(classes, (classes, "softmax"))
        shape = {"output": output, "seed": self.seed} | self.network
        net = MLP(X.shape[1], [*self.hidden, nout], self.activation, **shape)
        self.spoil_net(net)
        return net

    def with_options(self, **options: object) -> SetUp:
        return replace(self, options=self.options | options)

    def run(self) -> tuple[History, float]:
        """The history, and the accuracy or R² on fresh rows."""
        net = self.net()
        try:
            history = fit(net, *self.data(), **self.options)
        except DivergedError as error:
            return error.history, -np.inf
        return history, score(net, *self.data(fresh=True))


def score(net: Module, X: np.ndarray, y: np.ndarray) -> float:
    outputs = predict(net, X)
    if y.dtype.kind != "i":
        return 1 - np.mean((outputs - y) ** 2) / y.var()
    return np.mean((outputs.argmax(axis=1) if outputs.ndim == 2 else outputs >= 0.5) == y)


def draw(rng: random.Random, sources: list = TABLES + CLASSES + CURVES) -> SetUp:
    source = rng.choice(sources)
    plain = [0.05, 0.1] if source in CURVES else [0.3, 0.5, 1.0]
    optimizer, rates = rng.choice(
        [
            ("adam", [0.01, 0.02, 0.05]),
            ("adam", [0.03, 0.1]),
            ("momentum", [0.03, 0.1]),
            ("sgd", plain),
        ]
    )
    options = {
        "optimizer": optimizer,
        "lr": rng.choice(rates),
        "epochs": rng.choice([300, 500, 1000]),
    }
    if source not in TABLES and rng.random() < 0.25:
        options |= {"batch_size": rng.choice([16, 32]), "epochs": rng.choice([100, 200])}
    if source not in TABLES and rng.random() < 0.2:
        options["validation"] = 0.25
    return SetUp(
        source,
        rows=rng.choice([80, 120, 200, 300]),
        noise=rng.choice([0.03, 0.06, 0.1]),
        seed=rng.randrange(10**9),
        hidden=rng.choice([[6], [8], [16], [32], [8, 8], [16, 8], [12, 12]]),
        activation=rng.choice(["tanh", "tanh", "relu", "relu", "elu", "leaky_relu"]),
        options=options,
    )


def between(rng: random.Random, low: float, high: float) -> float:
    """Evenly spread over the orders of magnitude."""
    return float(f"{low * (high / low) ** rng.random():.1g}")


def broken(fault: Callable, sources: list = TABLES + CLASSES + CURVES, **fixed: object) -> Callable:
    """A maker of runs in which `fault(set_up, rng)` has spoilt a set-up that trained well."""

    def make(rng: random.Random) -> History | None:
        sound = replace(draw(rng, sources), **fixed)
        if (before := sound.run()[1]) < 0.9:
            return None
        history, after = fault(sound, rng).run()
        return history if after < before - 0.1 and not history.converged else None

    return make


def rate_times(low: float, high: float) -> Callable:
    return lambda s, rng: s.with_options(lr=s.options["lr"] * between(rng, low, high))


def each_parameter(change: Callable) -> Callable:
    def spoil(net: MLP) -> None:
        for name, parameter in net.named_parameters():
            parameter.data = change(name, parameter.data)

    return lambda s, rng: replace(s, spoil_net=spoil)


def large_inputs(s: SetUp, rng: random.Random) -> SetUp:
    size, offset = between(rng, 100, 1e5), rng.choice([0, 3])
    return replace(s, spoil_data=lambda X, y: ((X + offset) * size, y))


def large_targets(s: SetUp, rng: random.Random) -> SetUp:
    size = between(rng, 300, 1e8)
    return replace(s, spoil_data=lambda X, y: (X, y * size))


def narrow_output(s: SetUp, rng: random.Random) -> SetUp:
    """`fit` refuses this under its own losses, so the loss is the user's."""
    squashed = replace(s, network={"output": rng.choice(["sigmoid", "tanh", "relu"])})
    return squashed.with_options(loss=lambda o, t: (o - t) ** 2, backend="compiled")


def deep_sigmoid(s: SetUp, rng: random.Random) -> SetUp:
    return replace(s, activation="sigmoid")


def unlucky_start(rng: random.Random) -> History | None:
    """Most starts succeed, and this one fails however long it runs."""
    s = draw(rng, TABLES + CLASSES[:2] + CLASSES[4:5])
    s = replace(s, hidden=[rng.choice([2, 3, 4])], activation=rng.choice(["tanh", "sigmoid"]))
    starts = [replace(s, network={"seed": seed}) for seed in range(s.seed, s.seed + 6)]
    runs = [start.run() for start in starts]
    worst = min(range(6), key=lambda i: runs[i][1])
    typical = np.median([score for _, score in runs])
    longer = starts[worst].with_options(epochs=10 * s.options["epochs"])
    stuck = typical >= 0.93 and max(runs[worst][1], longer.run()[1]) < typical - 0.1
    return runs[worst][0] if stuck else None


def memorised(rng: random.Random) -> History | None:
    """Few noisy rows and a large network, which did ten points better early on."""
    s = draw(rng, CLASSES[:2] + CLASSES[3:] + CURVES)
    s = replace(s, rows=rng.choice([40, 60, 100]), noise=rng.choice([0.4, 0.6]), hidden=[32, 32])
    options = {"optimizer": "adam", "lr": 0.02, "epochs": 1000}
    if rng.random() < 0.7:
        options["validation"] = s.source(150, s.noise, s.seed + 2)
    s = replace(s, options=options)
    history, late = s.run()
    early = max(s.with_options(epochs=epochs).run()[1] for epochs in (20, 60))
    return history if early > late + 0.1 else None


def rare_class(rng: random.Random) -> History | None:
    """The inputs say too little for any row to be more likely rare than not."""
    share, inputs, shift = rng.uniform(0.05, 0.15), rng.choice([2, 3, 5]), rng.uniform(0.1, 0.4)

    def source(rows: int, noise: float, seed: int) -> Data:
        generator = np.random.default_rng(seed)
        y = (generator.random(rows) < share).astype(int)
        return generator.normal(size=(rows, inputs)) + shift * y[:, None], y

    s = replace(draw(rng, CLASSES), source=source, rows=300, hidden=rng.choice([[], [2], [4]]))
    history, _ = s.run()
    return history if (predict(history.net, s.data()[0]) < 0.5).all() else None


class OwnSoftmax(Module):
    def __init__(self, scores: MLP) -> None:
        self.scores = scores

    def __call__(self, x: list) -> list:
        powers = [score.exp() for score in self.scores(x)]
        total = sum(powers)
        return [power / total for power in powers]


def softmax_twice(rng: random.Random) -> History:
    s = replace(draw(rng, CLASSES[3:4]), rows=40, hidden=[6], network={"output": "linear"})
    backend = rng.choice(["auto", "compiled"])
    return fit(OwnSoftmax(s.net()), *s.data(), loss="cross_entropy", epochs=30, backend=backend)


def own_loop(slip: str | None) -> Callable:
    """A maker of hand-written loops of gradient descent, with one slip or none."""

    def make(rng: random.Random) -> History | None:
        s = draw(rng, TABLES[:1] + CLASSES[:2] + CURVES[:2] if slip else TABLES[:1] + CLASSES[3:4])
        s = replace(s, rows=rng.choice([16, 24]), hidden=[rng.choice([4, 6])], noise=0.03)
        (X, y), net = s.data(), s.net()
        loss_of = {"linear": losses.mse, "sigmoid": losses.bce}.get(
            net.output, losses.cross_entropy
        )
        lr = rng.choice([0.02, 0.05]) if s.source in CURVES else rng.choice([0.3, 1.0])
        as_number, rows = rng.random() < 0.3, list(zip(X.tolist(), y.tolist(), strict=True))
        recorder, loss = Recorder(net, X, y), None
        for _ in range(rng.choice([20, 40] if slip else [60, 150])):
            if loss is None or slip != "forward outside":
                loss = sum(loss_of(net(x), target) for x, target in rows) / len(rows)
            if slip != "never cleared":
                net.zero_grad()
            if slip != "no backward":
                loss.backward()
            if slip == "cleared too late":
                net.zero_grad()
            for p in net.parameters():
                p.data += (lr if slip == "plus" else -lr) * p.grad
            recorder.record(loss.data if as_number else loss)
        history = recorder.history
        return history if slip or history.converged else None

    return make


FAULTS: dict[str, Callable[[random.Random], History | None]] = {
    "learning-rate-low": broken(rate_times(1e-4, 0.03)),
    "learning-rate-high": broken(rate_times(30, 1000)),
    "too-few-epochs": broken(
        lambda s, rng: s.with_options(epochs=s.options["epochs"] // rng.choice([20, 50, 100]))
    ),
    "weight-decay": broken(lambda s, rng: s.with_options(weight_decay=between(rng, 0.02, 1))),
    "local-minimum": unlucky_start,
    "too-small": broken(lambda s, rng: replace(s, hidden=rng.choice([[], [1]]))),
    "no-bias": broken(lambda s, rng: replace(s, network={"bias": False})),
    "unreachable-targets": broken(narrow_output, CURVES),
    "unscaled-targets": broken(large_targets, CURVES),
    "unscaled-inputs": broken(large_inputs),
    "overfitting": memorised,
    "one-answer": rare_class,
    "double-softmax": softmax_twice,
    "linear-collapse": broken(lambda s, rng: replace(s, activation="linear")),
    "symmetric-weights": broken(lambda s, rng: replace(s, network={"init": "zeros"})),
    "dead-relu": broken(
        each_parameter(lambda name, w: -8 if name[0] == "h" and name[-1] == "b" else w),
        activation="relu",
    ),
    "saturated": broken(each_parameter(lambda name, w: 100 * w), activation="tanh"),
    "vanishing-gradient": broken(deep_sigmoid, hidden=[8] * 7, activation="tanh"),
    "wrong-sign": own_loop("plus"),
    "no-update": lambda rng: own_loop(rng.choice(["no backward", "cleared too late"]))(rng),
    "stale-graph": own_loop("forward outside"),
    "stale-gradients": own_loop("never cleared"),
}


def solved(rng: random.Random) -> History | None:
    """It has converged, and is within five points of that on fresh rows."""
    history, fresh = draw(rng).run()
    return history if history.converged and fresh >= 0.95 else None


def as_good_as_noise_allows(rng: random.Random) -> History | None:
    """It has not converged, but is within two points of nearest neighbours among 20,000 rows."""
    s = replace(draw(rng, CLASSES + CURVES), noise=rng.choice([0.2, 0.3, 0.5]))
    if rng.random() < 0.3:  # a tenth of the labels are those of other rows
        s = replace(
            s, noise=0.05, spoil_data=lambda X, y: (X, np.where(np.arange(len(y)) % 10, y, y[::-1]))
        )
    history, fresh = s.run()
    X, y = replace(s, rows=20_000, seed=s.seed + 2).data()
    neighbours = (KNeighborsClassifier if y.dtype.kind == "i" else KNeighborsRegressor)(40)
    best = neighbours.fit(X, y).score(*s.data(fresh=True))
    return history if not history.converged and fresh >= best - 0.02 else None


HEALTHY = [solved] * 4 + [as_good_as_noise_allows] * 5 + [own_loop(None)]


def first_that_qualifies(make: Callable, name: str) -> History:
    """The same run for the same name."""
    rng = random.Random(name)
    with warnings.catch_warnings(action="ignore"):
        while (history := make(rng)) is None:
            pass
    return history
