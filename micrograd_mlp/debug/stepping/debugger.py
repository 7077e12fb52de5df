"""`Debugger`: a position in the list of steps, and the ways to move it."""

from collections.abc import Callable, Iterable, KeysView
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...engine import Value
from ...engine.checks import describe
from ...engine.functions import Constant
from ...engine.value import Unrecorded
from ...files import PathLike, write_atomically
from ...graph.names import caller_variables
from ...nn.initial import whole_number
from .arithmetic import equals
from .graph import Graph
from .groups import key_of
from .paths import PathFinder, Why
from .prompt import Prompt
from .sources import Sources
from .steps import Step, collector_paused
from .timeline import Timeline
from .update import Update, checked_rate, preview

if TYPE_CHECKING:
    from ...viz import Page, Picture

type Named = Value | str
type Condition = Callable[[Step], object]

CONDITIONS: dict[str, Condition] = {
    "backward": lambda step: step.phase == "backward" and step.source is None,
    "not-finite": lambda step: not step.is_finite,
}


class Debugger:
    """Steps through the forward and backward pass behind a Value. It changes no `.data` or `.grad`.

    Given a function that returns the Value, it also records source lines and variable names.

    >>> w, x = Value(-3.0, label="w"), Value(2.0, label="x")
    >>> d = Debugger(w * x)
    >>> print(d.step())
    out = w·x = -3·2 = -6
    >>> d.run(until=w).local, d.grad(w), d.grad(x)
    (2.0, 2.0, None)
    """

    def __init__(self, result: Value | Callable[[], Value]) -> None:
        sources = Sources()
        value = sources.run(result) if callable(result) else result
        if not isinstance(value, Value):
            raise TypeError(
                f"the Debugger needs one Value, or a function that returns one, but got "
                f"{describe(value)}. Of several outputs, pick one or make a loss"
            )
        if isinstance(value, Unrecorded):
            raise ValueError("this Value was made under no_grad(), so it has no steps to show")
        self.result = value
        with collector_paused():
            self._graph = Graph(value, {**sources.variables, **caller_variables()}, sources)
            self.timeline = Timeline(self._graph)
        self.steps: list[Step] = self.timeline.steps
        self._position = 0
        self.breakpoints: list[Named | Condition] = []
        """Where `run()` stops: anything that its `until` takes."""
        self.watched: list[Value] = []

    # Moving

    @property
    def position(self) -> int:
        """How many steps are done, from 0 to `len(steps)`. Assign it to jump."""
        return self._position

    @position.setter
    def position(self, position: int) -> None:
        position = whole_number(position, "a position", least=0)
        if position > len(self.steps):
            raise ValueError(f"positions go from 0 to {len(self.steps)}, but got {position}")
        self._position = position

    @property
    def current(self) -> Step | None:
        """The step that was done last; None at the start."""
        return self.timeline.at(self._position)

    @property
    def done(self) -> bool:
        """Whether the backward pass is complete."""
        return self._position == len(self.steps)

    def jump(self, position: int) -> Step | None:
        """Go to a position, and return the step that ends there."""
        self.position = position
        return self.current

    def step(self) -> Step | None:
        """Do the next step and return it; None at the end."""
        return None if self.done else self.jump(self._position + 1)

    def back(self) -> Step | None:
        """Undo the last step and return it; None at the start."""
        undone = self.current
        self._position = max(0, self._position - 1)
        return undone

    def next(self, over: str = "neuron") -> list[Step]:
        """Do all the steps of the next "node", "neuron", "layer" or "row", and return them.

        Outside a network, each node counts as a neuron and as a layer.
        """
        part, start = key_of(self._graph, over), self._position
        first = self.step()
        while first and not self.done and part(self.steps[self._position]) == part(first):
            self._position += 1
        return self.steps[start : self._position]

    def run(self, until: Named | Condition | None = None) -> Step | None:
        """Go on to the next step that meets `until`, and return it. If none does, go to the end.

        `until` is a Value or a name (a step that writes to it), "backward", "not-finite", or a
        function of a step. Without it, `breakpoints` and `watched` Values stop the run.
        """
        stops = [*self.breakpoints, *self.watched] if until is None else [until]
        conditions = [self.condition(stop) for stop in stops]
        for index in range(self._position, len(self.steps) if conditions else 0):
            if any(condition(self.steps[index]) for condition in conditions):
                return self.jump(index + 1)
        self._position = len(self.steps)
        return None

    def condition(self, until: Named | Condition) -> Condition:
        """What `run` takes for `until`, as a function of a step."""
        if callable(until):
            return until
        if isinstance(until, str) and until in CONDITIONS and until not in self._graph.by_name:
            return CONDITIONS[until]
        value = self[until]
        return lambda step: step.node is value

    # Looking

    def __getitem__(self, name: Named) -> Value:
        """The Value with this name."""
        return self._graph.find(name)

    @property
    def names(self) -> KeysView[str]:
        """Every Value's name."""
        return self._graph.by_name.keys()

    @property
    def leaves(self) -> list[Value]:
        """The Values that were given and not computed, oldest first."""
        return list(self._graph.leaves)

    def name(self, value: Value) -> str:
        """What the steps call a Value: its label, its variable, its place in a network, or `v3`."""
        if isinstance(value, Constant) and value is not self.result:
            return f"{value.data:.4g}"
        return self._graph.names[self[value]]

    def data(self, value: Named) -> float | None:
        """A Value's number at this position; None until it is computed."""
        return self.timeline.data(self[value], self._position)

    def grad(self, value: Named) -> float | None:
        """A Value's gradient at this position; None until something has arrived."""
        return self.timeline.grad(self[value], self._position)

    def show(self, value: Named) -> str:
        """A Value's number and gradient at this position, as a line of text."""
        value = self[value]
        data, grad = self.data(value), self.grad(value)
        if data is None:
            return f"{self.name(value)} is not computed yet"
        if value not in self._graph.arrivals:
            return f"{self.name(value)} {equals(data)}, a prediction that the gradient skips"
        slope = self._graph.slope_name(self.result, value)
        state = "is not known yet" if grad is None else equals(grad)
        if grad is not None and self._graph.arrivals[value][-1] > self._position:
            state += " so far"
        return f"{self.name(value)} {equals(data)}, {slope} {state}"

    def summary(self) -> list[str]:
        """The result, and then each leaf with its gradient at this position, parameters first."""
        graph = self._graph
        leaves = dict.fromkeys([*graph.parameters, *graph.leaves])
        return [
            f"{self.name(self.result)} {equals(graph.numbers[self.result])}",
            *map(self.show, leaves),
        ]

    def watch(self, value: Named) -> None:
        """Show this Value with every position, and let `run()` stop where it changes."""
        if self[value] not in self.watched:
            self.watched.append(self[value])

    def why(self, value: Named, limit: int = 10) -> Why:
        """The paths from the result to a Value, each with its product, and their sum.

        Past `limit` paths, it lists the largest and sums the rest. The position does not matter.

        >>> x = Value(3.0, label="x")
        >>> print(Debugger(2 * x * x).why(x))
        ∂out/∂x = 12, from 2 paths
          out → x        6
          out → v1 → x   3 · 2 = 6
          sum            12
        """
        return self._paths.why(self[value], whole_number(limit, "limit"))

    @cached_property
    def _paths(self) -> PathFinder:
        return PathFinder(self._graph, self.steps)

    def update(self, lr: float = 0.1, parameters: Iterable[Named] | None = None) -> Update:
        """A preview of `w ← w - lr·grad`, and of the result that would follow.

        It moves the given leaves: by default a network's parameters, or if there are none, all.

        >>> w = Value(3.0, label="w")
        >>> print(Debugger(w * w).update(lr=0.25))
        w ← w - lr·grad = 3 - 0.25·6 = 1.5
        With lr = 0.25, out would fall from 9 to 2.25
        """
        if parameters is None:
            parameters = self._graph.parameters or self.leaves
        chosen = [parameters] if isinstance(parameters, (str, Value)) else parameters
        return preview(self._graph, [self[value] for value in chosen], lr)

    # Front ends

    def interact(self) -> None:
        """Take commands at a prompt, from this position on. There, `help` lists them."""
        Prompt(self).run()

    # What follows imports `viz` only when it is called, because stepping needs no pictures.

    def draw(self, *, reveal: bool = False, level: str = "auto") -> "Picture":
        """A picture of the graph, with the gradients that have arrived at this position.

        reveal: show only the numbers that are computed by now, and outline the present step.
        level: as in `viz.draw`. It stays the same from one position to the next.
        """
        from .slides import picture_at

        return picture_at(self.timeline, self._position, level, reveal)

    def page(self, lr: float = 0.1, level: str = "auto") -> "Page":
        """All the steps as one offline page. For a loss, it ends on the update with `lr`."""
        from .page import page_of

        return page_of(self, checked_rate(lr), level)

    def save(
        self, path: PathLike, lr: float = 0.1, *, over: str | None = None, level: str = "auto"
    ) -> Path:
        """Write `page(lr)` to a `.html` file, or slides to a `.pdf` file, and return its path.

        There is a slide for each step, or with `over` for each "node", "neuron", "layer" or "row".
        """
        from .slides import slides_of

        suffix = Path(path).suffix.lower()
        if suffix == ".pdf":
            return write_atomically(path, slides_of(self.timeline, over, level))
        if suffix not in (".html", ".htm"):
            raise ValueError(f"cannot write the steps to {path}: end the name with .html or .pdf")
        if over is not None:
            raise ValueError("over= is for slides in a .pdf: a page has buttons to skip with")
        return self.page(lr, level).save(path)

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self.page()._repr_mimebundle_()

    def __repr__(self) -> str:
        name = self.name(self.result)
        return f"<Debugger of {name}, at step {self._position:,} of {len(self.steps):,}>"

    def __str__(self) -> str:
        step = [str(self.current)] if self.current else []
        return "\n".join([repr(self), *step, *map(self.show, self.watched)])
