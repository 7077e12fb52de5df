"""What `fit` leaves on a network: `input_names`, `classes` and `threshold`.

A Module of the user's may have an attribute of one of these names for a purpose of its own, such
as a trained threshold. That is neither overwritten nor mistaken for ours.
"""

from typing import Any

from ..nn import Module
from ..nn.mlp import is_standard


def remember(net: Module, **facts: object) -> None:
    """Store these on the network."""
    if is_standard(net):
        for name, fact in facts.items():
            setattr(net, name, fact)
        return
    attributes = getattr(net, "__dict__", {})
    before = attributes.get("_fitted", {})
    for name, fact in facts.items():
        held = getattr(net, name, None)
        if held is None or (type(held) is type(before.get(name)) and held == before[name]):
            attributes[name] = fact
    attributes["_fitted"] = before | facts


def recall(net: Module, name: str) -> Any:
    """What `remember` stored under this name, or None."""
    return getattr(net, name) if is_standard(net) else getattr(net, "_fitted", {}).get(name)
