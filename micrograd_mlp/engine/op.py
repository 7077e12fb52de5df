"""What an operation is: a forward function, and one local derivative for each operand.

A derivative is a *rule*, `rule(m, *operands, out)`: ordinary arithmetic, with no `if`, over a
namespace `m` of named functions. Called on floats it gives `backward` its number. Called on Values
it gives a graph, which can be differentiated again, printed as a formula, or compiled.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

type Rule = Callable[..., Any]
type Sharpness = Literal["", "kink", "jump"]

BUILT_IN: dict[str, Op] = {}
USER_DEFINED: dict[str, Op] = {}


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Op:
    """One kind of node in the graph."""

    name: str
    forward: Callable[..., float]
    """On floats. It gives inf or nan where Python would raise, as NumPy and PyTorch do."""
    derivatives: tuple[Rule | None, ...]
    """One rule for each operand, or None where no gradient flows."""
    gate: bool = False
    """A gate whose slope is 0 is closed: it passes exactly 0, even when infinity arrives."""
    definition: Rule | None = None
    """The forward function as a formula over `m`, unless the op is a primitive."""
    sharp: Sharpness = ""
    """Whether its slope, or its result, changes abruptly somewhere. There the last bit counts."""
    edge_slopes: tuple[Rule, ...] = field(init=False)
    """The rules as a node uses them: one that is missing gives None, and a gate's can close."""

    def __post_init__(self) -> None:
        rules = [_for_edges(rule, self.gate) for rule in self.derivatives]
        object.__setattr__(self, "edge_slopes", tuple(rules))

    def slope(self, m: Any, index: int, arguments: Sequence[Any]) -> Any:
        """The local derivative for one operand, given `(*operands, out)`; None if it has none."""
        rule = self.derivatives[index]
        return None if rule is None else rule(m, *arguments)

    def __repr__(self) -> str:
        return f"Op({self.name!r})"

    def __deepcopy__(self, memo: object) -> Op:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Rules are lambdas, which pickle cannot hold, so an op travels by name.
        built_in = BUILT_IN.get(self.name) is self
        if not built_in and USER_DEFINED.get(self.name) is not self:
            raise ValueError(
                f"cannot pickle the op {self.name!r}, because it has been defined anew: "
                "build the graph again with the new definition"
            )
        return find_op, (self.name, built_in)


class _Closed(float):
    """The slope of a closed gate: a 0 that gives 0 even when it is multiplied by inf or nan."""

    def __rmul__(self, gradient: float) -> float:
        return 0.0


_CLOSED = _Closed()


def _for_edges(rule: Rule | None, gate: bool) -> Rule:
    if rule is None:
        return lambda *_: None
    return (lambda *arguments: rule(*arguments) or _CLOSED) if gate else rule


def never_raising(forward: Rule, otherwise: Rule, operands: int) -> Rule:
    """`forward`, or where that raises, `otherwise`. A call through `*numbers` would be slower."""

    def of_one(x: float) -> Any:
        try:
            return forward(x)
        except ArithmeticError, ValueError:
            return otherwise(x)

    def of_two(a: float, b: float) -> Any:
        try:
            return forward(a, b)
        except ArithmeticError, ValueError:
            return otherwise(a, b)

    return of_one if operands == 1 else of_two


class Dot(Op):
    """`w1·x1 + … + wn·xn + b`, whose operands are `(w1, …, wn, x1, …, xn, b)`."""

    def slope(self, m: Any, index: int, arguments: Sequence[Any]) -> Any:
        """Each factor's slope is the other factor, and the bias has a slope of 1."""
        n = len(arguments) // 2 - 1
        return 1.0 if index == 2 * n else arguments[(index + n) % (2 * n)]


def find_op(name: str, built_in: bool) -> Op:
    """The op that a pickle names."""
    table = BUILT_IN if built_in else USER_DEFINED
    if name not in table:
        raise ValueError(f"the op {name!r} is unknown here: run its define_op(...) before loading")
    return table[name]
