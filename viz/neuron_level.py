"""The neuron level: one box for each neuron, and one edge for each weight."""

from __future__ import annotations

from collections.abc import Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.ops import SIGMOID
from micrograd_mlp.nn.module import made_unique
from micrograd_mlp.reading.text import printable

from .network_scene import NetworkScene
from .numerals import trouble_with
from .scene import Box, Line, Place, Scene, place_of
from .stages import Input, Stage, Unit


class NeuronLevel(NetworkScene):
    level = "neuron"

    def build(self) -> Scene:
        scene = super().build()
        for box, name in zip(
            scene.boxes, made_unique(box.name for box in scene.boxes), strict=True
        ):
            box.name = name
        return scene

    def add_stage(self, stage: Stage) -> None:
        for source in (source for sources in stage.sources for source in sources):
            if isinstance(source, Input) and source not in self.boxes:
                self._add_input(source, column=(stage, "inputs"))
        if stage.tag.depth > 1:
            is_last = stage.tag.number == stage.tag.depth
            hidden = "hidden layer" if stage.tag.depth == 2 else f"hidden layer {stage.tag.number}"
            self.scene.captions[stage] = "output layer" if is_last else hidden
        for unit in stage.units:
            self._add_unit(unit, stage)
            self._add_weights(unit, stage)

    def _add_input(self, entering: Input, column: tuple[Stage, str]) -> None:
        values, were = entering.values, entering.were
        computed = any(value.op is not None for value in values)
        name = self.name(values[0] if values else None, f"x{entering.number}")
        box = self.scene.add_box("operation" if computed else "input", name, column=column)
        self.boxes[entering] = box
        if len(values) == 1:
            self.stacked(box, values[0], were[0])
        elif values:
            box.lines = [Line(value=self.numbers.span(were, computed))]
            box.flag = self.numbers.flag(were, [])
            self.scene.places.update(dict.fromkeys(values, Place(box.handle)))
        self.connect(entering.fed_by, box, indirect=True)

    def _add_unit(self, unit: Unit, stage: Stage) -> None:
        activation, firings = stage.tag.activation, unit.firings
        name = self.name(firings[0].output if firings else None, unit.tag.name)
        role = "result" if self.is_result(unit) else "neuron"
        function = "z" if activation.kind == "linear" else f"{printable(activation.name)}(z)"
        box = self.boxes[unit] = self.scene.add_box(role, name, function, column=stage)

        sums = [firing.z for firing in firings]
        outputs = [f.output for f in firings if f.output is not None and f.output is not f.z]
        lines = (
            [self._line(box, "b", unit.parameters[-1:], unit.were[-1:])] if unit.has_bias else []
        )
        if sums:
            lines.append(self._line(box, "z", sums, [z._out for z in sums]))
        if outputs:
            lines.append(self._line(box, "a", outputs, [a._out for a in outputs]))
        elif sums and activation.kind == "sigmoid":  # bce went on from z, so no gradient came by
            lines.append(self._line(box, "a", [], [SIGMOID.forward(z._out) for z in sums]))
        box.lines = lines
        computed = [*sums, *outputs]
        box.flag = self.numbers.flag(
            [*unit.were, *(value._out for value in computed)],
            map(self.grad, [*unit.parameters, *computed]),
            trouble_with(activation.kind, unit.outputs),
        )

    def _line(self, box: Box, label: str, values: Sequence[Value], were: Sequence[float]) -> Line:
        if len(were) > 1:
            self.scene.places.update(dict.fromkeys(values, Place(box.handle)))
            return Line(label, self.numbers.span(were, computed=True))
        number = self.numbers.value(were[0], computed=label != "b")
        if not values:
            return Line(label, number)
        line = Line(label, number, self.numbers.grad(self.grad(values[0])))
        self.scene.places[values[0]] = place_of(box, line)
        return line

    def _add_weights(self, unit: Unit, stage: Stage) -> None:
        wires = []
        for weight, was, sources in zip(unit.parameters, unit.were, stage.sources, strict=False):
            edges = []
            for source in sources:
                grad = self.numbers.grad(self.grad(weight))
                line = Line(printable(weight.label or "w"), self.numbers.value(was), grad)
                edge = self.scene.add_edge(
                    self.boxes[source], self.boxes[unit], line=line, weight=was
                )
                self.scene.places[weight] = place_of(edge, line)
                edges.append(edge.handle)
            wires.append(tuple(edges))
        self.scene.wires.update(dict.fromkeys((f.z for f in unit.firings), (*wires, *wires, ())))
