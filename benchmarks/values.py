"""Plain Values beside the micrograd package: build the graph, `backward`, free it."""

import math
import random
import sys
from functools import partial
from typing import Any

import micrograd.engine
import micrograd.nn
from timing import best_times, freeze_imports, peak_memory, report

import micrograd_mlp

THEIRS, OURS = micrograd.engine.Value, micrograd_mlp.Value


def tiny(Value: Any) -> float:
    a, b = Value(-4.0), Value(2.0)
    c = a * b + b**3
    d = (c + a * 2).relu() + (b - a).relu()
    e = d * c + d / 2.0
    e.backward()
    return float(a.grad)


def tiny_sums_and_products(Value: Any) -> float:
    a, b, c = Value(0.5), Value(2.0), Value(-1.5)
    d = a * b + c
    e = (d * d + a).relu() * b
    f = e * c + d * a + b
    f.backward()
    return float(a.grad)


def hand_written_loss(Value: Any, rows: int = 4000) -> float:
    a, b, c = Value(0.5), Value(-0.3), Value(0.1)
    errors = [(a * x * x + b * x + c - math.sin(x)) ** 2 for x in [i / rows for i in range(rows)]]
    loss = sum(errors) / rows
    loss.backward()
    return float(a.grad)


def batch_through(net: Any, X: list[list[float]]) -> float:
    net.zero_grad()
    outputs = [net(row) for row in X]
    loss = sum(y * y for out in outputs for y in (out if isinstance(out, list) else [out]))
    loss.backward()
    return float(net.parameters()[0].grad)


def chain(length: int) -> None:
    y = x = OURS(1.0)
    for _ in range(length):
        y = y + x
    y.backward()


def compare(what: str, theirs: Any, ours: Any, target: float, **timing: int) -> None:
    assert math.isclose(theirs(), ours(), rel_tol=1e-9), what
    slow, fast = best_times(theirs, ours, **timing)
    report(what, slow / fast, target, f"{slow * 1e6:,.1f} against {fast * 1e6:,.1f} µs")


def main() -> None:
    sys.setrecursionlimit(100_000)  # micrograd's backward recurses
    freeze_imports()
    for work in (tiny, tiny_sums_and_products):
        name = work.__name__.replace("_", " ")
        compare(name, partial(work, THEIRS), partial(work, OURS), 2.5, rounds=15, repeat=2000)
    theirs, ours = partial(hand_written_loss, THEIRS), partial(hand_written_loss, OURS)
    compare("hand-written loss, 28,000 nodes", theirs, ours, 10)
    report("  its peak memory", peak_memory(theirs) / peak_memory(ours), 3)

    for nin, widths, rows in [(2, [16, 16, 1], 100), (5, [24, 17, 3], 40), (64, [32, 10], 32)]:
        random.seed(0)
        their_net = micrograd.nn.MLP(nin, widths)
        our_net = micrograd_mlp.MLP(nin, widths, init="uniform", seed=0)
        X = [[random.gauss(0, 1) for _ in range(nin)] for _ in range(rows)]
        name = f"MLP {'-'.join(map(str, [nin, *widths]))}, {rows} rows"
        theirs, ours = partial(batch_through, their_net, X), partial(batch_through, our_net, X)
        compare(name, theirs, ours, 70, rounds=3)

    for length in (100_000, 1_000_000, 3_000_000):
        (seconds,) = best_times(partial(chain, length), rounds=2)
        size = peak_memory(partial(chain, length))
        print(f"a chain of {length:,}: {seconds / length * 1e6:.2f} µs, {size // length} B a node")


if __name__ == "__main__":
    main()
