"""When each number of a pass becomes known, and what it is then."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property

from ...engine import Value
from .graph import Graph
from .steps import Step, list_steps


class Timeline:
    """The steps of a graph. A position is the number of steps that are done."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.steps = graph, list_steps(graph)
        self._computed_at = {node: at for at, node in enumerate(graph.nodes, 1)}

    def computed_at(self, value: Value) -> int:
        """0 for a leaf, which is known from the start."""
        return self._computed_at.get(self.graph.owner.get(value, value), 0)

    def arrivals(self, value: Value) -> Sequence[int]:
        """The positions at which a gradient changes. Within a loss, all come at once."""
        if value in self.graph.owner:
            return self.departures.get(self.graph.owner[value], [])[:1]
        return self.graph.arrivals.get(value, [])

    @cached_property
    def departures(self) -> dict[Value, list[int]]:
        """For each node, the positions of the steps that pass its gradient on."""
        found: dict[Value, list[int]] = {}
        for step in self.steps:
            if step.source is not None:
                found.setdefault(step.source, []).append(step.position)
        return found

    def data(self, value: Value, position: int) -> float | None:
        """None until it is computed."""
        return self.graph.numbers[value] if self.computed_at(value) <= position else None

    def grad(self, value: Value, position: int) -> float | None:
        """None until something has arrived."""
        arrivals = self.arrivals(value)
        if not (arrived := bisect(arrivals, position)):
            return None
        if value in self.graph.owner:
            return self.graph.gradients[value]
        return self.steps[arrivals[arrived - 1] - 1].number

    def at(self, position: int) -> Step | None:
        """The step that ends at a position; None at the start."""
        return self.steps[position - 1] if position else None

    def row_at(self, position: int) -> int:
        """The row of a batch that the pass has come to."""
        return self._rows[position]

    @cached_property
    def _rows(self) -> list[int]:
        rows, row_of = [0], self.graph.row_of
        for step in self.steps:
            rows.append(row_of.get(step.at, rows[-1]))
        return rows
