"""`Value`: a number that remembers how it was computed, and the chain rule.

`c = a * b` makes a *node*: a Value that holds the product, and also the op and its operands. Nodes
that use nodes make a graph, whose *leaves* are the Values that you made yourself.

A Value's gradient says how fast the final result changes with it. Each node's `pass_back` hands its
own gradient on to its operands, by the chain rule:

    operand's gradient  +=  node's gradient  ×  slope of the op for that operand

It is `+=` because a Value that is used twice moves the result in two ways, and the effects add up.
The slopes are in `ops.py`, and `backward.py` calls the nodes in the right order.
"""

import itertools
from collections.abc import Callable
from math import isfinite
from typing import Any

from . import ops
from .backward import UNKNOWN, backward
from .checks import as_float, warn_if_newly_not_finite
from .number_like import NumberLike
from .op import Op
from .ops import FLOATS, Namespace
from .recording import is_recording, paused_threads, refuse_unrecorded
from .row import Row

type Operand = Value | float

clock = itertools.count()  # gives each Value its serial number


def _operator(op: Op, reflected: bool = False) -> Callable[[Value, Operand], Value]:
    """The method behind `a * b`, or if `reflected` behind `2 * a`."""

    def method(a: Value, b: Any) -> Any:
        if isinstance(b, Value):
            y = b._data
        else:
            try:
                y = b = as_float(b, "an operand")
            except TypeError:
                return NotImplemented  # perhaps an array, which knows what to do
        node = Binary(op, b, a, y, a._data) if reflected else Binary(op, a, b, a._data, y)
        return node if isfinite(node.out) and not paused_threads else checked(node)

    return method


def _function(op: Op) -> Callable[[Value], Value]:
    """The method behind `x.tanh()`."""

    def method(x: Value) -> Value:
        node = Call(op, (x,), (x._data,))
        return node if isfinite(node.out) and not paused_threads else checked(node)

    method.__name__, method.__doc__ = op.name, f"The {op.name} of this Value, as a new node."
    return method


class Value(NumberLike):
    """A number that records the operations on it, so that `backward` can find their gradients.

    >>> w = Value(-3.0, label="w")
    >>> y = w * w + 1
    >>> y.backward()
    >>> y.data, w.grad
    (10.0, -6.0)
    """

    __slots__ = ()

    def __init__(self, data: float, label: str = "", _op: str = "", _children: Any = ()) -> None:
        # `.data` and `.grad` are these two, behind a check that what you assign is a number.
        self._data = data if type(data) is float else as_float(data)
        self._grad = 0.0
        self.serial = next(clock)
        if label or _op or _children:
            self._set_label(label, _op, _children)

    __add__, __radd__ = _operator(ops.ADD), _operator(ops.ADD, reflected=True)
    __sub__, __rsub__ = _operator(ops.SUB), _operator(ops.SUB, reflected=True)
    __mul__, __rmul__ = _operator(ops.MUL), _operator(ops.MUL, reflected=True)
    __truediv__, __rtruediv__ = _operator(ops.DIV), _operator(ops.DIV, reflected=True)
    __pow__, __rpow__ = _operator(ops.POW), _operator(ops.POW, reflected=True)
    __neg__, __abs__, sqrt = _function(ops.NEG), _function(ops.ABS), _function(ops.SQRT)
    exp, expm1 = _function(ops.EXP), _function(ops.EXPM1)
    log, log1p = _function(ops.LOG), _function(ops.LOG1P)
    sin, cos = _function(ops.SIN), _function(ops.COS)
    tanh, sigmoid, relu = _function(ops.TANH), _function(ops.SIGMOID), _function(ops.RELU)
    step, sign_step = _function(ops.STEP), _function(ops.SIGN_STEP)

    def leaky_relu(self, alpha: Operand = ops.LEAKY_RELU_ALPHA) -> Value:
        """`x` where x > 0, else `alpha·x`."""
        return _leaky_relu(self, alpha if isinstance(alpha, Value) else as_float(alpha, "alpha"))

    def elu(self, alpha: Operand = ops.ELU_ALPHA) -> Value:
        """`x` where x > 0, else `alpha·(eˣ - 1)`."""
        return _elu(self, alpha if isinstance(alpha, Value) else as_float(alpha, "alpha"))

    backward = backward

    def pass_back(self, m: Namespace = FLOATS) -> None:
        """Pass this Value's gradient to its operands. A leaf has none."""


_leaky_relu, _elu = _operator(ops.LEAKY_RELU), _operator(ops.ELU)


# The three kinds of node. Each keeps the numbers that its operands held, since `.data` may be
# assigned before `backward` runs. `m` has the functions that slopes are written with.


class Binary(Value):
    """`a op b`, where `a` held `x` and `b` held `y`. Either may be a plain number."""

    __slots__ = ("a", "b", "op", "out", "x", "y")
    op: Op
    out: float

    def __init__(self, op: Op, a: Any, b: Any, x: float, y: float) -> None:
        self.op, self.a, self.b = op, a, b
        self.x, self.y = x, y
        self._data = self.out = op.forward(x, y)
        self._grad, self.serial = UNKNOWN, next(clock)

    def pass_back(self, m: Namespace = FLOATS) -> None:
        slope_for_a, slope_for_b = self.op.derivatives
        if type(self.a) is not float:
            self.a._grad += self._grad * slope_for_a(m, self.x, self.y, self.out)
        if type(self.b) is not float:
            self.b._grad += self._grad * slope_for_b(m, self.x, self.y, self.out)

    operands = depends_on = property(lambda self: (self.a, self.b))
    held = property(lambda self: (self.x, self.y))


class Call(Value):
    """`op(*operands)`, such as `tanh(x)` or `maximum(a, b)`."""

    __slots__ = ("depends_on", "held", "op", "operands", "out")
    op: Op
    out: float

    def __init__(self, op: Op, operands: tuple[Any, ...], held: tuple[float, ...]) -> None:
        self.op, self.held = op, held
        self.operands = self.depends_on = operands
        self._data = self.out = op.forward(*held)
        self._grad, self.serial = UNKNOWN, next(clock)

    def pass_back(self, m: Namespace = FLOATS) -> None:
        for index, slope_for in self.op.differentiable:
            if type(operand := self.operands[index]) is not float:
                slope = slope_for(m, *self.held, self.out)
                share = self._grad * slope
                # A closed gate, such as an inactive ReLU, passes 0 even where inf × 0 is nan.
                operand._grad += m.where(slope, share, 0.0) if self.op.gate else share


class WeightedSum(Value):
    """`w1·x1 + … + wn·xn + b`, a whole neuron's sum. `parameters` has the weights, then `b`."""

    __slots__ = ("depends_on", "out", "parameters", "parameters_held", "xs", "xs_held")
    op = ops.DOT
    out: float

    def __init__(self, parameters: Row, xs: Row) -> None:
        self.parameters, self.parameters_held = parameters.values, parameters.held
        self.xs, self.xs_held = xs.values, xs.held
        self.depends_on = parameters.computed + xs.computed
        self._data = self.out = ops.weighted_sum(
            parameters.held, xs.held, parameters.size * xs.size
        )
        self._grad, self.serial = UNKNOWN, next(clock)

    def pass_back(self, m: Namespace = FLOATS) -> None:
        grad = self._grad
        if m is FLOATS and grad == 0 and isfinite(self.out):
            return  # only zeros would be added, as behind every inactive ReLU
        terms = zip(self.parameters, self.xs, self.parameters_held, self.xs_held, strict=False)
        for w, x, w_held, x_held in terms:  # the slope for each factor is the other factor
            w._grad += grad * x_held
            x._grad += grad * w_held
        self.parameters[-1]._grad += grad  # and for the bias it is 1

    operands = property(lambda self: (*self.parameters[:-1], *self.xs, self.parameters[-1]))
    held = property(lambda s: (*s.parameters_held[:-1], *s.xs_held, s.parameters_held[-1]))


class Unrecorded(Value):
    """A result that was computed under `no_grad`: a leaf, which knows only its last step."""

    __slots__ = ()
    last_step: tuple[Op, float]
    """The op, and the number that its first operand held."""

    backward = refuse_unrecorded


def checked(node: Binary | Call | WeightedSum) -> Value:
    """The two rare cases: an inf or a nan gets a warning, and `no_grad` keeps only the number."""
    if not isfinite(node.out):
        warn_if_newly_not_finite(node.op, node.held, node.out)
    if is_recording():
        return node
    leaf = Unrecorded(node.out)
    leaf.last_step = node.op, node.held[0]
    return leaf
