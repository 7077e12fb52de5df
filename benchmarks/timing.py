"""Side-by-side timing, with the garbage collector on."""

import gc
import time
import tracemalloc
from collections.abc import Callable


def best_times(*contenders: Callable[[], object], rounds: int = 5, repeat: int = 1) -> list[float]:
    """Seconds per call for each, from its best round. They take turns, so noise hits all alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for index, work in enumerate(contenders):
            gc.collect()
            start = time.perf_counter()
            for _ in range(repeat):
                work()
            gc.collect()  # freeing what was built is part of the work
            best[index] = min(best[index], (time.perf_counter() - start) / repeat)
    return best


def peak_memory(work: Callable[[], object]) -> int:
    """The most bytes that Python held at once during `work`."""
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def report(what: str, ratio: float, target: float, detail: str = "") -> None:
    """One line: a ratio beside its target."""
    verdict = "" if ratio >= target else "  SHORT"
    print(f"{what:<52}{ratio:>8.1f}x  (target {target:g}x)  {detail}{verdict}", flush=True)


def freeze_imports() -> None:
    """Keep what is loaded so far out of the collector's way, so that collecting nothing is free."""
    gc.collect()
    gc.freeze()
