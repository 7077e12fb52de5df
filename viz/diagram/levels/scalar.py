"""The scalar level: one box for each operation, with each weighted sum opened."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import Constant
from micrograd_mlp.engine.ops import DOT
from micrograd_mlp.graph.formulas import PRODUCT, Formula, atom, formula
from micrograd_mlp.graph.loss import loss_in
from micrograd_mlp.graph.names import name_values
from micrograd_mlp.graph.network import class_name, refuse_two_numbers, same
from micrograd_mlp.graph.structure import open_sum
from micrograd_mlp.graph.text import MINUS
from micrograd_mlp.nn.module import made_unique
from micrograd_mlp.nn.parameter import Parameter

from ..scene import Box, Group, Product, Scene, place_of
from .graph import CHANGED_SINCE, Graph
from .loss_rows import add_loss_rows
from .numerals import Numbers, trouble_with
from .subgraph import operands_of


def scalar_scene(
    graph: Graph, numbers: Numbers, shown: Sequence[Value], most_terms: int | None = None
) -> Scene:
    """The scene of these Values, most wanted first. It says what it leaves out."""
    return _Builder(graph, numbers, shown, most_terms).scene


class _Builder:
    def __init__(
        self, graph: Graph, numbers: Numbers, values: Sequence[Value], most_terms: int | None
    ) -> None:
        self.graph, self.numbers, self.most_terms = graph, numbers, most_terms
        self.shown = shown = {value: priority for priority, value in enumerate(values)}
        self.scene = Scene("scalar")
        nodes = [node for node in graph.nodes if node in shown]
        lone = [value for value in graph.results if value.op is None and value in shown]
        self.names = name_values([*nodes, *lone], graph.passes, graph.variables)
        self.firings = {f.z: (one, f) for one in graph.passes for f in one.firings}
        self.boxes: dict[Value, Box] = {}

        self.users: dict[Value, list[Value]] = defaultdict(list)
        self.was = {node: node.out for node in nodes}
        for node in nodes:
            for operand, was in zip(node.inputs, node.held, strict=True):
                if operand in shown:
                    self.users[operand].append(node)
                    first = self.was.setdefault(operand, was)
                    refuse_two_numbers(self.names.get(operand, "a constant"), first, was)

        self.products: dict[Value, list[Box]] = {}
        for node in nodes:
            self._add_node(node)
        for leaf in lone:
            self._box_of(leaf)
        for node in nodes:
            if loss := loss_in(node):
                add_loss_rows(self.scene, self.boxes[node], loss, numbers)
        for value, box in self.boxes.items():
            numbers.mark(box, value)
        self._stand_leaves_beside()
        self._group()
        self._add_notes(len(nodes))

    def _add_node(self, node: Value) -> None:
        """Add a node's box and the edges into it."""
        if node.op is DOT:
            wires = self._open(node)
        else:
            for operand in filter(self.shown.__contains__, node.inputs):
                self._box_of(operand)
            wires = [self._wire(operand, self._box_of(node)) for operand in node.inputs]
        self.scene.wires[node] = wires
        is_whole = all(v in self.shown for v in operands_of(node))
        if not is_whole or (node.op is DOT and len(self.products[node]) < len(node.xs)):
            self.scene.add_edge(
                self.scene.add_box("left out", "…"), self.boxes[node], indirect=True
            )

    def _open(self, node: Value) -> list[tuple[str, ...]]:
        """Add a weighted sum's products. Returns the edges from each operand to the sum."""
        terms, bias, _ = open_sum(node)
        box, count = self._box_of(node), len(terms)
        priorities = {
            index: min(found)
            for index, term in enumerate(terms)
            if (found := [self.shown[v] for v in (term.weight, term.input) if v in self.shown])
        }
        wires: list[tuple[str, ...]] = [()] * (2 * count)
        self.products[node] = []
        for index in sorted(sorted(priorities, key=priorities.__getitem__)[: self.most_terms]):
            term = terms[index]
            name = "·".join(self._atom(v).within(PRODUCT) for v in (term.weight, term.input))
            product = self.scene.add_box("operation", name)
            self._fill(product, Product(node, index), term.product, self.graph.grad(node))
            onward = self.scene.add_edge(product, box).handle
            wires[index] = (*self._wire(term.weight, product), onward)
            wires[count + index] = (*self._wire(term.input, product), onward)
            self.products[node].append(product)
        return [*wires, () if bias is None else self._wire(bias, box)]

    def _wire(self, operand: Value, target: Box) -> tuple[str, ...]:
        shown = operand in self.shown
        return (self.scene.add_edge(self._box_of(operand), target).handle,) if shown else ()

    def _box_of(self, value: Value) -> Box:
        if value in self.boxes:
            return self.boxes[value]
        box = self.scene.add_box(self._role(value), self._atom(value).text, self._formula(value))
        self.boxes[value] = box
        if isinstance(value, Constant):
            self.scene.places[value] = place_of(box)
        else:
            grad = self.graph.grad(value, self.users[value])
            self._fill(box, value, self.was.get(value, value.data), grad)
        return box

    def _fill(self, box: Box, key: Value | Product, x: float, grad: float | None) -> None:
        computed = isinstance(key, Product) or key.op is not None
        box.rows = self.numbers.rows(x, grad, computed)
        trouble = trouble_with(key.op.name, key.held) if isinstance(key, Value) and key.op else ""
        box.flag = self.numbers.flag([x], [grad], trouble)
        self.scene.places[key] = place_of(box, *box.rows)

    def _role(self, value: Value) -> str:
        if isinstance(value, Constant):
            return "constant"
        if value.op is not None:
            return "result" if value in self.graph.results else "operation"
        is_weight = any(v.op is DOT and value in v.parameters for v in self.users[value][:1])
        return "parameter" if is_weight or isinstance(value, Parameter) else "input"

    def _atom(self, value: Value) -> Formula:
        if isinstance(value, Constant):
            return atom(self.numbers.text(self.was.get(value, value.data)))
        return Formula(self.names[value])

    def _formula(self, value: Value) -> str:
        if value.op is None:
            return ""
        if value.op is DOT:
            return "Σ w·x" if open_sum(value).bias is None else "Σ w·x + b"
        return formula(value.op, list(map(self._atom, value.inputs)), MINUS).text

    def _stand_leaves_beside(self) -> None:
        """A constant goes by the one box that uses it, and so does a weight within its sum."""
        scene = self.scene
        uses = Counter(edge.source for edge in scene.edges)
        in_sums = {box for z, boxes in self.products.items() for box in (self.boxes[z], *boxes)}
        for edge in scene.edges:
            role = edge.source.role
            belongs = role == "constant" or (role == "parameter" and edge.target in in_sums)
            if belongs and uses[edge.source] == 1:
                scene.beside.setdefault(edge.target, edge.source)

    def _group(self) -> None:
        """Gather each weighted sum with its products, and with its activation if that is one op."""
        neurons = {}
        for z, products in self.products.items():
            if not products:
                continue
            group = Group("weighted sum", products, self.boxes[z], None)
            self.scene.groups.append(group)
            if z in self.firings:
                group.column, firing = self.firings[z]
                neurons[group] = "neuron" if firing.unit.alone else f"neuron {firing.unit.name}"
                neurons[group] += f": {name}" if (name := class_name(firing.unit)) else ""
                if firing.output is not None and self.users[z] == [firing.output]:
                    output = self.boxes[firing.output]
                    others = [self.boxes.get(v) for v in firing.output.inputs if v is not z]
                    if others in ([], [self.scene.beside.get(output, output)]):
                        group.output = output
        for group, label in zip(neurons, made_unique(neurons.values()), strict=True):
            group.label = label

    def _add_notes(self, nodes_shown: int) -> None:
        graph, scene = self.graph, self.scene
        if any(not same(value.data, was) for value, was in self.was.items()):
            scene.notes.append(CHANGED_SINCE)
        left_out = len(graph.nodes) - nodes_shown
        if any(box.role == "left out" for box in scene.boxes):
            scene.omits = "a part of the graph"
        if left_out:
            scene.notes.append(
                f"This is {nodes_shown:,} of {len(graph.nodes):,} operations: {left_out:,} "
                "are left out. To see another part, use draw(result, around=value)."
            )
        elif scene.omits:
            scene.notes.append(
                "Some operands are left out. To see one, use draw(result, around=value)."
            )
        result = graph.results[0]
        name = self.names.get(result) or graph.name(result, "result")
        if self.numbers.grads:
            scene.gradient_note = graph.gradient_note(name, self.numbers.blank is not None)
