"""Training a network on a table of data, and using it.

Read it in this order: `task.py` (the data), `plain.py` (the loop), `trainer.py` and `fitting.py`.
"""

from .decision import Decision, decision_of
from .fitting import fit
from .history import History
from .not_finite import DivergedError
from .scores import Scores
from .snapshots import Snapshot
from .trainer import Trainer
from .using import classify, evaluate, predict

__all__ = [
    "Decision",
    "DivergedError",
    "History",
    "Scores",
    "Snapshot",
    "Trainer",
    "classify",
    "decision_of",
    "evaluate",
    "fit",
    "predict",
]
