"""`Value`: a number that remembers how it was computed."""

import itertools
import operator
from collections.abc import Callable, Sequence
from functools import cached_property
from math import isfinite, nan
from typing import Any, NoReturn

from . import ieee, ops
from .backward import backward
from .checks import as_float, is_number, warn_if_newly_not_finite
from .op import Op
from .pickling import to_do_first
from .recording import is_recording, paused_threads, tell_watcher, watchers

clock = itertools.count()
"""Gives each Value its serial number, which orders the graph."""

_blank = object.__new__
_MEMORY = ("_left", "_right", "_left_was", "_right_was", "_out")


def apply(op: Op, *operands: Any) -> Value:
    """Compute `op` on Values and plain numbers, and record it as a new node."""
    what = f"an operand of {op.name}"
    operands = tuple([v if isinstance(v, Value) else as_float(v, what) for v in operands])
    numbers = [v if type(v) is float else v._data for v in operands]
    out = ieee.forward(op, numbers)
    warn_if_newly_not_finite(op, numbers, out)
    return record(op, operands, numbers, out) if is_recording() else unrecorded(op, numbers[0], out)


def unrecorded(op: Op, first_operand: float, out: float) -> Value:
    """The result of `op` under `no_grad`: a leaf."""
    leaf = Value(out)
    leaf._unrecorded = op, first_operand
    return leaf


def record(op: Op, operands: Sequence[Any], numbers: Sequence[float], out: float) -> Value:
    """A new node, which remembers the numbers that its operands held at this moment."""
    if op is ops.DOT:
        n = len(operands) // 2
        weights_and_bias, were = (*operands[:n], operands[-1]), (*numbers[:n], numbers[-1])
        return new_node(op, weights_and_bias, tuple(operands[n:-1]), were, numbers[n:-1], out)
    if op.wide:
        return new_node(op, tuple(operands), (), tuple(numbers), (), out)
    left, right, *_ = *[v if isinstance(v, Value) else None for v in operands], None
    left_was, right_was, *_ = *numbers, None
    return new_node(op, left, right, left_was, right_was, out)


def new_node(op: Op, left: Any, right: Any, left_was: Any, right_was: Any, out: float) -> Value:
    """Fill the slots that `Value` describes."""
    node = _blank(Value)
    node.op = op
    node._left = left
    node._right = right
    node._left_was = left_was
    node._right_was = right_was
    node._data = node._out = out
    node._grad = None
    node._serial = next(clock)
    return node


# The two factories below are shortcuts for the usual case. All that is unusual goes to `apply`.


def _unary(op: Op) -> Callable[[Value], Value]:
    forward = op.forward

    def method(self: Value) -> Value:
        x = self._data
        try:
            out = forward(x)
        except ieee.FLOAT_ERRORS:
            out = nan
        if not isfinite(out):
            return apply(op, self)
        if paused_threads and not is_recording():
            return unrecorded(op, x, out)
        return new_node(op, self, None, x, None, out)

    method.__name__ = method.__qualname__ = op.name
    method.__doc__ = f"The {op.name} of this Value, as a new node."
    return method


def _binary(op: Op, reflected: bool = False) -> Callable[[Value, Value | float], Value]:
    forward = op.forward

    def method(a: Any, b: Any) -> Any:
        x = a._data
        if type(b) is Value or isinstance(b, Value):
            y = b._data
        elif type(b) is float or type(b) is int or is_number(b):
            y, b = float(b), None
        else:
            return NotImplemented  # perhaps an array, which knows what to do
        if reflected:
            a, b = b, a
            x, y = y, x
        try:
            out = forward(x, y)
        except ieee.FLOAT_ERRORS:
            out = nan
        if not isfinite(out):
            return apply(op, x if a is None else a, y if b is None else b)
        if paused_threads and not is_recording():
            return unrecorded(op, x, out)
        node = _blank(Value)  # `new_node`, written out, since a call would cost a fifth more
        node.op = op
        node._left, node._right = a, b
        node._left_was, node._right_was = x, y
        node._data = node._out = out
        node._grad = None
        node._serial = next(clock)
        return node

    return method


def _comparison(compare: Callable[[float, Any], Any]) -> Callable[[Value, Value | float], bool]:
    def method(self: Value, other: Any) -> Any:
        if isinstance(other, Value):
            return compare(self.data, other.data)
        return compare(self.data, float(other)) if is_number(other) else NotImplemented

    return method


def _refuse_hand_made_op(*_: object) -> NoReturn:
    raise TypeError(
        "an op cannot be added through _children, _prev, _op or _backward: its gradients would be "
        "zero. Use define_op(name, forward, derivatives). (To name a Value, write label='x'.)"
    )


class Value:
    """A number that records the operations on it, so that `backward` can find their gradients.

    >>> w = Value(-3.0, label="w")
    >>> y = w * w + 1
    >>> y.backward()
    >>> y.data, w.grad
    (10.0, -6.0)
    """

    __slots__ = ("__dict__", "__weakref__", "op", "_data", "_grad", "_serial", *_MEMORY)

    op: Op | None
    _data: float
    _grad: Any  # a float; on a computed node, None until a backward pass reaches it
    _serial: int

    # A computed node's memory. It is kept in slots, because a tuple for each would halve the speed.
    # With one operand, the right side is None. A wide op has a tuple on each side: a weighted sum
    # has its weights and then its bias on the left, and its inputs on the right.
    _left: Any  # a Value, or None for a plain number
    _right: Any
    _left_was: Any  # the number that it held
    _right_was: Any
    _out: float  # the result, which stays when `.data` is assigned

    # Few nodes have these, so they take no room in the others.
    label: str = ""
    _spent_grad: float = 0.0  # what `.grad` held at an update, until it is zeroed; for `diagnose`
    _unrecorded: tuple[Op, float] | None = None  # made under no_grad: by what op, from what number
    _softmax: tuple[list[Value], int, Value] | None = None  # on exp(z[i]) / total: (z, i, total)
    _weighted_sum: Value | None = None  # on a neuron's output: the z that it came from
    _neuron: Any = None  # on a neuron's z: which neuron,
    _activation: Any = None  # and the activation that it had then

    def __init__(self, data: float, _children: Any = (), _op: str = "", label: str = "") -> None:
        if _children or _op:
            _refuse_hand_made_op()
        self._data = data if type(data) is float else as_float(data)
        self._grad = 0.0
        self.op = None
        self._serial = next(clock)
        if label:
            self.label = label

    @property
    def data(self) -> float:
        """The number. Assigning it leaves alone the nodes that were computed from the old one."""
        if watchers:
            tell_watcher("reads .data")
        return self._data

    @data.setter
    def data(self, number: float) -> None:
        if watchers:
            tell_watcher("sets .data")
        self._data = number if type(number) is float else as_float(number, ".data")
        if self._grad and not self._spent_grad:
            self._spent_grad = self._grad

    @property
    def grad(self) -> float:
        """How the result of `backward` changes with this Value."""
        if watchers:
            tell_watcher("reads .grad")
        return 0.0 if self._grad is None else self._grad

    @grad.setter
    def grad(self, number: float) -> None:
        if watchers:
            tell_watcher("sets .grad")
        self._grad = number if type(number) is float else as_float(number, ".grad")
        if self._spent_grad and not self._grad:
            self._spent_grad = 0.0

    @cached_property
    def inputs(self) -> tuple[Value, ...]:
        """The operands, in order. A plain number appears as a `Constant`."""
        return tuple(map(as_value, self._operands))

    @property
    def _operands(self) -> tuple[Any, ...]:
        """The operands in order, with plain numbers left as floats."""
        if self.op is None:
            return ()
        left = self._left_was if self._left is None else self._left
        return _in_order(left, self._right_was if self._right is None else self._right)

    @property
    def _numbers(self) -> tuple[float, ...]:
        """What the operands held when this node was computed, and then the result."""
        return () if self.op is None else (*_in_order(self._left_was, self._right_was), self._out)

    backward = backward

    __add__, __radd__ = _binary(ops.ADD), _binary(ops.ADD, reflected=True)
    __sub__, __rsub__ = _binary(ops.SUB), _binary(ops.SUB, reflected=True)
    __mul__, __rmul__ = _binary(ops.MUL), _binary(ops.MUL, reflected=True)
    __truediv__, __rtruediv__ = _binary(ops.DIV), _binary(ops.DIV, reflected=True)
    __pow__, __rpow__ = _binary(ops.POW), _binary(ops.POW, reflected=True)
    __neg__ = _unary(ops.NEG)
    __abs__ = _unary(ops.ABS)

    exp = _unary(ops.EXP)
    expm1 = _unary(ops.EXPM1)
    log = _unary(ops.LOG)
    log1p = _unary(ops.LOG1P)
    sqrt = _unary(ops.SQRT)
    sin = _unary(ops.SIN)
    cos = _unary(ops.COS)
    tanh = _unary(ops.TANH)
    sigmoid = _unary(ops.SIGMOID)
    relu = _unary(ops.RELU)
    step = _unary(ops.STEP)

    def leaky_relu(self, alpha: Value | float = ops.LEAKY_RELU_ALPHA) -> Value:
        """`x` where x > 0, else `alpha·x`."""
        return _leaky_relu(self, alpha if isinstance(alpha, Value) else as_float(alpha, "alpha"))

    def elu(self, alpha: Value | float = ops.ELU_ALPHA) -> Value:
        """`x` where x > 0, else `alpha·(eˣ - 1)`."""
        return _elu(self, alpha if isinstance(alpha, Value) else as_float(alpha, "alpha"))

    def __pos__(self) -> Value:
        return self

    conjugate = __pos__  # NumPy's var and std ask for it

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __eq__(self, other: Any) -> bool:
        """A Value equals its number, but no Value other than itself, so sets can hold nodes."""
        if isinstance(other, Value):
            return self is other
        return self.data == float(other) if is_number(other) else NotImplemented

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
        if watchers:
            tell_watcher("copies a Value")
        memory = [] if self.op is None else [getattr(self, slot) for slot in _MEMORY]
        return _rebuild, (to_do_first(self), type(self), self.op, *memory), self._state()

    def _state(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The attributes and the slots that a copy takes over."""
        attributes = {name: value for name, value in vars(self).items() if name != "inputs"}
        return attributes, {"_data": self._data, "_grad": self._grad}

    # What scripts written for the micrograd package read, and must not write.
    _prev = property(lambda self: set(self.inputs), _refuse_hand_made_op)
    _op = property(
        lambda self: ops.SYMBOLS.get(self.op, self.op.name) if self.op else "", _refuse_hand_made_op
    )
    _backward = property(lambda self: _refuse_hand_made_op, _refuse_hand_made_op)


class Constant(Value):
    """A plain number that took part in an operation."""

    __slots__ = ()


def as_value(operand: Any, what: str = "an operand") -> Value:
    """A Value as it is, and a number as a `Constant`."""
    return operand if isinstance(operand, Value) else Constant(as_float(operand, what))


def _rebuild(_first: object, cls: type[Value], op: Op | None, *memory: Any) -> Value:
    """A copy's place in the graph. Made after its operands, it is younger than they are."""
    if op is not None:
        return new_node(op, *memory)
    leaf = _blank(cls)
    Value.__init__(leaf, 0.0)
    return leaf


def _in_order(left: Any, right: Any) -> tuple[Any, ...]:
    if type(left) is tuple:
        return (*left[:-1], *right, left[-1])
    return (left,) if right is None else (left, right)


_leaky_relu, _elu = _binary(ops.LEAKY_RELU), _binary(ops.ELU)
