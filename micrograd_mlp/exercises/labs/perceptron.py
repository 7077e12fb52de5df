"""Marks the lab "perceptron", against our own Neuron and `fit`."""

from types import ModuleType

import numpy as np

from ... import datasets
from ...nn import Neuron
from ...training import fit
from .expecting import expect, require

# Halves and quarters are exact in floating point, so any order of adding gives the same sums.


def weighted_sum(student: ModuleType) -> None:
    """The weighted sum"""
    for w, b, x in [([2.0, -3.0], 0.5, [4.0, 1.0]), ([1.0, 0.5, -2.0], -1.0, [3.0, 4.0, 0.25])]:
        z = Neuron.from_weights(w, b, "linear")(x).data
        expect(
            f"weighted_sum({w}, {b}, {x})",
            student.weighted_sum(list(w), b, list(x)),
            z,
            "Each input counts as much as its own weight says, however many inputs there are.",
            {
                "The bias is left out.": z - b,
                "The bias counts once, and not once for each input.": z + b * (len(w) - 1),
            },
        )


def output(student: ModuleType) -> None:
    """The output"""
    weighted_sum(student)
    for b in (-1, -4, -2.5, -3.5, -3):
        z = 3 + b
        expect(
            f"output([1, 2], {b}, [1, 1]), where z is {z},",
            student.output([1, 2], b, [1, 1]),
            Neuron.from_weights([1, 2], b, "step")([1, 1]).data,
            "Read again what happens when z is exactly 0."
            if z == 0
            else "The output is 0 or 1, and only the sign of z decides which.",
        )


def update(student: ModuleType) -> None:
    """The perceptron rule"""
    output(student)
    w, b, lr = [1, -2], 0.5, 0.25
    for x, target in [([2, 3], 1), ([4, -2], 0), ([3, 1], 1), ([1, 3], 0)]:
        neuron = Neuron.from_weights(w, b, "step")
        fit(neuron, [x], [target], lr=lr, epochs=1)
        new_w, new_b = np.array(neuron.line()[:2]), neuron.line()[2]
        dw, db = new_w - w, new_b - b
        slips = {
            "This moves the line the wrong way. Which is subtracted from which?": (w - dw, b - db),
            "The bias learns too. It is like a weight on an input that is always 1.": (new_w, b),
            "The step is too long: lr is left out.": (w + dw / lr, b + db / lr),
            "The bias's step is too long: lr is left out there.": (new_w, b + db / lr),
            "Each weight should move in proportion to its own input.": (np.add(w, db), new_b),
        }
        expect(
            f"update({w}, {b}, {x}, target={target}, lr={lr})",
            student.update(list(w), b, list(x), target, lr),
            (new_w, new_b),
            "Find the output once, with the old weights. Then give back the pair (w, b)."
            if db
            else "This row is right already. What is target - output then?",
            slips,
        )


def train(student: ModuleType) -> None:
    """Training"""
    update(student)
    for gate, epochs in [(datasets.and_gate, 2), (datasets.and_gate, 20), (datasets.xor, 6)]:
        X, y = gate()
        rows, labels = X.astype(int).tolist(), y.astype(int).tolist()
        neuron = Neuron(2, "step", init="zeros")
        mistakes = list(fit(neuron, X, y, lr=0.5, epochs=epochs).mistakes)
        w, b = neuron.line()[:2], neuron.line()[2]
        expect(
            f"train({rows}, {labels}, lr=0.5, epochs={epochs})",
            student.train(rows, labels, 0.5, epochs),
            (w, b, mistakes),
            "Start from zeros, and update after every row, in order. Judge each row before its "
            "update. Give back (w, b, mistakes).",
            {
                "The count starts afresh in each epoch.": (w, b, np.cumsum(mistakes)),
                "The epoch without a mistake belongs in the list too.": (w, b, mistakes[:-1]),
                "After an epoch without a mistake nothing can change, so stop there.": (
                    w,
                    b,
                    mistakes + [0] * (epochs - len(mistakes)),
                ),
            },
        )


def xor(student: ModuleType) -> None:
    """XOR, by hand"""
    output(student)
    first, second, last = student.xor_neurons()
    for x, target in [([0, 0], 0), ([0, 1], 1), ([1, 0], 1), ([1, 1], 0)]:
        hidden = [student.output(*first, x), student.output(*second, x)]
        y = student.output(*last, hidden)
        require(
            y == target,
            f"For x = {x} your first two neurons give {hidden}, and the third then gives {y}, "
            f"but XOR is {target}.",
            "Draw the four points. Find two lines with the 1s between them. Each line is a neuron, "
            "and the third neuron asks whether a point is on the right side of both.",
        )


PARTS = (weighted_sum, output, update, train, xor)
