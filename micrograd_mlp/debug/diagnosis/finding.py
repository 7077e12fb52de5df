"""What `diagnose` returns."""

import html
from dataclasses import dataclass

_ALL_CLEAR = "Nothing looks wrong."


@dataclass(frozen=True, repr=False)
class Finding:
    """One reason why a network may not learn."""

    kind: str
    where: str
    evidence: str
    advice: str

    def __repr__(self) -> str:
        return f"{self.kind}, in {self.where}: {self.evidence}. Try: {self.advice}."

    def _repr_html_(self) -> str:
        kind, where, evidence, advice = map(html.escape, vars(self).values())
        return f"<p><b>{kind}</b>, in {where}: {evidence}.<br><i>Try:</i> {advice}.</p>"


class Findings(list[Finding]):
    """A list that prints well. It is empty for a healthy network."""

    def __repr__(self) -> str:
        return "\n".join(map(repr, self)) or _ALL_CLEAR

    def _repr_html_(self) -> str:
        return "".join(finding._repr_html_() for finding in self) or f"<p>{_ALL_CLEAR}</p>"
