"""What the neuron and the layer level share: the results behind the network, and the notes."""

import math
from collections.abc import Mapping, Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import softmax_parts
from micrograd_mlp.engine.ops import ADD
from micrograd_mlp.graph.formulas import Formula, atom, formula
from micrograd_mlp.graph.loss import LossInGraph, loss_in
from micrograd_mlp.graph.network import (
    Input,
    LayerInGraph,
    NetworkInGraph,
    Unit,
    refuse_two_numbers,
)
from micrograd_mlp.graph.text import MINUS, printable
from micrograd_mlp.losses import loss_of
from micrograd_mlp.nn.module import made_unique
from micrograd_mlp.nn.tags import LayerTag, sum_behind

from ..scene import Box, Place, Row, Scene, place_of
from .graph import CHANGED_SINCE, Graph
from .loss_rows import add_loss_rows
from .numerals import Numbers

_LONGEST_FORMULA = 5  # operations


def layer_name(tag: LayerTag) -> str:
    if tag.number == tag.depth:
        return "output layer"
    return "hidden layer" if tag.depth == 2 else f"hidden layer {tag.number}"


class NetworkScene:
    """Builds the scene of a network, which is within `graph`, or by itself if that is None."""

    level = ""

    def __init__(
        self,
        network: NetworkInGraph,
        graph: Graph | None,
        numbers: Numbers,
        names: Mapping[Value, str],
    ) -> None:
        self.network, self.graph, self.numbers = network, graph, numbers
        self.names = graph.variables if graph else names
        self.first_places: dict[Value, str] = {}
        self.scene = Scene(self.level)
        self.boxes: dict[Unit | Input, Box] = {}
        self._holds_gradients = network.has_gradients
        self.results = set(graph.results if graph else ())

    def build(self) -> Scene:
        for layer in self.network.layers:
            self.add_layer(layer)
        boxes = self.scene.boxes  # two networks may each have an `h1`, and formulas name them
        for box, name in zip(boxes, made_unique(box.name for box in boxes), strict=True):
            box.name = name
        for result, units in self.network.results.items():
            self._add_result(result, units)
        self._add_notes()
        if not self.numbers.grads:
            self.scene.gradient_note = ""
        return self.scene

    def add_layer(self, layer: LayerInGraph) -> None:
        raise NotImplementedError

    def grad(self, value: Value, users: Sequence[Value] = ()) -> float | None:
        if self.graph is None:
            return value.grad if self._holds_gradients and value.reached else None
        return self.graph.grad(value, users)

    def name(self, value: Value | None, otherwise: str) -> str:
        """A Value's own name, unless its box stands for many samples."""
        if self.graph is None or value is None or self.network.samples > 1:
            return otherwise
        return self.graph.name(value, otherwise)

    def is_result(self, unit: Unit) -> bool:
        if self.graph is None:
            return unit.depth == len(self.network.layers) - 1
        return any(f.z in self.results or f.output in self.results for f in unit.firings)

    def connect(self, sources: Sequence[Unit | Input], target: Box, indirect: bool) -> None:
        """One edge from each box that holds some of the sources."""
        for box in dict.fromkeys(self.boxes[source] for source in sources):
            self.scene.add_edge(box, target, indirect=indirect)

    def stacked(self, box: Box, value: Value, was: float, users: Sequence[Value] = ()) -> None:
        """Fill a box as the scalar level does."""
        gradient = self.grad(value, users)
        box.rows = self.numbers.rows(was, gradient, computed=value.op is not None)
        box.flag = self.numbers.flag([was], [gradient])
        self.scene.places[value] = place_of(box, *box.rows)

    def _add_result(self, result: Value, units: list[Unit]) -> None:
        assert self.graph is not None
        name = printable(result.label or self.graph.variables.get(result, "out"))
        *_, name = made_unique([*(box.name for box in self.scene.boxes), name])
        box = self.scene.add_box("result", name)
        within = self._gather(result, box)
        was = result.data if result.op is None else result.out
        self.stacked(box, result, was)
        if within:
            self._describe(result, box, within)
        self.connect(units, box, indirect=len(within) > 1 and not box.formula)

    def _describe(self, result: Value, box: Box, within: list[Value]) -> None:
        """Say how the result follows from the network: by a formula, as a named loss, or both."""
        losses = [node for node in within if loss_of(node)]
        loss = loss_in(losses[0]) if losses else None
        if self.network.samples == 1 and len(within) <= _LONGEST_FORMULA and self.level == "neuron":
            box.formula = self._formula(result, result.out, set(within), box).text
        elif losses != [result] or not self._is_fed_directly(loss):
            self.scene.omits = f"how {box.name} is computed"
        if len(losses) > 1 and loss and len({tag.name for tag in map(loss_of, losses) if tag}) == 1:
            box.rows.append(Row(loss.title))
        if not box.formula and losses != [result]:
            count = f"{len(within):,} operation{'s' * (len(within) > 1)}"
            box.rows.append(Row(_mean_or_sum(result, losses) or count))
        if loss and len(losses) == 1:
            add_loss_rows(self.scene, box, loss, self.numbers)
        elif loss and self.graph and not self.graph.shows_ranges:
            sums = [v for v in within if v.op is ADD and any(map(loss_of, v.inputs))]
            for label, values in (("this row", losses), ("sum so far", sums)):
                self._add_shared_row(box, label, [v for v in values if v is not result])

    def _is_fed_directly(self, loss: LossInGraph | None) -> bool:
        """Whether the loss was given the network's own outputs, with no operation in between."""
        outputs = loss.outputs if loss else ()
        if loss and loss.name == "cross_entropy" and (parts := softmax_parts(outputs[0])):
            outputs = [shifted.inputs[0] for shifted in parts.logits]
        return all(v in self.network.unit_of or sum_behind(v) is not None for v in outputs)

    def _add_shared_row(self, box: Box, label: str, values: Sequence[Value]) -> None:
        """For the debugger, which writes each of these Values there in turn."""
        if values:
            first = min(values, key=lambda value: value.serial)
            number = self.numbers.value(first.out, computed=True)
            box.rows.append(Row(label, number, self.numbers.grad(self.grad(first))))
            self.scene.places.update(dict.fromkeys(values, place_of(box, box.rows[-1])))

    def _gather(self, result: Value, box: Box) -> list[Value]:
        """The operations between the network and a result, which all go in the result's box."""
        within = [] if result.op is None else [result]
        places, unit_of, place = self.scene.places, self.network.unit_of, Place(box.handle)
        for node in within:  # the list grows as we go
            for operand in node.operands:
                is_computed = type(operand) is not float and operand.op is not None
                if is_computed and operand not in places and operand not in unit_of:
                    places[operand] = place
                    within.append(operand)
        return within

    def _formula(self, value: Value, was: float, within: set[Value], box: Box) -> Formula:
        if value.op is not None:
            refuse_two_numbers(self.name(value, "a computed Value"), value.out, was)
        if value.op is not None and value in within:
            operands = zip(value.inputs, value.held, strict=True)
            return formula(
                value.op, [self._formula(*pair, within, box) for pair in operands], MINUS
            )
        if (unit := self.network.unit_of.get(value)) is not None:
            name = self.boxes[unit].name
            if value is unit.firings[0].output:
                return atom(name)
            return Formula(unit.tag.name_of("z") if name == unit.tag.name else f"{name}.z")
        if value.op is not None:
            self.scene.omits = f"how {box.name} is computed"
            return Formula(self.name(value, "…"))
        name = self.name(value, "")
        if name and value not in self.scene.places:  # a given that has no box of its own
            box.rows.append(Row(name, self.numbers.value(was)))
            self.scene.places[value] = place_of(box, box.rows[-1])
        return atom(name or self.numbers.text(was))

    def _add_notes(self) -> None:
        graph, scene, samples = self.graph, self.scene, self.network.samples
        if samples > 1:
            scene.omits = "the samples"
            scene.notes.append(
                f"The network is shown once for its {samples:,} samples, and each parameter's "
                "gradient is summed over them."
            )
        if graph is None:
            known = "∇ is the gradient, as .grad holds it."
            scene.gradient_note = known if self._holds_gradients else "∇ is the gradient."
            return
        if any(layer.has_changed for layer in self.network.layers):
            scene.notes.append(CHANGED_SINCE)
        unit = self.network.unit_of.get(graph.results[0])
        name = graph.name(graph.results[0], unit.tag.name if unit else "out")
        scene.gradient_note = graph.gradient_note(name, self.numbers.blank is not None)


def _mean_or_sum(result: Value, losses: Sequence[Value]) -> str:
    """What the result is of the samples' losses, if it is one of these two."""
    total = sum(loss.out for loss in losses)
    for word, divisor in (("mean", len(losses)), ("sum", 1)) if len(losses) > 1 else ():
        if math.isclose(result.out, total / divisor):
            return f"{word} of {len(losses):,} samples"
    return ""
