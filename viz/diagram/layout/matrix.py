"""The matrix view: a scene of the neuron level, laid out layer by layer as W x + b = z.

A row of W is a neuron, and x stands above the columns, so that one can check each z by eye.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ...style import GRADIENT, LOOKS, MUTED, NEGATIVE, PAPER, POSITIVE, Canvas, tint
from ..marks import Layout, Rect, Run, Text, width_of
from ..scene import Box, Caption, Edge, Row, Scene
from .cards import grad_runs, value_runs
from .grids import LIFT, PAD, Cell, Grid, GridWriter, column_width

DARKEST_TINT = 0.3
_GAP, _INDENT, _BETWEEN_LAYERS = 10, 20, 16

type Vector = dict[Box, Row]  # by neuron


def lay_out_matrices(scene: Scene, canvas: Canvas, compact: bool = False) -> Layout:
    """`compact` gives each number only the room that it needs, and leaves out what z does not."""
    writer = _MatrixView(scene, canvas, compact).writer
    scene = replace(scene, level="matrix", notes=[*scene.notes, *_notes(scene, compact)])
    return Layout(scene, "LR", writer.width, writer.y - _BETWEEN_LAYERS, writer.parts())


def _notes(scene: Scene, compact: bool) -> Iterator[str]:
    if scene.gradient_note:
        yield "Back through a layer: δ = ∇a ⊙ f′(z),  ∇W = δ xᵀ,  ∇b = δ,  ∇x = Wᵀδ."
    if scene.gradient_note and compact:
        yield 'Some gradients are left out to fit a slide: level="matrix" has them.'
    for edge in scene.edges:
        if edge.row and edge.row.is_named:
            yield f"{edge.row.label} is the weight from {edge.source.name} to {edge.target.name}."
    for box in scene.boxes:
        yield from (f"{row.label} is the bias of {box.name}." for row in box.rows if row.is_named)


class _MatrixView:
    def __init__(self, scene: Scene, canvas: Canvas, compact: bool) -> None:
        self.writer, self.canvas, self.compact = GridWriter(canvas.row_height), canvas, compact
        self.weights: dict[Box, list[Edge]] = defaultdict(list)
        for edge in scene.edges:
            if edge.row:
                self.weights[edge.target].append(edge)
        sizes = (abs(edge.weight or 0) for edge in scene.edges)
        self._largest = max(filter(math.isfinite, sizes), default=0) or 1.0

        columns = scene.columns()
        for column, caption in scene.captions.items():
            self._layer(caption, columns[column])
        for box in scene.boxes:
            if box.column is None:
                self._result(box)

    def _layer(self, caption: Caption, units: list[Box]) -> None:
        """A title, the inputs' names, the inputs, and then a line for each neuron."""
        writer, line = self.writer, self.canvas.row_height
        b, z, a = ({u: r for u in units for r in u.rows if r.symbol == s} for s in "bza")
        W = list(zip(*(self.weights[unit] for unit in units), strict=True))  # column by column
        formulas = "z = W x + b" if b else "z = W x"
        formulas += f",   a = {caption.detail}" if caption.detail != "z" else ""
        writer.x = 0
        writer.text([Run(caption.name, bold=True), Run(f"    {formulas}", MUTED)])
        writer.y += (3 if z else 2) * line + 3
        self._weights(W, has_inputs=bool(z))
        self._vectors(units, b, z, a, "probability" if caption.detail == "softmax(z)" else "a")

        grids: dict[str, Grid] = {"∇a": _gradients(units, a), "δ = ∇z": _gradients(units, z)}
        if not self.compact:
            grids["∇W"] = [[_gradient(edge, edge.row) for edge in edges] for edges in W]
            grids["∇b"] = _gradients(units, b)
        self._backward(
            {n: g for n, g in grids.items() if any(c.runs for c in chain(*g))}, len(units)
        )
        writer.y += len(units) * line + _BETWEEN_LAYERS

    def _weights(self, W: list[tuple[Edge, ...]], has_inputs: bool) -> None:
        writer, line = self.writer, self.canvas.row_height
        if has_inputs:
            writer.marks[None].append(Text(3, writer.y - LIFT - line / 2, [Run("x", bold=True)]))
        writer.x = 0
        writer.text([Run("W", bold=True)], lines=len(W[0]))
        writer.x = _INDENT
        columns = []
        for edges in W:
            source = edges[0].source
            above = [_words(None, source.name), *([self._input(source)] if has_inputs else [])]
            columns.append([*above, *map(self._weight, edges)])
        writer.grid(columns, above=1 + has_inputs)

    def _vectors(self, units: list[Box], b: Vector, z: Vector, a: Vector, a_is: str) -> None:
        """b, z, a and the neurons' names, which together make up each neuron's box."""
        writer, line, left = self.writer, self.canvas.row_height, self.writer.x + _GAP
        signs = ("x  +" if z else " ", "=" if b else "x  =", "→")
        for sign, heading, vector in zip(signs, ("b", "z", a_is), (b, z, a), strict=True):
            if vector:
                writer.text([Run(sign)], lines=len(units), pad=PAD + 2)
                title = Run(heading, bold=True)
                cells = [self._value(u, vector.get(u), width_of([title])) for u in units]
                writer.grid([cells], title)
        writer.x += 2
        names = [_words(u, f"{u.name} {u.detail}".strip()) for u in units]
        if self.compact and writer.x + column_width(names) > self.canvas.graph_width:
            names = [_words(u, u.name) for u in units]
        writer.column(names, anchor="start")
        for index, unit in enumerate(units):
            outline = Rect(left, writer.y + index * line, writer.x - left, line, 3)
            writer.marks[unit].insert(0, outline)

    def _backward(self, grids: dict[str, Grid], units: int) -> None:
        """Beside the layer if there is room. Otherwise below it, or if compact, as many as fit."""
        writer = self.writer
        writer.x += _GAP
        widths = {name: _GAP + sum(map(column_width, grid)) for name, grid in grids.items()}
        while grids and writer.x + sum(widths[name] for name in grids) > self.canvas.graph_width:
            if not self.compact:
                writer.x = _INDENT - _GAP
                writer.y += (units + 1) * writer.line_height + 6
                break
            del grids[next(iter(grids))]
        for name, grid in grids.items():
            writer.x += _GAP
            writer.grid(grid, Run(name, GRADIENT, bold=True))

    def _result(self, box: Box) -> None:
        """The result's title on its colour, and then its rows side by side."""
        writer, look, line = self.writer, LOOKS[box.role], self.canvas.row_height + 6
        title = [Run(box.name, look.ink, bold=True), Run(box.title[len(box.name) :], look.ink)]
        writer.x, writer.y = 0, (top := writer.y - 4)
        writer.move(width_of(title) + 2 * _GAP)
        marks = writer.marks[box]
        marks += [Rect(0, top, writer.x, line, 6, look.fill), Text(_GAP, top + line / 2, title)]
        for row in box.rows:
            label = [Run(f"{row.label}  ", MUTED)] if row.label else []
            room = width_of([*label, *grad_runs(row.grad)[:1]])
            room += sum(number.room for number in (row.value, row.grad) if number)
            if writer.x + _GAP + room > self.canvas.graph_width:
                writer.x, writer.y = 0, writer.y + line
            runs = [*label, *value_runs(row.value), *grad_runs(row.grad)]
            marks.append(Text(writer.x + _GAP, writer.y + line / 2, runs))
            writer.move(_GAP + room)
        marks.insert(0, Rect(0, top, writer.width, writer.y + line - top, 6))  # its outline
        writer.y += line + _BETWEEN_LAYERS

    def _value(self, owner: Box | Edge, row: Row | None, least: float = 0) -> Cell:
        if row is None or row.value is None:
            return _words(owner, "0")  # a bias that this neuron lacks
        runs = value_runs(row.value)
        return Cell(
            owner, runs, max(least, width_of(runs) + PAD if self.compact else row.value.room)
        )

    def _weight(self, edge: Edge) -> Cell:
        weight, fill = edge.weight, PAPER
        if weight and math.isfinite(weight):
            share = DARKEST_TINT * abs(weight) / self._largest
            fill = tint(POSITIVE if weight > 0 else NEGATIVE, share)
        return self._value(edge, edge.row)._replace(fill=fill)

    def _input(self, source: Box) -> Cell:
        """An input's own cell, or a copy of the number that a neuron or an earlier cell shows."""
        row = [row for row in source.rows if row.value][-1]
        cell = self._value(source, row)._replace(fill=LOOKS["operation"].fill)
        if source not in self.writer.marks:
            return cell
        runs = [run._replace(classes=f"{run.classes}-copy") for run in cell.runs]
        return cell._replace(owner=replace(source, handle=f"{source.handle}-copy"), runs=runs)


def _words(owner: Box | Edge | None, text: str) -> Cell:
    runs = [Run(text, MUTED)]
    return Cell(owner, runs, width_of(runs) + PAD)


def _gradient(owner: Edge | None, row: Row | None) -> Cell:
    grad = row.grad if row else None
    return Cell(owner, grad_runs(grad)[1:], grad.room if grad else 0)


def _gradients(units: list[Box], vector: Vector) -> Grid:
    return [[_gradient(None, vector.get(unit)) for unit in units]]
