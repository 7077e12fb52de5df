"""A change to a training run, as plain data."""

import copy
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

from ...nn import MLP, Activation, Layer, Module, Network, Neuron
from ...nn.vectors import ParameterVector
from ...tables import Array
from ...training import History


@dataclass(frozen=True)
class Remedy:
    """What to change. `a | b` makes both changes.

    >>> print(Remedy({"lr": 0.5}) | Remedy(network={"bias": True}))
    bias=True and lr=0.5
    """

    options: dict[str, Any] = field(default_factory=dict)
    """Keywords of `fit`."""
    network: dict[str, Any] = field(default_factory=dict)
    """Any of `hidden` (the widths), `activation`, `output`, `bias`, and `seed` for a new start."""

    def __or__(self, other: Self) -> Remedy:
        return Remedy(self.options | other.options, self.network | other.network)

    def overlaps(self, other: Self) -> bool:
        """Whether both change the same thing."""
        return not (self.options | self.network).keys().isdisjoint(other.options | other.network)

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return " and ".join(filter(None, [_keywords(self.network), _keywords(self.options)]))

    def start(self, history: History) -> Module:
        """A new network with these changes, and else as it was when that run began."""
        if "hidden" in self.network:
            return MLP(**self._shape(history))
        net: Any = copy_with(history.net, history.start)
        if "activation" in self.network:
            net.activation = self.network["activation"]
        if "output" in self.network:
            layers_in(net)[-1].activation = self.network["output"]
        if "seed" in self.network:
            net.reset(self.network["seed"])
        if self.network.get("bias"):
            for neuron in chain(*net.grid()):
                neuron.b = 0.0 if neuron.b is None else neuron.b
        return net  # type: ignore[no-any-return]

    def code(self, history: History) -> str:
        """What to type."""
        steps, changes = [], dict(self.network)
        seed = changes.pop("seed", None)
        if "hidden" in changes:
            nin, nouts, *keywords = self._shape(history).items()
            steps.append(f"net = MLP({nin[1]}, {nouts[1]}, {_keywords(dict(keywords))})")
        else:
            steps += [f"a network made with {_keywords(changes)}"] if changes else []
            steps += [] if seed is None else [f"net.reset({seed})"]
        if self.options:
            afresh = "" if steps else ", on a new network"
            steps.append(f"fit(..., {_keywords(self.options)}){afresh}")
        return ", then ".join(steps)

    def _shape(self, history: History) -> dict[str, Any]:
        """The arguments of `MLP`. What the remedy leaves open is as in the old network."""
        net: Any = history.net
        changes = dict(self.network)
        shape = {
            "nin": net.nin,
            "nouts": [*changes.pop("hidden"), net.nout],
            "activation": getattr(net, "activation", None) if len(net.grid()) > 1 else "tanh",
            "output": net.output,
        }
        return shape | ({} if has_biases(net) else {"bias": False}) | {"seed": 0} | changes


def copy_with(net: Module, weights: Array) -> Module:
    """A copy of `net` that holds these weights, in the order of `parameters()`."""
    twin = copy.deepcopy(net)
    parameters = list(dict.fromkeys(twin.parameters()))
    ParameterVector(parameters).write(weights)
    for parameter in parameters:
        parameter.grad = 0.0
    return twin


def layers_in(net: Network) -> list[Any]:
    """What can be called as a layer. A lone neuron is its own."""
    assert isinstance(net, (MLP, Activation, Layer, Neuron))
    return net.layers if isinstance(net, MLP) else [net]


def has_biases(net: Network) -> bool:
    """Whether every neuron has one."""
    return all(neuron.b is not None for neuron in chain(*net.grid()))


def _keywords(changes: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_typed(choice)}" for name, choice in changes.items())


def _typed(choice: Any) -> str:
    if isinstance(choice, float):
        return f"{choice:g}"
    if getattr(choice, "function", None):  # an activation of the user's
        return str(choice.name)
    if isinstance(choice, Activation) and choice != choice.name:
        return f"Activation({choice.name!r}, alpha={choice.alpha:g})"
    return repr(choice.name if isinstance(choice, Activation) else choice)
