"""What the debugger knows about a graph, apart from the steps: order, names, neurons and rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property
from operator import attrgetter

from ...engine import Value, ops
from ...engine.backward import computed_nodes
from ...engine.checks import describe
from ...engine.shares import gradients
from ...engine.value import Operand
from ...graph.formulas import ATOM, atom
from ...graph.names import name_values
from ...graph.structure import LayerPass, find_owners, layer_passes
from ...graph.text import printable
from ...nn.parameter import Parameter
from ...nn.tags import LayerTag
from .arithmetic import Given
from .operations import Operation, is_variable
from .sources import Sources
from .textbook import Loss, Softmax, compounds


class Graph:
    """The Values behind a result. It reads only what they remember, and never changes one."""

    def __init__(self, result: Value, variables: Mapping[Value, str], sources: Sources) -> None:
        self.result, self.sources, self._result_was = result, sources, result.out
        behind = computed_nodes(result)
        self.compounds = {one.node: one for one in compounds(behind, self.given)}
        self.owner = {
            part: node
            for node in reversed(behind)
            if node in self.compounds
            for part in self.compounds[node].inside[:-1]
        }
        """For each node that has no step of its own, the loss or probability that it is part of."""
        self.engine_nodes = self._with_predictions(behind)
        """Every op that ran, oldest first."""
        self.passes = layer_passes(self.engine_nodes)
        self.layer_of, self.neuron_of = find_owners(self.engine_nodes, self.passes)
        # A layer makes all its sums and then all its activations. People go neuron by neuron.
        self.nodes = sorted(
            (node for node in self.engine_nodes if node not in self.owner), key=self._turn
        )
        self.names = self._named(variables)
        self.has_softmax = any(isinstance(one, Softmax) for one in self.compounds.values())
        self.arrivals: defaultdict[Value, list[int]] = defaultdict(list)
        """For each Value, the positions of the steps that add to its gradient."""

    def _with_predictions(self, nodes: list[Value]) -> list[Value]:
        """A loss that works from the sums does not lead back to the probabilities. Add those."""
        seen = set(nodes)
        losses = [one for one in self.compounds.values() if isinstance(one, Loss)]
        for prediction in (y for loss in losses for y in loss.tag.outputs):
            if prediction not in seen:
                seen.update(computed_nodes(prediction, seen))
        return sorted(seen, key=attrgetter("serial"))

    def _turn(self, node: Value) -> int:
        is_alone = node in self.neuron_of and node not in self.compounds
        return (self.neuron_of[node].z if is_alone else node).serial

    def _named(self, variables: Mapping[Value, str]) -> dict[Value, str]:
        result = {} if self.result in self.layer_of else {self.result: "out"}
        variables = {**dict(self._textbook_names()), **result, **variables}
        if self.result.op is None:
            return {self.result: printable(self.result.label or variables[self.result])}
        names = name_values(self.engine_nodes, self.passes, variables)
        return {value: name for value, name in names.items() if value not in self.owner}

    def _textbook_names(self) -> Iterator[tuple[Value, str]]:
        """`p2` for a probability, `loss[3]` for a row's loss, and `sum[3]` for those up to it."""
        losses = [node for node, one in self.compounds.items() if isinstance(one, Loss)]
        suffixes = {loss: f"[{row}]" * (len(losses) > 1) for row, loss in enumerate(losses)}
        yield from ((loss, f"loss{suffix}") for loss, suffix in suffixes.items())
        for node, one in self.compounds.items():
            if isinstance(one, Softmax) and node not in self.layer_of:
                row = f"[{self.row_of[node]}]" if self.rows > 1 and node in self.row_of else ""
                yield node, f"p{one.parts.position + 1}{row}"
        for node in self.nodes if len(losses) > 1 else ():
            if node.op is ops.ADD and node.operands[1] in suffixes:
                yield node, f"sum{suffixes[node.operands[1]]}"

    def operation(self, node: Value) -> Operation:
        return self.compounds.get(node) or Operation(node, self.given)

    def given(self, operand: Operand) -> Given:
        """An operand's name and number. A plain number has no name."""
        if isinstance(operand, float):
            return None, operand
        return self.names.get(operand), self.numbers[operand]

    @cached_property
    def gradients(self) -> dict[Value, float]:
        """What the engine's backward pass ends on."""
        return gradients(self.result)

    @cached_property
    def numbers(self) -> dict[Value, float]:
        """What each Value held: a node when it was computed, and a leaf when it was first used."""
        held = {self.result: self._result_was}
        for node in reversed(self.engine_nodes):
            pairs = zip((*node.operands, node), (*node.held, node.out), strict=True)
            held.update(pair for pair in pairs if type(pair[0]) is not float)
        return held

    @cached_property
    def row_of_pass(self) -> dict[LayerPass, int]:
        """Which row of a batch each is for: how often its layer was used before."""
        uses: Counter[LayerTag] = Counter()
        found = {}
        for one in self.passes:
            found[one] = uses[one.layer]
            uses[one.layer] += 1
        return found

    @cached_property
    def rows(self) -> int:
        return 1 + max(self.row_of_pass.values(), default=0)

    @cached_property
    def row_of(self) -> dict[Value, int]:
        """For each node in or behind a network, the latest row that it depends on."""
        found: dict[Value, int] = {}
        for node in self.engine_nodes:
            if node in self.layer_of:
                found[node] = self.row_of_pass[self.layer_of[node]]
            elif rows := [found[v] for v in node.depends_on if type(v) is not float and v in found]:
                found[node] = max(rows)
        return found

    @cached_property
    def leaves(self) -> list[Value]:
        """The Values that were given and not computed, oldest first, but for plain numbers."""
        given = (v for v in self.names if v.op is None and is_variable(v))
        return sorted(given, key=attrgetter("serial"))

    @cached_property
    def parameters(self) -> list[Value]:
        """The leaves that are a network's weights and biases."""
        return [leaf for leaf in self.leaves if isinstance(leaf, Parameter)]

    @cached_property
    def by_name(self) -> dict[str, Value]:
        return {name: value for value, name in self.names.items()}

    def find(self, wanted: object) -> Value:
        """The Value of this graph that is meant by a Value or a name."""
        if isinstance(wanted, str):
            if wanted in self.by_name:
                return self.by_name[wanted]
            known = get_close_matches(wanted, self.by_name) or list(self.by_name)[:8]
            raise ValueError(f"no Value is named {printable(wanted)!r}: try {', '.join(known)}")
        if not isinstance(wanted, Value):
            raise TypeError(f"expected a Value or its name, but got {describe(wanted)}")
        if wanted not in self.names:
            raise ValueError(
                f"{self.names[self.result]} was not computed from {wanted!r}: "
                "pass a Value of this very graph, or its name"
            )
        return wanted

    def slope_name(self, of: Value, by: Value) -> str:
        """`∂y/∂w`."""
        return "/".join(f"∂{atom(self.names[v]).within(ATOM)}" for v in (of, by))
