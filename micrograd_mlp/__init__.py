"""Learn how a neural network computes and learns, one number at a time."""

from pathlib import Path
from typing import TYPE_CHECKING

from . import losses, optim
from .engine import Value, define_op, dot, grad, gradcheck, maximum, minimum, no_grad, softmax
from .lazy import on_first_use
from .nn import MLP, Activation, Layer, Module, Neuron, Perceptron

if TYPE_CHECKING:
    from . import datasets
    from .compiler import batched
    from .debug import Recorder
    from .storage import load, save
    from .training import History, Trainer, classify, evaluate, fit, predict

__version__ = "0.2.0"

__all__ = [
    "MLP",
    "Activation",
    "History",
    "Layer",
    "Module",
    "Neuron",
    "Perceptron",
    "Recorder",
    "Trainer",
    "Value",
    "batched",
    "classify",
    "datasets",
    "define_op",
    "dot",
    "evaluate",
    "fit",
    "grad",
    "gradcheck",
    "load",
    "losses",
    "maximum",
    "minimum",
    "no_grad",
    "optim",
    "predict",
    "save",
    "softmax",
]

# In a checkout, `viz/` lies beside this package and not inside it.
_root = Path(__file__).parent.parent
if (_root / "setup.cfg").exists() and (_root / "viz").is_dir():
    __path__.append(str(_root))

_HOMES = {
    "History": "training",
    "Recorder": "debug",
    "Trainer": "training",
    "batched": "compiler",
    "classify": "training",
    "datasets": "datasets",
    "evaluate": "training",
    "fit": "training",
    "load": "storage",
    "predict": "training",
    "save": "storage",
}

if not TYPE_CHECKING:  # or mypy would accept any name
    __getattr__, __dir__ = on_first_use(__name__, _HOMES)
