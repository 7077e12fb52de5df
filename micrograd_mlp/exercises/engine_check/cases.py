"""A few lines of arithmetic, run on an engine. What a report prints is what was run."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...engine import Value

type Engine = Callable[[float], Any]
type Backward = Callable[[list[Any]], object]
"""Runs a backward pass, given the nodes in the order in which they were made."""
type Numbers = Mapping[str, float]


class Outcome(NamedTuple):
    """Each named node's `.data` and `.grad`."""

    data: Numbers
    grad: Numbers


def own_backward(nodes: list[Any]) -> None:
    nodes[-1].backward()


def backward_by_hand(nodes: list[Any]) -> None:
    """Tests micrograd's `_backward` functions apart from `backward`, where an engine has them."""
    if hasattr(nodes[-1], "_backward"):
        nodes[-1].grad = 1.0
        for node in reversed(nodes):
            node._backward()  # noqa: SLF001
    else:
        own_backward(nodes)


class Case(NamedTuple):
    leaves: Numbers
    lines: tuple[str, ...]
    """One operation each. The last makes `y`."""

    def build(self, engine: Engine) -> dict[str, Any]:
        """Every node by name, in the order in which they were made."""
        nodes = {name: engine(float(number)) for name, number in self.leaves.items()}
        for line in self.lines:
            name, expression = line.split(" = ")
            nodes[name] = node = eval(compile(expression, __file__, "eval"), {}, nodes)
            if not hasattr(node, "data"):
                raise TypeError(f"{expression} gave a {type(node).__name__!r}, which has no .data")
        return nodes

    def run(self, engine: Engine = Value, backward: Backward | None = own_backward) -> Outcome:
        nodes = self.build(engine)
        if backward:
            backward(list(nodes.values()))
        return Outcome(
            {name: _read(node, "data") for name, node in nodes.items()},
            {name: _read(node, "grad") for name, node in nodes.items()},
        )


def agree(got: float, expected: float) -> bool:
    """Loose enough for an engine in single precision, and far too tight for any slip."""
    return math.isclose(got, expected, rel_tol=2e-5, abs_tol=1e-6)


def _read(node: object, field: str) -> float:
    number: Any = getattr(node, field, None)
    if number is None and field == "grad":  # as PyTorch has it, before a gradient arrives
        return 0.0
    if hasattr(number, "item"):  # from NumPy or PyTorch
        number = number.item()
    if hasattr(number, "backward"):
        if field == "data":
            raise TypeError(f".data should be a plain number, but is a {type(number).__name__}")
        number = number.data  # some engines keep gradients as Values, for second derivatives
    return float(number)
