"""Every public function and command, at a usual size and at ten times that."""

import copy
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from timing import best_times, freeze_imports

import micrograd_mlp as mm
from micrograd_mlp import MLP, Value, datasets, losses, optim, viz
from micrograd_mlp.debug import Debugger, diagnose, matrices
from micrograd_mlp.playground import Playground
from micrograd_mlp.sklearn import MLPClassifier, MLPRegressor
from micrograd_mlp.torch import from_torch, to_torch

Jobs = dict[str, Callable[[], object]]


def graph_jobs(size: int) -> Jobs:
    """Graphs of about 3,000 nodes, times `size`."""
    xs = [Value(x) for x in np.linspace(0.1, 1, 1000 * size)]
    w = Value(0.5)
    cube = mm.define_op("cube", lambda m, x: x**3, [lambda m, x, out: 3 * x * x])

    def build(w: Value = w) -> Any:
        return sum((w * x).tanh() for x in xs)

    y = build()
    return {
        "Value operators": build,
        "no_grad": mm.no_grad()(build),
        "backward": y.backward,
        "grad": lambda: mm.grad(y, [w]),
        "gradcheck": lambda: mm.gradcheck(build, [0.5]),
        "dot": lambda: mm.dot(xs, xs).backward(),
        "maximum, minimum": lambda: [mm.minimum(mm.maximum(x, 0.2), 0.8) for x in xs],
        "softmax": lambda: mm.softmax(xs)[0].backward(),
        "an op from define_op": lambda: sum(map(cube, xs)).backward(),
        "pickle": lambda: pickle.loads(pickle.dumps(y)),
        "deepcopy": lambda: copy.deepcopy(y),
        "mse": lambda: [losses.mse(x, 1) for x in xs],
        "bce": lambda: [losses.bce(x.sigmoid(), 1) for x in xs],
        "hinge": lambda: [losses.hinge(x, 1) for x in xs],
        "cross_entropy": lambda: [losses.cross_entropy([x, w, w], 1) for x in xs],
        "draw(value)": lambda: viz.draw(y).svg,
        "Debugger, why": lambda: str(Debugger(y).why(w)),
        "Debugger page": lambda: Debugger(y).page().html,
        "diagnose(value)": lambda: diagnose(y),
    }


def network_jobs(size: int, folder: Path) -> Jobs:
    """Networks of about 1,000 weights, times `size`."""
    new = partial(MLP, 20, [40 * size, 4], seed=0)
    net, linear = new(), new(activation="linear")
    losses.mse(net([0.5] * 20), [0] * 4).backward()  # or the optimizers would skip every weight
    model, path = to_torch(net), mm.save(net, folder / f"net{size}.json")
    return {
        "MLP()": new,
        "net(x)": lambda: net([0.5] * 20),
        "named_parameters, summary": lambda: (net.named_parameters(), net.summary()),
        "collapse": linear.collapse,
        "SGD.step": optim.SGD(net.parameters(), lr=1e-6).step,
        "Adam.step": optim.Adam(net.parameters()).step,
        "save": lambda: mm.save(net, path),
        "load": lambda: mm.load(path),
        "to_torch": lambda: to_torch(net),
        "from_torch": lambda: from_torch(model),
        "draw(net)": lambda: viz.draw(net).svg,
        "draw, architecture": lambda: viz.draw(net, "architecture").svg,
        "draw, one sample": lambda: viz.draw(losses.mse(net([0.5] * 20), [0] * 4)).svg,
        "matrices": lambda: str(matrices(losses.mse(net([0.5] * 20), [0] * 4))),
    }


def data_jobs(size: int) -> Jobs:
    """Tables of 200 rows, times `size`."""
    X, y = datasets.moons(200 * size)
    new = partial(MLP, 2, [16, 2, 1], activation="tanh", output="sigmoid", seed=0)
    net, a = new(), Value(1.0)
    history = mm.fit(net, X, y, epochs=100 * size, snapshots=20)
    trainer = mm.Trainer(new(), X, y)
    squared_error = mm.batched(lambda row: (a * row[0] - row[1]) ** 2)

    def plot(function: Callable[..., Any], *arguments: Any) -> Callable[[], object]:
        return lambda: function(*arguments, ax=Figure().add_subplot())

    return {
        "datasets": lambda: [f(200 * size) for f in (datasets.moons, datasets.spirals)],
        "fit, 500 epochs": lambda: mm.fit(new(), X, y),
        "fit, with validation": lambda: mm.fit(new(), X, y, validation=0.2),
        "fit, scalar, 2 epochs": lambda: mm.fit(new(), X, y, epochs=2, backend="scalar"),
        "fit, perceptron rule": lambda: mm.fit(mm.Perceptron(2, 1, seed=0), X, y),
        "Trainer.run, 10 epochs": partial(trainer.run, 10),
        "Trainer.step": partial(trainer.step, X, y),
        "classify": lambda: mm.classify(net, X),
        "evaluate": lambda: mm.evaluate(net, X, y),
        "predict": lambda: mm.predict(net, X),
        "batched": lambda: (squared_error(X), squared_error.backward(X)),
        "diagnose(net, X, y)": lambda: diagnose(net, X, y),
        "diagnose(history)": lambda: diagnose(history),
        "Recorder, one epoch": lambda: mm.Recorder(net, X, y).record(sum(map(net, X))),
        "playground, open": lambda: Playground(f"rows={200 * size}").answer({"do": "look"}),
        "playground, Step": partial(Playground(f"rows={200 * size}").answer, {"do": "step"}),
        "MLPClassifier": lambda: MLPClassifier(random_state=0).fit(X, y).predict(X),
        "MLPRegressor": lambda: MLPRegressor(random_state=0).fit(X, X[:, 0]).predict(X),
        "plot_boundary": plot(viz.plot_boundary, net, X, y),
        "plot_hidden": plot(viz.plot_hidden, net, X, y),
        "plot_gradients": plot(viz.plot_gradients, net, X, y),
        "plot_history": plot(viz.plot_history, history),
        "plot_activations": plot(viz.plot_activations, ["tanh"] * size),
        "replay": lambda: viz.replay(history, X, y).html,
    }


def command_jobs(size: int, folder: Path) -> Jobs:
    """Whole processes. Only an expression and a class have a size."""
    expression = [" + ".join(["tanh(w*x + b)"] * size), "w=-3", "x=2", "b=6.5"]
    commands = [
        ["xor"],
        ["neuron"],
        ["quiz"],
        ["lab", "engine"],
        ["check", str(Path(__file__).parents[1] / "tests/exercises/solutions/engine.py")],
        ["worksheet", "--copies", str(12 * size), "--secret", "a few words", "--out", f"{size}"],
        ["draw", *expression],
        ["step", *expression],
    ]
    run = partial(subprocess.run, cwd=folder, input=b"continue\n", capture_output=True, check=True)
    return {
        f"micrograd-mlp {command[0]}": partial(
            run, [sys.executable, "-m", "micrograd_mlp", *command]
        )
        for command in commands
    }


def main(folder: Path) -> None:
    freeze_imports()
    print(f"{'':28}{'usual':>12}{'ten times':>12}{'ratio':>8}")
    groups = [
        graph_jobs,
        partial(network_jobs, folder=folder),
        data_jobs,
        partial(command_jobs, folder=folder),
    ]
    for jobs in groups:
        usual, large = jobs(1), jobs(10)
        freeze_imports()
        for name in usual:
            small, big = best_times(usual[name], large[name], rounds=3)
            print(
                f"{name:28}{small * 1e3:9.2f} ms{big * 1e3:9.2f} ms{big / small:7.1f}x", flush=True
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
