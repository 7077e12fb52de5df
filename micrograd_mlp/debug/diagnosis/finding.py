"""What `diagnose` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...graph.markup import markup
from ...training import History
from .remedy import Remedy


@dataclass(frozen=True, repr=False)
class Finding:
    """One reason why a network does not learn."""

    kind: str
    where: str
    evidence: str
    advice: str
    remedy: Remedy | None = None
    """The advice as data, if a trial has borne it out."""
    trial: History | None = field(default=None, compare=False)
    """That run, on a copy. Its network is `trial.net`."""

    def as_symptom(self) -> Finding:
        """The same, for a list in which its cause comes before it."""
        return replace(self, advice="the remedy above, as this is a symptom")

    def __repr__(self) -> str:
        return f"{self.kind}, in {self.where}: {self.evidence}. Try: {self.advice}."

    def _repr_html_(self) -> str:
        return markup(
            t"<p><b>{self.kind}</b>, in {self.where}: {self.evidence}."
            t"<br><i>Try:</i> {self.advice}.</p>"
        )


class Findings(list[Finding]):
    """A list that prints well, with the likeliest cause first. It is empty for a healthy run."""

    def __init__(self, findings: Iterable[Finding] = (), note: str = "") -> None:
        super().__init__(findings)
        self.note = note
        """What was tried in vain, and what was left out."""

    def _last_word(self) -> str:
        return self.note or ("" if self else "Nothing looks wrong.")

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self), self._last_word()]).rstrip()

    def _repr_html_(self) -> str:
        last_word = [markup(t"<p>{text}</p>") for text in [self._last_word()] if text]
        return "".join([*map(Finding._repr_html_, self), *last_word])


def listing(names: Sequence[str], most: int = 4) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
