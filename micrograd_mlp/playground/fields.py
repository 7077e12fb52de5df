"""One control for one setting, as HTML. The page sends its name and its text back."""

import json
from collections.abc import Iterable, Mapping
from string.templatelib import Template

from .settings import SETTINGS, Settings

type Html = Template | list[Html] | str


def button(label: Html, request: object, pressed: bool | None = None, name: str = "") -> Html:
    """A button that sends this request. `name` is for a label that is only a sign."""
    state = t' aria-pressed="{json.dumps(pressed)}"' if pressed is not None else ""
    named = t' aria-label="{name}" title="{name}"' if name else ""
    return t'<button data-request="{json.dumps(request)}"{state}{named}>{label}</button>'


def change(**texts: object) -> dict[str, object]:
    return {"do": "set", "changes": {name: str(text) for name, text in texts.items()}}


class Fields:
    """Makes the controls that show these settings. One that the link hides comes out empty."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def unless_hidden(self, name: str, html: Html) -> Html:
        return "" if name in self.settings.hide else html

    def menu(self, name: str, options: Mapping[str, str] | Iterable[float]) -> Html:
        """`options` are numbers, or titles by their text. A link may add one to them."""
        label, reader = SETTINGS[name]
        present = self.settings.text(name)
        if not isinstance(options, Mapping):
            numbers = sorted({*options, getattr(self.settings, name)})
            zero = "all rows" if name == "batch" else "none"
            options = {reader.write(x): f"{x:.10g}" if x else zero for x in numbers}
        entries = [
            t'<option value="{text}"{" selected" * (text == present)}>{title}</option>'
            for text, title in {**options, present: options.get(present, present)}.items()
        ]
        menu = t'<select name="{name}" aria-label="{label}">{entries}</select>'
        return self._labelled(name, [label, menu])

    def slider(self, name: str, most: float, step: float, style: str) -> Html:
        label, value = SETTINGS[name].label, getattr(self.settings, name)
        slider = t'''<input type="range" name="{name}" aria-label="{label}"
            min="0" max="{max(most, value)}" step="{step}" value="{value}">'''
        return self._labelled(name, [t"<span>{label} <b>{format(value, style)}</b></span>", slider])

    def switch(self, name: str) -> Html:
        checked = " checked" * getattr(self.settings, name)
        box = t'<input type="checkbox" role="switch" name="{name}"{checked}>'
        switch = t'<label class="switch" data-key="{name}">{box}{SETTINGS[name].label}</label>'
        return self.unless_hidden(name, switch)

    def chips(self, name: str, options: Mapping[str, str]) -> Html:
        chosen = self.settings.text(name).split(",")
        chips = [
            t'''<label class="chip"><input type="checkbox" name="{name}"
                value="{text}"{" checked" * (text in chosen)}>{title}</label>'''
            for text, title in options.items()
        ]
        return self.group(name, t'<div class="chips">{chips}</div>')

    def buttons(self, name: str, options: Mapping[str, Html]) -> Html:
        present = self.settings.text(name)
        buttons = [
            button(title, change(**{name: text}), pressed=text == present)
            for text, title in options.items()
        ]
        return self.group(name, t'<div class="joined">{buttons}</div>')

    def next_seed(self, name: str) -> Html:
        request = change(**{name: (getattr(self.settings, name) + 1) % 2**63})
        return self.unless_hidden(name, button(SETTINGS[name].label, request))

    def group(self, name: str, content: Html) -> Html:
        legend = t"<legend>{SETTINGS[name].label}</legend>"
        return self.unless_hidden(name, t'<fieldset data-key="{name}">{legend}{content}</fieldset>')

    def _labelled(self, name: str, content: Html) -> Html:
        label = t'<label class="control" data-key="{name}">{content}</label>'
        return self.unless_hidden(name, label)
