"""A finished graph as pictures read it: its nodes, its networks, and the state of its gradients."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.functions import Constant
from micrograd_mlp.engine.ops import DOT
from micrograd_mlp.engine.shares import gradients
from micrograd_mlp.graph.network import NetworkInGraph, find_network, same
from micrograd_mlp.graph.structure import layer_passes, nodes_behind
from micrograd_mlp.graph.text import printable
from micrograd_mlp.losses import loss_of

_MOST_EDGES_CHECKED = 20_000


class Graph:
    """All that lies behind one result, or behind several."""

    shows_ranges = True
    """Whether a number that differs over a batch is shown as a range, or for the first sample."""

    def __init__(self, results: Sequence[Value], variables: Mapping[Value, str]) -> None:
        self.results = list(dict.fromkeys(results))
        self.nodes = nodes_behind(self.results)
        self.passes = layer_passes(self.nodes)

        in_networks = {v for one in self.passes for f in one.firings for v in (f.z, f.output)}
        nameless = [v for v in self.results if v not in in_networks and v.op is not None]
        names = [f"out[{i}]" for i in range(len(nameless))]
        if len(nameless) == 1:
            names = ["loss" if loss_of(nameless[0]) else "out"]
        self.variables = {**dict(zip(nameless, names, strict=True)), **variables}

    @cached_property
    def network(self) -> NetworkInGraph:
        return find_network(self.results, self.nodes, self.passes)

    @property
    def box_count(self) -> int:
        """How many boxes its operations need at the scalar level."""
        return len(self.nodes) + self.product_count

    @cached_property
    def edge_count(self) -> int:
        """How many operands all its nodes have together."""
        return sum(2 * len(v.xs) + 1 if v.op is DOT else len(v.operands) for v in self.nodes)

    @cached_property
    def product_count(self) -> int:
        """How many boxes it takes to open its weighted sums."""
        return sum(len(node.xs) for node in self.nodes if node.op is DOT)

    @cached_property
    def has_gradients(self) -> bool:
        """Whether a backward pass has been through a result. Before that, `.grad` says nothing."""
        return any(v.reached if v.op else v.grad != 0 for v in self.results)

    def grad(self, value: Value, users: Sequence[Value] = ()) -> float | None:
        """The gradient of `value`, an operand of `users`; None if it is not known yet."""
        if not self.has_gradients:
            return None
        is_untouched = value.grad == 0 and users and not any(user.reached for user in users)
        return None if is_untouched or not value.reached else value.grad

    def name(self, value: Value, otherwise: str) -> str:
        """A label, or else a variable's name, unless that is only a place in a list."""
        variable = self.variables.get(value, "")
        return printable(
            value.label or (otherwise if variable.endswith("]") else variable) or otherwise
        )

    def gradient_note(self, result_name: str, is_blank: bool) -> str:
        """What ∇ means here. It claims to be the derivative only where that has been checked."""
        derivative = _derivative_of(result_name)
        if is_blank:
            return f"∇ is the gradient, {derivative}. Fill in the blanks."
        if not self.has_gradients:
            return "∇ ? is a gradient that is not known yet: call backward()."
        is_large = len(self.nodes) > _MOST_EDGES_CHECKED or self.edge_count > _MOST_EDGES_CHECKED
        if len(self.results) > 1 or is_large:
            return "∇ is the gradient, as .grad holds it."
        if self._gradients_are_the_derivatives:
            return f"∇ is the gradient, {derivative}."
        return f"∇ is .grad as it stands, which here is not {derivative}."

    @cached_property
    def _gradients_are_the_derivatives(self) -> bool:
        """False after two backward passes, after `zero_grad`, or for a part of a larger graph."""
        found = gradients(self.results[0])
        grads = {value: grad for value, grad in found.items() if not isinstance(value, Constant)}
        noise = 1e-12 * max(abs(g) for g in found.values() if math.isfinite(g))
        return all(
            same(value.grad, grad) or math.isclose(value.grad, grad, abs_tol=noise)
            for value, grad in grads.items()
        )


class GraphMidway(Graph):
    """A graph with the gradients that the debugger has found so far, whatever `.grad` holds."""

    shows_ranges = False  # the page writes in the numbers of each sample in turn

    def __init__(
        self,
        result: Value,
        names: Mapping[Value, str],
        gradients: Mapping[Value, float | None],
        note: str,
    ) -> None:
        super().__init__([result], names)
        self._gradients, self._note = gradients, note

    def grad(self, value: Value, users: Sequence[Value] = ()) -> float | None:
        return self._gradients.get(value)

    def gradient_note(self, result_name: str, is_blank: bool) -> str:
        return self._note or f"∇ is the gradient, {_derivative_of(result_name)}."


def _derivative_of(result_name: str) -> str:
    return f"∂{printable(result_name, 10)}/∂(this)"


CHANGED_SINCE = (
    "Some numbers have been changed since. These are the ones that the result came from."
)
