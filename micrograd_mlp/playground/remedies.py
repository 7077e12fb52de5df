"""`diagnose` for the playground: its findings as HTML, and each remedy as new settings."""

from dataclasses import replace

from .. import debug  # which loads the diagnosis only when it is used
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
        self.findings = debug.diagnose(history, progress=False)

    def html(self) -> Markup:
        cards = [_card(index, finding) for index, finding in enumerate(self.findings)]
        verdict = self.findings.note if cards else str(self.findings)
        return markup(t"{cards}<p>{verdict}</p>")

    def remedied(self, index: int, settings: Settings) -> tuple[Settings | None, bool]:
        """The settings to start again with, or None to go on; and whether to train then."""
        remedy, trial = self.findings[index].remedy, self.findings[index].trial
        if remedy is None or trial is None:
            raise ValueError("that finding has no remedy to apply")
        asked = {_SETTING_FOR.get(name, name): x for name, x in remedy.options.items()}
        texts = {
            name: SETTINGS[name].reader.write(value or 0)
            for name, value in (asked | remedy.network).items()
            if name in SETTINGS
        }
        new = changed(settings, texts)
        if self.findings[index].kind == "overfitting" and not texts:  # it should have stopped
            return replace(new, weights=_weights_of(trial.net)), False
        if remedy.network and "scale" not in asked:
            new = replace(new, start=_weights_of(remedy.start(self._history)))
        return new if texts else None, True


def _card(index: int, finding: debug.Finding) -> Html:
    title = finding.kind.replace("-", " ").capitalize()
    cure: Html = t"<p>Try: {finding.advice}.</p>"
    if finding.remedy:
        cure = button(f"Apply this remedy: {finding.remedy}", {"do": "remedy", "index": index})
    return t"""<div class="finding stack">
        <p><b>{title}</b>, in {finding.where}: {finding.evidence}.</p>{cure}</div>"""


def _weights_of(net: Module) -> tuple[float, ...]:
    return tuple(ParameterVector(net.parameters()).read().tolist())
