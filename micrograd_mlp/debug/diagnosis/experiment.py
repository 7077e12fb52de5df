"""Finding the cause by experiment.

First, is there anything to gain? A roomy network is judged on rows that it was not shown. If that
does not beat the user's run, the rest is noise, which a remedy could only memorise. If it does,
the suspects are tried in turn, and then in pairs, until one closes most of the gap.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from ...training import History
from . import data_checks
from .examination import examine_network
from .finding import Finding, listing
from .remedy import Remedy
from .suspects import Suspect, best_effort, suspects
from .trials import Trials, can_hold_out, score_of
from .wording import as_score, proven

WORTHWHILE = 0.02  # a gain of two points
_MOST_OF_THE_GAP = 0.75
_LOOKS = (0.02, 0.05, 0.15, 0.4, 1.0)  # a roomy network may overfit, so look along the way


class Experiment:
    """The search for what keeps one run from learning its training rows."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.own = trials, trials.own
        self.score = score_of(self.own)
        self.reference = best_effort(self.own)
        self.attainable, doubt = self._held_out_score(self.reference)
        self.has_room = self.attainable - self.score > max(WORTHWHILE, doubt)
        # Even a constant answer closes some of the gap, and that is no cure.
        floor = max(self.score, self.own.scores.baseline or 0.0)
        goal = floor + _MOST_OF_THE_GAP * (self.attainable - floor)
        self.goal = max(min(goal, self.attainable - WORTHWHILE), self.score + WORTHWHILE)

    def causes(self) -> list[Finding]:
        """What a trial shows to be the cause, and then its symptoms."""
        if not self.has_room:
            return []
        listed = suspects(self.own)
        best: dict[Suspect, Remedy] = {}
        for suspect in listed:
            best[suspect] = remedy = self._best_of(suspect.remedies)
            if self._cures(remedy, [suspect]):
                return self._report([suspect], remedy)

        promising = sorted(listed, key=lambda s: (not s.stands_out, self._shortfall(best[s])))
        for first, second in combinations(promising, 2):
            if not best[first].overlaps(best[second]):
                remedy = self._best_of([best[first] | other for other in second.remedies])
                if self._cures(remedy, [first, second]):
                    return self._report(_cause_first([first, second]), remedy)

        helpful = [s for s in listed if self._gain(best[s]) > (self.goal - self.score) / 2]
        for suspect in helpful:
            if self._gain(best[suspect]) > WORTHWHILE and self._is_no_memorising(
                best[suspect], [suspect]
            ):
                return self._report([suspect], best[suspect])
        return []

    def what_was_tried(self) -> str:
        """For a search that found no cause."""
        rows = "held-out rows" if can_hold_out(self.own.task) else "the same rows"
        other = "a roomy network" if self.reference.network else "the same network"
        if math.isinf(self.attainable):
            return ""
        measured = (
            f"{other} with sound settings reaches {as_score(self.own, self.attainable)} on {rows}, "
            f"and yours {as_score(self.own, self.score)} on its training rows"
        )
        if not self.has_room:
            return f"Nothing that was tried helps: {measured}. What is left looks like noise."
        tried = listing([str(remedy) for remedy in self.trials.done], 12)
        together = self.reference.code(self.own)
        return f"Nothing that was tried helps: {tried}. But {measured}: {together}."

    def _held_out_score(self, remedy: Remedy) -> tuple[float, float]:
        """The best along the way, and its standard error."""
        best, doubt, declines = -math.inf, 0.0, 0
        for _, marks in self.trials.held_out(remedy, _LOOKS):
            declines = declines + 1 if marks.mean() < best - WORTHWHILE / 2 else 0
            if marks.mean() > best:
                best, doubt = float(marks.mean()), float(marks.std() / math.sqrt(len(marks)))
            if best >= 1 - WORTHWHILE / 2 or declines == 2:
                break
        return best, doubt if can_hold_out(self.own.task) else 0.0

    def _best_of(self, remedies: Sequence[Remedy]) -> Remedy:
        """The first that does as well as can be, or else the one that comes nearest."""
        for remedy in remedies:
            if self.score + self._gain(remedy) >= max(self.goal, self.attainable - WORTHWHILE):
                return remedy
        return min(remedies, key=self._shortfall)

    def _gain(self, remedy: Remedy) -> float:
        trial = self.trials.run(remedy)
        return score_of(trial) - self.score if trial else -math.inf

    def _shortfall(self, remedy: Remedy) -> tuple[float, float]:
        trial = self.trials.run(remedy)
        return -self._gain(remedy), trial.final_loss if trial and not trial.divergence else math.inf

    def _cures(self, remedy: Remedy, accused: list[Suspect]) -> bool:
        reaches_goal = self.score + self._gain(remedy) >= self.goal
        return reaches_goal and self._is_no_memorising(remedy, accused)

    def _is_no_memorising(self, remedy: Remedy, accused: list[Suspect]) -> bool:
        """More units have to do better on rows that they were not shown, too."""
        if can_hold_out(self.own.task) and any(s.finding.kind == "too-small" for s in accused):
            return self._held_out_score(remedy)[0] > self.score + WORTHWHILE
        return True

    def _report(self, accused: list[Suspect], remedy: Remedy) -> list[Finding]:
        trial = self.trials.done[remedy]
        assert trial is not None
        causes = [proven(suspect.finding, self.own, remedy, trial) for suspect in accused]
        return [*causes, *self._symptoms(causes, trial)]

    def _symptoms(self, causes: list[Finding], trial: History) -> Iterator[Finding]:
        """What is wrong with the trained network, and not with the trial's."""
        own, backend = self.own, self.own.measuring_backend
        seen = [] if own.divergence else list(examine_network(own.task, backend))
        if seen := [f for f in seen if f.kind not in {cause.kind for cause in causes}]:
            lasting = {finding.kind for finding in examine_network(trial.task, backend)}
            advice = "the remedy above, as this is a symptom"
            yield from (replace(f, advice=advice) for f in seen if f.kind not in lasting)


def one_answer(trials: Trials) -> Iterator[Finding]:
    """Where no remedy gains accuracy, weighting the classes at least makes it give each answer."""
    remedy = Remedy({"sample_weight": "balanced"})
    for finding in data_checks.one_answer(trials.own.scores):
        trial = trials.run(remedy)
        if trial is None or trial.divergence or any(data_checks.one_answer(trial.scores)):
            yield finding
        else:
            proof = (
                "With every class weighted equally it gives other answers too, and gets "
                f"{trial.accuracy:.0%} of a class right on average"
            )
            yield proven(finding, trials.own, remedy, trial, proof)


def _cause_first(pair: list[Suspect]) -> list[Suspect]:
    """A larger network may need other settings too, but its size is the cause."""
    return sorted(pair, key=lambda s: (not s.stands_out, s.finding.kind != "too-small"))
