"""The matrix view: a scene of the neuron level, laid out layer by layer as W x + b = z.

A row of W is a neuron, and x stands above the columns, so that one can check each z by eye.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from ...style import GRADIENT, INK, LOOKS, MUTED, NEGATIVE, PAPER, POSITIVE, Canvas, tint
from ..marks import Layout, Mark, Part, Path, Rect, Run, Text, width_of
from ..scene import Box, Caption, Edge, Number, Row, Scene
from .cards import grad_runs, part_of, value_runs

_PAD, _GAP, _SIGN, _BETWEEN_LAYERS = 4, 10, 20, 18
_DARKEST_TINT = 0.3
_WITHOUT_WEIGHT_GRADIENTS = '∇W and ∇b are left out to fit a slide: level="matrix" has them.'


class _Cell(NamedTuple):
    owner: Box | Edge | None
    runs: Sequence[Run]
    width: float
    fill: str = "none"


def lay_out_grids(scene: Scene, canvas: Canvas, compact: bool = False) -> Layout:
    """`compact` gives each number only the room that it needs, and leaves out ∇W and ∇b."""
    grids = _Grids(scene, canvas, compact)
    notes = [_WITHOUT_WEIGHT_GRADIENTS] if compact and scene.gradient_note else []
    rows = [(e.target, e.source.name, e.row) for e in scene.edges if e.row]
    rows += [(box, "", row) for box in scene.boxes for row in box.rows if row.symbol == "b"]
    notes += [
        f"{row.label} is the {f'weight from {source} to' if source else 'bias of'} {unit.name}."
        for unit, source, row in rows
        if row.is_named
    ]
    scene = replace(scene, level="matrix", notes=[*scene.notes, *notes])
    return Layout(scene, "LR", grids.width, grids.y, grids.parts())


class _Grids:
    """Writes from left to right at `x`, and from the top down at `y`."""

    def __init__(self, scene: Scene, canvas: Canvas, compact: bool) -> None:
        self.scene, self.canvas, self.compact = scene, canvas, compact
        self.marks: dict[Box | Edge, list[Mark]] = defaultdict(list)
        self.unowned: list[Mark] = []
        self.x = self.y = self.width = 0.0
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
        self.y -= _BETWEEN_LAYERS

    def parts(self) -> Iterator[Part]:
        yield from (part_of(owner, marks) for owner, marks in self.marks.items())
        yield Part("grids", self.unowned)

    def _layer(self, caption: Caption, units: list[Box]) -> None:
        """A title, the inputs' names, the inputs, and then a line for each neuron."""
        line = self.canvas.row_height
        b, z, a = ({u: r for u in units for r in u.rows if r.symbol == s} for s in "bza")
        formulas = f"z = W x{' + b' * bool(b)}" + f",   a = {caption.detail}" * (
            caption.detail != "z"
        )
        self.x = 0
        self._write([Run(caption.name, bold=True), Run(f"    {formulas}", MUTED)], self.y)
        self.y += (3 if z else 2) * line + 3
        self._weights(units, has_inputs=bool(z))
        left = self.x
        for unit in units:  # its outline comes first, and gets its width below
            self.marks[unit].append(Rect(0, 0, 0, 0))
        for sign, symbol, rows in (("x  +" * bool(z), "b", b), ("=", "z", z), ("→", "a", a)):
            if rows:
                self._sign(sign, len(units))
                cells = [self._value(unit, rows.get(unit)) for unit in units]
                is_probability = symbol == "a" and caption.detail == "softmax(z)"
                self._grid(Run("probability" if is_probability else symbol, bold=True), [cells])
        self.x += 2
        self._column(
            [_words(unit, f"{unit.name} {unit.detail}".strip()) for unit in units], self.y, "start"
        )
        for index, unit in enumerate(units):
            self.marks[unit][0] = Rect(
                left + _SIGN, self.y + index * line, self.x - left - _SIGN, line, 3
            )
        self._gradients(units, b, z, a)
        self.y += len(units) * line + _BETWEEN_LAYERS

    def _weights(self, units: list[Box], has_inputs: bool) -> None:
        line, left = self.canvas.row_height, _SIGN
        self._write([Run("W", bold=True)], self.y + (len(units) - 1) * line / 2, at=0)
        if has_inputs:
            self._write([Run("x", bold=True)], self.y - line - 2, at=3)
        self.x = left
        for edges in zip(*(self.weights[unit] for unit in units), strict=True):
            source = edges[0].source
            cells = [self._value(e, e.row)._replace(fill=self._tint(e)) for e in edges]
            above = [_words(None, source.name), *([self._input(source)] if has_inputs else [])]
            width, start = max(cell.width for cell in (*cells, *above)), self.x
            self._column(above, self.y - len(above) * line - 2, width=width)
            self.x = start
            self._column(cells, self.y, width=width)
        self._brackets(left, len(units))

    def _input(self, source: Box) -> _Cell:
        """An input's own cell, or a copy of the number that a neuron or an earlier cell shows."""
        row = [row for row in source.rows if row.value][-1]
        cell = self._value(source, row)._replace(fill=LOOKS["operation"].fill)
        if source not in self.marks:
            return cell
        runs = [run._replace(classes=f"{run.classes}-copy") for run in cell.runs]
        return cell._replace(owner=replace(source, handle=f"{source.handle}-copy"), runs=runs)

    def _gradients(self, units: list[Box], *vectors: dict[Box, Row]) -> None:
        """Beside the layer if the page is wide enough, and otherwise below it."""
        b, z, a = ([[_gradient(None, rows.get(u)) for u in units]] for rows in vectors)
        by_input = zip(*(self.weights[unit] for unit in units), strict=True)
        W = [[_gradient(edge, edge.row) for edge in edges] for edges in by_input]
        grids = {"∇a": a, "δ = ∇z": z} | ({} if self.compact else {"∇W": W, "∇b": b})
        grids = {name: grid for name, grid in grids.items() if any(c.runs for c in chain(*grid))}
        width = sum(_GAP + sum(max(c.width for c in cs) for cs in g) for g in grids.values())
        if grids and self.x + _GAP + width > self.canvas.graph_width and not self.compact:
            self.x, self.y = (
                _SIGN - 2 * _GAP,
                self.y + (len(units) + 1) * self.canvas.row_height + 6,
            )
        self.x += _GAP
        for name, grid in grids.items():
            self.x += _GAP
            self._grid(Run(name, GRADIENT, bold=True), grid)

    def _result(self, box: Box) -> None:
        """The result's title on its colour, and then its rows side by side."""
        look, line, top = LOOKS[box.role], self.canvas.row_height + 6, self.y - 4
        title = [Run(box.name, look.ink, bold=True), Run(box.title[len(box.name) :], look.ink)]
        self.x, self.y = width_of(title) + 2 * _GAP, top
        marks = self.marks[box]
        marks += [Rect(0, top, self.x, line, 6, look.fill), Text(_GAP, top + line / 2, title)]
        for row in box.rows:
            label = [Run(f"{row.label}  ", MUTED)] if row.label else []
            nabla = grad_runs(row.grad)[:1]
            room = width_of([*label, *nabla]) + sum(n.room for n in (row.value, row.grad) if n)
            if self.x + _GAP + room > self.canvas.graph_width:
                self.x, self.y = 0, self.y + line
            runs = [*label, *value_runs(row.value), *grad_runs(row.grad)]
            marks.append(Text(self.x + _GAP, self.y + line / 2, runs))
            self._move(_GAP + room)
        self.y += line
        marks.insert(0, Rect(0, top, self.width, self.y - top, 6))  # its outline
        self.y += _BETWEEN_LAYERS

    def _value(self, owner: Box | Edge, row: Row | None) -> _Cell:
        if row is None or row.value is None:
            return _words(owner, "0")
        runs = value_runs(row.value)
        return _Cell(owner, runs, width_of(runs) + 2 * _PAD if self.compact else _room(row.value))

    def _tint(self, edge: Edge) -> str:
        if not edge.weight or not math.isfinite(edge.weight):
            return PAPER
        colour = POSITIVE if edge.weight > 0 else NEGATIVE
        return tint(colour, _DARKEST_TINT * abs(edge.weight) / self._largest)

    def _grid(self, heading: Run, columns: list[list[_Cell]]) -> None:
        left = self.x
        for cells in columns:
            self._column(cells, self.y, width=width_of([heading]) / len(columns))
        middle = self.y - self.canvas.row_height / 2 - 2
        self.unowned.append(Text((left + self.x) / 2, middle, [heading], "middle"))
        self._brackets(left, len(columns[0]))

    def _column(
        self, cells: list[_Cell], top: float, anchor: str = "end", width: float = 0
    ) -> None:
        line, width = self.canvas.row_height, max(width, *(cell.width for cell in cells))
        x = self.x + (width - _PAD if anchor == "end" else _PAD)
        for index, cell in enumerate(cells):
            marks = self.unowned if cell.owner is None else self.marks[cell.owner]
            if cell.fill != "none":
                marks.append(Rect(self.x, top + index * line, width, line, 0, cell.fill))
            if cell.runs:
                marks.append(Text(x, top + (index + 0.5) * line, cell.runs, anchor))
        self._move(width)

    def _brackets(self, left: float, rows: int) -> None:
        top, bottom = self.y, self.y + rows * self.canvas.row_height
        for x, tip in ((left, left + 4), (self.x, self.x - 4)):
            corners = [((x, top),), ((x, bottom),), ((tip, bottom),)]
            self.unowned.append(Path((tip, top), corners, stroke=INK, thickness=1.1))

    def _sign(self, sign: str, rows: int) -> None:
        runs, middle = [Run(sign)], self.y + rows * self.canvas.row_height / 2
        room = width_of(runs) + 2 * _PAD + 4
        self.unowned += [Text(self.x + room / 2, middle, runs, "middle")] if sign else []
        self._move(room)

    def _write(self, runs: list[Run], top: float, at: float = 0) -> None:
        self.unowned.append(Text(at, top + self.canvas.row_height / 2, runs))
        self.width = max(self.width, at + width_of(runs))

    def _move(self, distance: float) -> None:
        self.x += distance
        self.width = max(self.width, self.x)


def _words(owner: Box | Edge | None, text: str) -> _Cell:
    runs = [Run(text, MUTED)]
    return _Cell(owner, runs, width_of(runs) + 2 * _PAD)


def _gradient(owner: Edge | None, row: Row | None) -> _Cell:
    grad = row.grad if row else None
    return _Cell(owner, grad_runs(grad)[1:], _room(grad) if grad else 0)


def _room(number: Number) -> float:
    return number.room + _PAD + 1
