"""`draw`, and the checks on what it is given."""

from collections.abc import Iterable, Mapping
from typing import Any

from micrograd_mlp.engine import Value
from micrograd_mlp.engine.checks import describe
from micrograd_mlp.graph.names import caller_variables
from micrograd_mlp.nn import Module
from micrograd_mlp.nn.initial import whole_number
from micrograd_mlp.nn.mlp import is_standard

from .levels.auto import Chooser
from .levels.graph import Graph, GraphMidway
from .levels.numerals import Numbers
from .levels.stages import stages_of_network
from .picture import Picture

DIGITS = 4


def draw(
    what: Value | Iterable[Value] | Module,
    level: str = "auto",
    *,
    blank: str | None = None,
    around: Value | None = None,
    radius: int = 2,
    direction: str = "auto",
    digits: int = DIGITS,
    grads: bool | None = None,
    names: Mapping[Value, str] | None = None,
) -> Picture:
    """A picture of how a Value, or a list of Values, was computed; or of a network's weights.

    level: "scalar", "neuron" or "layer". "auto" is the finest that stays readable.
    blank: "grads" leaves the gradients to be filled in, and "all" the computed values too.
    around, radius: show only what lies within `radius` edges of this Value of the graph.
    direction: "LR" (left to right) or "TB" (top to bottom). "auto" goes down only to fit a page.
    digits: how many significant digits to show. Hovering gives all of them.
    grads: whether to show gradients. None shows them, but not on a network that has none.
    names: for Values without a label, in place of the names of the caller's variables.

    >>> w, x = Value(-3.0), Value(2.0)
    >>> y = (w * x + 6.5).tanh()
    >>> y.backward()
    >>> draw(y).level
    'scalar'
    """
    _one_of("level", level, ("auto", "scalar", "neuron", "layer"))
    _one_of("blank", blank, (None, "grads", "all"))
    _one_of("direction", direction, ("auto", "LR", "TB"))
    if whole_number(digits, "digits") > 17:
        raise ValueError(f"digits can be at most 17, which is all of a float, but got {digits}")
    if around is not None and not isinstance(around, Value):
        raise TypeError(f"around= takes a Value of the graph, but got {describe(around)}")
    if around is not None and level not in ("auto", "scalar"):
        raise ValueError(f"around= shows single operations: leave out level={level!r}")
    if names is not None and not isinstance(names, Mapping):
        raise TypeError(f"names must be a dict from Values to names, but got {describe(names)}")

    if isinstance(what, Module):
        if not is_standard(what):
            raise TypeError(f"{type(what).__name__} has code of its own: draw its output, net(x)")
        if level == "scalar" or around is not None:
            raise ValueError("a network has no operations until it has an input: draw net(x)")
        stages = stages_of_network(what)
        shows_grads = (stages.has_gradients or blank is not None) if grads is None else grads
        chooser = Chooser(Numbers(int(digits), blank, shows_grads), direction)
        return Picture(chooser.network(stages, None, level))

    graph = Graph(_results(what), caller_variables() if names is None else names)
    chooser = Chooser(Numbers(int(digits), blank, grads is None or grads), direction)
    if around is not None:
        return Picture(chooser.part(graph, around, whole_number(radius, "radius")))
    return Picture(chooser.graph(graph, level))


def draw_midway(
    result: Value,
    level: str,
    names: Mapping[Value, str],
    gradients: Mapping[Value, float | None],
    note: str = "",
) -> Picture:
    """For the debugger: a picture with these gradients, which `note` explains, and not `.grad`."""
    graph = GraphMidway(result, names, gradients, note)
    return Picture(Chooser(Numbers(DIGITS, None, True), "auto").graph(graph, level))


def _one_of(name: str, given: object, choices: tuple[str | None, ...]) -> None:
    if given not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {given!r}")


def _results(what: Any) -> list[Value]:
    is_many = isinstance(what, (list, tuple)) or getattr(what, "ndim", 0) == 1
    results = list(what) if is_many else [what]
    if not results or not all(isinstance(result, Value) for result in results):
        raise TypeError(
            f"draw takes a Value, a list of Values or a network, but got {describe(what)}"
        )
    return results
