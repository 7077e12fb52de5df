"""To and from PyTorch: step through a small model here, or take a network from here to a GPU."""

import re
from collections.abc import Iterator

from .extras import how_to_install
from .nn import MLP, Activation, Layer, Network
from .nn.mlp import layers_of, shares_weights

try:
    import torch
    from torch import nn
except ModuleNotFoundError as error:
    raise ImportError(how_to_install("micrograd_mlp.torch", "torch", "torch")) from error

__all__ = ["from_torch", "to_torch"]

# Each activation's module, and what that calls its one setting.
_MODULES: dict[str, tuple[type[nn.Module], str | None]] = {
    "sigmoid": (nn.Sigmoid, None),
    "tanh": (nn.Tanh, None),
    "relu": (nn.ReLU, None),
    "leaky_relu": (nn.LeakyReLU, "negative_slope"),
    "elu": (nn.ELU, "alpha"),
    "softmax": (nn.Softmax, None),
}
_NAMES: dict[type, str] = {module: name for name, (module, _) in _MODULES.items()}


def to_torch(net: Network) -> nn.Sequential:
    """A copy of `net` in float64. Call `.float()` on it for PyTorch's usual precision.

    >>> len(to_torch(MLP(2, [4, 1], activation="tanh")))
    3
    """
    grid = layers_of(net, "convert")
    if shares_weights(net):
        raise ValueError("cannot convert a network whose weights are shared")
    model = nn.Sequential()
    for neurons in grid:
        has_bias = any(neuron.b is not None for neuron in neurons)
        # On "meta" no random numbers are drawn, so PyTorch's generator stays as it was.
        linear = nn.Linear(len(neurons[0].w), len(neurons), has_bias, device="meta")
        linear.weight = _parameter([[w.data for w in neuron.w] for neuron in neurons])
        if has_bias:
            linear.bias = _parameter([0.0 if n.b is None else n.b.data for n in neurons])
        model.append(linear)
        if neurons[0].activation.kind != "linear":
            model.append(_module_for(neurons[0].activation))
    return model


def from_torch(model: nn.Module) -> MLP:
    """A copy of a `Sequential` of `Linear` layers, each with at most one activation after it.

    >>> from_torch(nn.Sequential(nn.Linear(2, 4), nn.ReLU(), nn.Linear(4, 1)))
    <MLP 2-4-1: relu, linear>
    """
    layers: list[Layer] = []
    used: list[int] = []
    for module in _in_order(model):
        if type(module) is nn.Linear:
            biases = None if module.bias is None else module.bias.tolist()
            layers.append(Layer.from_weights(module.weight.tolist(), biases, "linear"))
            used += map(id, module.parameters())
            continue
        activation = _activation_for(module)
        if not layers or layers[-1].activation.kind != "linear":
            raise ValueError(
                f"cannot convert {module}: an activation must come right after a Linear"
            )
        layers[-1].activation = activation
    if len(set(used)) < len(used):
        raise ValueError("cannot convert a model whose Linear layers share their weights")
    return MLP.from_layers(layers)


def _parameter(numbers: object) -> nn.Parameter:
    return nn.Parameter(torch.tensor(numbers, dtype=torch.float64))


def _module_for(activation: Activation) -> nn.Module:
    if activation.kind not in _MODULES:
        raise ValueError(
            f"cannot convert the activation {activation.name!r}: "
            f"PyTorch has modules only for {', '.join(_MODULES)}"
        )
    if activation.kind == "softmax":
        return nn.Softmax(dim=-1)
    module, setting = _MODULES[activation.kind]
    return module(**({setting: activation.alpha} if setting else {}))


def _activation_for(module: nn.Module) -> Activation:
    if type(module) not in _NAMES:  # a subclass too, since it may compute anything
        raise ValueError(f"cannot convert {type(module).__name__}: {_way_out(module)}")
    if isinstance(module, nn.Softmax) and module.dim not in (-1, 1, None):
        raise ValueError(f"cannot convert {module}: it must act on each row, with dim=-1")
    name = _NAMES[type(module)]
    setting = _MODULES[name][1]
    return Activation(name, getattr(module, setting) if setting else None)


def _way_out(module: nn.Module) -> str:
    known = ", ".join(kind.__name__ for kind in _NAMES)
    if layers := [name for name, child in module.named_modules() if type(child) is nn.Linear]:
        paths = ["model." + re.sub(r"\.(\d+)", r"[\1]", name) for name in layers[:2]]
        return (
            "its forward may compute anything. List its layers in the order that forward uses "
            f"them, with a module for each activation ({known}), as in "
            f"from_torch(nn.Sequential({', nn.ReLU(), '.join(paths)}))"
        )
    return (
        f"only Sequential, Linear, Identity, {known} are known. Put nn.Identity() in place of a "
        "module that changes nothing after training, or copy the weights with Layer.from_weights"
    )


def _in_order(module: nn.Module) -> Iterator[nn.Module]:
    if not isinstance(module, nn.Module):
        raise TypeError(f"expected a torch.nn.Sequential, but got {type(module).__name__}")
    if module._forward_hooks or module._forward_pre_hooks:  # noqa: SLF001
        raise ValueError(
            f"cannot convert {type(module).__name__}: a hook may change what it computes"
        )
    if isinstance(module, nn.Sequential) and type(module).forward is nn.Sequential.forward:
        for child in module:
            yield from _in_order(child)
    elif type(module) is not nn.Identity:
        yield module
