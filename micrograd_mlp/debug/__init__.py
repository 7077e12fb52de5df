"""Stepping through a forward and a backward pass."""

from .diagnosis import Finding, diagnose
from .matrices import matrices
from .stepping.debugger import Debugger
from .stepping.steps import Step

__all__ = ["Debugger", "Finding", "Step", "diagnose", "matrices"]
