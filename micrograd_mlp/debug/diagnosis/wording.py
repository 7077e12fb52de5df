"""Scores, as the sentences of a finding give them."""

from ...training import History
from .remedy import Remedy


def as_score(own: History, score: float) -> str:
    """An accuracy or an R², whichever this run is judged by."""
    return f"{score:.0%}" if own.accuracy is not None else f"R² {score:.2f}"


def compared(own: History, trial: History, remedy: Remedy) -> str:
    """How the trial did on the training rows, and how the user's run did."""
    who = "a copy" if remedy.network else "the same network"
    rows, wrong = trial.scores.rows, trial.scores.wrong
    if wrong is None:
        theirs, yours = f"reaches R² {trial.r2:.3f}", f"reaches {own.r2:.3g}"
    else:
        share = f"{rows - wrong:,} of {rows:,}" if wrong else f"all {rows:,}"
        theirs, yours = f"gets {share} rows right", f"gets {rows - (own.scores.wrong or 0):,}"
    yours = "diverges" if own.divergence else yours
    return f"With {str(remedy) or 'a sound loop'} {who} {theirs}; yours {yours}"
