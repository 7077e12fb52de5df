"""The debugger's page: all that `viz/pages/painters/stepper.js` paints."""

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

from ...engine import Value
from ...engine.ops import MUL
from ...graph.formulas import atom, formula
from ...graph.structure import open_sum
from ...graph.text import number
from ...nn.parameter import Parameter
from ...viz import Json, Page, Product, make_page
from .arithmetic import equals
from .frames import Frames
from .graph import Graph
from .matrix_view import MOST_WEIGHTS, MatrixView
from .view import Shown, View, picture_of

if TYPE_CHECKING:
    from .debugger import Debugger

_MOST_LEAVES, _MOST_WHYS, _MOST_PATHS = 12, 3, 6
_MOST_LIT = 40  # steps of a path
_ROOM_FOR_CONTROLS, _LEAST_HEIGHT, _MOST_HEIGHT = 130, 420, 760
_HELP = [
    ("keys", "The arrows step, Home and End jump, and Space plays."),
    ("why", "Choose a box or an edge to see where its gradient comes from."),
    ("Tab", "goes from box to box, ↓ reaches the edges, and Enter chooses."),
]


def page_of(debugger: Debugger, lr: float, level: str) -> Page:
    graph = debugger.timeline.graph
    data = stepper_data(debugger, lr, level)
    height = min(max(data["height"] + _ROOM_FOR_CONTROLS, _LEAST_HEIGHT), _MOST_HEIGHT)
    title = f"The forward and backward pass of {graph.names[graph.result]}"
    return make_page("debugger", title, data, partial(picture_of, graph, level), height)


def stepper_data(debugger: Debugger, lr: float = 0.1, level: str = "auto") -> Json:
    """With `level="matrix"`, it opens on the matrices."""
    graph = debugger.timeline.graph
    matrices = MatrixView(graph)
    if level == "matrix" and not matrices.sections:
        raise ValueError(
            f"a page shows the matrices of a network with up to {MOST_WEIGHTS:,} weights, "
            'and this graph has none such: use level="auto"'
        )
    picture = picture_of(graph, "auto" if level == "matrix" else level)
    view = View(debugger.timeline, picture, matrices.cells)
    frames = Frames(view)
    whys, asks = _whys(debugger, view, frames)
    skips = ["neuron", "layer", "row"][: 0 if not graph.passes else 2 if graph.rows == 1 else 3]
    rows = [*_HELP, ("note", frames.note)] if frames.note else _HELP
    start = {"phase": "start", "row": 0, "headline": "Nothing is computed yet.", "rows": rows}
    updates = _update(debugger, lr)
    return {
        "svg": picture.svg,
        "height": picture.height,
        "matrices": matrices.sections,
        "startsOnMatrices": level == "matrix",
        "start": start | {"lit": [], "targets": [], "writes": frames.writes[0]},
        "frames": frames.data(),
        "layers": frames.layers() if matrices.sections else {},
        "stops": {over: frames.stops(over) for over in skips},
        "backwardAt": frames.frame_at(len(graph.nodes) + 1),
        "flagsFrom": {box: frames.frame_at(due) for box, due in view.flags.items()},
        "whys": whys,
        "asks": asks,
        "endings": [*updates, _gradients(graph)],
        "hasUpdate": bool(updates),
    }


def _update(debugger: Debugger, lr: float) -> list[Json]:
    """A network's own output is no loss, so lowering it would teach the wrong thing."""
    graph = debugger.timeline.graph
    if not graph.parameters or graph.result in graph.layer_of:
        return []
    update = debugger.update(lr)
    return [{"headline": update.headline, "rows": update.rows}]


def _gradients(graph: Graph) -> Json:
    leaves = graph.parameters or graph.leaves
    rows = [(graph.names[graph.result], number(graph.numbers[graph.result]))]
    rows += [
        (graph.slope_name(graph.result, leaf), number(graph.gradients[leaf]))
        for leaf in leaves[:_MOST_LEAVES]
    ]
    if len(leaves) > _MOST_LEAVES:
        rows.append(("…", f"and {len(leaves) - _MOST_LEAVES:,} more"))
    return {"headline": "The result and its gradients", "rows": rows}


def _whys(debugger: Debugger, view: View, frames: Frames) -> tuple[list[Json], Json]:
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
    return [_why(debugger, view, frames, shown) for shown in indices], asks


def _most_telling(graph: Graph, members: list[Shown]) -> list[Shown]:
    """The latest first. Of many, the leaves with the largest gradients, or else the last nodes."""
    values = [shown for shown in members if isinstance(shown, Value)]
    leaves = [value for value in values if value.op is None]
    if len(leaves) > _MOST_WHYS:
        return [*sorted(leaves, key=lambda v: -abs(graph.gradients[v]))[:_MOST_WHYS]]
    return [*sorted(values, key=lambda v: -v.serial)[:_MOST_WHYS]] or members


def _why(debugger: Debugger, view: View, frames: Frames, shown: Shown) -> Json:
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
