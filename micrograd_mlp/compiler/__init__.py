"""The compiler: a function of one row's Values, run over many rows at once.

Read it in this order: `tracing/` runs the function on a row, `ir/` turns that row's graph into a
flat program and its gradient, and `backends/` runs programs. `batching.py` is `batched`,
and `networks.py` and `descent.py` serve `predict` and `fit`.
"""

from .batching import Batched, batched
from .fallback import PlainValuesWarning, TraceError
from .ir.program import Program

__all__ = ["Batched", "PlainValuesWarning", "Program", "TraceError", "batched"]
