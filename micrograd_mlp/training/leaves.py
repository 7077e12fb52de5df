"""Only a leaf can be trained. A weight that is the result of an op would silently stay as it is."""

from collections.abc import Sequence

from ..engine import Value
from ..engine.backward import computed_nodes
from ..nn import Module, blueprint
from ..nn.mlp import is_standard
from .predicting import outputs_as_list
from .task import Task


def require_trainable(task: Task, parameters: Sequence[Value]) -> None:
    """Refuse a network that has nothing to train, or that holds a computed Value as a weight."""
    if not _lists_every_weight(task.net, len(parameters)):
        for value, name in _computed_weights(task, parameters).items():
            raise ValueError(
                f"{name} is no leaf, but the result of {value.op and value.op.name}, so it cannot "
                "be trained: do the arithmetic on the number, as in Value(0.7 * 0.1)"
            )
    if not parameters:
        raise ValueError("there are no parameters to optimize")


def _lists_every_weight(net: Module, count: int) -> bool:
    """Whether it is all our own, with a parameter in every place. Then no search is needed."""
    if not (is_standard(net) and blueprint(net)):
        return False
    return count == sum(len(n.w) + (n.b is not None) for layer in net.grid() for n in layer)


def _computed_weights(task: Task, parameters: Sequence[Value]) -> dict[Value, str]:
    """The computed Values that a forward pass uses and leaves in place, each with its name.

    One that the pass replaces is a state, and one that it does not use is a record.
    """
    for number, parameter in enumerate(parameters, 1):
        if not isinstance(parameter, Value):
            raise TypeError(f"parameters() must list Values, but number {number} is not one")
    net = task.net
    held = net.held_values() if isinstance(net, Module) else {}
    listed = {p: held.get(p) or f"parameter {i}" for i, p in enumerate(parameters, 1) if p.op}
    computed = {value: name for value, name in held.items() if value.op}
    if listed or not computed:
        return listed
    outputs = outputs_as_list(net(task.X[0].tolist()))
    used, still_held = {node for y in outputs for node in computed_nodes(y)}, net.held_values()
    return {
        value: name for value, name in computed.items() if value in used and value in still_held
    }
