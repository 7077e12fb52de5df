"""The debugger's page: all that `viz/pages/painters/stepper.js` paints."""

from functools import partial
from typing import TYPE_CHECKING

from ...graph.text import number
from ...viz import Json, Page, make_page
from .answers import answers_of
from .frames import Frames
from .graph import Graph
from .matrix_view import MOST_WEIGHTS, MatrixView
from .steps import collector_paused
from .view import View, picture_of

if TYPE_CHECKING:
    from .debugger import Debugger

_MOST_LEAVES = 12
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


@collector_paused()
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
    whys, asks = answers_of(debugger, view, frames)
    skips = {"neuron": graph.passes, "layer": graph.passes, "row": graph.rows > 1}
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
        "stops": {over: frames.stops(over) for over, applies in skips.items() if applies},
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
