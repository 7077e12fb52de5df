"""The working of a pass in matrices. Every number in it is the graph's.

A textbook's rule is written only where those numbers obey it. With a shared weight or a penalty,
for one, ∂L/∂W is not δ xᵀ, and then it stands with no rule beside it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...engine import Value
from ...graph.loss import loss_in
from ...graph.text import printable
from ...tables import Array
from .equations import Equation, Grid, Symbol, Term, function_name

if TYPE_CHECKING:
    from .arrays import LayerArrays

type Steps = list[list[Term]]

_LATEX = {"δ": r"\delta", "∂": r"\partial ", "ᵀ": r"{}^\top", "′": "'", " ": r"\,"}


def working(layers: Sequence[LayerArrays], result: Value | None) -> Iterator[Equation | str]:
    """Forward, and then backward if there is one result."""
    inputs = [_input_name(layer, layers) for layer in layers]
    yield "Forward"
    for layer, x in zip(layers, inputs, strict=True):
        n, activation = layer.entries.number, layer.entries.activation
        numbers: list[Term] = [layer.W.tolist(), _column(layer.x), "+", _column(layer.b)]
        rule = _symbol(f"W{n} {x} + b{n}")
        yield Equation(_symbol(f"z{n}"), [[rule], numbers, [_column(layer.z)]])
        bends = layer.entries.a[0].value is not layer.entries.z[0].value
        rule = _call(activation.name, f"z{n}") if bends else _symbol(f"z{n}")
        yield Equation(_symbol(f"a{n}"), [[rule], [_column(layer.a)]])
    if result is None:
        return
    yield from _result(result)

    yield "Backward"
    for layer, after, x in reversed(list(zip(layers, [*layers[1:], None], inputs, strict=True))):
        n, delta = layer.entries.number, layer.delta
        steps = _from_the_target(layer, result) or _chain_rule(layer, after)
        yield Equation(_symbol(f"δ{n}"), [[_symbol(f"∂L/∂z{n}")], *steps, [_column(delta)]])
        steps = [[_symbol(f"δ{n} {x}ᵀ")], [_column(delta), [layer.x.tolist()]]]
        steps = steps if _agree(layer.dW, np.outer(delta, layer.x)) else []
        yield Equation(_symbol(f"∂L/∂W{n}"), [*steps, [layer.dW.tolist()]])
        steps = [[_symbol(f"δ{n}")]] if _agree(layer.db, delta) else []
        yield Equation(_symbol(f"∂L/∂b{n}"), [*steps, [_column(layer.db)]])


def _input_name(layer: LayerArrays, layers: Sequence[LayerArrays]) -> str:
    n, inputs = layer.entries.number, [entry.value for entry in layer.entries.x]
    for earlier in layers[: n - 1]:
        if inputs == [entry.value for entry in earlier.entries.a]:
            return f"a{earlier.entries.number}"
    return "x" if n == 1 else f"x{n}"


def _result(result: Value) -> Iterator[Equation]:
    if (loss := loss_in(result)) is None:
        yield Equation(_symbol("L"), [[Symbol("the result", r"\text{the result}")], [result.out]])
        return
    yield Equation(_symbol("p"), [[_column(loss.predictions)]])
    is_index = loss.name == "cross_entropy"
    yield Equation(_symbol("t"), [[loss.targets[0] if is_index else _column(loss.targets)]])
    yield Equation(_symbol("L"), [[_call(loss.name, "p, t")], [result.out]])


def _from_the_target(layer: LayerArrays, result: Value) -> Steps:
    """A loss behind the activation that suits it has a derivative in proportion to p - t."""
    if (loss := loss_in(result)) is None or loss.name == "hinge":
        return []
    p, t, name = np.array(loss.predictions), np.array(loss.targets), _symbol("t")
    if loss.name == "cross_entropy":
        t, name = 1.0 * (np.arange(len(p)) == t), _call("onehot", "t")
    factor = {"mse": 2 / len(p), "bce": 1 / len(p)}.get(loss.name, 1)
    if not _agree(layer.delta, factor * (p - t)):
        return []
    steps: Steps = [[_symbol("p"), "-", name], [_column(p), "-", _column(t)]]
    return steps if factor == 1 else [[factor, "(", *step, ")"] for step in steps]


def _chain_rule(layer: LayerArrays, after: LayerArrays | None) -> Steps:
    """δ = Wᵀδ′ ⊙ f′(z), as far as it holds."""
    entries, n = layer.entries, layer.entries.number
    by_a = layer.derivatives_by(entries.a)
    arriving, numbers = _symbol(f"∂L/∂a{n}"), None
    if after is not None and _agree(by_a, after.W.T @ after.delta):
        arriving = _symbol(f"W{n + 1}ᵀ δ{n + 1}")
        numbers = [after.W.T.tolist(), _column(after.delta)]
    pairs = [(a.value, z.value) for a, z in zip(entries.a, entries.z, strict=True)]
    if all(a is z for a, z in pairs):
        return [[arriving], [*numbers]] if numbers else []
    if not all(a.operands and a.operands[0] is z for a, z in pairs):
        return []  # the activation is several operations, as softmax is, and has no one slope
    slopes = np.array([a.slopes[0] or 0.0 for a, _ in pairs])
    if not _agree(layer.delta, by_a * slopes):
        return []
    slope = _call(entries.activation.name, f"z{n}", prime="′")
    rule = Symbol(f"({arriving.text}) ⊙ {slope.text}", rf"({arriving.latex}) \odot {slope.latex}")
    opened: Steps = [["(", *numbers, ")", "⊙", _column(slopes)]] if numbers else []
    return [[rule], *opened, [_column(by_a), "⊙", _column(slopes)]]


def _agree(read: Array, by_rule: Array) -> bool:
    return read.shape == by_rule.shape and np.allclose(read, by_rule, 1e-9, 1e-12 * abs(read).max())


def _column(vector: Array | Sequence[float]) -> Grid:
    return [[float(x)] for x in vector]


def _symbol(text: str) -> Symbol:
    """A number after a letter is a layer's: `W2` is typeset as `W^{(2)}`."""
    latex = re.sub(r"\d+", r"^{(\g<0>)}", text).translate(str.maketrans(_LATEX))
    return Symbol(text, latex)


def _call(name: str, argument: str, prime: str = "") -> Symbol:
    function, rest = function_name(printable(name)), _symbol(f"{prime}({argument})")
    return Symbol(function.text + rest.text, function.latex + rest.latex)
