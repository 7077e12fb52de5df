"""What `fit` leaves on a network: `input_names`, `classes` and `threshold`.

A class of the user's may have an attribute of one of these names for a purpose of its own, such as
a trained threshold. So one that is set before the first fit is left alone, and ours is kept aside.
"""

from typing import Any

from .module import Module

FITTED = ("input_names", "classes", "threshold")


def remember(net: Module, **facts: object) -> None:
    """Store these on the network."""
    attributes, aside = getattr(net, "__dict__", {}), {}
    if not is_our_class(net):
        taken = [name for name in facts if getattr(net, name, None) is not None]
        aside = attributes.setdefault("_kept_aside", dict.fromkeys(taken))
    for name, fact in facts.items():
        (aside if name in aside else attributes)[name] = fact


def recall(net: Module, name: str) -> Any:
    """What `remember` stored under this name, or what the user has set in its place, or None."""
    aside = {} if is_our_class(net) else getattr(net, "_kept_aside", {name: None})
    return aside[name] if name in aside else getattr(net, name)


def is_our_class(net: Module) -> bool:
    """Whether it is a Neuron, Layer, Perceptron or MLP, and no subclass of the user's."""
    return type(net).__module__.startswith(f"{__package__}.")
