"""The neuron level: one box for each neuron, and one edge for each weight."""

from collections.abc import Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import Constant
from micrograd_mlp.engine.ops import SIGMOID
from micrograd_mlp.graph.text import printable

from ..scene import Box, Line, Place, place_of
from .network_scene import NetworkScene
from .numerals import trouble_with
from .stages import Input, Stage, Unit


class NeuronLevel(NetworkScene):
    level = "neuron"

    def add_stage(self, stage: Stage) -> None:
        for source in (source for sources in stage.sources for source in sources):
            if isinstance(source, Input) and source not in self.boxes:
                self._add_input(source, stage)
        if stage.tag.depth > 1:
            is_last = stage.tag.number == stage.tag.depth
            hidden = "hidden layer" if stage.tag.depth == 2 else f"hidden layer {stage.tag.number}"
            self.scene.captions[stage] = "output layer" if is_last else hidden
        for unit in stage.units:
            self._add_unit(unit, stage)
            self._add_weights(unit, stage)

    def _add_input(self, entering: Input, stage: Stage) -> None:
        values, were = entering.values, entering.were
        computed = any(value.op is not None for value in values)
        name = self.name(values[0] if values else None, f"x{entering.number}")
        role = "operation" if computed else "input"
        box = self.scene.add_box(role, name, column=(stage, "inputs"))
        self.boxes[entering] = box
        if len(values) == 1:
            self.stacked(box, values[0], were[0], [z for unit in stage.units for z in unit.sums])
        elif values:
            box.lines = [Line(value=self.numbers.span(were, computed))]
            box.flag = self.numbers.flag(were, [])
            self.scene.places.update(dict.fromkeys(values, Place(box.handle)))
        self.connect(entering.fed_by, box, indirect=True)

    def _add_unit(self, unit: Unit, stage: Stage) -> None:
        activation, firings, sums = stage.activation, unit.firings, unit.sums
        name = self.name(firings[0].output if firings else None, unit.tag.name)
        role = "result" if self.is_result(unit) else "neuron"
        bends = activation.kind != "linear" and stage.is_activated
        function = f"{printable(activation.name)}(z)" if bends else "z"
        box = self.boxes[unit] = self.scene.add_box(role, name, function, column=stage)

        outputs = [f.output for f in firings if f.output is not None and f.output is not f.z]
        lines = []
        if unit.has_bias:
            lines.append(self._parameter_line("b", unit.parameters[-1], unit.were[-1], unit))
            self.scene.places[unit.parameters[-1]] = place_of(box, *lines)
        if sums:
            lines.append(self._line(box, "z", sums, [z.out for z in sums]))
        if outputs:
            lines.append(self._line(box, "a", outputs, [a.out for a in outputs]))
        elif sums and activation.kind == "sigmoid":  # bce went on from z, so no gradient came by
            lines.append(self._line(box, "a", [], [SIGMOID.forward(z.out) for z in sums]))
        box.lines = lines
        computed = [*sums, *outputs]
        box.flag = self.numbers.flag(
            [*unit.were, *(value.out for value in computed)],
            map(self.grad, [*unit.parameters, *computed]),
            trouble_with(activation.kind, unit.outputs),
        )

    def _line(self, box: Box, label: str, values: Sequence[Value], were: Sequence[float]) -> Line:
        if len(were) > 1:
            self.scene.places.update(dict.fromkeys(values, Place(box.handle)))
            return Line(label, self.numbers.span(were, computed=True))
        number = self.numbers.value(were[0], computed=True)
        if not values:
            return Line(label, number)
        line = Line(label, number, self.numbers.grad(self.grad(values[0])))
        self.scene.places[values[0]] = place_of(box, line)
        return line

    def _parameter_line(self, label: str, parameter: Value, was: float, unit: Unit) -> Line:
        number = self.numbers.value(was, computed=parameter.op is not None)
        grad = self.numbers.grad(self.grad(parameter, unit.sums))
        return Line(label, number, None if isinstance(parameter, Constant) else grad)

    def _add_weights(self, unit: Unit, stage: Stage) -> None:
        wires = []
        for weight, was, sources in zip(unit.parameters, unit.were, stage.sources, strict=False):
            edges = []
            is_asked = weight.op is not None and self.numbers.blank == "all"
            for source in sources:
                line = self._parameter_line(printable(weight.label or "w"), weight, was, unit)
                edge = self.scene.add_edge(
                    self.boxes[source], self.boxes[unit], line=line, weight=0.0 if is_asked else was
                )
                self.scene.places[weight] = place_of(edge, line)
                edges.append(edge.handle)
            wires.append(tuple(edges))
        self.scene.wires.update(dict.fromkeys(unit.sums, (*wires, *wires, ())))
