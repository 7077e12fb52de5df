"""How many outputs a network has, and of what kind."""

from ..engine.functions import softmax_parts
from ..engine.ops import SIGMOID, SIGN_STEP, STEP, TANH
from ..nn import Module
from ..nn.mlp import is_standard
from .predicting import outputs_as_list

_TELLING: dict[object, str] = {SIGMOID: "sigmoid", TANH: "tanh", STEP: "step", SIGN_STEP: "sign"}


def output_layer(net: Module, row: list[float] | None = None) -> tuple[int, str]:
    """The number of outputs, and the kind of their activation.

    A Module of the user's shows these only by running, on `row`.
    """
    if is_standard(net):
        return net.nout, net.output.kind
    if row is None:
        return 1, "custom"
    outputs = outputs_as_list(net(row))
    kinds = {"softmax" if softmax_parts(y) else _TELLING.get(y.op, "custom") for y in outputs}
    return len(outputs), kinds.pop() if len(kinds) == 1 else "custom"
