"""`micrograd-mlp xor`: train a 2-2-1 network, print its truth table, and show how it works."""

import argparse
import io
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from .. import datasets, losses
from ..debug import Debugger
from ..files import write_atomically
from ..nn import MLP
from ..nn.vectors import ParameterVector
from ..training import History, fit
from ..viz import draw, plot_boundary, plot_history, replay
from .options import add_out, add_seed, out_folder

RESTARTS = 50  # about half of all tries stall, so 50 in a row never do
SHOWN_INPUT = [1.0, 0.0]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_seed(parser, default=0)
    add_out(parser)


def run(arguments: argparse.Namespace) -> int:
    folder = out_folder(arguments)
    X, y = datasets.xor()
    net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=arguments.seed)
    history = fit(net, X, y, epochs=300, restarts=RESTARTS, seed=arguments.seed, snapshots=61)
    written = list(_write_files(net, history, folder))  # first, in case nobody reads what follows

    print(
        f"A 2-2-1 network, tanh inside and sigmoid at the end, trained for {history.epochs} epochs."
    )
    if history.restarts:
        times = "once" if history.restarts == 1 else f"{history.restarts} times"
        print(f"It stalled, as so small a network often does, and restarted {times}.")
    print(f"The loss went from {history.loss[0]:.4f} to {history.final_loss:.4f}.\n")
    print("  x1  x2  XOR  output  rounded")
    outputs = [net(row).data for row in X]
    for (x1, x2), target, output in zip(X, y, outputs, strict=True):
        print(f"  {x1:2.0f}  {x2:2.0f}  {target:3}  {output:6.4f}  {round(output):7}")
    if list(map(round, outputs)) != y.tolist():
        print("micrograd-mlp: the truth table is wrong", file=sys.stderr)
        return 1

    print()
    for path, content in written:
        print(f"Wrote {path}: {content}")
    return 0


def _write_files(net: MLP, history: History, folder: Path) -> Iterator[tuple[Path, str]]:
    X, y = datasets.xor()
    yield draw(net).save(folder / "xor_network.svg"), "the network and its weights"
    output = net(SHOWN_INPUT)
    output.backward()
    picture = draw(output, "scalar", names={})
    yield picture.save(folder / "xor.svg"), "every value and gradient for the input (1, 0)"
    # The trained network has next to nothing left to learn, so this takes its starting weights.
    untrained = deepcopy(net)
    ParameterVector(untrained.parameters()).write(history.snapshots[0].weights)
    loss = losses.bce(untrained(SHOWN_INPUT), 1)
    loss.label = "loss"
    steps = Debugger(loss).save(folder / "xor_steps.html", lr=0.5)
    yield steps, "the loss for that input before training, step by step, and an update"
    yield replay(history, X, y).save(folder / "xor_replay.html"), "the training, played back"
    boundary = _as_svg(lambda ax: plot_boundary(net, X, y, ax))
    yield write_atomically(folder / "xor_boundary.svg", boundary), "how it divides the plane"
    curve = _as_svg(lambda ax: plot_history(history, ax))
    yield write_atomically(folder / "xor_loss.svg", curve), "the loss curve"


def _as_svg(plot: Callable[[Any], object]) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure  # not pyplot, which takes twice as long to import

    figure, svg = Figure(figsize=(6.4, 4.4), layout="constrained"), io.StringIO()
    plot(figure.add_subplot())
    with rc_context({"svg.hashsalt": "xor"}):  # the same seed gives the same bytes
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
