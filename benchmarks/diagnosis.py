"""How often `diagnose` names a planted cause first, and how often it faults a healthy run.

    python benchmarks/diagnosis.py [--half tuning|held-out] [--only KIND ...] [--verbose]

Its rules were tuned on one half alone. Leave the other unread, or it measures nothing.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, islice

from planted import FAULTS, HEALTHY, first_that_qualifies

from micrograd_mlp import History
from micrograd_mlp.debug import diagnose

RUNS = 100  # in each half: this many with a fault, and as many healthy ones


def runs(half: str, only: list[str] | None) -> Iterator[tuple[str, str, History]]:
    """Each run's name, its true cause, and its history."""
    faulty = islice(cycle(FAULTS.items()), RUNS)
    healthy = (("healthy", make) for make in islice(cycle(HEALTHY), RUNS))
    for number, (cause, make) in enumerate([*faulty, *healthy]):
        if not only or cause in only:
            name = f"{half} {number}"
            yield name, cause, first_that_qualifies(make, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="tuning")
    parser.add_argument("--only", nargs="+", choices=[*FAULTS, "healthy"], metavar="KIND")
    parser.add_argument("--verbose", action="store_true", help="print each wrong diagnosis")
    arguments = parser.parse_args()

    right, seconds = defaultdict(list), []
    for name, cause, history in runs(arguments.half, arguments.only):
        started = time.process_time()
        findings = diagnose(history, progress=False)
        seconds.append(time.process_time() - started)
        right[cause].append((findings[0].kind if findings else "healthy") == cause)
        if arguments.verbose and not right[cause][-1]:
            print(f"{name}, {cause}: {history.net}\n{history}\n{findings}\n", flush=True)

    for cause, verdicts in right.items():
        print(f"{cause:<22}{sum(verdicts):>4} of {len(verdicts)}")
    if healthy := right.pop("healthy", None):
        print(f"healthy runs with a finding: {1 - statistics.mean(healthy):.0%} (target: under 2%)")
    if faulty := [verdict for verdicts in right.values() for verdict in verdicts]:
        print(f"first finding right: {statistics.mean(faulty):.0%} (target: 90% or more)")
    print(f"CPU seconds: median {statistics.median(seconds):.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main()
