"""A scene as a `graphviz.Digraph`, for those who want to change it or lay it out themselves."""

import html
from typing import Any

import graphviz

from ...style import (
    ALARM,
    FONTS,
    GRADIENT,
    LOOKS,
    MUTED,
    NEGATIVE,
    PANEL,
    PAPER,
    POSITIVE,
    RULE,
    WIRE,
)
from ..layout.cards import NABLA, in_full
from ..scene import Box, Edge, Row, Scene


def to_dot(scene: Scene, direction: str) -> Any:
    font = {"fontname": FONTS[0]}
    notes = "<br/>".join(map(_text, filter(None, [scene.gradient_note, *scene.notes])))
    dot = graphviz.Digraph(
        graph_attr={"rankdir": direction, "bgcolor": PAPER, "fontcolor": MUTED, **font},
        node_attr={"shape": "box", **font},
        edge_attr={"color": WIRE, **font},
    )
    dot.attr(label=f"<{notes}>" if notes else "", nslimit="5", nslimit1="5")
    grouped = set()
    for number, group in enumerate(scene.groups):
        with dot.subgraph(name=f"cluster_{number}") as cluster:
            cluster.attr(label=group.label, style="rounded,filled", color=RULE, fillcolor=PANEL)
            for box in scene.members(group):
                _add_box(cluster, box)
                grouped.add(box)
    for box in scene.boxes:
        if box not in grouped:
            _add_box(dot, box)
    for edge in scene.edges:
        dot.edge(edge.source.handle, edge.target.handle, **_edge_attributes(edge))
    return dot


def _add_box(dot: Any, box: Box) -> None:
    look = LOOKS[box.role]
    is_dark = look.ink == PAPER
    rows = [f"<b>{_text(box.title)}</b>", *map(_row, box.rows)]
    if box.flag:
        rows.append(f'<font color="{ALARM}">{box.flag}</font>')
    style = ["filled", *["rounded"] * (look.radius > 2), *["dashed"] * bool(look.dash)]
    dot.node(
        box.handle,
        label=f"<{'<br/>'.join(rows)}>",
        tooltip=_tooltip("; ".join([box.title, *map(in_full, box.rows)])),
        style=",".join(style),
        color=look.stroke,
        fillcolor=PAPER if is_dark else look.fill,
        penwidth="3" if is_dark else "1",
    )


def _edge_attributes(edge: Edge) -> dict[str, str]:
    if edge.row is None or edge.weight is None:
        return {"style": "dotted"} if edge.indirect else {}
    sign = {"color": NEGATIVE, "style": "dashed"} if edge.weight < 0 else {"color": POSITIVE}
    return {"label": f"<{_row(edge.row)}>", "tooltip": _tooltip(in_full(edge.row)), **sign}


def _row(row: Row) -> str:
    value = _text(" ".join(filter(None, [row.label, row.value and row.value.text])))
    grad = f'<font color="{GRADIENT}">{NABLA}{row.grad.text}</font>' if row.grad else ""
    return " ".join(filter(None, [value, grad]))


def _text(text: str) -> str:
    return html.escape(graphviz.escape(text)) or " "


def _tooltip(text: str) -> str:
    """Graphviz reads the escapes in a tooltip twice."""
    return str(graphviz.escape(graphviz.escape(html.escape(text))))
