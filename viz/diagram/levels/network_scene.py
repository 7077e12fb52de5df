"""What the neuron and the layer level share: the results behind the network, and the notes."""

from collections.abc import Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.graph.formulas import Formula, atom, formula
from micrograd_mlp.graph.text import MINUS, printable
from micrograd_mlp.nn.module import made_unique

from ..scene import Box, Line, Place, Scene, place_of
from .graph import CHANGED_SINCE, Graph, refuse_two_numbers
from .numerals import Numbers
from .stages import Input, Stage, Stages, Unit

_LONGEST_FORMULA = 5  # operations


class NetworkScene:
    """Builds the scene of a network, which is within `graph`, or by itself if that is None."""

    level = ""

    def __init__(self, stages: Stages, graph: Graph | None, numbers: Numbers) -> None:
        self.stages, self.graph, self.numbers = stages, graph, numbers
        self.scene = Scene(self.level)
        self.boxes: dict[Unit | Input, Box] = {}
        self._holds_gradients = stages.has_gradients
        self.results = set(graph.results if graph else ())

    def build(self) -> Scene:
        for stage in self.stages.layers:
            self.add_stage(stage)
        boxes = self.scene.boxes  # two networks may each have an `h1`, and formulas name them
        for box, name in zip(boxes, made_unique(box.name for box in boxes), strict=True):
            box.name = name
        for result, units in self.stages.results.items():
            self._add_result(result, units)
        self._add_notes()
        if not self.numbers.grads:
            self.scene.gradient_note = ""
        return self.scene

    def add_stage(self, stage: Stage) -> None:
        raise NotImplementedError

    def grad(self, value: Value, users: Sequence[Value] = ()) -> float | None:
        if self.graph is None:
            return value.grad if self._holds_gradients and value.reached else None
        return self.graph.grad(value, users)

    def name(self, value: Value | None, otherwise: str) -> str:
        """A Value's own name, unless its box stands for many samples."""
        if self.graph is None or value is None or self.stages.samples > 1:
            return otherwise
        return self.graph.name(value, otherwise)

    def is_result(self, unit: Unit) -> bool:
        if self.graph is None:
            return unit.depth == len(self.stages.layers) - 1
        return any(f.z in self.results or f.output in self.results for f in unit.firings)

    def connect(self, sources: Sequence[Unit | Input], target: Box, indirect: bool) -> None:
        """One edge from each box that holds some of the sources."""
        for box in dict.fromkeys(self.boxes[source] for source in sources):
            self.scene.add_edge(box, target, indirect=indirect)

    def stacked(self, box: Box, value: Value, was: float, users: Sequence[Value] = ()) -> None:
        """Fill a box as the scalar level does."""
        gradient = self.grad(value, users)
        grad = self.numbers.grad(gradient)
        box.lines = [Line(value=self.numbers.value(was, computed=value.op is not None))]
        box.lines += [Line(grad=grad)] if grad else []
        box.flag = self.numbers.flag([was], [gradient])
        self.scene.places[value] = place_of(box, *box.lines)

    def _add_result(self, result: Value, units: list[Unit]) -> None:
        assert self.graph is not None
        name = printable(result.label or self.graph.variables.get(result, "out"))
        *_, name = made_unique([*(box.name for box in self.scene.boxes), name])
        box = self.scene.add_box("result", name)
        within = self._gather(result, box)
        was = result.data if result.op is None else result.out
        self.stacked(box, result, was)
        is_short = self.stages.samples == 1 and len(within) <= _LONGEST_FORMULA
        if within and is_short and self.level == "neuron":
            box.formula = self._formula(result, was, set(within)).text
        elif within:
            box.lines = [Line(f"{len(within):,} operation{'s' * (len(within) > 1)}"), *box.lines]
        self.connect(units, box, indirect=len(within) > 1 and not box.formula)

    def _gather(self, result: Value, box: Box) -> list[Value]:
        """The operations between the network and a result, which all go in the result's box."""
        within = [] if result.op is None else [result]
        places, unit_of, place = self.scene.places, self.stages.unit_of, Place(box.handle)
        for node in within:  # the list grows as we go
            for operand in node.operands:
                is_computed = type(operand) is not float and operand.op is not None
                if is_computed and operand not in places and operand not in unit_of:
                    places[operand] = place
                    within.append(operand)
        return within

    def _formula(self, value: Value, was: float, within: set[Value]) -> Formula:
        if value.op is not None:
            refuse_two_numbers(self.name(value, "a computed Value"), value.out, was)
        if value.op is not None and value in within:
            operands = zip(value.inputs, value.held, strict=True)
            return formula(value.op, [self._formula(*pair, within) for pair in operands], MINUS)
        if (unit := self.stages.unit_of.get(value)) is not None:
            name = self.boxes[unit].name
            if value is unit.firings[0].output:
                return atom(name)
            return Formula(unit.tag.name_of("z") if name == unit.tag.name else f"{name}.z")
        if value.op is not None:
            return Formula(self.name(value, "…"))
        return atom(self.name(value, self.numbers.text(was)))

    def _add_notes(self) -> None:
        graph, scene, samples = self.graph, self.scene, self.stages.samples
        if samples > 1:
            scene.notes.append(
                f"The network is shown once for its {samples:,} samples, and each parameter's "
                "gradient is summed over them."
            )
        if graph is None:
            known = "∇ is the gradient, as .grad holds it."
            scene.gradient_note = known if self._holds_gradients else "∇ is the gradient."
            return
        if any(stage.has_changed for stage in self.stages.layers):
            scene.notes.append(CHANGED_SINCE)
        unit = self.stages.unit_of.get(graph.results[0])
        name = graph.name(graph.results[0], unit.tag.name if unit else "out")
        scene.gradient_note = graph.gradient_note(name, self.numbers.blank is not None)
