"""The sentences of a finding that a trial has borne out."""

from dataclasses import replace

from ...graph.text import number
from ...training import History
from .finding import Finding
from .recorder import LoopHistory
from .remedy import Remedy
from .trials import has_diverged, score_of


def proven(
    finding: Finding, own: History, remedy: Remedy, trial: History, proof: str = ""
) -> Finding:
    """`finding` with what was measured, and what to type."""
    evidence = f"{finding.evidence}. {proof or compared(own, trial, remedy)}"
    advice, where = remedy.code(own), finding.where
    if isinstance(own, LoopHistory) and remedy.options:
        steps = Remedy(network=remedy.network).code(own), _in_a_loop(own, remedy)
        advice = ", then ".join(filter(None, steps))
        where = "your loop" if where.startswith("lr=") else where
    return replace(
        finding, where=where, evidence=evidence, advice=advice, remedy=remedy, trial=trial
    )


def compared(own: History, trial: History, remedy: Remedy) -> str:
    """How the trial did on the training rows, and how the user's run did."""
    rows, wrong = trial.scores.rows, trial.scores.wrong
    if score_of(trial) <= score_of(own):
        theirs, yours = (
            f"ends at a loss of {number(trial.final_loss)}",
            f"at {number(own.final_loss)}",
        )
    elif wrong is None:
        theirs, yours = f"reaches R² {trial.r2:.3f}", f"reaches {number(own.r2 or 0, 3)}"
    else:
        share = f"{rows - wrong:,} of {rows:,}" if wrong else f"all {rows:,}"
        theirs, yours = f"gets {share} rows right", f"gets {rows - (own.scores.wrong or 0):,}"
    return (
        f"{with_change(own, remedy)} {theirs}; yours {'diverges' if has_diverged(own) else yours}"
    )


def with_change(own: History, remedy: Remedy) -> str:
    """The start of a sentence about a trial."""
    change = str(remedy)
    if isinstance(own, LoopHistory):
        changes = str(Remedy(network=remedy.network)), _in_a_loop(own, remedy)
        change = " and ".join(filter(None, changes)) or "a sound loop"
    return f"With {change} {'a copy' if remedy.network else 'the same network'}"


def as_score(own: History, score: float) -> str:
    """An accuracy or an R², whichever this run is judged by."""
    return f"{score:.0%}" if own.accuracy is not None else f"R² {score:.2f}"


def _in_a_loop(own: History, remedy: Remedy) -> str:
    """A loop has no keywords, and its own rate may be for another loss, such as a sum."""

    def phrase(option: str, choice: float) -> str:
        match option:
            case "lr" if choice > own.options.lr:
                return f"a rate {number(choice / own.options.lr, 2)} times yours"
            case "lr":
                return f"your rate divided by {number(own.options.lr / choice, 2)}"
            case "epochs":
                return f"{choice:,} epochs"
            case "scale":
                return "each column less its mean, divided by its spread"
            case "sample_weight":
                return "each row's loss divided by the size of its class"
        return str(Remedy({option: choice}))

    return " and ".join(phrase(*change) for change in remedy.options.items())
