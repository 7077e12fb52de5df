"""The compiler: a function of one row's Values, run over many rows at once.

Read it in this order: `trace.py` (run the function once), `steps.py` and `grouping.py` (like nodes
become one instruction of a `program.py`), `lowering.py` (its gradient), and then a backend:
`numpy_backend.py` or `native/`.
"""

from .batching import Batched, batched
from .ir.program import Program
from .refusal import PlainValuesWarning, TraceError

__all__ = ["Batched", "PlainValuesWarning", "Program", "TraceError", "batched"]
