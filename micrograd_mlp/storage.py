"""Saving a network as readable JSON, and loading it again. Loading runs no code."""

import json
import math
from pathlib import Path
from typing import Any

from .files import PathLike, write_atomically
from .nn import MLP, Activation, Layer, Network, Neuron, Perceptron
from .nn.mlp import layers_of, shares_weights
from .nn.parameter import own_label

FORMAT, VERSION = "micrograd_mlp", 1
_KINDS = {kind.__name__: kind for kind in (MLP, Perceptron, Layer, Neuron)}


class NoSuchFileError(FileNotFoundError, ValueError):
    """A ValueError too, like every other refusal."""


def save(net: Network, path: PathLike) -> Path:
    """Write the network to `path`, in one step, and return the path."""
    grid = layers_of(net, "save")
    if shares_weights(net):
        raise ValueError("cannot save a network whose weights are shared, or are not Values")
    parameters = net.parameters()
    if not all(math.isfinite(p.data) for p in parameters):
        raise ValueError("cannot save a network with a weight that is nan or inf")
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": next(name for name, kind in _KINDS.items() if isinstance(net, kind)),
        "layers": [_describe(layer) for layer in grid],
    }
    if labels := {str(i): str(p.label) for i, p in enumerate(parameters) if own_label(p)}:
        document["labels"] = labels
    return write_atomically(path, _to_text(document) + "\n")


def load(path: PathLike) -> Network:
    """The network that `save` wrote to `path`. It predicts the same numbers, bit for bit."""
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except FileNotFoundError, IsADirectoryError:
        raise NoSuchFileError(f"there is no file {path} to load") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or is not a saved network: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a network saved by micrograd_mlp")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} has format version {version}, from a newer micrograd_mlp; "
            f"this one reads up to {VERSION}: upgrade it"
        )
    try:
        return _build(document)
    except KeyError as error:
        raise ValueError(f"{path} is damaged: the entry {error} is missing") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _describe(neurons: list[Neuron]) -> dict[str, Any]:
    activation = neurons[0].activation
    if activation.kind == "custom":
        raise ValueError(
            f"cannot save the activation {activation.name!r}: the file holds numbers and names, "
            "not functions. Use a built-in activation, or keep layer.weights and layer.biases"
        )
    biases = [neuron.b.data for neuron in neurons if neuron.b is not None]
    if 0 < len(biases) < len(neurons):
        raise ValueError("cannot save a layer in which only some neurons have a bias")
    return {
        "activation": activation.name,
        **({} if activation.alpha is None else {"alpha": activation.alpha}),
        "weights": [[w.data for w in neuron.w] for neuron in neurons],
        "biases": biases or None,
    }


def _to_text(item: Any, indent: str = "") -> str:
    """Indented JSON, with each row of numbers on one line so that a matrix looks like one."""
    inner = indent + "  "
    if isinstance(item, dict):
        lines = [
            f"{inner}{json.dumps(key)}: {_to_text(value, inner)}" for key, value in item.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(item, list) and isinstance(item[0], (list, dict)):
        return "[\n" + ",\n".join(inner + _to_text(row, inner) for row in item) + f"\n{indent}]"
    return json.dumps(item)


def _build(document: dict[str, Any]) -> Network:
    _expect_only(document, "format", "version", "kind", "layers", "labels")
    version, kind, entries = document["version"], document["kind"], document["layers"]
    if type(version) is not int or version < 1:
        raise ValueError(f"{version!r} is not a version number")
    if kind not in _KINDS:
        raise ValueError(f"kind must be one of {', '.join(_KINDS)}, but is {kind!r}")
    layers = [
        _build_layer(entry, Perceptron if kind == "Perceptron" else Layer) for entry in entries
    ]
    net: Network = MLP.from_layers(layers) if kind == "MLP" else _only(layers, kind, "layer")
    if kind == "Neuron":
        unit = _only(layers[0].neurons, kind, "row of weights")
        net = Neuron.from_weights(unit.w, unit.b, unit.activation)
    parameters = {str(i): p for i, p in enumerate(net.parameters())}
    for position, label in dict(document.get("labels", {})).items():
        parameters[position].label = str(label)
    return net


def _build_layer(entry: Any, kind: type[Layer]) -> Layer:
    _expect_only(entry, "activation", "alpha", "weights", "biases")
    weights, biases = entry["weights"], entry["biases"]
    layer = kind.from_weights(weights, biases, Activation(entry["activation"], entry.get("alpha")))
    if any(type(number) is bool for row in [*weights, biases or []] for number in row):
        raise ValueError("a weight is true or false, not a number")
    if layer.activation.alpha is not None and entry.get("alpha") is None:
        raise KeyError("alpha")
    return layer


def _expect_only(entry: Any, *keys: str) -> None:
    if not isinstance(entry, dict):
        raise TypeError(f"expected an object with {', '.join(keys)}")
    if unknown := entry.keys() - set(keys):
        raise ValueError(f"the entry {min(unknown)!r} is unknown")


def _only(items: list[Any], kind: str, what: str) -> Any:
    if len(items) != 1:
        raise ValueError(f"a {kind} has one {what}, but there are {len(items)}")
    return items[0]
