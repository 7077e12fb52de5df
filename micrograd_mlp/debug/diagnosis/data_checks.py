"""What can be wrong between a network and its data."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from ...graph.text import number, printable
from ...tables import Array
from ...training.scaling import far_from_unit_size
from ...training.scores import Scores
from ...training.targets import RANGES, unreachable
from ...training.task import Task
from .finding import Finding, listing

_RARELY = 0.1  # a class that is found less often than this is as good as ignored


def unscaled_inputs(X: Array, names: Sequence[str] | None = None) -> Iterator[Finding]:
    numbered = [f"x{column}" for column in range(1, X.shape[1] + 1)]
    return _unscaled("inputs", X, [printable(repr(name)) for name in names or ()] or numbered)


def unscaled_targets(task: Task) -> Iterator[Finding]:
    if task.decision is None:
        numbered = [f"y{column}" for column in range(1, task.targets.shape[1] + 1)]
        yield from _unscaled("targets", task.targets, numbered if numbered[1:] else ["y"])


def _unscaled(what: str, table: Array, names: list[str]) -> Iterator[Finding]:
    if (odd := far_from_unit_size(table)).any():
        worst = int((abs(table).max(axis=0) * odd).argmax())
        yield Finding(
            f"unscaled-{what}",
            listing(list(compress(names, odd))),
            f"{names[worst]} runs from {number(table[:, worst].min())} to "
            f"{number(table[:, worst].max())}, but starting weights and lr suit {what} that vary "
            "by about 1",
            "fit(..., scale=True), or subtracting each column's mean and dividing by its spread",
        )


def unreachable_targets(task: Task) -> Iterator[Finding]:
    if task.decision is None and task.targets.shape[1] == task.nout:
        beyond = unreachable(task.output, task.targets)
        if beyond.any():
            least, most = RANGES[task.output]
            yield Finding(
                "unreachable-targets",
                "the output",
                f"a {task.output} lies between {least} and {most}, but {beyond.mean():.0%} of the "
                f"targets do not: they run from {number(task.targets.min())} to "
                f"{number(task.targets.max())}",
                "output='linear'",
            )


def one_answer(scores: Scores) -> Iterator[Finding]:
    """It does no better than a constant, because it is one, or nearly."""
    if scores.confusion is None or scores.classes is None:
        return
    answer = int(scores.confusion.sum(axis=0).argmax())
    others = np.delete(scores.confusion, answer, axis=0)
    if others[:, answer].sum() > (1 - _RARELY) * others.sum() and scores.wrong:
        total, given = scores.confusion.sum(), scores.confusion[:, answer].sum()
        rows = "every row" if given == total else f"{given / total:.1%} of the rows"
        yield Finding(
            "one-answer",
            "the answers",
            f"it answers {printable(repr(scores.classes[answer]))} for {rows}, so its accuracy of "
            f"{scores.accuracy:.0%} is only the share of that class",
            "inputs that tell the classes apart, or a sample_weight that favours the rare rows",
        )
