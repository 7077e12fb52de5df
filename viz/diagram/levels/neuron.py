"""The neuron level: one box for each neuron, and one edge for each weight."""

from collections.abc import Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import Constant
from micrograd_mlp.graph.network import Input, LayerInGraph, Unit, class_name
from micrograd_mlp.graph.text import printable
from micrograd_mlp.nn.parameter import Parameter, own_label

from ..scene import Box, Caption, Place, Row, place_of
from .network_scene import NetworkScene, layer_name
from .numerals import trouble_with


class NeuronLevel(NetworkScene):
    level = "neuron"

    def add_layer(self, layer: LayerInGraph) -> None:
        for source in (source for sources in layer.sources for source in sources):
            if isinstance(source, Input) and source not in self.boxes:
                self._add_input(source, layer)
        activation = layer.tag.activation
        alpha = "" if activation.alpha is None else f", {self.numbers.text(activation.alpha)}"
        bends = activation.kind != "linear" and layer.is_activated
        function = f"{printable(activation.name)}(z{alpha})" if bends else "z"
        self.scene.captions[layer] = Caption(layer_name(layer.tag), function)
        for unit in layer.units:
            self._add_unit(unit, layer, function)
            self._add_weights(unit, layer)

    def _add_input(self, entering: Input, layer: LayerInGraph) -> None:
        values, were = entering.values, entering.were
        computed = any(value.op is not None for value in values)
        name = self.name(values[0] if values else None, entering.name)
        role = "operation" if computed else "input"
        box = self.boxes[entering] = self.scene.add_box(role, name, column=(layer, "inputs"))
        if self._is_a_range(values):
            box.rows = [Row(value=self.numbers.span(were, computed))]
            box.flag = self.numbers.flag(were, [])
            self.scene.places.update(dict.fromkeys(values, Place(box.handle)))
        elif values:
            self.stacked(box, values[0], were[0], [z for unit in layer.units for z in unit.sums])
            self.scene.places.update(dict.fromkeys(values, self.scene.places[values[0]]))
        if computed:
            self.scene.omits = f"how {name} is computed"
        self.connect(entering.fed_by, box, indirect=True)

    def _add_unit(self, unit: Unit, layer: LayerInGraph, function: str) -> None:
        firings, sums = unit.firings, unit.sums
        name = self.name(firings[0].output if firings else None, unit.name)
        role = "result" if self.is_result(unit) else "neuron"
        box = self.boxes[unit] = self.scene.add_box(role, name, function, column=layer)
        is_softmax = layer.tag.activation.kind == "softmax"
        box.detail = class_name(unit.tag) or (f"class {unit.tag.number - 1}" if is_softmax else "")
        if unit.has_bias:
            bias = self._parameter_row(unit, -1, "b", "b")
            box.rows.append(bias)
            self.scene.places[unit.parameters[-1]] = place_of(box, bias)
        outputs = [f.activated for f in firings if f.activated not in (None, f.z)]
        in_graph = [f.output for f in firings if f.output is not None]
        if sums:
            box.rows.append(self._row(box, "z", sums, has_gradient=True))
        if outputs:  # where a loss went on from z, no gradient came by
            box.rows.append(self._row(box, "a", outputs, has_gradient=bool(in_graph)))
        box.flag = self.numbers.flag(
            [*unit.were, *(value.out for value in (*sums, *outputs))],
            map(self.grad, [*unit.parameters, *sums, *in_graph]),
            trouble_with(layer.tag.activation.kind, [z.out for z in sums] if outputs else []),
        )

    def _is_a_range(self, values: Sequence[Value]) -> bool:
        return len(values) > 1 and self.graph is not None and self.graph.shows_ranges

    def _row(self, box: Box, symbol: str, values: Sequence[Value], has_gradient: bool) -> Row:
        if self._is_a_range(values):
            self.scene.places.update(dict.fromkeys(values, Place(box.handle)))
            return Row(symbol, self.numbers.span([v.out for v in values], computed=True))
        grad = self.numbers.grad(self.grad(values[0])) if has_gradient else None
        row = Row(symbol, self.numbers.value(values[0].out, computed=True), grad, symbol)
        self.scene.places.update(dict.fromkeys(values, place_of(box, row)))
        return row

    def _parameter_row(self, unit: Unit, index: int, part: str, usual: str) -> Row:
        """`part` is `w2` or `b`, and `usual` its label unless it has a name from elsewhere."""
        parameter = unit.parameters[index]
        name = own_label(parameter) or self.names.get(parameter, "")
        if isinstance(parameter, Parameter):  # one that is shared keeps the name of its first place
            name = name or self.first_places.setdefault(parameter, unit.tag.name_of(part))
        is_named = name not in ("", unit.tag.name_of(part))
        if parameter.op is not None:
            self.scene.omits = f"how {unit.tag.name_of(part)} is computed"
        number = self.numbers.value(unit.were[index], computed=parameter.op is not None)
        grad = self.numbers.grad(self.grad(parameter, unit.sums))
        grad = None if isinstance(parameter, Constant) else grad
        return Row(printable(name) if is_named else usual, number, grad, part, is_named)

    def _add_weights(self, unit: Unit, layer: LayerInGraph) -> None:
        wires = []
        for index, sources in enumerate(layer.sources):
            weight, part, edges = unit.parameters[index], f"w{index + 1}", []
            is_asked = weight.op is not None and self.numbers.blank == "all"
            for source in sources:
                row = self._parameter_row(unit, index, part, unit.tag.name_of(part))
                size = 0.0 if is_asked else unit.were[index]
                edge = self.scene.add_edge(self.boxes[source], self.boxes[unit], row, size)
                self.scene.places[weight] = place_of(edge, row)
                edges.append(edge.handle)
            wires.append(tuple(edges))
        self.scene.wires.update(dict.fromkeys(unit.sums, (*wires, *wires, ())))
