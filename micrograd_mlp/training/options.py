"""The settings of a training run, checked once."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..compiler.backends.choice import check_backend
from ..engine import Value
from ..engine.checks import describe
from ..nn.initial import whole_number
from ..optim import SGD, Adam, Optimizer, Update, setting
from .targets import Loss

type OptimizerFactory = Callable[..., Optimizer]

OPTIMIZERS: dict[str, OptimizerFactory] = {
    "sgd": SGD,
    "momentum": partial(SGD, momentum=0.9),
    "adam": Adam,
}
_CHOICES: dict[str, tuple[object, ...]] = {
    "reduction": ("mean", "sum"),
    "scale": ("auto", True, False),
    "shuffle": (None, True, False),
}


@dataclass(frozen=True)
class Options:
    """The keywords of `fit`, which explains them, but for those that hold data."""

    loss: str | Loss = "auto"
    optimizer: str | OptimizerFactory = "auto"
    lr: float = 0.05
    epochs: int = 500
    batch_size: int | None = None
    shuffle: bool | None = None
    reduction: str = "mean"
    weight_decay: float = 0.0
    l1: float = 0.0
    l2: float = 0.0
    scale: bool | str = "auto"
    patience: int | None = None
    restarts: int = 0
    seed: int | None = 0
    snapshots: int = 0
    longest_curve: int | None = None
    backend: str = "auto"

    def __post_init__(self) -> None:
        keep = partial(object.__setattr__, self)
        if self.seed is None:  # drawn now, so that the run can be repeated
            keep("seed", random.getrandbits(64))
        for name in ("lr", "weight_decay", "l1", "l2"):
            keep(name, setting(getattr(self, name), name))
        for name, least in {"epochs": 1, "restarts": 0, "seed": 0, "snapshots": 0}.items():
            keep(name, whole_number(getattr(self, name), name, least))
        for name, least in {"batch_size": 1, "patience": 1, "longest_curve": 2}.items():
            if (number := getattr(self, name)) is not None:
                keep(name, whole_number(number, name, least))
        for name, choices in _CHOICES.items():
            if (choice := getattr(self, name)) not in choices:
                listed = ", ".join(map(repr, choices))
                raise ValueError(f"{name} must be one of {listed}, but got {describe(choice)}")
        check_backend(self.backend)
        self.update()

    def update(self) -> Update:
        """The optimizer's formula, with these settings."""
        factory = self.optimizer
        if isinstance(factory, Optimizer):
            raise TypeError(
                "training makes its own optimizer, so give a name such as 'adam', a class, or "
                "partial(optim.Adam, betas=(0.9, 0.99)), and the rate as lr="
            )
        if not callable(factory):
            name = "adam" if factory == "auto" else str(factory)
            if name not in OPTIMIZERS:
                listed = ", ".join(OPTIMIZERS)
                raise ValueError(f"unknown optimizer {factory!r}: use one of {listed}")
            factory = OPTIMIZERS[name]
        # The formula is the same for every parameter, so stand-ins will do.
        stand_ins = [Value(0.0) for _ in range(2)]
        made = factory(stand_ins, lr=self.lr, weight_decay=self.weight_decay)
        if getattr(type(made), "step", None) is not Optimizer.step or made.parameters != stand_ins:
            raise TypeError(
                "training applies an optimizer's update() to every parameter, and never calls a "
                "step() of your own: use that in a loop of your own, or freeze weights in a Module"
            )
        fixed = getattr(factory, "keywords", {}).keys() & {"lr", "weight_decay"}
        if fixed or (made.lr, made.weight_decay) != (self.lr, self.weight_decay):
            raise TypeError("give lr= and weight_decay= to fit or Trainer, not to the optimizer")
        return made.update()
