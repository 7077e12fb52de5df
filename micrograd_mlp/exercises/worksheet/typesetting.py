"""Sentences, matrices and the debugger's steps, as HTML."""

import re
from collections.abc import Iterable

from ...debug import Debugger, Step
from ...graph.markup import Markup, markup
from ...graph.text import number
from ...tables import Array


def paragraph(text: str) -> Markup:
    unbroken = re.sub(" ([-+=>≥/]) ", "\u00a0\\1\u00a0", text)  # keep a formula on one line
    return markup(t"<p>{unbroken}</p>")


def lines(texts: Iterable[str]) -> Markup:
    return markup(t"<pre>{'\n'.join(texts)}</pre>")


def matrices(**named: Array) -> Markup:
    """A vector stands as a column. The styles are inline, as Moodle has no style sheet of ours."""
    brackets = (
        "display:inline-table;vertical-align:middle;margin-right:2em;"
        "border:solid;border-width:0 2px;border-radius:6px"
    )

    def table(matrix: Array) -> Markup:
        rows = [
            [t'<td style="padding:0 .5em;text-align:right">{number(x)}</td>' for x in row]
            for row in matrix.reshape(len(matrix), -1).tolist()
        ]
        return markup(t'<table style="{brackets}">{[t"<tr>{row}</tr>" for row in rows]}</table>')

    parts = [t"{name} = {table(matrix)}" for name, matrix in named.items()]
    return markup(t'<div class="matrices">{parts}</div>')


def forward_pass(debugger: Debugger) -> Markup:
    return _forward(debugger.steps)


def working(steps: list[Step]) -> Markup:
    """The forward steps as lines, and the backward ones as a table."""
    parts = [step.working for step in steps if step.phase == "backward"]
    rows = [
        t"<tr><td>{part['local']}</td><td>{part['contribution']}</td><th>{part['total']}</th></tr>"
        for part in parts
    ]
    head = t"<thead><tr><td>local derivative</td><td>chain rule</td><td>gradient</td></tr></thead>"
    return markup(t'{_forward(steps)}<table class="working">{head}{rows}</table>')


def _forward(steps: Iterable[Step]) -> Markup:
    return lines(str(step) for step in steps if step.phase == "forward")
