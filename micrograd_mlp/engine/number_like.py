"""All that a Value does besides backpropagation: being read, compared, printed and copied."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Self

from . import ops
from .backward import START, UNKNOWN
from .checks import as_float, is_number
from .op import Op

if TYPE_CHECKING:
    from .value import Value


def _comparison(compare: Callable[[float, Any], Any]) -> Callable[[Any, Value | float], bool]:
    def method(self: NumberLike, other: Any) -> Any:
        if isinstance(other, NumberLike):
            return compare(self.data, other.data)
        return compare(self.data, as_float(other)) if is_number(other) else NotImplemented

    return method


def _refuse_hand_made_op(*_: object) -> NoReturn:
    raise TypeError(
        "an op cannot be added through _children, _prev, _op or _backward: its gradients would be "
        "zero. Use define_op(name, forward, derivatives). (To name a Value, write label='x'.)"
    )


class NumberLike:
    """The base of `Value`. Its public attributes are all that the other folders read."""

    __slots__ = ("__dict__", "__weakref__", "_data", "_grad", "op", "serial")

    _data: float
    _grad: Any  # a float, but for the stand-ins of `shares.py`
    _a: Any
    _b: Any
    _x: float
    _y: float
    _out: float
    _slope_a: float | None
    _slope_b: float | None

    serial: int
    """When it was made: a node has a larger one than any of its operands."""
    label: str = ""
    op: Op | None
    """What computed it; None for a leaf."""
    parameters: tuple[Value, ...]
    """On a weighted sum alone: its weights, and then its bias."""
    xs: tuple[Value, ...]
    """On a weighted sum alone: its inputs."""
    parameters_held: tuple[float, ...]
    xs_held: tuple[float, ...]
    grad_at_update: float = 0.0
    """What `.grad` held when `.data` was last assigned, until `.grad` is zeroed."""

    @property
    def data(self) -> float:
        """The number. Assigning it leaves alone the nodes that were computed from the old one."""
        return self._data

    @data.setter
    def data(self, number: float) -> None:
        self._data = number if type(number) is float else as_float(number, ".data")
        if self._grad and not self.grad_at_update:
            self.grad_at_update = self._grad

    @property
    def grad(self) -> float:
        """How the result of `backward` changes with this Value."""
        return self._grad  # type: ignore[no-any-return]

    @grad.setter
    def grad(self, number: float) -> None:
        self._grad = number if type(number) is float else as_float(number, ".grad")
        if self.grad_at_update and not self._grad:
            self.grad_at_update = 0.0

    @property
    def out(self) -> float:
        """The op's result, which stays when `.data` is assigned. For a leaf, its number."""
        return self._data if self.op is None else self._out

    @property
    def operands(self) -> tuple[Any, ...]:
        """What the op was applied to: Values, and plain numbers as floats."""
        return (self._a, self._b)[: len(self.op.derivatives)] if self.op else ()

    @property
    def held(self) -> tuple[float, ...]:
        """The numbers that the operands held at that moment."""
        if self.op is None:
            return ()
        return (self._x,) if len(self.op.derivatives) == 1 else (self._x, self._y)

    @property
    def depends_on(self) -> tuple[Any, ...]:
        """For a quick search behind a node: its computed operands, perhaps among others."""
        return self._a, self._b

    @cached_property
    def inputs(self) -> tuple[Value, ...]:
        """The operands, all as Values. A plain number appears as a `Constant`."""
        from .functions import as_value  # it builds on this class

        return tuple(map(as_value, self.operands))

    @property
    def slopes(self) -> tuple[float | None, ...]:
        """For each operand, the op's local derivative; None where no gradient flows."""
        op, arguments = self.op, (*self.held, self.out)
        if op is None:
            return ()
        return tuple([op.slope(ops.FLOATS, i, arguments) for i in range(len(arguments) - 1)])

    @property
    def has_grad(self) -> bool:
        """False until it is given a gradient, and after `zero_grad`. `.grad` then reads as 0."""
        return self._grad is not UNKNOWN

    @property
    def reached(self) -> bool:
        """False for a computed node that has no gradient yet. A leaf's 0 counts as one."""
        return self.op is None or self.has_grad

    @property
    def starts_pass(self) -> bool:
        """Whether the last backward pass through this node began here."""
        return self._grad is START

    def __pos__(self) -> Self:
        return self

    conjugate = __pos__  # NumPy's var and std ask for it

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __eq__(self, other: Any) -> bool:
        """A Value equals its number, but no Value other than itself, so sets can hold nodes."""
        if isinstance(other, NumberLike):
            return self is other
        return self.data == as_float(other) if is_number(other) else NotImplemented

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return bool(self.data)

    def __float__(self) -> NoReturn:
        raise TypeError(
            "turning a Value into a float would cut the graph unseen. Use its own methods, as in "
            "v.exp() for math.exp(v), or v.data if you want only the number"
        )

    def __repr__(self) -> str:
        label = f"label={self.label!r}, " if self.label else ""
        return f"Value({label}data={self.data}, grad={self.grad})"

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        from .pickling import reduce_value  # it builds on this class

        return reduce_value(self)

    # What scripts written for the micrograd package use, and must not write.
    _prev = property(lambda self: set(self.inputs), _refuse_hand_made_op)
    _op = property(
        lambda self: ops.SYMBOLS.get(self.op, self.op.name) if self.op else "", _refuse_hand_made_op
    )

    _backward = property(
        lambda self: self.pass_back if self.op else lambda: None, _refuse_hand_made_op
    )

    def _set_label(self, label: Any, _op: object, _children: object) -> None:
        if _op or _children or isinstance(label, (tuple, list, set)):
            _refuse_hand_made_op()
        self.label = label
