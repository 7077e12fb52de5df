"""Stepping through a forward and a backward pass."""

from .debugger import Debugger
from .steps import Step

__all__ = ["Debugger", "Step"]
