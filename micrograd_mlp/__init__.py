"""Learn how a neural network computes and learns, one number at a time."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import losses, optim
from .engine import Value, define_op, dot, grad, gradcheck, maximum, minimum, no_grad, softmax
from .nn import MLP, Activation, Layer, Module, Neuron, Perceptron

if TYPE_CHECKING:
    from . import datasets
    from .compiler import batched
    from .storage import load, save
    from .training import History, fit, predict

__version__ = "0.1.0"

__all__ = [
    "MLP",
    "Activation",
    "History",
    "Layer",
    "Module",
    "Neuron",
    "Perceptron",
    "Value",
    "batched",
    "datasets",
    "define_op",
    "dot",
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

# These load on first use, so that work with Values alone does not wait for NumPy.
_HOMES = {
    "History": "training",
    "batched": "compiler",
    "datasets": "datasets",
    "fit": "training",
    "load": "storage",
    "predict": "training",
    "save": "storage",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = import_module(f".{_HOMES[name]}", __name__)
        return home if name == _HOMES[name] else getattr(home, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
