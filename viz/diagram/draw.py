"""`draw`, and the checks on what it is given."""

from collections.abc import Iterable, Mapping
from typing import Any

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.checks import describe
from micrograd_mlp.graph.names import caller_variables
from micrograd_mlp.graph.network import network_alone
from micrograd_mlp.nn import Module
from micrograd_mlp.nn.initial import whole_number
from micrograd_mlp.nn.mlp import is_standard

from .auto import Chooser
from .levels.foreign import ForeignValue, foreign_scene, is_foreign
from .levels.graph import Graph, GraphMidway
from .levels.numerals import WRONG, Numbers
from .picture import Picture

LEVELS = ("auto", "scalar", "neuron", "layer", "matrix", "architecture")
DIGITS = 4


def draw(
    what: Value | Iterable[Value] | Module | ForeignValue,
    level: str = "auto",
    *,
    blank: str | None = None,
    around: Value | None = None,
    radius: int = 2,
    direction: str = "auto",
    digits: int = DIGITS,
    grads: bool | None = None,
    names: Mapping[Any, str] | None = None,
    legend: bool = True,
    handwriting: bool = False,
    mark: Value | ForeignValue | Mapping[Any, str] | None = None,
) -> Picture:
    """A picture of how a Value, or a list of Values, was computed; or of a network's weights.

    level: "scalar", "neuron", "matrix", "layer" or "architecture". "auto" is the finest that
        stays readable: on a slide for one sample, and in a column of 1,000 px otherwise.
    blank: "grads" leaves the gradients to be filled in, and "all" the computed values too.
    around, radius: show only what lies within `radius` edges of this Value of the graph.
    direction: "LR" (left to right) or "TB" (top to bottom). "auto" goes down only to fit a page.
    digits: how many significant digits to show. Hovering gives all of them.
    grads: whether to show gradients. None shows them, but not on a network that has none.
    names: for Values without a label, in place of the names of the caller's variables.
    legend: whether to explain the colours and symbols under the picture.
    handwriting: for a printed sheet and its key: taller lines, arranged for an upright page.
    mark: a Value to show as wrong, or a dict from such Values to a short note.

    It also takes a Value of your own class, if that has `.data`, `.grad` and `._prev`.

    >>> w, x = Value(-3.0), Value(2.0)
    >>> y = (w * x + 6.5).tanh()
    >>> y.backward()
    >>> draw(y).level
    'scalar'
    """
    _one_of("level", level, LEVELS)
    _one_of("blank", blank, (None, "grads", "all"))
    _one_of("direction", direction, ("auto", "LR", "TB"))
    if whole_number(digits, "digits") > 17:
        raise ValueError(f"digits can be at most 17, which is all of a float, but got {digits}")
    if around is not None and not isinstance(around, Value):
        raise TypeError(f"around= takes a Value of the graph, but got {describe(around)}")
    if (around is not None or mark is not None) and level not in ("auto", "scalar"):
        raise ValueError(f"around= and mark= show single operations: leave out level={level!r}")
    if names is not None and not isinstance(names, Mapping):
        raise TypeError(f"names must be a dict from Values to names, but got {describe(names)}")

    notes = _notes(mark)
    numbers = Numbers(int(digits), blank, grads is None or grads, {id(v): n for v, n in notes})
    chooser = Chooser(numbers, direction, handwriting, names or {})

    if isinstance(what, Module):
        if not is_standard(what):
            raise TypeError(f"{type(what).__name__} has code of its own: draw its output, net(x)")
        if level == "scalar" or around is not None or notes:
            raise ValueError("a network has no operations until it has an input: draw net(x)")
        network = network_alone(what)
        numbers.grads = (network.has_gradients or blank is not None) if grads is None else grads
        layout = chooser.network(network, None, level)
    elif not isinstance((results := _results(what))[0], Value):
        if level not in ("auto", "scalar") or around is not None:
            raise ValueError("a Value of your own class has only the scalar level, and no around=")
        layout = chooser.scene(foreign_scene(results, names, numbers))
    else:
        graph = Graph(results, caller_variables() if names is None else names)
        if around is not None:
            layout = chooser.part(graph, around, whole_number(radius, "radius"))
        elif notes and level == "auto":
            layout = chooser.operations(graph, near=notes[0][0])
        else:
            layout = chooser.graph(graph, level)

    if len(notes) != sum(box.flag == WRONG for box in layout.scene.boxes):
        raise ValueError("mark= takes Values that are in the picture")
    if blank and layout.scene.omits:
        raise ValueError(
            f"this sheet could not be solved, as it would leave out {layout.scene.omits}: "
            'use a smaller graph of one sample, or level="scalar"'
        )
    return Picture(layout, legend)


def draw_midway(
    result: Value,
    level: str,
    names: Mapping[Value, str],
    gradients: Mapping[Value, float | None],
    note: str = "",
) -> Picture:
    """For the debugger: a picture with these gradients, which `note` explains, and not `.grad`."""
    graph = GraphMidway(result, names, gradients, note)
    return Picture(Chooser(Numbers(DIGITS, None, True), may_scroll=True).graph(graph, level))


def _one_of(name: str, given: object, choices: tuple[str | None, ...]) -> None:
    if given not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {given!r}")


def _notes(mark: object) -> list[tuple[Any, str]]:
    """Each marked Value with its note. It is no dict, as a student's Value may have no hash."""
    if isinstance(mark, Mapping):
        return list(mark.items())
    return [] if mark is None else [(mark, "")]


def _results(what: Any) -> list[Any]:
    is_many = isinstance(what, (list, tuple)) or getattr(what, "ndim", 0) == 1
    results = list(what) if is_many else [what]
    ours = [isinstance(result, Value) for result in results]
    if not results or not (all(ours) or (not any(ours) and all(map(is_foreign, results)))):
        raise TypeError(
            f"draw takes a Value, a list of Values or a network, but got {describe(what)}"
        )
    return results
