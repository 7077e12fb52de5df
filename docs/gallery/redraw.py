"""Redraw the gallery. Run: python docs/gallery/redraw.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from micrograd_mlp import MLP, Neuron, Value, datasets, fit, losses, viz


def backward(result, net=None):
    if net is not None:
        net.zero_grad()
    result.backward()
    return result


def trained_on_xor():
    net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
    return net, fit(net, *datasets.xor(), epochs=130, restarts=20, backend="scalar")


def pictures():
    w, x, b = Value(-3.0), Value(2.0), Value(6.5)
    y = backward((w * x + b).tanh())
    yield "expression", viz.draw(y)
    yield "exercise", viz.draw(y, blank="grads")

    y = backward(Neuron.from_weights([2, -3], -3, "sigmoid")([-1, -2]))
    yield "neuron", viz.draw(y)

    net, _ = trained_on_xor()
    y = backward(net([1, 0]))
    yield "xor", viz.draw(y, "scalar")
    yield "xor_network", viz.draw(y, "neuron")
    samples = zip(*datasets.xor(), strict=True)
    loss = backward(sum(losses.bce(net(row), target) for row, target in samples) / 4, net)
    yield "xor_loss", viz.draw(loss)

    y = backward(MLP(3, [4, 4, 1], seed=1)([1, 2, -1]))
    yield "dead_units", viz.draw(y)

    net = MLP(4, [8, 3], activation="tanh", output="softmax", seed=0)
    net.input_names = ["sepal length", "sepal width", "petal length", "petal width"]
    net.classes = ["setosa", "versicolor", "virginica"]
    yield "architecture", viz.draw(net, "architecture")
    yield "matrix", viz.draw(backward(losses.cross_entropy(net([0.6, -0.3, 0.5, 0.2]), 1)))

    deep = MLP(64, [32, 32, 32, 10], activation="sigmoid", output="softmax", seed=0)
    loss = backward(losses.cross_entropy(deep(np.linspace(0, 1, 64)), 3))
    yield "layers", viz.draw(loss)


def plots():
    net, history = trained_on_xor()
    figure, (left, middle, right) = figure_of(3)
    viz.plot_boundary(net, *datasets.xor(), left).set_title("Two hidden lines")
    viz.plot_hidden(net, *datasets.xor(), middle).set_title("As the hidden layer sees it")
    viz.plot_history(history, right).set_title("Learning it")
    yield "xor_plots", figure

    figure, (left, middle, right) = figure_of(3)
    X, y = datasets.spirals(classes=3)
    net = MLP(2, [12, 12, 3], activation="tanh", output="softmax", seed=0)
    fit(net, X, y, epochs=400)
    viz.plot_boundary(net, X, y, left).set_title("Three classes")
    viz.plot_activations(["sigmoid", "tanh", "relu", "elu"], middle).set_title(
        "Activations and their slopes"
    )
    for activation in ("sigmoid", "relu"):
        deep = MLP(2, [16] * 7 + [1], activation=activation, output="sigmoid", seed=0)
        viz.plot_gradients(deep, *datasets.moons(), right).set_title("A gradient that vanishes")
    yield "plots", figure


def figure_of(count):
    figure = Figure(figsize=(4.2 * count, 4.2), layout="constrained")
    return figure, figure.subplots(1, count)


def redraw(folder):
    for name, picture in pictures():
        print(picture.save(folder / f"{name}.svg"))
    with rc_context({"font.size": 11}):
        for name, figure in plots():
            figure.savefig(folder / f"{name}.png", dpi=110)
            print(folder / f"{name}.png")


if __name__ == "__main__":
    redraw(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
