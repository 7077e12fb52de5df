"""The page's other view: each layer as z = W·x + b and a = f(z), with a Value in every cell."""

from collections.abc import Hashable, Sequence

from ...engine import Value
from ...graph.structure import LayerPass
from ...nn.tags import UnitTag
from ...viz import Json, Place
from .graph import Graph
from .groups import has_biases, layer_equation
from .operations import is_variable

MOST_WEIGHTS = 1_500


class MatrixView:
    """The tables are those of the first row of a batch, and the other rows share their cells."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._numbers: dict[Hashable, int] = {}
        self._places: dict[tuple[Value, Place], None] = {}
        self._rows: dict[Hashable, Json] = {}
        first_row = [one for one, row in graph.row_of_pass.items() if row == 0]
        self.sections: list[Json] = []
        """Empty without a network, or with one that is too large."""
        if 0 < sum(len(one.inputs) * len(one.firings) for one in first_row) <= MOST_WEIGHTS:
            sections = {one: self._layer(one) for one in graph.passes}
            self.sections = [sections[one] for one in first_row] + self._ending()

    @property
    def cells(self) -> list[tuple[Value, Place]]:
        return list(self._places)

    def _layer(self, one: LayerPass) -> Json:
        sums = [firing.z for firing in one.firings]
        units = [firing.unit for firing in one.firings]
        inputs = [self._name(x) for x in one.inputs]
        weights = [self._weights(f.unit, f.z.parameters[:-1]) for f in one.firings]
        xs = [(one.layer, index) for index in range(len(inputs))]
        terms = [_term("", "W", "∇W", weights, inputs), self._vector("·", "x", one.inputs, xs)]
        if has_biases(one):
            terms.append(self._vector("+", "b", [z.parameters[-1] for z in sums], units))
        terms.append(self._vector("=", "z", sums, units, "δ"))
        outputs = [f.output for f in one.firings if f.output is not None and f.output is not f.z]
        if len(outputs) == len(sums):
            terms.append(self._vector("→", "a", outputs, units))
        return {"title": layer_equation(one), "terms": terms}

    def _weights(self, unit: UnitTag, weights: tuple[Value, ...]) -> Json:
        """A row of W. Every row of a batch asks for it again."""
        if (unit, weights) not in self._rows:
            cells = [self._cell(w, unit, index) for index, w in enumerate(weights)]
            self._rows[unit, weights] = {"label": unit.name, "cells": cells}
        return self._rows[unit, weights]

    def _ending(self) -> list[Json]:
        """The probabilities and the loss of a row, and the result."""
        graph, columns = self._graph, {}
        for node, one in graph.compounds.items():
            if node not in graph.layer_of and node in graph.names and node is not graph.result:
                name = self._name(node)
                columns[name] = self._vector("", name, [node], [type(one).__name__])
        if graph.result not in graph.layer_of:
            name = graph.names[graph.result]
            columns[name] = self._vector("", name, [graph.result], ["the result"])
        return [{"title": "After the network", "terms": list(columns.values())}] if columns else []

    def _vector(
        self,
        sign: str,
        name: str,
        values: Sequence[Value],
        keys: Sequence[Hashable],
        gradient_name: str = "",
    ) -> Json:
        cells = [self._cell(value, key, name) for value, key in zip(values, keys, strict=True)]
        rows = [{"label": "", "cells": [cell]} for cell in cells]
        has_gradient = any(cell.grad for cell in cells)
        return _term(sign, name, (gradient_name or f"∇{name}") * has_gradient, rows)

    def _cell(self, value: Value, *key: Hashable) -> Place:
        n = self._numbers.setdefault(key, len(self._numbers))
        has_gradient = is_variable(value) and value in self._graph.gradients
        place = Place(f"cn{n}", f"cv{n}", f"cg{n}" if has_gradient else None)
        self._places[value, place] = None
        return place

    def _name(self, value: Value) -> str:
        """Without the row, as a cell serves them all."""
        name = self._graph.names.get(value, "")
        return name.partition("[")[0] if self._graph.rows > 1 else name


def _term(
    sign: str, name: str, gradient: str, rows: list[Json], columns: Sequence[str] = ()
) -> Json:
    return {"sign": sign, "name": name, "gradientName": gradient, "columns": columns, "rows": rows}
