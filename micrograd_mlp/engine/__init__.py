"""Reverse-mode differentiation of scalars, on the standard library alone.

Read `value.py` (the graph and the chain rule) and `backward.py` (the order), with `ops.py` (each
operation and its derivative) beside them. The other files support those three.
"""

from .custom import define_op
from .finite_differences import gradcheck
from .functions import dot, maximum, minimum, softmax
from .higher_order import grad
from .recording import no_grad
from .value import Value

__all__ = [
    "Value",
    "define_op",
    "dot",
    "grad",
    "gradcheck",
    "maximum",
    "minimum",
    "no_grad",
    "softmax",
]
