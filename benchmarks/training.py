"""Microseconds per training step, through `fit`, beside the other libraries.

python benchmarks/training.py                  # the usual shapes, and some odd ones
python benchmarks/training.py 13-37-5:50 ...   # these shapes, with these numbers of rows
"""

import itertools
import math
import sys
import time

import peers
from timing import freeze_imports

USUAL = ["2-2-1:4", "2-16-16-1:100", "64-32-10:32", "784-128-10:64"]
ODD = ["100-50-3:3", "1-200-1:40", "200-1:300", "2-64-64-1:2000", "64-128-10:1500"]
ODD += ["3-5-2:7", "13-37-5:50", "7-19-11-3:333", "30-100-1:17", "300-201-77-10:129"]
SECONDS = 0.1  # of training in each timed run
ROUNDS = 4


def seconds(train: peers.Train, steps: int) -> float:
    start = time.perf_counter()
    train(steps)
    return time.perf_counter() - start


def per_step(contenders: dict[str, peers.Train]) -> dict[str, float]:
    """A long run's best time less a short run's, so that set-up and compiling drop out."""
    lengths = {}
    for name, train in contenders.items():
        steps, set_up = 20, min(seconds(train, 2) for _ in range(2))
        while (spent := seconds(train, steps) - set_up) < SECONDS / 4:
            steps *= 4
        lengths[name] = 2, 2 + max(100, math.ceil(steps * max(SECONDS, 2 * set_up) / spent))
    best: dict[tuple[str, int], float] = {}
    for _, name in itertools.product(range(ROUNDS), contenders):
        for steps in lengths[name]:
            time.sleep(0.15)  # the last run's threads spin for a while
            best[name, steps] = min(
                best.get((name, steps), math.inf), seconds(contenders[name], steps)
            )
    return {
        name: 1e6 * (best[name, long] - best[name, short]) / (long - short)
        for name, (short, long) in lengths.items()
    }


def compare(job: peers.Job) -> str:
    others = {
        "JAX": peers.jax_under_jit(job),
        "PyTorch": peers.pytorch(job),
        "by hand": peers.numpy_by_hand(job),
    }
    classes = len(set(job.labels))  # scikit-learn sizes its output layer by these
    if not job.is_adam or job.sizes[-1] == (1 if classes == 2 else classes):
        others["scikit-learn"] = peers.scikit_learn(job)
    if sum(w.size for w in job.weights) * len(job.X) < 1000:
        others["CasADi"] = peers.casadi(job)
    ours = {backend: peers.ours(job, backend) for backend in ("native", "numpy")}
    expected = others["by hand"](10)
    for name, train in (others | ours).items():
        tolerance = 1e-2 if name == "scikit-learn" and job.is_adam else 1e-9  # its ε sits elsewhere
        assert math.isclose(train(10), expected, rel_tol=tolerance), f"{name} gets another loss"
    freeze_imports()
    times = per_step(others | ours)
    columns = [*ours, "JAX", "PyTorch", "by hand", "scikit-learn", "CasADi"]
    cells = [f"{float(f'{times[name]:.3g}'):g}" if name in times else "" for name in columns]
    lead = min(times[name] for name in others) / times["native"]
    ratios = f"{lead:.1f}x", f"{times['numpy'] / times['by hand']:.2f}"
    return f"| {' | '.join([job.name, *cells, *ratios])} |"


if __name__ == "__main__":
    print("| job | native | numpy | JAX | PyTorch | by hand | scikit-learn | CasADi ", end="")
    print("| fastest peer / native | numpy / by hand |\n" + "|---" * 10 + "|")
    for given in sys.argv[1:] or USUAL + ODD:
        shape, rows = given.split(":")
        variants = list(itertools.product(("relu", "tanh"), ("sgd", "adam")))
        for activation, method in variants[::3] if given not in USUAL else variants:
            print(compare(peers.Job(shape, int(rows), activation, method)), flush=True)
