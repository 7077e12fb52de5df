"""Saving a network as readable JSON, and loading it again. Loading runs no code."""

import json
import math
from itertools import pairwise
from pathlib import Path
from typing import Any

from .files import PathLike, write_atomically
from .nn import MLP, Activation, Layer, Network, Neuron, Perceptron
from .nn.activations import activation_for
from .nn.initial import check_shape
from .nn.mlp import layers_of
from .nn.neuron import finite_numbers
from .nn.parameter import own_label
from .nn.remembering import FITTED, recall

FORMAT, VERSION = "micrograd_mlp", 2
_KINDS = {kind.__name__: kind for kind in (MLP, Perceptron, Layer, Neuron)}


class NoSuchFileError(FileNotFoundError, ValueError):
    """A ValueError too, like every other refusal."""


def save(net: Network, path: PathLike) -> Path:
    """Write the network to `path`, in one step, and return the path."""
    grid = layers_of(net, "save")
    if not (grid and all(grid)):
        raise ValueError("cannot save a network with an empty layer, or with none")
    parameters = [p for layer in grid for n in layer for p in (*n.w, n.b) if p is not None]
    if len(set(parameters)) < len(parameters):
        raise ValueError("cannot save a network whose weights are shared")
    if not set(parameters).issuperset(net.parameters()):
        raise ValueError("cannot save a network that holds parameters outside its layers")
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": next(name for name, kind in _KINDS.items() if isinstance(net, kind)),
        **_names_of(net),
        "layers": [_describe(layer) for layer in grid],
    }
    if labels := {str(i): str(p.label) for i, p in enumerate(parameters) if own_label(p)}:
        document["labels"] = labels
    try:
        _check(document)
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot save a network that could not be loaded: {error}") from None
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
        _check(document)
        return _build(document)
    except KeyError as error:
        raise ValueError(f"{path} is damaged: the entry {error} is missing") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _names_of(net: Network) -> dict[str, Any]:
    """What `fit` has stored, or the user, with NumPy's numbers and strings as Python's."""

    def plain(item: Any) -> Any:
        item = item.tolist() if hasattr(item, "tolist") else item
        return [plain(part) for part in item] if isinstance(item, (list, tuple, range)) else item

    return {name: plain(held) for name in FITTED if (held := recall(net, name)) is not None}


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
        "weights": [list(neuron.numbers()[:-1]) for neuron in neurons],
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


def _check(document: dict[str, Any]) -> None:
    """All that makes a document loadable. `save` runs it too, so it writes nothing else."""
    _expect_only(document, "format", "version", "kind", "layers", "labels", *FITTED)
    version, kind, layers = document["version"], document["kind"], document["layers"]
    if type(version) is not int or version < 1:
        raise ValueError(f"{version!r} is not a version number")
    if kind not in _KINDS:
        raise ValueError(f"kind must be one of {', '.join(_KINDS)}, but is {kind!r}")
    shapes = [_shape_of(layer) for layer in _filled(layers, "layers")]
    if kind != "MLP" and len(shapes) > 1:
        raise ValueError(f"a {kind} has one layer, but there are {len(shapes)}")
    nin, nout = shapes[0][1], shapes[-1][0]
    if kind == "Neuron" and nout > 1:
        raise ValueError(f"a Neuron has one row of weights, but there are {nout}")
    for number, ((gives, _), (_, takes)) in enumerate(pairwise(shapes), 1):
        if gives != takes:
            raise ValueError(
                f"layer {number} gives {gives} outputs, but layer {number + 1} takes {takes} inputs"
            )
    _check_names(document, nin, nout)


def _shape_of(layer: Any) -> tuple[int, int]:
    """The outputs and the inputs of a layer's entry, once it is checked."""
    _expect_only(layer, "activation", "alpha", "weights", "biases")
    rows, biases = _filled(layer["weights"], "weights"), layer["biases"]
    for row in rows if biases is None else [*rows, biases]:
        kinds = set(map(type, _filled(row, "each row of weights, and the biases,")))
        if bool in kinds:
            raise ValueError("a weight is true or false, not a number")
        if not (kinds == {float} and math.isfinite(sum(row))):
            finite_numbers(row, "a row of weights")
    if len(lengths := {len(row) for row in rows}) > 1:
        raise ValueError(f"a layer needs rows of one length, but has lengths {sorted(lengths)}")
    if biases is not None and len(biases) != len(rows):
        raise ValueError(f"a layer has {len(rows)} rows of weights, but {len(biases)} biases")
    nin, nout = check_shape([len(rows[0]), len(rows)])
    if activation_for(nout, _activation_of(layer)).alpha is not None and layer["alpha"] is None:
        raise KeyError("alpha")
    return nout, nin


def _check_names(document: dict[str, Any], nin: int, nout: int) -> None:
    names, classes, threshold = map(document.get, FITTED)
    if threshold is not None and (type(threshold) is bool or not math.isfinite(threshold)):
        raise ValueError(f"threshold must be a finite number, but is {threshold!r}")
    if names is not None and [type(name) for name in _filled(names, "input_names")] != [str] * nin:
        raise ValueError(f"input_names must be {nin} pieces of text, one for each input")
    if classes is not None:
        count = nout if threshold is None and nout > 1 else 2
        are_labels = all(isinstance(c, (str, int, float)) for c in _filled(classes, "classes"))
        if not are_labels or not len(classes) == len(set(classes)) == count:
            raise ValueError(f"classes must be {count} different numbers or pieces of text")


def _build(document: dict[str, Any]) -> Network:
    kind = document["kind"]
    layers = [
        (Perceptron if kind == "Perceptron" else Layer).from_weights(
            layer["weights"], layer["biases"], _activation_of(layer)
        )
        for layer in document["layers"]
    ]
    net: Network = MLP.from_layers(layers) if kind == "MLP" else layers[0]
    if kind == "Neuron":
        (unit,) = layers[0].neurons
        net = Neuron.from_weights(unit.w, unit.b, unit.activation)
    if labels := dict(document.get("labels", {})):
        parameters = {str(i): p for i, p in enumerate(net.parameters())}
        for position, label in labels.items():
            parameters[position].label = str(label)
    net.input_names, net.classes, net.threshold = map(document.get, FITTED)
    return net


def _activation_of(layer: dict[str, Any]) -> Activation:
    return Activation(layer["activation"], layer.get("alpha"))


def _expect_only(entry: Any, *keys: str) -> None:
    if not isinstance(entry, dict):
        raise TypeError(f"expected an object with {', '.join(keys)}")
    if unknown := entry.keys() - set(keys):
        raise ValueError(f"the entry {min(unknown)!r} is unknown")


def _filled(items: Any, what: str) -> list[Any]:
    if not (isinstance(items, list) and items):
        raise TypeError(f"{what} must be a list that is not empty")
    return items
