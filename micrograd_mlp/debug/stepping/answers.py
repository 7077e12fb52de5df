"""What the page says when a box, an edge or a cell is chosen: `why`, and the paths to light."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...engine import Value
from ...engine.ops import MUL
from ...graph.formulas import atom, formula
from ...graph.structure import open_sum
from ...graph.text import number
from ...nn.parameter import Parameter
from ...viz import Json, Product
from .arithmetic import equals
from .frames import Frames
from .graph import Graph
from .view import Shown, View

if TYPE_CHECKING:
    from .debugger import Debugger

_MOST_WHYS, _MOST_PATHS = 3, 6
_MOST_LIT = 40  # steps of a path


def answers_of(debugger: Debugger, view: View, frames: Frames) -> tuple[list[Json], Json]:
    """The answers, and for each box and row which of them to show."""
    graph, rows = view.graph, set(frames.rows)
    indices: dict[Shown, int] = {}
    asks: Json = defaultdict(dict)
    for box, members in view.members.items():
        by_row: dict[int, list[Shown]] = defaultdict(list)
        for shown in members:
            if isinstance(shown, Product) or shown in graph.names:
                for row in view.rows_of(shown):
                    by_row[row].append(shown)
        shared = [shown for shown in by_row.get(0, ()) if isinstance(shown, Parameter)]
        for row, own in by_row.items():
            if row in rows or len(by_row) == 1:
                chosen = _most_telling(graph, list(dict.fromkeys([*own, *shared])))
                asks[box][row] = [indices.setdefault(shown, len(indices)) for shown in chosen]
    return [_answer(debugger, view, frames, shown) for shown in indices], asks


def _most_telling(graph: Graph, members: list[Shown]) -> Sequence[Shown]:
    """The latest first. Of many, the leaves with the largest gradients, or else the last nodes."""
    values = [shown for shown in members if isinstance(shown, Value)]
    leaves = [value for value in values if value.op is None]
    if len(leaves) > _MOST_WHYS:
        values = sorted(leaves, key=lambda v: -abs(graph.gradients[v]))
    else:
        values.sort(key=lambda v: -v.serial)
    return values[:_MOST_WHYS] or members


def _answer(debugger: Debugger, view: View, frames: Frames, shown: Shown) -> Json:
    graph, timeline = view.graph, view.timeline
    value = shown.sum if isinstance(shown, Product) else shown
    arrivals = timeline.arrivals(value)
    # A leaf has no step of its own, so it leads to the first that uses it.
    used = timeline.steps[arrivals[-1] - 1].at if value.op is None else value
    answer = {
        "box": next(iter(view.boxes(shown)), ""),
        "usedAt": frames.frame_at(timeline.computed_at(used)),
        "completeAt": frames.frame_at(arrivals[-1] if arrivals else 0),
    }
    if not arrivals:
        headline = f"{graph.names[value]} is a prediction: the gradient goes straight to the sums"
        return answer | {"headline": headline, "rows": [], "lit": []}
    why = debugger.why(value, _MOST_PATHS)
    lit = view.lit(dict.fromkeys(step for path in why.paths for step in path.steps[-_MOST_LIT:]))
    if isinstance(shown, Value):
        return answer | {"headline": why.headline, "rows": why.rows, "lit": lit}
    term = open_sum(value).terms[shown.term]
    factors = [graph.names.get(v) or number(graph.numbers[v]) for v in (term.weight, term.input)]
    product, name = formula(MUL, list(map(atom, factors))), graph.names[value]
    headline = (
        f"∂{graph.names[graph.result]}/∂({product}) = {graph.slope_name(graph.result, value)} "
        f"{equals(why.total)}, since the sum {name} passes its gradient on unchanged"
    )
    lit += [*view.boxes(value), *view.picture.edges[value][shown.term][1:]]
    return answer | {"headline": headline, "rows": why.rows, "lit": lit}
