"""A run overfits if holding it back does better on rows that it was not shown."""

from collections.abc import Iterator

import numpy as np

from ...tables import Array
from ...training import History
from ...training.predicting import outputs
from .experiment import MORE_THAN_ONE_ROW, WORTHWHILE, is_a_gain
from .finding import Finding
from .remedy import Remedy
from .trials import Trials, can_hold_out, has_diverged, marks, score_of
from .wording import as_score, proven, with_change

_DECAYS = (0.001, 0.01, 0.1)
_LOOKS = (0.01, 0.03, 0.1, 0.3, 1.0)
_CLEAR_GAP = 0.1  # between training and held-out rows


def overfitting(trials: Trials) -> Iterator[Finding]:
    """Judged on the user's validation rows, or without any by cross-validation."""
    own = trials.own
    if has_diverged(own) or not (own.validation_task or can_hold_out(own.task)):
        return
    attempts = _on_validation(trials) if own.validation_task else _by_cross_validation(trials)
    yours = next(attempts, (Remedy(), np.ones(1)))[1]
    since, has_gap = own.overfits_since, score_of(own) - yours.mean() >= _CLEAR_GAP
    if not (since or has_gap):
        return
    for remedy, theirs in attempts:
        # One of several tries may win on a few rows by chance, unless both signs speak for it.
        wins = is_a_gain(
            theirs - yours, MORE_THAN_ONE_ROW if since and has_gap else 2 * MORE_THAN_ONE_ROW
        )
        trial = trials.run(remedy) if wins else None
        # If the remedy fits the training rows just as well, no noise was being learnt.
        if trial and (since or score_of(trial) < score_of(own) - WORTHWHILE):
            when = f", and their loss has risen since epoch {since:,}" if since else ""
            fact = (
                f"it learns the noise: it reaches {as_score(own, score_of(own))} on its training "
                f"rows, but {as_score(own, yours.mean())} on held-out ones{when}"
            )
            proof = f"{with_change(own, remedy)} reaches {as_score(own, theirs.mean())} on those"
            yield proven(Finding("overfitting", "the data", fact, ""), own, remedy, trial, proof)
            return


def _decays(own: History) -> list[Remedy]:
    stronger = [decay for decay in _DECAYS if decay > own.options.weight_decay]
    return [] if own.task.counts_mistakes else [Remedy({"weight_decay": d}) for d in stronger]


def _on_validation(trials: Trials) -> Iterator[tuple[Remedy, Array]]:
    """The user's own marks, and then each remedy's."""

    def judged(run: History) -> Array:
        task = run.validation_task
        assert task is not None
        return marks(task, outputs(run.net, task.X, run.measuring_backend))

    own = trials.own
    yield Remedy(), judged(own)
    stopping_early = [] if own.options.patience else [Remedy({"patience": 20})]
    for remedy in stopping_early + _decays(own):
        if (trial := trials.run(remedy)) and not trial.divergence:
            yield remedy, judged(trial)


def _by_cross_validation(trials: Trials) -> Iterator[tuple[Remedy, Array]]:
    """The same. One run gives the marks for fewer epochs too."""
    looks = dict(trials.held_out(Remedy(), _LOOKS))
    if trials.epochs in looks:
        yield Remedy(), looks.pop(trials.epochs)
        for epochs in sorted(looks, key=lambda epochs: -looks[epochs].mean())[:1]:
            yield Remedy({"epochs": epochs}), looks[epochs]
        for remedy in _decays(trials.own):
            yield from ((remedy, each) for _, each in trials.held_out(remedy))
