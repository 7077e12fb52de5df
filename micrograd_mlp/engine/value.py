"""`Value`: a number that remembers how it was computed, and the chain rule.

`c = a * b` makes a *node*: a Value that holds the product, its operands, and its *slope* for each
operand, which is how fast `c` changes with that operand. Nodes that use nodes make a graph, whose
*leaves* are the Values that you made yourself.

A Value's *gradient* is how fast the final result changes with it. A node's `pass_back` hands its
gradient on to its operands, by the chain rule:

    operand's gradient  +=  node's gradient  ×  node's slope for that operand

It is `+=` because a Value that is used twice moves the result in two ways, and the effects add up.
`ops.py` has each op's slopes, and `backward.py` calls the nodes in the right order. On a first
reading, stop at the end of `class Value`: the rest applies the same rule to more operands.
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
from .ops import FLOATS
from .recording import is_recording, paused_threads, refuse_unrecorded
from .row import Row

type Operand = Value | float

clock = itertools.count()  # gives each Value its serial number
_blank = object.__new__  # makes a Value with nothing in it yet, and is quicker than `Value(…)`


def binary(op: Op, reflected: bool = False) -> Callable[[Value, Operand], Value]:
    """The method behind `a * b`, or if `reflected` behind `2 * a`."""
    # For `*` they give x·y, and the slopes y and x. FLOATS lends a slope functions such as cos.
    forward, (slope_for_a, slope_for_b) = op.forward, op.edge_slopes

    def method(a: Any, b: Any) -> Any:
        x = a._data
        if isinstance(b, Value):
            y = b._data
        else:
            try:
                y = b = b if type(b) is float else as_float(b, "an operand")
            except TypeError:
                return NotImplemented  # perhaps an array, which knows what to do
        if reflected:
            a, b, x, y = b, a, y, x

        node = _blank(Value)
        node._data = node._out = out = forward(x, y)
        node.op, node._a, node._b = op, a, b
        node._x, node._y = x, y
        node._slope_a = None if type(a) is float else slope_for_a(FLOATS, x, y, out)
        node._slope_b = None if type(b) is float else slope_for_b(FLOATS, x, y, out)
        node._grad, node.serial = UNKNOWN, next(clock)
        return node if isfinite(out) and not paused_threads else checked(node)

    return method


def unary(op: Op) -> Callable[[Value], Value]:
    """The method behind `a.tanh()`."""
    forward, (slope_for_a,) = op.forward, op.edge_slopes

    def method(a: Value) -> Value:
        x = a._data
        node = _blank(Value)
        node._data = node._out = out = forward(x)
        node.op, node._a, node._x = op, a, x
        node._slope_a = slope_for_a(FLOATS, x, out)
        node._b, node._slope_b = 0.0, None  # as if the other operand were a plain number
        node._grad, node.serial = UNKNOWN, next(clock)
        return node if isfinite(out) and not paused_threads else checked(node)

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

    # A node is `a op b`. When it was made, `a` held `x`, `b` held `y`, and the result was `out`.
    # A slope is None where there is no gradient to find, as for a plain number.
    # `NumberLike` adds `depends_on`, which is `(a, b)`, and all that is not backpropagation.
    __slots__ = ("_a", "_b", "_out", "_slope_a", "_slope_b", "_x", "_y")

    def __init__(self, data: float, label: str = "", _op: str = "", _children: Any = ()) -> None:
        # A leaf. `.data` and `.grad` are these two, behind a check that you assign a number.
        self._data = data if type(data) is float else as_float(data)
        self._grad = UNKNOWN  # which counts as 0
        self.op, self.serial = None, next(clock)
        if label or _op or _children:
            self._set_label(label, _op, _children)

    def pass_back(self) -> None:
        """The chain rule."""
        if self._slope_a is not None:
            self._a._grad += self._grad * self._slope_a
        if self._slope_b is not None:
            self._b._grad += self._grad * self._slope_b

    backward = backward  # the function in backward.py, as a method

    __add__, __radd__ = binary(ops.ADD), binary(ops.ADD, reflected=True)
    __sub__, __rsub__ = binary(ops.SUB), binary(ops.SUB, reflected=True)
    __mul__, __rmul__ = binary(ops.MUL), binary(ops.MUL, reflected=True)
    __truediv__, __rtruediv__ = binary(ops.DIV), binary(ops.DIV, reflected=True)
    __pow__, __rpow__ = binary(ops.POW), binary(ops.POW, reflected=True)
    __neg__, __abs__, sqrt = unary(ops.NEG), unary(ops.ABS), unary(ops.SQRT)
    exp, expm1 = unary(ops.EXP), unary(ops.EXPM1)
    log, log1p = unary(ops.LOG), unary(ops.LOG1P)
    sin, cos = unary(ops.SIN), unary(ops.COS)
    tanh, sigmoid, relu = unary(ops.TANH), unary(ops.SIGMOID), unary(ops.RELU)
    step, sign_step = unary(ops.STEP), unary(ops.SIGN_STEP)

    def leaky_relu(self, alpha: Operand = ops.LEAKY_RELU_ALPHA) -> Value:
        """`x` where x > 0, else `alpha·x`."""
        return _leaky_relu(self, alpha if isinstance(alpha, Value) else as_float(alpha, "alpha"))

    def elu(self, alpha: Operand = ops.ELU_ALPHA) -> Value:
        """`x` where x > 0, else `alpha·(eˣ - 1)`."""
        return _elu(self, alpha if isinstance(alpha, Value) else as_float(alpha, "alpha"))


_leaky_relu, _elu = binary(ops.LEAKY_RELU), binary(ops.ELU)


class WeightedSum(Value):
    """`w1·x1 + … + wn·xn + b` as one node. `parameters` has the weights, and then `b`."""

    __slots__ = ("depends_on", "parameters", "parameters_held", "xs", "xs_held")
    depends_on: tuple[Value, ...]

    def __init__(self, parameters: Row, xs: Row) -> None:
        self.parameters, self.parameters_held = parameters.values, parameters.held
        self.xs, self.xs_held = xs.values, xs.held
        self.depends_on = parameters.computed + xs.computed
        out = ops.weighted_sum(parameters.held, xs.held, parameters.size * xs.size)
        self._data = self._out = out
        self.op, self._grad, self.serial = ops.DOT, UNKNOWN, next(clock)

    def pass_back(self) -> None:
        """The chain rule. The slope for each factor is the other factor, and for the bias 1."""
        grad = self._grad
        if grad == 0 and isfinite(self._out) and self.parameters[0].has_grad:
            return  # only zeros would be added, as behind every inactive ReLU
        terms = zip(self.parameters, self.xs, self.parameters_held, self.xs_held, strict=False)
        for w, x, w_held, x_held in terms:
            w._grad += grad * x_held
            x._grad += grad * w_held
        self.parameters[-1]._grad += grad

    operands = property(lambda z: (*z.parameters[:-1], *z.xs, z.parameters[-1]))
    held = property(lambda z: (*z.parameters_held[:-1], *z.xs_held, z.parameters_held[-1]))


class Wide(Value):
    """An op of three or more operands, such as `where`. An edge is an operand and its slope."""

    __slots__ = ("_edges", "depends_on", "held", "operands")
    operands: tuple[Any, ...]
    depends_on: tuple[Any, ...]
    held: tuple[float, ...]

    def __init__(self, op: Op, operands: tuple[Any, ...], held: tuple[float, ...]) -> None:
        self.operands, self.depends_on, self.held = operands, operands, held
        self._data = self._out = out = op.forward(*held)
        self._edges = [
            (operand, slope_for(FLOATS, *held, out))
            for operand, slope_for in zip(operands, op.edge_slopes, strict=True)
            if type(operand) is not float
        ]
        self.op, self._grad, self.serial = op, UNKNOWN, next(clock)

    def pass_back(self) -> None:
        """The chain rule."""
        for operand, slope in self._edges:
            if slope is not None:
                operand._grad += self._grad * slope


def checked(node: Value) -> Value:
    """The two rare cases: an inf or a nan gets a warning, and `no_grad` keeps only the number."""
    assert node.op is not None
    if not isfinite(node._out):
        warn_if_newly_not_finite(node.op, node.held, node._out)
    if is_recording():
        return node
    leaf = Unrecorded(node._out)
    leaf.last_step = node.op, node.held[0]
    return leaf


class Unrecorded(Value):
    """A result that was computed under `no_grad`: a leaf, which knows only its last step."""

    __slots__ = ()
    backward = refuse_unrecorded

    last_step: tuple[Op, float]
    """The op, and the number that its first operand held."""
