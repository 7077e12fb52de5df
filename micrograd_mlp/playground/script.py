"""An experiment as a Python script that gives the same numbers."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .catalogue import FEATURES, SOURCES
from .data import generator_options, has_features, has_signed_labels
from .experiment import Entry, Experiment


def script(experiment: Experiment) -> str:
    sections = [_data(experiment), _network(experiment), _training(experiment), _scores(experiment)]
    body = "\n\n".join(filter(None, map("\n".join, sections)))
    names = ["MLP", "Activation", "Layer", "Trainer", "datasets", "evaluate", "losses", "optim"]
    used = [name for name in names if f"{name}(" in body or f"{name}." in body]
    imports = ["import numpy as np\n"] * ("np." in body)
    imports.append(f"from micrograd_mlp import {', '.join(used)}")
    imports += ["from micrograd_mlp.training.scaling import Units"] * ("Units." in body)
    return "\n".join([*imports, "", body, ""])


def _data(experiment: Experiment) -> Iterator[str]:
    settings, data = experiment.settings, experiment.data
    if generate := SOURCES[settings.data].generate:
        yield f"X, y = datasets.{generate.__name__}({_keywords(generator_options(settings))})"
        if has_signed_labels(settings, data.table):
            yield "y = 2 * y - 1"
    else:
        yield f"X = np.array({_listed(data.table.columns)})"
        yield f"y = np.array({_listed(data.table.y)})"
    if has_features(settings) and settings.features != ("x1", "x2"):
        yield "x1, x2 = X.T"
        features = ", ".join(FEATURES[name].code for name in settings.features)
        yield f"X = np.column_stack([{features}])"
    training = ""
    if experiment.held_out:
        yield f"held_out = np.isin(range(len(X)), {_listed(np.flatnonzero(data.is_held_out))})"
        training = "[~held_out]"
    centring = ", centred=False" * (not settings.bias)
    if data.input_units:
        yield f"X = Units.of(X{training}{centring}).apply(X)  # standard units"
    if data.target_units:
        yield "y = y.reshape(len(y), -1)"
        yield f"y = Units.of(y{training}{centring}).apply(y)"
    if experiment.held_out:
        yield "X, y, X_test, y_test = X[~held_out], y[~held_out], X[held_out], y[held_out]"
    if experiment.is_balanced:
        yield "_, classes, counts = np.unique(y, axis=0, return_inverse=True, return_counts=True)"
        yield "balance = 1 / counts[classes]"


def _network(experiment: Experiment) -> Iterator[str]:
    settings = experiment.settings
    if not (experiment.is_own or settings.start or settings.weights):
        shape = experiment.shape()
        yield f"net = MLP({shape.pop('nin')}, {shape.pop('nouts')}, {_keywords(shape)})"
        return
    first = dict(zip(experiment.net.parameters(), experiment.first.tolist(), strict=True))
    yield "net = MLP.from_layers(["
    for neurons in experiment.net.grid():
        activation = neurons[0].activation
        if activation.kind == "custom":
            raise ValueError(f"a script cannot hold your own activation, {activation.name}")
        W = [[first.get(w, w.data) for w in neuron.w] for neuron in neurons]
        b = [0.0 if unit.b is None else first.get(unit.b, unit.b.data) for unit in neurons]
        has_biases = any(neuron.b is not None for neuron in neurons)
        kind = _code(activation.kind)
        if activation.alpha is not None:
            kind = f"Activation({kind}, alpha={activation.alpha})"
        yield _wrapped(f"    Layer.from_weights({W}, {b if has_biases else None}, {kind}),")
    yield "])"


def _training(experiment: Experiment) -> Iterator[str]:
    names = [name for name, _ in experiment.net.named_parameters()]
    for entry in experiment.journal:
        match entry:
            case Entry("trainer", options):
                balance = ", sample_weight=balance" * experiment.is_balanced
                yield _wrapped(f"trainer = Trainer(net, X, y, {_keywords(options)}{balance})")
            case Entry("train", steps) if experiment.by_rows:
                yield f"for step in range({steps.start}, {steps.stop}):"
                yield "    row = [step % len(X)]"
                yield "    trainer.step(X[row], y[row])"
            case Entry("train", steps):
                yield f"trainer.run({len(steps)})"
            case Entry("option", (name, value)):
                yield f"trainer.{name} = {_code(value)}"
            case Entry("weights", weights):
                for index, weight in weights.items():
                    yield f"net.parameters()[{index}].data = {weight}  # {names[index]!a}"
            case Entry("descend", (row, lr)):
                task, at = experiment.row(row)
                x, target = task.X[at].tolist(), task.targets[at].tolist()
                target = target[0] if len(target) == 1 else target
                yield "net.zero_grad()  # one update, on one point"
                yield f"losses.{task.loss.__name__}(net({x}), {target}).backward()"
                yield f"optim.SGD(net.parameters(), lr={lr}).step()"


def _scores(experiment: Experiment) -> Iterator[str]:
    loss = f", loss={_code(experiment.settings.loss)}" * (experiment.settings.loss != "auto")
    balance = ", sample_weight=balance" * experiment.is_balanced
    yield f'print("Training:", evaluate(net, X, y{loss}{balance}))'
    if experiment.held_out:
        yield f'print("Held out:", evaluate(net, X_test, y_test{loss}))'


def _keywords(options: Mapping[str, Any]) -> str:
    """Without those that say only what holds anyway."""
    usual: dict[str, object] = {"l1": 0, "l2": 0, "weight_decay": 0, "batch_size": None}
    usual |= {"loss": "auto", "init": "auto", "bias": True}
    return ", ".join(
        f"{name}={_code(value)}"
        for name, value in options.items()
        if name not in usual or value != usual[name]
    )


def _code(value: object) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)


def _listed(array: Any) -> str:
    """A list as code, a few items to a line. `repr` keeps every digit, and text stays text."""
    lines = [""]
    for item in map(repr, array.tolist()):
        if lines[-1] and len(lines[-1]) + len(item) > 92:
            lines.append("")
        lines[-1] += f" {item},"
    return repr(array.tolist()) if len(lines) == 1 else "\n   ".join(["[", *lines]) + "\n]"


def _wrapped(code: str) -> str:
    return textwrap.fill(code, 100, subsequent_indent=" " * 8, break_on_hyphens=False)
