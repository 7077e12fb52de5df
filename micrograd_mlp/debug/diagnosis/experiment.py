"""Finding the cause by experiment.

First, is there anything to gain? A roomy network is judged on rows that it was not shown. If that
does not beat the user's run, the rest is noise, which a remedy could only memorise. If it does,
the suspects are tried in turn, and then in pairs, until one closes most of the gap.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import or_

from ...tables import Array
from . import data_checks
from .examination import examine_run
from .finding import Finding, listing
from .remedy import Remedy
from .suspects import Suspect, best_effort, suspects
from .trials import Trials, can_hold_out, has_diverged, score_of
from .wording import as_score, proven

type Cure = dict[Suspect, Remedy]

WORTHWHILE = 0.02  # a gain of two points
MORE_THAN_ONE_ROW = 1.25  # standard errors; a gain on a single row comes to 1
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
        listed = suspects(self.own)
        cure = self._search(listed) if self.has_room else self._small_gain(listed)
        return self._report(cure) if cure else []

    def what_was_tried(self) -> str:
        """For a search that found no cause."""
        if math.isinf(self.attainable):
            return "No cause was found."
        own = self.own
        rows = "held-out rows" if can_hold_out(own.task) else "the same rows"
        measured = (
            f"{'a roomy' if self.reference.network else 'the same'} network with sound settings "
            f"reaches {as_score(own, self.attainable)} on {rows}, and yours "
            f"{as_score(own, self.score)} on its training rows"
        )
        if self.has_room:
            tried = listing(list(map(str, self.trials.done)), 12)
            return f"Tried in vain: {tried}. But {measured}: {self.reference.code(own)}."
        if self.reference.network and self.attainable > (own.scores.baseline or 0.0) + 0.1:
            return f"Nothing looks wrong. What is left seems to be noise: when tried, {measured}."
        return f"Nothing that was tried helps: {measured}."

    def _search(self, listed: list[Suspect]) -> Cure:
        best: Cure = {}
        for suspect in listed:
            best |= (cure := self._best_with({}, suspect))
            if self._works(cure):
                return cure
        for *others, last in _groups(sorted(listed, key=lambda s: self._shortfall({s: best[s]}))):
            if not any(best[a].overlaps(best[b]) for a, b in combinations([*others, last], 2)):
                cure = self._best_with({suspect: best[suspect] for suspect in others}, last)
                if self._works(cure):
                    return self._smallest(cure)
        halfway = self.score + max((self.goal - self.score) / 2, WORTHWHILE)
        return next((c for c in ({s: best[s]} for s in listed) if self._works(c, halfway)), {})

    def _small_gain(self, listed: list[Suspect]) -> Cure:
        """A gain within the doubt counts if it holds row by row, with both runs cross-validated."""
        may_be_too_small = self.attainable > self.score + WORTHWHILE
        for suspect in listed:
            is_likely = suspect.stands_out or (may_be_too_small and suspect.adds_units)
            if is_likely and self._works(cure := self._best_with({}, suspect)):
                runs = [self.trials.held_out(remedy) for remedy in (cure[suspect], Remedy())]
                if any(is_a_gain(new - old) for (_, new), (_, old) in zip(*runs, strict=False)):
                    return cure
        return {}

    def _held_out_score(self, remedy: Remedy) -> tuple[float, float]:
        """The best along the way, and its standard error."""
        best, doubt, declines = -math.inf, 0.0, 0
        for _, marks in self.trials.held_out(remedy, _LOOKS):
            declines = declines + 1 if marks.mean() < best - WORTHWHILE / 2 else 0
            if marks.mean() > best:
                best, doubt = float(marks.mean()), _standard_error(marks)
            if best >= 1 - WORTHWHILE / 2 or declines == 2:
                break
        return best, doubt if can_hold_out(self.own.task) else 0.0

    def _best_with(self, others: Cure, suspect: Suspect) -> Cure:
        """Its first remedy that does as well as can be, or else the one that comes nearest."""
        cures = [others | {suspect: remedy} for remedy in suspect.remedies]
        for cure in cures:
            if self._score_with(cure) >= max(self.goal, self.attainable - WORTHWHILE):
                return cure
        return min(cures, key=self._shortfall)

    def _smallest(self, cure: Cure) -> Cure:
        for spare in list(cure):
            rest = {suspect: remedy for suspect, remedy in cure.items() if suspect is not spare}
            cure = rest if rest and self._works(rest) else cure
        return cure

    def _score_with(self, cure: Cure) -> float:
        trial = self.trials.run(_together(cure))
        return score_of(trial) if trial else -math.inf

    def _shortfall(self, cure: Cure) -> tuple[float, float]:
        trial = self.trials.run(_together(cure))
        loss = trial.final_loss if trial and not trial.divergence else math.inf
        return -self._score_with(cure), loss

    def _works(self, cure: Cure, goal: float | None = None) -> bool:
        """Any cure has to gain on the run's validation rows, and more units on held-out ones."""
        trial, validation = self.trials.run(_together(cure)), self.own.validation_task
        if trial is None or score_of(trial) < (self.goal if goal is None else goal):
            return False
        if validation and can_hold_out(validation):
            new, old = (score_of(run, validation=True) for run in (trial, self.own))
            if new <= old + WORTHWHILE:
                return False
        if can_hold_out(self.own.task) and any(suspect.adds_units for suspect in cure):
            return self._held_out_score(_together(cure))[0] > self.score + WORTHWHILE
        return True

    def _report(self, cure: Cure) -> list[Finding]:
        own, remedy = self.own, _together(cure)
        trial = self.trials.run(remedy)
        assert trial is not None
        # A larger network may need other settings too, but its size is the cause.
        accused = sorted(cure, key=lambda s: (not s.stands_out, not s.adds_units))
        causes = [proven(suspect.finding, own, remedy, trial) for suspect in accused]
        # A symptom is what is wrong with the trained network, and not with the trial's.
        seen = [] if has_diverged(own) else examine_run(own, own.weights)
        known = [*causes, *examine_run(trial, trial.weights)] if seen else []
        gone = [f for f in seen if f.kind not in {other.kind for other in known}]
        return causes + [f if f.kind.startswith("unscaled") else f.as_symptom() for f in gone]


def is_a_gain(gains: Array, errors: float = MORE_THAN_ONE_ROW) -> bool:
    """Whether these rows gain over two points, and over so many standard errors, on average."""
    return bool(gains.mean() > max(WORTHWHILE, errors * _standard_error(gains)))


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


def _groups(listed: list[Suspect]) -> list[Sequence[Suspect]]:
    """Pairs, beginning with those that stand out; and all of those with one more."""
    odd = [suspect for suspect in listed if suspect.stands_out]
    rest = [suspect for suspect in listed if not suspect.stands_out]
    all_odd = [[*odd, other] for other in reversed(rest)] if len(odd) > 1 else []
    pairs = [pair for pair in combinations(odd + rest, 2) if not pair[1].stands_out]
    return [*combinations(odd, 2), *all_odd, *pairs]


def _together(cure: Cure) -> Remedy:
    return reduce(or_, cure.values())


def _standard_error(marks: Array) -> float:
    return float(marks.std() / math.sqrt(len(marks)))
