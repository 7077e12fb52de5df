"""The kinds of question. Each draws its numbers from `rng`, and gets its answers from the library.

With `alike`, every question of a kind takes the same steps, and none has a step that is trivial.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

from ... import losses
from ...debug import Debugger
from ...engine import Value, softmax
from ...graph.markup import Markup, markup
from ...graph.text import number
from ...nn import MLP, Activation, Neuron
from ...training import fit
from ..problems import (
    SMALL,
    Problem,
    labelled_inputs,
    network_problem,
    neuron_problem,
    pose,
    small_layer,
)
from .typesetting import forward_pass, lines, matrices, paragraph, working

TOLERANCE = 0.01
"""Enough for an answer to two decimals, worked with three."""
_ROUNDING = "Keep three decimals as you work, and at least two in your answers."
_TENTHS = [n / 10 for n in range(-15, 16) if n]


class Question(NamedTuple):
    title: str
    statement: Markup
    """All that is needed to work it out, with no picture."""
    task: str
    answers: dict[str, float]
    """The numbers that are marked."""
    working: Markup
    graph: Value | None = None
    """The result whose picture the student fills in."""
    level: str = "auto"


def neuron(rng: random.Random, alike: bool) -> Question:
    leaky = Activation("leaky_relu", alpha=0.5)
    if alike:  # always on the leaky side
        problem = neuron_problem(rng, leaky, sums=range(-7, 0), targets=SMALL)
    else:
        problem = neuron_problem(rng, leaky)
    setting = "A neuron has a leaky ReLU: y = z where z > 0, and otherwise y = 0.5·z."
    return _both_passes("One neuron", f"{setting} {_SUM}", problem, "scalar", ["w1", "b"])


def network(rng: random.Random, alike: bool) -> Question:
    while True:
        problem = network_problem(rng)
        active = [i for i, unit in enumerate(problem.net.grid()[0], 1) if unit(problem.inputs) > 0]
        if len(active) == 1 or not alike:
            break
    setting = (
        "Each unit has a weighted sum z = w1·(first input) + w2·(second input) + b. The hidden "
        "units h1 and h2 take x1 and x2, and give a = max(z, 0), which is ReLU. The output unit "
        "takes h1 and h2, and is linear: y = z. The name h1.w2 means unit h1's w2."
    )
    asked = [f"y.w{active[0]}", f"h{active[0]}.w1"]
    return _both_passes("A 2-2-1 network", setting, problem, "neuron", asked)


def perceptron(rng: random.Random, alike: bool) -> Question:
    while True:
        w, b, x = rng.choices(SMALL, k=2), rng.choice(SMALL), rng.choices(SMALL, k=2)
        unit, lr = Neuron.from_weights(w, b, "step"), rng.choice((0.5, 1, 2))
        if not alike or (lr != 1 and unit.logits(x) != 0):
            break
    before = Debugger(unit(labelled_inputs(x)))
    y = before.result.data
    t = 1 - y  # a row that it gets wrong, or there would be nothing to do
    statement = paragraph(
        f"A perceptron gives y = 1 where z = w1·x1 + w2·x2 + b ≥ 0, and otherwise 0. It has "
        f"w1 = {w[0]}, w2 = {w[1]} and b = {b}. The row x1 = {x[0]}, x2 = {x[1]} has the label "
        f"t = {t:g}. The perceptron rule is applied to this row once, with the learning rate "
        f"lr = {lr}: each weight grows by lr·(t - y) times its input, and the bias by lr·(t - y)."
    )
    fit(unit, [x], [t], lr=lr, epochs=1)
    factors = [(f"·x{i}", f"·({xi})" if xi < 0 else f"·{xi}") for i, xi in enumerate(x, 1)]
    updates = [
        f"{p.label} ← {p.label} + lr·(t - y){symbol} = {old} + {lr}·({t:g} - {y:g}){factor} "
        f"= {number(p.data)}"
        for p, old, (symbol, factor) in zip(
            unit.parameters(), [*w, b], [*factors, ("", "")], strict=True
        )
    ]
    after = Debugger(unit(labelled_inputs(x)))
    return Question(
        "A perceptron update",
        statement,
        "Find y, and apply the rule. To check, see whether z has moved the right way.",
        {f"the new {p.label}": p.data for p in unit.parameters()},
        markup(t"{forward_pass(before)}{lines(updates)}{forward_pass(after)}"),
    )


def collapse(rng: random.Random, alike: bool) -> Question:
    first, second = small_layer(rng, 2, "linear"), small_layer(rng, 1, "linear")
    setting = paragraph(
        "Two layers have no activation: h = W1·x + b1, and then y = W2·h + b2. "
        "So one layer, y = W·x + b, can compute the same."
    )
    givens = matrices(W1=first.weights, b1=first.biases, W2=second.weights, b2=second.biases)
    net, inputs = MLP.from_layers([first, second]), labelled_inputs([0, 0])
    debugger, single = Debugger(net(inputs)), net.collapse()
    steps = [
        matrices(W=single.weights, b=single.biases),
        paragraph("W = W2 W1. Each entry is ∂y/∂x, summed over the paths through h1 and h2:"),
        *(lines(str(debugger.why(x)).splitlines()) for x in inputs),
        paragraph("b = W2 b1 + b2, which is the output at x = 0:"),
        forward_pass(debugger),
    ]
    names = ["the first entry of W", "the second entry of W", "b"]
    return Question(
        "Collapsing two linear layers",
        markup(t"{setting}{givens}"),
        "Find W and b.",
        {name: p.data for name, p in zip(names, single.parameters(), strict=True)},
        markup(t"{steps}"),
    )


def sigmoid(rng: random.Random, alike: bool) -> Question:
    while True:
        unit = Neuron.from_weights(rng.choices(_TENTHS, k=2), rng.choice(_TENTHS), "sigmoid")
        x, target = rng.choices((-2, -1, 2), k=2), rng.choice((0, 1))  # 1 would hide a factor
        if 0.51 < abs(unit(x).data - target) < 0.9:  # so no answer is near 0
            break
    setting = (
        f"A neuron gives y = 1 / (1 + exp(-z)), the sigmoid, whose slope is y·(1 - y). {_SUM} "
        f"{_ROUNDING}"
    )
    return _both_passes("A sigmoid neuron", setting, pose(unit, x, target), "scalar", ["w1", "b"])


def cross_entropy(rng: random.Random, alike: bool) -> Question:
    while True:
        scores, right = [Value(z) for z in rng.sample(_TENTHS, 3)], rng.randrange(3)
        p = [each.data for each in softmax(scores)]
        if min(p) > 0.15:
            break
    loss = losses.cross_entropy(scores, right)
    loss.backward()
    k, exps = right + 1, [z.exp().data for z in scores]
    statement = paragraph(
        f"A network gives three classes the scores "
        f"{', '.join(f'z{i} = {z.data}' for i, z in enumerate(scores, 1))}. Softmax turns them "
        f"into probabilities: p1 = exp(z1) / (exp(z1) + exp(z2) + exp(z3)), and so on. The right "
        f"class is {k}, so the loss is L = -ln(p{k}). {_ROUNDING}"
    )
    steps = [
        f"exp(z1) + exp(z2) + exp(z3) ≈ {' + '.join(map(number, exps))} ≈ {number(sum(exps))}",
        *(f"p{i + 1} ≈ {number(exps[i])} / {number(sum(exps))} ≈ {number(p[i])}" for i in range(3)),
        f"L = -ln(p{k}) ≈ {number(loss.data)}",
        *(
            f"∂L/∂z{i} = p{i}{' - 1' * (i == k)} ≈ {number(z.grad)}"
            for i, z in enumerate(scores, 1)
        ),
    ]
    return Question(
        "Softmax and cross-entropy",
        statement,
        "Find the probabilities, the loss, and its gradient with respect to each score.",
        {f"p{k}": p[right], "L": loss.data, f"∂L/∂z{k}": scores[right].grad},
        lines(steps),
    )


QUESTIONS: dict[str, Callable[[random.Random, bool], Question]] = {
    "neuron": neuron,
    "network": network,
    "perceptron": perceptron,
    "collapse": collapse,
    "sigmoid": sigmoid,
    "softmax": cross_entropy,
}
USUAL = ("neuron", "network", "perceptron", "collapse")
"""Those that need no calculator."""

_SUM = "Its weighted sum is z = w1·x1 + w2·x2 + b."


def _both_passes(
    title: str, setting: str, problem: Problem, level: str, asked: list[str]
) -> Question:
    loss, parameters = problem.debugger.result, dict(problem.net.named_parameters())
    text = paragraph(f"{setting} The loss is L = e², where e is the error y - t.")
    return Question(
        title,
        markup(t"{text}{lines(problem.givens())}"),
        "Fill in the picture: first forward to L, and then backward. "
        "After each ∇ goes the gradient of L with respect to the number before it.",
        {"L": loss.data} | {f"∂L/∂{name}": parameters[name].grad for name in asked},
        working(problem.steps()),
        loss,
        level,
    )
