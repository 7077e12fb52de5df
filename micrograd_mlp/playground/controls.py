"""Which controls the page shows, and where. Each is there only while it has an effect."""

from collections.abc import Iterable
from functools import cache
from itertools import cycle

from ..graph.markup import Markup, markup
from ..viz import style
from .catalogue import FEATURES, SOURCES
from .data import answer_of, has_features, may_hold_out
from .experiment import Experiment
from .fields import Fields, Html, button, change
from .presets import PRESETS
from .settings import (
    ACTIVATIONS,
    LOSSES,
    MOST_LAYERS,
    MOST_UNITS,
    OUTPUTS,
    PACES,
    SETTINGS,
    Settings,
)
from .table import read_columns

_RATES = (1e-5, 1e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_PENALTIES = (0, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
_TITLES = {
    "relu": "ReLU",
    "leaky_relu": "leaky ReLU",
    "elu": "ELU",
    "step": "step (perceptron)",
    "sign": "sign (perceptron)",
    "bce": "log loss",
    "cross_entropy": "cross-entropy",
    "mse": "squared",
    "half_squared": "½ squared",
    "sgd": "SGD",
    "adam": "Adam",
}
_NO_CONTROL = ("points", "table", "start", "weight_decay", "hide")
HIDEABLE = {name: label for name, (label, _) in SETTINGS.items() if name not in _NO_CONTROL} | {
    "answers": "The lesson's answer",
    "inside": "Look inside",
    "diagnose": "Why does it not learn?",
    "share": "Share and save",
}


def controls(experiment: Experiment, has_given_rows: bool) -> dict[str, Markup]:
    """The HTML for each `data-controls` element of the page."""
    fields = Fields(experiment.settings)
    lessons = {"": "Free play"} | {name: preset.title for name, preset in PRESETS.items()}
    slots = {
        "lesson": fields.menu("preset", lessons),
        "share": fields.unless_hidden("share", button("Share and save", {"do": "share"})),
        "question": _question(fields),
        "pace": [fields.menu("pace", _titled(PACES)), fields.menu("lr", _RATES)],
        "training": _training(fields, experiment),
        "data": _data(fields, experiment, has_given_rows),
        "network": _network(fields, experiment),
        "start": _start(fields, experiment),
        "pens": _pens(fields),
        "actions": [
            fields.unless_hidden(name, button(HIDEABLE[name], {"do": name}))
            for name in ("inside", "diagnose")
        ],
        "hiding": Fields(experiment.settings).chips("hide", HIDEABLE),
    }
    return {name: markup(t"{html}") for name, html in slots.items()}


def _question(fields: Fields) -> Html:
    if not (preset := PRESETS.get(name := fields.settings.preset)):
        return ""
    answer = t'<details data-key="{name}"><summary>Answer</summary>{preset.answer}</details>'
    return t"<p>{preset.question}</p>{fields.unless_hidden('answers', answer)}"


def _training(fields: Fields, experiment: Experiment) -> Html:
    if experiment.by_rows:
        return ""
    loss = experiment.task.loss.__name__
    return [
        fields.menu("optimizer", _titled(["sgd", "momentum", "adam"])),
        fields.menu("batch", [0, 1, 2, 5, 10, 20, 30, 50, 100]),
        fields.menu("l1", _PENALTIES),
        fields.menu("l2", _PENALTIES),
        fields.menu("weight_decay", _PENALTIES) if fields.settings.weight_decay else "",  # a remedy
        fields.menu("loss", _titled(LOSSES) | {"auto": _auto(fields.settings.loss, loss)}),
    ]


def _data(fields: Fields, experiment: Experiment, has_given_rows: bool) -> Html:
    settings, note = fields.settings, experiment.data.table.note
    source = SOURCES[settings.data]
    is_own = source.generate is None
    may_balance = answer_of(settings) == "class" and not experiment.by_rows
    tiles = [
        button(_tile(name), _choosing(name, settings), pressed=name == settings.data)
        for name in SOURCES
        if name != "given" or has_given_rows
    ]
    pairs = [
        fields.slider("noise", 0.6, 0.01, ".2f") if source.takes("noise") else "",
        fields.slider("held_out", 0.9, 0.05, ".0%") if may_hold_out(settings) else "",
        fields.menu("rows", [20, 50, 100, 200, 400, 1000]) if source.takes("n") else "",
        fields.menu("classes", range(2, 7))
        if source.takes("classes") or settings.data == "drawn"
        else "",
        fields.next_seed("data_seed") if source.takes("seed") else "",
        fields.switch("scale") if settings.scale or not has_features(settings) else "",
        fields.switch("balance") if may_balance and (is_own or settings.balance) else "",
    ]
    features = {name: feature.title for name, feature in FEATURES.items()}
    return [
        fields.group("data", t'<div class="tiles">{tiles}</div>'),
        _columns(fields) if settings.data == "table" else "",
        t'<p class="note">{note}</p>' if note else "",
        fields.chips("features", features) if has_features(settings) else "",
        t'<div class="pair" data-key="pair">{pairs}</div>' if markup(t"{pairs}") else "",
    ]


def _choosing(name: str, settings: Settings) -> object:
    """The tile for a CSV file goes back to the last one. From there, it asks for another."""
    if name == "table" and (settings.data == "table" or not settings.table):
        return {"do": "choose-file"}
    return change(data=name)


def _columns(fields: Fields) -> Html:
    columns = dict(enumerate(read_columns(fields.settings.table)))
    inputs = {
        str(at): column.name
        for at, column in columns.items()
        if column.holds_numbers and at != fields.settings.target
    }
    target = fields.menu("target", {str(at): column.name for at, column in columns.items()})
    answer = fields.menu("answer", _titled(["class", "number"]))
    return [t'<div class="pair">{target}{answer}</div>', fields.chips("columns", inputs)]


def _network(fields: Fields, experiment: Experiment) -> Html:
    hidden, output = fields.settings.hidden, experiment.task.output
    layers = [_units(layer, units) for layer, units in enumerate(hidden, 1)]
    fewer, more = hidden[:-1], (*hidden, min(hidden[-1:], default=4))[:MOST_LAYERS]
    depth = [
        button(label, change(hidden=",".join(map(str, sizes))), name=name)
        for label, sizes, name in [("−", fewer, "Remove a layer"), ("+", more, "Add a layer")]
    ]
    count = t'<div class="joined units">{depth[0]}<output>{len(hidden)}</output>{depth[1]}</div>'
    units = t"""<fieldset data-key="units">
        <legend>Units in each</legend><div class="chips">{layers}</div></fieldset>"""
    return [
        "" if experiment.by_rows and not hidden else fields.group("hidden", count),
        fields.unless_hidden("hidden", units) if hidden else "",
        fields.menu("activation", _titled(ACTIVATIONS)) if hidden else "",
        fields.menu("output", _titled(OUTPUTS) | {"auto": _auto(fields.settings.output, output)}),
    ]


def _auto(setting: str, in_use: str) -> str:
    return f"auto: {_TITLES.get(in_use, in_use)}" if setting == "auto" else "auto"


def _units(layer: int, units: int) -> Html:
    return t'''<div class="joined units">
        <button data-nudge="-1" aria-label="Remove a unit from layer {layer}">−</button>
        <input type="number" name="hidden" min="1" max="{MOST_UNITS}" value="{units}"
            aria-label="Units in layer {layer}">
        <button data-nudge="1" aria-label="Add a unit to layer {layer}">+</button></div>'''


def _start(fields: Fields, experiment: Experiment) -> Html:
    return [
        "" if experiment.by_rows else fields.buttons("shows", _titled(["weights", "gradients"])),
        fields.menu("init", {"auto": "random", "uniform": "−1 to 1", "zeros": "zeros"}),
        fields.next_seed("seed"),
        fields.switch("bias"),
    ]


def _pens(fields: Fields) -> Html:
    if fields.settings.data != "drawn":
        return ""
    colours = zip(range(fields.settings.classes), cycle(style.SERIES), strict=False)
    pens: dict[int | str, Html] = {
        label: t'<span class="swatch" style="background: {colour}"></span>{label}'
        for label, colour in colours
    }
    pens |= {"erase": "Erase", "pick": "Pick"}
    buttons = [t'<button data-pen="{pen}">{label}</button>' for pen, label in pens.items()]
    return [
        t'<div class="chips" role="group" aria-label="Pen">{buttons}</div>',
        button("Clear", change(points="")),
    ]


@cache
def _tile(name: str) -> Html:
    """A data set's name, under a small picture of it."""
    source = SOURCES[name]
    if source.generate is None:
        pencil, grid = "M6 30l2-8L24 6l6 6L14 28zM21 9l6 6", "M5 7h26v22H5zM5 14h26M5 21h26M15 7v22"
        outline = pencil if name == "drawn" else grid
        marks: Html = t'<path d="{outline}" fill="none" stroke="currentColor" stroke-width="1.5"/>'
    else:
        X, y = source.generate(n=90) if source.takes("n") else source.generate()
        margin, radius = (2, 1.4) if len(X) > 4 else (9, 4.5)
        places = margin + (36 - 2 * margin) * (X - X.min(axis=0)) / (X.max(axis=0) - X.min(axis=0))
        marks = [
            t'<circle cx="{x1:.0f}" cy="{36 - x2:.0f}" r="{radius}" fill="{style.SERIES[side]}"/>'
            for (x1, x2), side in zip(places.tolist(), (y > 0).tolist(), strict=True)
        ]
    return markup(t'<svg viewBox="0 0 36 36" aria-hidden="true">{marks}</svg>{source.title}')


def _titled(names: Iterable[str]) -> dict[str, str]:
    return {name: _TITLES.get(name, name) for name in names}
