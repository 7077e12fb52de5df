"""`Module`: anything that has parameters."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..engine import Value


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

    def __call__(self, x: Any) -> Any:
        raise TypeError(f"{type(self).__name__} must define __call__(self, x)")

    def parameters(self) -> list[Value]:
        """Every leaf Value among the attributes, in their lists, dicts and Modules too, once."""
        return list(dict.fromkeys(value for _, value in _find("", vars(self), {id(self)})))

    def named_parameters(self) -> list[tuple[str, Value]]:
        """`(name, parameter)` in the order of `parameters()`. No two names are the same."""
        parameters = self.parameters()
        names = self._names(parameters)
        return list(zip(made_unique(names), parameters, strict=True))

    def _names(self, parameters: list[Value]) -> list[str]:
        paths = {value: path for path, value in _find("", vars(self), {id(self)})}
        return [paths.get(p) or p.label or f"p{i}" for i, p in enumerate(parameters, 1)]

    def zero_grad(self) -> None:
        """Set every parameter's gradient to 0, as each training step must before `backward`."""
        for parameter in self.parameters():
            parameter.grad = 0.0

    def summary(self) -> str:
        """The network in a few lines of text."""
        return f"{type(self).__name__} with {len(self.parameters()):,} parameters"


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


def _find(path: str, held: Any, visited: set[int]) -> Iterator[tuple[str, Value]]:
    """Each leaf Value in `held`, with its label or the way to it."""
    if isinstance(held, Value):
        if held.op is None:
            yield held.label or path, held
        return
    if id(held) in visited:
        return
    if isinstance(held, Module):
        visited.add(id(held))
        yield from ((f"{path}.{name}", value) for name, value in held.named_parameters())
    elif isinstance(held, dict):
        visited.add(id(held))
        for key, item in held.items():
            yield from _find(f"{path}.{key}" if path else str(key), item, visited)
    elif isinstance(held, (list, tuple)) or getattr(held, "dtype", None) == "O":
        for index, item in enumerate(held):
            yield from _find(f"{path}[{index}]", item, visited)
