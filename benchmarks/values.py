"""Plain Values beside a lean engine and micrograd: build the graph, `backward`, free it."""

import math
import random
import sys
from functools import partial
from typing import Any

import lean_engine
import micrograd.nn
from timing import best_times, freeze_imports, peak_memory, report

import micrograd_mlp

LEAN, OURS = lean_engine.Value, micrograd_mlp.Value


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


def tiny_functions(Value: Any) -> float:
    w, x, b = Value(0.5), Value(2.0), Value(-1.5)
    h = (w * x + b).tanh()
    y = 1 + (-(h * w + b)).exp()
    loss = (y**-1 - 1) ** 2
    loss.backward()
    return float(w.grad)


def chains_of_products(Value: Any, length: int = 200, count: int = 100) -> float:
    ws, xs = [Value(1 / i) for i in range(1, length)], [Value(i / 7) for i in range(1, length)]
    total = sum(sum(w * x for w, x in zip(ws, xs, strict=True)) for _ in range(count))
    total.backward()
    return float(ws[0].grad)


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
    sys.setrecursionlimit(100_000)  # the others' backward recurses
    freeze_imports()
    print("Beside the lean engine")
    for work, target, repeat in [
        (tiny, 1.3, 2000),
        (tiny_sums_and_products, 1.3, 2000),
        (tiny_functions, 1.3, 2000),
        (hand_written_loss, 1.3, 1),
        (chains_of_products, 1, 1),
    ]:
        theirs, ours = partial(work, LEAN), partial(work, OURS)
        compare(work.__name__.replace("_", " "), theirs, ours, target, rounds=11, repeat=repeat)
    report("  its peak memory", peak_memory(theirs) / peak_memory(ours), 1)

    print("Beside micrograd")
    for nin, widths, rows in [(2, [16, 16, 1], 100), (5, [24, 17, 3], 40), (64, [32, 10], 32)]:
        random.seed(0)
        their_net = micrograd.nn.MLP(nin, widths)
        our_net = micrograd_mlp.MLP(nin, widths, init="uniform", seed=0)
        X = [[random.gauss(0, 1) for _ in range(nin)] for _ in range(rows)]
        name = f"MLP {'-'.join(map(str, [nin, *widths]))}, {rows} rows"
        theirs, ours = partial(batch_through, their_net, X), partial(batch_through, our_net, X)
        compare(name, theirs, ours, 30, rounds=3)

    for length in (100_000, 1_000_000):
        (seconds,) = best_times(partial(chain, length), rounds=2)
        size = peak_memory(partial(chain, length))
        print(f"a chain of {length:,}: {seconds / length * 1e6:.2f} µs, {size // length} B a node")


if __name__ == "__main__":
    main()
