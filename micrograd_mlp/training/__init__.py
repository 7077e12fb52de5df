"""Training a network on a table of data."""

from .fitting import fit, predict
from .history import History, Snapshot
from .run import DivergedError

__all__ = ["DivergedError", "History", "Snapshot", "fit", "predict"]
