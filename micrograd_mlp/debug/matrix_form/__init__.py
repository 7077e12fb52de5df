"""A pass in matrices: `arrays.py` reads them, `working.py` explains, `equations.py` writes."""

from .arrays import matrices

__all__ = ["matrices"]
