"""Taking several steps at once: a neuron's, a layer's or a row's."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from ...engine import Value
from ...graph.structure import LayerPass, open_sum
from ...graph.text import printable
from .graph import Graph
from .steps import Step
from .textbook import Softmax

type Group = Sequence[Step]

_MOST_ROWS = 10


def key_of(graph: Graph, over: str) -> Callable[[Step], Hashable]:
    """A function that is the same for neighbouring steps of one "node", "neuron", "layer" or "row".

    Outside a network, each node counts as a neuron and as a layer.
    """
    if over not in ("node", "neuron", "layer", "row"):
        raise ValueError(f"can step over a node, row, neuron or layer, but not {over!r}")

    def part_of(node: Value) -> Hashable:
        if over == "neuron" and node in graph.neuron_of:
            return graph.neuron_of[node]
        if over == "layer" and node in graph.layer_of:
            return graph.layer_of[node]
        if over == "layer" and isinstance(softmax := graph.compounds.get(node), Softmax):
            return softmax.parts.total.serial
        if over == "row" and node in graph.row_of and node is not graph.result:
            return over, graph.row_of[node]
        return node.serial

    return lambda step: (step.phase, step.source is None, part_of(step.at))


def grouped(steps: Iterable[Step], key: Callable[[Step], Hashable]) -> list[Group]:
    return [list(group) for _, group in groupby(steps, key)]


class Working(NamedTuple):
    """What a page or a slide says of a step, or of a group."""

    headline: str
    rows: list[tuple[str, str]]


def working_of(graph: Graph, group: Group) -> Working:
    first, last = group[0], group[-1]
    if len(group) == 1:
        return Working(first.headline, list(first.working.items()))
    shown = group if len(group) <= _MOST_ROWS else [*group[: _MOST_ROWS - 2], last]
    rows = [_in_one_line(graph, step) for step in shown]
    if len(shown) < len(group):
        rows.insert(-1, ("…", f"{len(group) - len(shown):,} more, and then"))
    way = "back through" if first.phase == "backward" else "through"
    return Working(f"{len(group):,} steps {way} {_subject(graph, first, last)}", rows)


def layer_working(graph: Graph, group: Group) -> Working:
    """In the language of matrices, if these are the steps of one layer."""
    one = graph.layer_of.get(group[0].at)
    if one is None or (group[0].source is None and group[0].phase == "backward"):
        return working_of(graph, group)
    if group[0].phase == "forward":
        return Working(layer_equation(one), working_of(graph, group).rows)
    sums = {firing.z for firing in one.firings}
    if not any(step.node in sums for step in group):
        delta = "δ = ∇z, which has arrived already"
    elif one.activation.kind == "softmax":
        delta = "δ = ∇z = a ⊙ (∇a - aᵀ·∇a)"
    else:
        delta = f"δ = ∇z = ∇a ⊙ {printable(one.activation.name)}′(z)"
    gains = "+=" if graph.rows > 1 else "="
    rows = [("sums", delta), ("weights", f"∇W {gains} δ·xᵀ")]
    rows += [("biases", f"∇b {gains} δ")] * has_biases(one)
    return Working(f"Back through layer {one.layer.number}", [*rows, ("inputs", "∇x = Wᵀ·δ")])


def layer_equation(one: LayerPass) -> str:
    bends = "" if one.activation.kind == "linear" else f", a = {printable(one.activation.name)}(z)"
    return f"Layer {one.layer.number}: z = W·x{' + b' * has_biases(one)}{bends}"


def has_biases(one: LayerPass) -> bool:
    return any(open_sum(firing.z).bias is not None for firing in one.firings)


def _in_one_line(graph: Graph, step: Step) -> tuple[str, str]:
    name = graph.names[step.node]
    if step.source is None:
        return name, step.headline.removeprefix(f"{name} ")
    return f"to {name}", step.working["contribution"]


def _subject(graph: Graph, first: Step, last: Step) -> str:
    ends = first.at, last.at
    neuron, layer = graph.neuron_of.get(first.at), graph.layer_of.get(first.at)
    if neuron is not None and neuron is graph.neuron_of.get(last.at):
        return f"the neuron {neuron.unit.name}"
    if layer is not None and layer is graph.layer_of.get(last.at):
        return f"layer {layer.layer.number}"
    return " … ".join(dict.fromkeys(graph.names[node] for node in ends))
