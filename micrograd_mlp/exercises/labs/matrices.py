"""Marks the lab "matrices". The right numbers come from our scalar engine, one at a time."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from ... import losses
from ...engine import Value, softmax
from ...tables import Array
from .expecting import expect, require

# 4 rows, 2 inputs, 5 hidden units and 3 classes: all differ, so a stray transpose cannot hide.
LABELS = np.array([2, 0, 1, 2])


def linear(student: ModuleType) -> None:
    """A layer, forward"""
    X, W, b = _arrays((4, 2), (5, 2), (5,))
    Z = _weighted_sums(X, W, b)
    expect(
        "For X (4, 2), W (5, 2) and b (5,), linear(X, W, b)",
        student.linear(X.copy(), W.copy(), b.copy()),
        Z,
        "Z[row, unit] pairs a row of X with a row of W. In A @ B, rows of A meet columns of B.",
        {"The bias is left out.": Z - b},
    )


def probabilities(student: ModuleType) -> None:
    """Softmax and cross-entropy"""
    (Z,) = _arrays((4, 3))
    P = _softmax(Z)
    expect(
        "For Z (4, 3), softmax(Z)",
        student.softmax(Z.copy()),
        P,
        "Each row should add up to 1. Look at the options axis= and keepdims= of sum.",
        {"Here each column adds up to 1, and each row should.": _softmax(Z.T).T},
    )
    large = np.array([[1000.0, 999.0], [-1000.0, -1001.0]])
    expect(
        f"softmax({large.tolist()})",
        student.softmax(large.copy()),
        _softmax(large),
        "exp(1000) is too large for a float. Adding one number to a whole row leaves its softmax "
        "as it is. Which number would keep that row's exp safe?",
    )
    loss = _mean_loss(Z).data
    expect(
        f"For that P and the labels {LABELS.tolist()}, cross_entropy(P, labels)",
        student.cross_entropy(P, LABELS.copy()),
        loss,
        "Only one probability in each row counts: that of its right class.",
        {
            "That is the sum over the rows, and not their mean.": loss * len(Z),
            "A loss should grow as the right class gets less likely.": -loss,
        },
    )


def output_gradient(student: ModuleType) -> None:
    """The gradient at the output"""
    (Z,) = _arrays((4, 3))
    (dZ,), P = _gradients(_mean_loss, Z), _softmax(Z)
    expect(
        f"For P (4, 3) and the labels {LABELS.tolist()}, output_gradient(P, labels)",
        student.output_gradient(given := P.copy(), LABELS.copy()),
        dZ,
        "Differentiate one row's loss, log(sum of exp(z)) - z[label], by each z. The right class "
        "has one term more than the others.",
        {
            "The loss is a mean, so how much does each row count?": dZ * len(Z),
            "The sign is wrong. Raising the right class's z lowers the loss.": -dZ,
        },
    )
    require((given == P).all(), "The function changed the P that it was given.", "Work on a copy.")


def backward(student: ModuleType) -> None:
    """A layer, backward"""
    X, W, b, dZ = _arrays((4, 2), (5, 2), (5,), (4, 5))
    dX, dW, db = _gradients(lambda *arrays: (_weighted_sums(*arrays) * dZ).sum(), X, W, b)
    names = ("dX", "dW", "db")
    hints = (
        "An input feeds every unit, so it gets a share from each, through that unit's weight.",
        "W[unit, input] is used once in each row. What is it multiplied by there?",
        "b[unit] is used once in each row, with a slope of 1.",
    )
    results = _unpack(student.linear_backward(X.copy(), W.copy(), dZ.copy()), names)
    for name, got, right, hint in zip(names, results, (dX, dW, db), hints, strict=True):
        slips = {"Shares add up. The mean is in dZ already.": right / len(X)}
        expect(f"For X (4, 2), W (5, 2) and dZ (4, 5), {name}", got, right, hint, slips)

    Z, dA = _arrays((4, 5), (4, 5))
    A, (right,) = np.tanh(Z), _gradients(lambda Z: (np.tanh(Z) * dA).sum(), Z)
    expect(
        "For A (4, 5) and dA (4, 5), tanh_backward(A, dA)",
        student.tanh_backward(A.copy(), dA.copy()),
        right,
        "Each entry stands alone: its local slope, times the gradient that arrives there.",
        {
            "That is the local slope alone. The upstream gradient is left out.": right / dA,
            "A has been through tanh already.": _gradients(lambda A: (np.tanh(A) * dA).sum(), A)[0],
        },
    )


def network(student: ModuleType) -> None:
    """The whole network"""
    for earlier in (linear, probabilities, output_gradient, backward):
        earlier(student)
    X, *parameters = _arrays((4, 2), (5, 2), (5,), (3, 5), (3,))

    def loss(W1: Array, b1: Array, W2: Array, b2: Array) -> Value:
        return _mean_loss(_weighted_sums(np.tanh(_weighted_sums(X, W1, b1)), W2, b2))

    names = ("loss", "dW1", "db1", "dW2", "db2")
    rights = [loss(*parameters), *_gradients(loss, *parameters)]
    results = student.loss_and_gradients(X.copy(), LABELS.copy(), *map(np.copy, parameters))
    found = dict(zip(names, zip(_unpack(results, names), rights, strict=True), strict=True))
    for name in ("loss", "dW2", "db2", "dW1", "db1"):  # in the order in which they are found
        hint = "Each step forward has its step backward, in reverse order, with that step's inputs."
        expect(f"In a 2-5-3 network on 4 rows, {name}", *found[name], hint)


PARTS = (linear, probabilities, output_gradient, backward, network)


def _arrays(*shapes: tuple[int, ...]) -> list[Array]:
    rng = np.random.default_rng(0)
    return [rng.choice([-1.5, -1, -0.5, 0.5, 1, 2], shape) for shape in shapes]


def _weighted_sums(X: Array, W: Array, b: Array) -> Array:
    """For arrays of numbers or of Values."""
    return np.array([[sum(w * x) + bias for w, bias in zip(W, b, strict=True)] for x in X])


def _softmax(Z: Array) -> Array:
    return np.array([[p.data for p in softmax(list(row))] for row in Z])


def _mean_loss(Z: Array) -> Value:
    rows = zip(Z, LABELS.tolist(), strict=True)
    return sum((losses.cross_entropy(list(z), label) for z, label in rows), Value(0)) / len(Z)


def _gradients(function: Callable[..., Any], *arrays: Array) -> list[Array]:
    leaves = [np.vectorize(Value, otypes=[object])(array) for array in arrays]
    function(*leaves).backward()
    return [np.vectorize(lambda leaf: leaf.grad, otypes=[float])(each) for each in leaves]


def _unpack(results: Any, names: tuple[str, ...]) -> Any:
    require(
        isinstance(results, tuple | list) and len(results) == len(names),
        f"The function should give {len(names)} things.",
        f"End it with: return {', '.join(names)}",
    )
    return results
