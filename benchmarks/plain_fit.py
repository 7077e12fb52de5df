"""`fit` on plain Values, beside the same training written with the micrograd package."""

import math
import random
import sys

import micrograd.nn
from timing import best_times, freeze_imports, report

from micrograd_mlp import MLP, datasets, fit

EPOCHS, LR = 5, 0.01
X, y = datasets.moons(100)


def with_micrograd() -> float:
    random.seed(0)
    net = micrograd.nn.MLP(2, [16, 16, 1])
    rows = list(zip(X.tolist(), y.tolist(), strict=True))
    for _ in range(EPOCHS):
        loss = sum((net(row) - target) ** 2 for row, target in rows) * (1 / len(rows))
        net.zero_grad()
        loss.backward()
        for p in net.parameters():
            p.data -= LR * p.grad
    return float(loss.data)


def with_fit() -> float:
    net = MLP(2, [16, 16, 1], init="uniform", seed=0)
    return fit(net, X, y, optimizer="sgd", lr=LR, epochs=EPOCHS, backend="scalar").loss[-1]


if __name__ == "__main__":
    sys.setrecursionlimit(100_000)
    assert math.isclose(with_micrograd(), with_fit(), rel_tol=1e-9)
    freeze_imports()
    slow, fast = best_times(with_micrograd, with_fit, rounds=3)
    report(
        f"2-16-16-1, 100 rows, {EPOCHS} epochs", slow / fast, 50, f"{slow:.2f} against {fast:.3f} s"
    )
