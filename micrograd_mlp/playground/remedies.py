"""`diagnose` for the playground: its findings as HTML, and each remedy as new settings."""

from dataclasses import replace

from ..debug import Finding, diagnose
from ..graph.markup import Markup, markup
from ..nn import Module
from ..nn.vectors import ParameterVector
from ..training import History
from .changes import changed
from .fields import Html, button
from .settings import SETTINGS, Settings

_SETTING_FOR = {"batch_size": "batch", "sample_weight": "balance"}


class Diagnosis:
    def __init__(self, history: History) -> None:
        self._history = history
        self.findings = diagnose(history, progress=False)

    def html(self) -> Markup:
        cards = [_card(index, finding) for index, finding in enumerate(self.findings)]
        verdict = t"<p>{self._history.message}</p>" if not cards else ""
        return markup(t'{verdict}{cards}<p class="note">{self.findings.note}</p>')

    def remedied(self, index: int, settings: Settings) -> tuple[Settings, bool]:
        """The settings of a finding's trial, and whether to train with them."""
        finding = self.findings[index]
        if finding.remedy is None or finding.trial is None:
            raise ValueError("that finding has no remedy to apply")
        asked = {**finding.remedy.options, **finding.remedy.network}
        asked = {_SETTING_FOR.get(name, name): value for name, value in asked.items()}
        texts = {
            name: SETTINGS[name].reader.write(value or 0)
            for name, value in asked.items()
            if name in SETTINGS
        }
        new = changed(settings, texts)
        if "patience" in asked:  # there is no control for that: go to where it would have stopped
            return replace(new, weights=_weights_of(finding.trial.net)), False
        if "scale" in asked or not finding.remedy.network:
            return new, True
        return replace(new, start=_weights_of(finding.remedy.start(self._history))), True


def _card(index: int, finding: Finding) -> Html:
    cure = button("Apply this remedy", {"do": "remedy", "index": index}) if finding.remedy else ""
    title = finding.kind.replace("-", " ").capitalize()
    return t"""<div class="finding stack">
        <b>{title}</b><p>{finding.evidence}</p><p>{finding.advice}</p>{cure}</div>"""


def _weights_of(net: Module) -> tuple[float, ...]:
    return tuple(ParameterVector(net.parameters()).read().tolist())
