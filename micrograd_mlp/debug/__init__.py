"""Stepping through a forward and a backward pass."""

from .debugger import Debugger
from .diagnosis import Finding, diagnose
from .steps import Step

__all__ = ["Debugger", "Finding", "Step", "diagnose"]
