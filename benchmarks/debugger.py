"""How long the debugger and the replay keep a learner waiting, and at ten times the size."""

import time
from collections.abc import Callable

from timing import best_times, freeze_imports

from micrograd_mlp import MLP, datasets, fit, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import replay


def step_and_back(d: Debugger, share: float) -> float:
    """Seconds to take a step and undo it, this far through the pass."""
    d.jump(int(share * (len(d.steps) - 1)))
    start = time.perf_counter()
    for _ in range(20_000):
        d.step()
        d.back()
    return (time.perf_counter() - start) / 20_000


def measure(rows: int) -> dict[str, str]:
    net = MLP(2, [16, 16, 1], output="sigmoid", seed=0)
    X, y = datasets.moons(rows)

    def build():
        return sum(losses.bce(net(row), target) for row, target in zip(X, y, strict=True)) / rows

    def milliseconds(work: Callable[[], object]) -> str:
        return f"{1e3 * best_times(work, rounds=3 if rows <= 100 else 1)[0]:,.0f} ms"

    loss, weight = build(), net.parameters()[0]
    found = {
        "open": milliseconds(lambda: Debugger(loss)),
        "build and open, from a function": milliseconds(lambda: Debugger(build)),
        "open, and test a breakpoint at every step": milliseconds(
            lambda: Debugger(loss).run(until="not-finite")
        ),
        "open, and why": milliseconds(lambda: str(Debugger(loss).why(weight))),
        "open, and update": milliseconds(lambda: str(Debugger(loss).update())),
        "open, and make the page": milliseconds(lambda: Debugger(loss).page()),
    }
    d = Debugger(loss)
    found["steps"] = f"{len(d.steps):,}"
    for place, share in {"start": 0.0, "middle": 0.5, "end": 1.0}.items():
        found[f"step and back, at the {place}"] = f"{1e6 * step_and_back(d, share):.1f} µs"
    found["the page's size"] = f"{len(d.page().html.encode()) / 1e6:.2f} MB"
    del d
    history = fit(net, X, y, snapshots=100, progress=False)
    found["replay of 100 snapshots"] = milliseconds(lambda: replay(history))
    found["the replay's size"] = f"{len(replay(history).html.encode()) / 1e6:.2f} MB"
    return found


if __name__ == "__main__":
    freeze_imports()
    small, large = measure(100), measure(1000)
    print(f"{'the loss of 2-16-16-1':<44}{'100 rows':>12}{'1,000 rows':>12}")
    for what in small:
        print(f"{what:<44}{small[what]:>12}{large[what]:>12}")
