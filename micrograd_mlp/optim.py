"""Optimizers, with PyTorch's formulas.

Each is one pure function over `m`, from a parameter, its gradient and its state to the new
parameter and state. `step()` calls it on floats, and the compiler runs the same function.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from .engine import Value
from .engine.backward import UNKNOWN
from .engine.checks import as_float, describe
from .engine.ops import FLOATS, Namespace

__all__ = ["SGD", "Adam"]

type State = tuple[Any, ...]


def descend(m: Namespace, p: Any, g: Any, state: State, step: Any, lr: Any, decay: Any) -> Any:
    """Step against the gradient. Weight decay adds the gradient of `decay·p²/2`."""
    return p - lr * (g + decay * p), state


def descend_with_momentum(
    m: Namespace, p: Any, g: Any, state: State, step: Any, lr: Any, decay: Any, momentum: Any
) -> Any:
    """Step against a velocity, which the gradients push and which fades by `momentum`."""
    velocity = momentum * state[0] + (g + decay * p)
    return p - lr * velocity, (velocity,)


def descend_with_nesterov(
    m: Namespace, p: Any, g: Any, state: State, step: Any, lr: Any, decay: Any, momentum: Any
) -> Any:
    """The same, but look ahead: step as the velocity would after one more such push."""
    g = g + decay * p
    velocity = momentum * state[0] + g
    return p - lr * (g + momentum * velocity), (velocity,)


def adam(
    m: Namespace, p: Any, g: Any, state: State, step: Any, lr: Any, decay: Any, *shape: Any
) -> Any:
    """Step against the running mean of the gradient, in units of its running size."""
    beta1, beta2, eps = shape
    g = g + decay * p
    mean = beta1 * state[0] + (1 - beta1) * g
    square = beta2 * state[1] + (1 - beta2) * g * g
    # Both averages start at 0, so early ones are too small, by these known factors.
    rate = lr / (1 - m.pow(beta1, step))
    boost = 1 / m.sqrt(1 - m.pow(beta2, step))
    return p - rate * mean / (m.sqrt(square) * boost + eps), (mean, square)


class Update(NamedTuple):
    """`formula(m, p, g, state, step, *settings)` gives `(p, state)`; `step` counts from 1."""

    formula: Callable[..., Any]
    settings: tuple[Any, ...]
    """The rate comes first. For a `Trainer`, one may be an array with a number per parameter."""
    state_size: int
    """How many numbers it keeps for each parameter. They start at 0."""


class Optimizer:
    """Applies an `Update` to parameters. Settings such as `.lr` may be changed between steps."""

    def __init__(self, parameters: Iterable[Value], lr: float, weight_decay: float) -> None:
        if not isinstance(parameters, Iterable):
            raise TypeError(f"expected a list such as net.parameters(), got {describe(parameters)}")
        listed = list(parameters)
        if not listed:
            raise ValueError("there are no parameters to optimize")
        for parameter in listed:
            if not isinstance(parameter, Value):
                raise TypeError(f"a parameter must be a Value, but got {describe(parameter)}")
            if parameter.op is not None:
                raise ValueError(
                    f"a parameter must be a leaf, but one is the result of {parameter.op.name}: "
                    "start a new one with Value(v.data)"
                )
        self.parameters = list(dict.fromkeys(listed))
        self.lr, self.weight_decay = lr, weight_decay
        self.steps = 0
        self._states: list[State] = [(0.0,) * self.update().state_size] * len(self.parameters)
        self._moves = [0] * len(self.parameters)

    def update(self) -> Update:
        """The formula, with the settings as they are now."""
        raise NotImplementedError

    def zero_grad(self) -> None:
        """Set every gradient to 0, since `backward` adds to what is there."""
        zero_grad(self.parameters)

    def step(self) -> None:
        """Move each parameter once, by its `.grad`. One that `backward` did not reach stays."""
        formula, settings, size = self.update()
        if len(self._states[0]) != size:  # momentum has been switched on or off
            self._states = [(0.0,) * size] * len(self.parameters)
        self.steps += 1
        for i, p in enumerate(self.parameters):
            if p.has_grad:
                self._moves[i] += 1
                p.data, self._states[i] = formula(
                    FLOATS, p.data, p.grad, self._states[i], self._moves[i], *settings
                )

    def _rates(self) -> tuple[float, float]:
        return setting(self.lr, "lr"), setting(self.weight_decay, "weight_decay")


class SGD(Optimizer):
    """Gradient descent, with momentum if asked for.

    >>> w = Value(3.0)
    >>> optimizer = SGD([w], lr=0.25)
    >>> (w * w).backward()
    >>> optimizer.step()
    >>> w.data
    1.5
    """

    def __init__(
        self,
        parameters: Iterable[Value],
        lr: float = 0.1,
        momentum: float = 0.0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
    ) -> None:
        self.momentum, self.nesterov = momentum, nesterov
        super().__init__(parameters, lr, weight_decay)

    def update(self) -> Update:
        if momentum := setting(self.momentum, "momentum", below=1):
            formula = descend_with_nesterov if self.nesterov else descend_with_momentum
            return Update(formula, (*self._rates(), momentum), 1)
        return Update(descend, self._rates(), 0)


class Adam(Optimizer):
    """Adam: each parameter moves by about `lr`, whatever the size of its gradient.

    >>> w = Value(3.0)
    >>> optimizer = Adam([w], lr=0.25)
    >>> (w * w).backward()
    >>> optimizer.step()
    >>> round(w.data, 6)
    2.75
    """

    def __init__(
        self,
        parameters: Iterable[Value],
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        self.betas, self.eps = betas, eps
        super().__init__(parameters, lr, weight_decay)

    def update(self) -> Update:
        beta1, beta2 = (setting(beta, "each of betas", below=1) for beta in self.betas)
        if not (eps := setting(self.eps, "eps")):
            raise ValueError("eps must be above 0: it keeps Adam from dividing by zero")
        return Update(adam, (*self._rates(), beta1, beta2, eps), 2)


def zero_grad(parameters: Iterable[Value]) -> None:
    """Set each gradient to the 0 that also says that no backward pass has been here."""
    for parameter in parameters:
        parameter.grad = UNKNOWN


def setting(given: Any, name: str, below: float = math.inf) -> float:
    """`given` as a float from 0 up to `below`, or an error."""
    number = as_float(given, name)
    if not 0 <= number < below:
        bound = "finite" if below == math.inf else f"below {below:g}"
        raise ValueError(f"{name} must be at least 0 and {bound}, but got {number:g}")
    return number
