"""`Module`: anything that has parameters."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NoReturn

from ..engine import Value
from ..engine.backward import UNKNOWN
from ..engine.functions import Constant
from .activations import Activation
from .weights import Weights

_being_searched: ContextVar[tuple[int, ...]] = ContextVar("being_searched", default=())


class Module:
    """The base of every network. A subclass defines `__call__`, and may define `parameters`.

    >>> class Line(Module):
    ...     def __init__(self):
    ...         self.slope, self.offset = Value(2.0), Value(1.0)
    ...     def __call__(self, x):
    ...         return self.slope * x[0] + self.offset
    >>> [name for name, _ in Line().named_parameters()]
    ['slope', 'offset']
    """

    input_names: Any = None
    """The names of the columns that it was trained on, if they had any."""
    classes: Any = None
    """The labels that it was trained on, in the order of its outputs."""
    threshold: float | None = None
    """With two classes and one output, the output from which on the answer is the second."""

    def __call__(self, x: Any) -> Any:
        raise TypeError(f"{type(self).__name__} must define __call__(self, x)")

    def parameters(self) -> list[Value]:
        """Every leaf Value that it holds, once: in attributes, containers and other objects."""
        found: list[Value] = []
        for _, values in self._search(named=False):
            found += values
        return [value for value in dict.fromkeys(found) if value.op is None]

    def named_parameters(self) -> list[tuple[str, Value]]:
        """`(name, parameter)` in the order of `parameters()`. No two names are the same."""
        parameters = list(self.parameters())
        known = self._names()
        names = [known.get(p) or p.label or f"p{i}" for i, p in enumerate(parameters, 1)]
        return list(zip(made_unique(names), parameters, strict=True))

    def held_values(self) -> dict[Value, str]:
        """Every Value that it holds, computed ones too, each with its label or the way to it."""
        paths: dict[Value, str] = {}
        for path, values in self._search(named=True):
            paths.setdefault(values[0], path)
        return paths

    def _names(self) -> dict[Value, str]:
        return self.held_values()

    def _parts(self) -> dict[str, Any]:
        """Where to look for parameters."""
        return _attributes(self)

    def _search(self, named: bool) -> list[tuple[str, list[Value]]]:
        if id(self) in (outer := _being_searched.get()):  # a part has led back to its owner
            return []
        before = _being_searched.set((*outer, id(self)))
        try:
            return list(_find("", self._parts(), {id(self): self}, named))
        finally:
            _being_searched.reset(before)

    def zero_grad(self) -> None:
        """Set every parameter's gradient to 0, as each training step must before `backward`."""
        for parameter in self.parameters():
            parameter.grad = UNKNOWN  # a 0 that also says: no pass has been here since

    def summary(self) -> str:
        """The network in a few lines of text."""
        return f"{type(self).__name__} with {len(self.parameters()):,} parameters"

    def fit(self, *_: object, **__: object) -> NoReturn:
        """Not a method here: write `fit(net, X, y)`."""
        raise TypeError("fit is a function: from micrograd_mlp import fit; fit(net, X, y)")

    def predict(self, *_: object, **__: object) -> NoReturn:
        """Not a method here: write `predict(net, X)`."""
        raise TypeError("predict is a function: from micrograd_mlp import predict; predict(net, X)")


def made_unique(names: Iterable[str]) -> list[str]:
    """The names, with `#2`, `#3`, … after each one that has come before."""
    uses: Counter[str] = Counter()
    unique = []
    for name in names:
        candidate = name
        while candidate in uses:
            uses[name] += 1
            candidate = f"{name}#{uses[name]}"
        uses[candidate] += 1
        unique.append(candidate)
    return unique


def _find(
    path: str, held: Any, visited: dict[int, object], named: bool
) -> Iterator[tuple[str, list[Value]]]:
    """The Values in `held`. If `named`, they come one at a time, each with its label or path."""
    if isinstance(held, Value):
        if not isinstance(held, Constant):
            yield (named and held.label) or path, [held]
        return
    if isinstance(held, _HOLD_NO_VALUES) or id(held) in visited:
        return
    visited[id(held)] = held  # kept alive, so that no other object gets its id
    if type(held) is Weights and not named:
        yield path, held
    elif isinstance(held, Module) and named:
        inner = {**held.held_values(), **{p: name for name, p in held.named_parameters()}}
        yield from ((f"{path}.{name}", [value]) for value, name in inner.items())
    elif callable(getattr(held, "parameters", None)) and not named:
        yield path, [p for p in held.parameters() if isinstance(p, Value)]
    else:
        for step, item in _contents(held):
            yield from _find((path + step).removeprefix("."), item, visited, named)


_HOLD_NO_VALUES = (float, int, str, bytes, type(None), type, ModuleType, FunctionType)


def _contents(held: Any) -> Iterable[tuple[str, Any]]:
    """What a container or another object holds, each with the step that leads there."""
    if isinstance(held, MethodType):
        return [("", held.__self__)]
    if isinstance(held, (set, frozenset)):
        held = sorted((v for v in held if isinstance(v, Value)), key=lambda v: v.serial)
    if isinstance(held, (list, tuple, deque)) or str(getattr(held, "dtype", "")) == "object":
        return ((f"[{index}]", item) for index, item in enumerate(held))
    if isinstance(held, Activation):
        return [("", held.function)]
    if type(held).__module__.startswith(_OURS) and not isinstance(held, Mapping):
        return []  # an optimizer or a history only refers to parameters
    named = held if isinstance(held, Mapping) else _attributes(held)
    return ((f".{name}", item) for name, item in list(named.items()))


def _attributes(held: object) -> dict[str, Any]:
    """Its own, those in slots, and the Values and Modules among those of its class."""
    attributes = dict(getattr(held, "__dict__", {}))
    for kind in type(held).__mro__:
        for name, item in [] if kind.__module__.startswith(_OURS) else vars(kind).items():
            is_slot = isinstance(item, MemberDescriptorType) and "__slots__" in vars(kind)
            if is_slot or isinstance(item, (Value, Module, list, tuple)):
                attributes.setdefault(name, getattr(held, name, None))
    return attributes


_OURS = ("micrograd_mlp.", "builtins")
