"""The scalar level: one box for each operation, with each weighted sum opened."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.ops import DOT
from micrograd_mlp.engine.value import Constant
from micrograd_mlp.nn.module import made_unique
from micrograd_mlp.nn.parameter import Parameter
from micrograd_mlp.reading.formulas import PRODUCT, Formula, atom, formula
from micrograd_mlp.reading.names import name_values
from micrograd_mlp.reading.structure import open_sum
from micrograd_mlp.reading.text import MINUS

from .graph import CHANGED_SINCE, Graph, refuse_two_numbers, same
from .numerals import Numbers, trouble_with
from .scene import Box, Group, Line, Product, Scene, place_of


def operands_of(node: Value) -> Sequence[Value]:
    """The operands that get a box. A weighted sum's come term by term, after any bias."""
    if node.op is not DOT:
        return node.inputs
    terms, bias, _ = open_sum(node)
    return [*([] if bias is None else [bias]), *(v for t in terms for v in (t.weight, t.input))]


def everything(graph: Graph) -> set[Value]:
    """Each Value of the graph that gets a box."""
    return {*graph.results, *(v for node in graph.nodes for v in (node, *operands_of(node)))}


def nearest(graph: Graph, around: Value | None, radius: int) -> Iterator[Value]:
    """The Values within `radius` edges of `around`, or of the results, nearest first."""
    users = defaultdict(list)
    if around is not None:
        for node in graph.nodes:
            for operand in node._operands:
                if type(operand) is not float:
                    users[operand].append(node)
        if around not in users and around not in graph.results:
            raise ValueError(f"around= must be part of the graph, and {around!r} is not")
    found = list(graph.results) if around is None else [around]
    distance = dict.fromkeys(found, 0)
    for value in found:  # the list grows as we go
        yield value
        if distance[value] < radius:
            for neighbour in (*users[value][:1], *operands_of(value), *users[value][1:]):
                if neighbour not in distance:
                    distance[neighbour] = distance[value] + 1
                    found.append(neighbour)


def scalar_scene(graph: Graph, numbers: Numbers, shown: set[Value]) -> Scene:
    """The scene of these Values of the graph. It says what it leaves out."""
    return _Builder(graph, numbers, shown).scene


class _Builder:
    def __init__(self, graph: Graph, numbers: Numbers, shown: set[Value]) -> None:
        self.graph, self.numbers, self.shown = graph, numbers, shown
        self.scene = Scene("scalar")
        nodes = [node for node in graph.nodes if node in shown]
        lone = [value for value in graph.results if value.op is None and value in shown]
        self.names = name_values([*nodes, *lone], graph.passes, graph.variables)
        self.firings = {f.z: (one, f) for one in graph.passes for f in one.firings}
        self.boxes: dict[Value, Box] = {}

        self.users: dict[Value, list[Value]] = defaultdict(list)
        self.was = {node: node._out for node in nodes}
        for node in nodes:
            for operand, was in zip(node.inputs, node._numbers, strict=False):
                if operand in shown:
                    self.users[operand].append(node)
                    first = self.was.setdefault(operand, was)
                    refuse_two_numbers(self.names.get(operand, "a constant"), first, was)

        opened = {node: self._add_node(node) for node in nodes}
        for leaf in lone:
            self._box_of(leaf)
        self._group({node: products for node, products in opened.items() if products})
        self._add_notes(len(nodes))

    def _add_node(self, node: Value) -> list[Box]:
        """Add a node's box and the edges into it. Returns the boxes of its products."""
        operands = [v for v in operands_of(node) if v in self.shown]
        for operand in operands:
            self._box_of(operand)
        box = self._box_of(node)
        if len(operands) < len(operands_of(node)):
            self.scene.add_edge(self.scene.add_box("left out", "…"), box, indirect=True)
        if node.op is not DOT:
            self.scene.wires[node] = [self._wire(operand, box) for operand in node.inputs]
            return []

        terms, bias, _ = open_sum(node)
        products, wires = [], dict.fromkeys(range(len(node.inputs)), tuple[str, ...]())
        for index, term in enumerate(terms):
            if term.weight in self.shown or term.input in self.shown:
                name = "·".join(self._atom(v).within(PRODUCT) for v in (term.weight, term.input))
                product = self.scene.add_box("operation", name)
                self._fill(product, Product(node, index), term.product, self.graph.grad(node))
                onward = self.scene.add_edge(product, box).handle
                wires[index] = (*self._wire(term.weight, product), onward)
                wires[len(terms) + index] = (*self._wire(term.input, product), onward)
                products.append(product)
        if bias is not None:
            wires[2 * len(terms)] = self._wire(bias, box)
        self.scene.wires[node] = list(wires.values())
        return products

    def _wire(self, operand: Value, target: Box) -> tuple[str, ...]:
        shown = operand in self.shown
        return (self.scene.add_edge(self.boxes[operand], target).handle,) if shown else ()

    def _box_of(self, value: Value) -> Box:
        if value in self.boxes:
            return self.boxes[value]
        box = self.scene.add_box(self._role(value), self._atom(value).text, self._formula(value))
        self.boxes[value] = box
        if isinstance(value, Constant):
            self.scene.places[value] = place_of(box)
        else:
            users = self.users[value]
            user = next((v for v in users if v._grad is not None), users[0] if users else None)
            self._fill(box, value, self.was.get(value, value._data), self.graph.grad(value, user))
        return box

    def _fill(self, box: Box, key: Value | Product, x: float, grad: float | None) -> None:
        op = None if isinstance(key, Product) else key.op
        box.lines = [Line(value=self.numbers.value(x, isinstance(key, Product) or op is not None))]
        if gradient := self.numbers.grad(grad):
            box.lines.append(Line(grad=gradient))
        box.flag = self.numbers.flag([x], [grad], trouble_with(op.name if op else "", [x]))
        self.scene.places[key] = place_of(box, *box.lines)

    def _role(self, value: Value) -> str:
        if isinstance(value, Constant):
            return "constant"
        if value.op is not None:
            return "result" if value in self.graph.results else "operation"
        is_weight = any(v.op is DOT and value in v._left for v in self.users[value][:1])
        return "parameter" if is_weight or isinstance(value, Parameter) else "input"

    def _atom(self, value: Value) -> Formula:
        if isinstance(value, Constant):
            return atom(self.numbers.text(self.was.get(value, value._data)))
        return Formula(self.names[value])

    def _formula(self, value: Value) -> str:
        if value.op is DOT:
            return "Σ w·x" if open_sum(value).bias is None else "Σ w·x + b"
        return (
            formula(value.op, list(map(self._atom, value.inputs)), MINUS).text if value.op else ""
        )

    def _group(self, sums: dict[Value, list[Box]]) -> None:
        """Gather each weighted sum with its products, its own weights, and its activation."""
        own = {
            self.boxes[leaf]
            for leaf, users in self.users.items()
            if leaf.op is None and len(users) == 1 and self.boxes[leaf].role != "input"
        }
        own_leaf_of = {e.target: e.source for e in reversed(self.scene.edges) if e.source in own}
        units = {}
        for z, products in sums.items():
            one, firing = self.firings.get(z, (None, None))
            output = firing.output if firing else None
            is_whole = (
                output is not None
                and self.users[z] == [output]
                and all(
                    v is z or (isinstance(v, Constant) and v in self.shown) for v in output.inputs
                )
                and len(output.inputs) <= 2
            )
            last = self.boxes[output] if output is not None and is_whole else None
            group = Group("weighted sum", products, self.boxes[z], last, {}, one)
            group.beside = {box: own_leaf_of[box] for box in group.boxes if box in own_leaf_of}
            self.scene.groups.append(group)
            if firing is not None:
                units[group] = "neuron" if firing.unit.alone else f"neuron {firing.unit.name}"
        for group, label in zip(units, made_unique(units.values()), strict=True):
            group.label = label

    def _add_notes(self, nodes_shown: int) -> None:
        graph, scene = self.graph, self.scene
        if any(not same(value._data, was) for value, was in self.was.items()):
            scene.notes.append(CHANGED_SINCE)
        left_out = len(graph.nodes) - nodes_shown
        if left_out:
            scene.notes.append(
                f"This is {nodes_shown:,} of {len(graph.nodes):,} operations: {left_out:,} "
                "are left out. To see another part, use draw(result, around=value)."
            )
        elif any(box.role == "left out" for box in scene.boxes):
            scene.notes.append(
                "Some operands are left out. To see one, use draw(result, around=value)."
            )
        result = graph.results[0]
        name = self.names.get(result) or graph.name(result, "result")
        if self.numbers.grads:
            scene.gradient_note = graph.gradient_note(name, self.numbers.blank is not None)
