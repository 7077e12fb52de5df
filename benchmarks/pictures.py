"""How long `draw` takes, from a finished graph to SVG text. Run: python benchmarks/pictures.py"""

import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import best_times, freeze_imports

from micrograd_mlp import MLP, Value, datasets, losses
from micrograd_mlp.viz import draw


def network_loss(shape: list[int], rows: int) -> Value:
    rng = random.Random(0)
    net = MLP(shape[0], shape[1:], seed=0)
    samples = [[rng.random() for _ in range(shape[0])] for _ in range(rows)]
    loss = sum(losses.mse(net(x), [0.5] * shape[-1]) for x in samples) / rows
    loss.backward()
    return loss


def line_fit(nodes: int) -> Value:
    w, b = Value(0.5), Value(0.1)
    loss = sum((w * i + b - 1) ** 2 for i in range(nodes // 5))
    loss.backward()
    return loss


def tangle(nodes: int) -> Value:
    """Each step uses a random earlier one, so most edges are long."""
    rng = random.Random(0)
    values = [Value(0.5)]
    for _ in range(nodes):
        values.append(values[-1] - rng.choice(values))
    return values[-1]


def svg_of(what: object, level: str) -> str:
    return draw(what, level).svg


def line(what: str, work: Callable[[], object], target: float | None = None) -> None:
    (seconds,) = best_times(work, rounds=3)
    goal = "" if target is None else f"  (target {target:g} s){'  SHORT' * (seconds > target)}"
    print(f"{what:<56}{seconds:>8.3f} s{goal}", flush=True)


def main() -> None:
    freeze_imports()
    net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
    y = net([1.0, 0.0])
    y.backward()
    xor = sum(losses.bce(net(x), t) for x, t in zip(*datasets.xor(), strict=True)) / 4
    cases = [
        ("2-2-1, scalar", lambda: y, "scalar", 0.3),
        ("2-2-1, neuron", lambda: y, "neuron", 0.3),
        ("the XOR loss, auto", lambda: xor, "auto", 0.3),
        ("5-12-12-4, loss over 1 row, auto", lambda: network_loss([5, 12, 12, 4], 1), "auto", 0.3),
        ("2-32-32-1, weights only, auto", lambda: MLP(2, [32, 32, 1], seed=0), "auto", 1),
        (
            "2-16-16-1, loss over 100 rows, auto",
            lambda: network_loss([2, 16, 16, 1], 100),
            "auto",
            1,
        ),
        ("784-128-10, weights only, auto", lambda: MLP(784, [128, 10], seed=0), "auto", 1),
        ("784-128-10, loss over 1 row, auto", lambda: network_loss([784, 128, 10], 1), "auto", 1),
        (
            "784-128-10, loss over 64 rows, auto",
            lambda: network_loss([784, 128, 10], 64),
            "auto",
            1,
        ),
        ("2-2-1, loss over 14,000 rows, auto", lambda: network_loss([2, 2, 1], 14_000), "auto", 1),
        ("hand-written, 100,000 nodes, auto", lambda: line_fit(100_000), "auto", 1),
        ("hand-written, 1,000,000 nodes, auto", lambda: line_fit(1_000_000), "auto", None),
        ("hand-written, 1,000 nodes, scalar", lambda: line_fit(1_000), "scalar", None),
        ("long edges, 145 nodes, auto", lambda: tangle(145), "auto", 1),
        ("long edges, 600 nodes, scalar", lambda: tangle(600), "scalar", None),
        ("2-96-96-1, weights only, neuron", lambda: MLP(2, [96, 96, 1], seed=0), "neuron", None),
    ]
    for what, build, level, target in cases:
        line(what, partial(svg_of, build(), level), target)

    with tempfile.TemporaryDirectory() as folder:
        for kind in ("png", "pdf", "dot"):
            line(
                f"2-2-1, scalar, saved as {kind}", partial(draw(y).save, Path(folder, f"y.{kind}"))
            )
        command = [sys.executable, "-m", "micrograd_mlp", "neuron", "--out", folder]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        line("micrograd-mlp neuron, the whole process", run, 0.3)


if __name__ == "__main__":
    main()
