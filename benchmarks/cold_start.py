"""Seconds from starting Python to a trained network, and the time that compiling takes."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import peers
from timing import best_times
from training import USUAL, seconds

STEPS = 1000
FRAMEWORKS = ("jax_under_jit", "pytorch", "scikit_learn")


def train_in_a_new_process(contender: str, shape: str, rows: str) -> None:
    script = f"from peers import *; {contender}(Job({shape!r}, {rows}, 'tanh', 'adam'))({STEPS})"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)


def cold_starts() -> None:
    print("| job | auto | JAX | PyTorch | scikit-learn | fastest peer / auto |")
    print("|---" * 6 + "|")
    for shape, rows in (given.split(":") for given in USUAL):
        runs = [partial(train_in_a_new_process, c, shape, rows) for c in ("ours", *FRAMEWORKS)]
        times = best_times(*runs, rounds=3)
        cells = " | ".join(f"{spent:.2f}" for spent in times)
        print(f"| {shape}, {rows} rows | {cells} | {min(times[1:]) / times[0]:.1f}x |", flush=True)


def compile_times() -> None:
    print("\n| network | first `fit` of one step, native | the next one |\n|---|---|---|")
    peers.ours(peers.Job("1-1", 1, "relu", "sgd"), "native")(1)  # the imports
    for shape, rows in (given.split(":") for given in [*USUAL, "784-256-256-10:64"]):
        train = peers.ours(peers.Job(shape, int(rows), "tanh", "adam"), "native")
        print(f"| {shape} | {seconds(train, 1):.3f} | {seconds(train, 1):.3f} |", flush=True)


if __name__ == "__main__":
    cold_starts()
    compile_times()
