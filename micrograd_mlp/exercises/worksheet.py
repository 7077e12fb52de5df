"""Four exam questions, each with the answer and its working, as printable pages."""

import random
import re
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import NamedTuple

from ..debug import Debugger, Step
from ..graph.text import number
from ..nn import MLP, Activation, Neuron
from ..tables import Array
from ..training import fit
from ..viz import draw
from .problems import SMALL, Problem, labelled_inputs, network_problem, neuron_problem, small_layer


class Question(NamedTuple):
    """All in HTML."""

    title: str
    task: str
    space: str
    """Where the student writes."""
    answer: str


def pages(seed: int) -> tuple[str, str]:
    """The worksheet and its answer key."""
    rng = random.Random(seed)
    questions = [_neuron(rng), _network(rng), _perceptron(rng), _collapse(rng)]
    name_line = '<p class="name">Name: <span></span></p>'
    return (
        _page(f"Worksheet {seed}", name_line, [(q.title, q.task + q.space) for q in questions]),
        _page(
            f"Answers to worksheet {seed}", "", [(q.title, q.task + q.answer) for q in questions]
        ),
    )


def _neuron(rng: random.Random) -> Question:
    problem = neuron_problem(rng, Activation("leaky_relu", alpha=0.5))
    setting = "A neuron has a leaky ReLU: y = z where z > 0, and otherwise y = 0.5·z."
    return _both_passes("One neuron", setting, problem, "scalar")


def _network(rng: random.Random) -> Question:
    setting = "The hidden units h1 and h2 use ReLU, and the output y is linear."
    return _both_passes("A 2-2-1 network", setting, network_problem(rng), "neuron")


def _both_passes(title: str, setting: str, problem: Problem, level: str) -> Question:
    task = _text(f"{setting} The loss is L = e², with e = y - t.") + _lines(problem.givens())
    task += _text("Work forward to L, and then backward to ∂L/∂p for every weight and bias p.")
    loss = problem.debugger.result
    sheet, solved = (_figure(draw(loss, level=level, blank=blank).svg) for blank in ("all", None))
    return Question(title, task, sheet + _ROOM, solved + _working(problem.steps()))


def _perceptron(rng: random.Random) -> Question:
    w, b, x = rng.choices(SMALL, k=2), rng.choice(SMALL), rng.choices(SMALL, k=2)
    unit, lr = Neuron.from_weights(w, b, "step"), rng.choice((0.5, 1, 2))
    before = Debugger(unit(labelled_inputs(x)))
    y = before.result.data
    t = 1 - y  # a row that it gets wrong, or there would be nothing to do
    task = _text(
        f"A perceptron gives y = 1 where z = w1·x1 + w2·x2 + b ≥ 0, and otherwise 0. It has "
        f"w1 = {w[0]}, w2 = {w[1]} and b = {b}. The row x1 = {x[0]}, x2 = {x[1]} has the label "
        f"t = {t:g}. Find y. Apply the perceptron rule once with lr = {lr}, and find y again."
    )
    fit(unit, [x], [t], lr=lr, epochs=1)
    after = Debugger(unit(labelled_inputs(x)))
    factors = [(f"·x{i}", f"·{_operand(xi)}") for i, xi in enumerate(x, 1)] + [("", "")]
    updates = [
        f"{p.label} ← {p.label} + lr·(t - y){symbol} = {old} + {lr}·({t:g} - {y:g}){factor} "
        f"= {number(p.data)}"
        for p, old, (symbol, factor) in zip(unit.parameters(), [*w, b], factors, strict=True)
    ]
    answer = _lines(_forward(before)) + _lines(updates) + _lines(_forward(after))
    return Question("A perceptron update", task, _ROOM * 2, answer)


def _collapse(rng: random.Random) -> Question:
    net = MLP.from_layers([small_layer(rng, 2, "linear"), small_layer(rng, 1, "linear")])
    first, second = net.layers
    task = _text("Two layers have no activation: h = W1 x + b1, and then y = W2 h + b2.")
    task += _matrices(
        W1=first.weights, b1=first.biases[:, None], W2=second.weights, b2=second.biases[:, None]
    )
    task += _text("Find W and b of the one layer y = W x + b that computes the same.")

    inputs = labelled_inputs([0, 0])
    debugger, single = Debugger(net(inputs)), net.collapse()
    answer = _matrices(W=single.weights, b=single.biases[:, None])
    answer += _text("W = W2 W1. Each entry is ∂y/∂x, summed over the paths through h1 and h2:")
    answer += "".join(_lines(str(debugger.why(x)).splitlines()) for x in inputs)
    answer += _text("b = W2 b1 + b2, which is the output at x = 0:") + _lines(_forward(debugger))
    return Question("Collapsing two linear layers", task, _ROOM * 2, answer)


def _forward(debugger: Debugger) -> list[str]:
    return [str(step) for step in debugger.steps if step.phase == "forward"]


def _working(steps: list[Step]) -> str:
    backward = [step for step in steps if step.phase == "backward"]
    rows = "".join(
        f"<tr><td>{escape(step.working['local'])}</td>"
        f"<td>{escape(step.working['contribution'])}</td>"
        f"<th>{escape(step.working['total'])}</th></tr>"
        for step in backward
    )
    header = "<thead><tr><td>local derivative</td><td>chain rule</td><td>gradient</td></tr></thead>"
    forward = [str(step) for step in steps if step.phase == "forward"]
    return f'{_lines(forward)}<table class="working">{header}{rows}</table>'


def _operand(x: float) -> str:
    return f"({x:g})" if x < 0 else f"{x:g}"


def _text(sentence: str) -> str:
    unbroken = re.sub(" ([-+=>≥]) ", "\u00a0\\1\u00a0", sentence)  # keep a formula on one line
    return f"<p>{escape(unbroken)}</p>"


def _lines(lines: Iterable[str]) -> str:
    return "<pre>" + escape("\n".join(lines)) + "</pre>"


def _figure(svg: str) -> str:
    return f"<figure>{svg[svg.index('<svg') :]}</figure>"


def _matrices(**named: Array) -> str:
    def table(matrix: Array) -> str:
        rows = ("".join(f"<td>{number(x)}</td>" for x in row) for row in matrix.tolist())
        return "<table><tr>" + "</tr><tr>".join(rows) + "</tr></table>"

    parts = "".join(f"<span>{name} =</span>{table(matrix)}" for name, matrix in named.items())
    return f'<div class="matrices">{parts}</div>'


def _page(title: str, preamble: str, sections: list[tuple[str, str]]) -> str:
    style = files(__package__).joinpath("worksheet.css").read_text()
    body = "\n".join(
        f"<section><h2>{count}. {heading}</h2>{content}</section>"
        for count, (heading, content) in enumerate(sections, 1)
    )
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>\n'
        f"<style>{style}</style>\n<h1>{title}</h1>{preamble}\n{body}\n</html>\n"
    )


_ROOM = '<div class="room"></div>'
