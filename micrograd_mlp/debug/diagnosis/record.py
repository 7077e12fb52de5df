"""Reading a run's record: its curves, its data and its last graph. No code of the user's is run."""

from collections.abc import Iterator

from ...engine import Value
from ...graph.text import number
from ...training import History, Scores
from . import graph_checks, loop_checks
from .evidence import Evidence
from .examination import faults_in_graph, faults_with_data, parameter_names
from .finding import Finding
from .recorder import LoopHistory


def read_record(history: History) -> Iterator[Finding]:
    """The findings that need no trial."""
    evidence = Evidence(Value(0.0) if history.graph is None else history.graph)
    broken = list(graph_checks.not_finite(evidence))
    slips = list(loop_checks.slips(history, False)) if isinstance(history, LoopHistory) else []
    yield from slips
    if history.graph is not None and not broken:
        yield from faults_in_graph(evidence, parameter_names(history.task))
    if (epoch := history.overfits_since) is not None:
        fact = f"the validation loss has risen since epoch {epoch:,}, while the training loss fell"
        yield Finding("overfitting", "the data", fact, "patience=20, or more rows")
    scores = scores_at_hand(history)
    if slips or (scores and history.converged):
        return
    if has_grown(history.loss):
        fact = f"the loss has grown from {number(history.loss[0])} to {number(history.loss[-1])}"
        yield Finding("learning-rate-high", "the updates", fact, "a tenth of the rate")
    task = history.scaling.of_task(history.task) if history.scaling else history.task
    yield from broken or faults_with_data(evidence, task, scores)


def scores_at_hand(history: History) -> Scores | None:
    """`fit` has worked them out. Elsewhere, reading `history.scores` may call the network."""
    return vars(history).get("scores")


def has_grown(losses: list[float]) -> bool:
    """Whether the loss has lately been well above where it began, or is not a number."""
    lately = losses[-1 - len(losses) // 10 :]
    return len(losses) > 1 and not sum(lately) / len(lately) <= losses[0] + abs(losses[0]) / 2
