"""Stepping through a forward and a backward pass, and finding out why a network does not learn."""

from typing import TYPE_CHECKING

from ..lazy import on_first_use
from .stepping.debugger import Debugger
from .stepping.steps import Step

if TYPE_CHECKING:
    from .diagnosis import Finding, Recorder, Remedy, diagnose
    from .matrix_form import matrices

__all__ = ["Debugger", "Finding", "Recorder", "Remedy", "Step", "diagnose", "matrices"]

_HOMES = dict.fromkeys(["Finding", "Recorder", "Remedy", "diagnose"], "diagnosis")
_HOMES["matrices"] = "matrix_form"

if not TYPE_CHECKING:
    __getattr__, __dir__ = on_first_use(__name__, _HOMES)
