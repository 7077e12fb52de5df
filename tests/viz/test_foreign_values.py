"""A student's own Value class, and marking a node as wrong."""

from dataclasses import dataclass

import pytest
from pictures import backward, elements, small_net, texts, words
from support import need

from micrograd_mlp import Value
from micrograd_mlp.viz import draw


@dataclass
class Node:
    """It has `==` by its fields, so it cannot be hashed."""

    data: float
    grad: float | None = None
    children: tuple = ()
    op: str = ""
    label: str = ""


def test_micrograds_own_value_is_drawn_with_the_callers_names():
    their = need("micrograd.engine").Value
    w, x = their(-3.0), their(2.0)
    y = backward((w * x + 7) ** 2)
    picture = draw(y)
    assert {"w", "x", "−3", "∇ 4", "∇ −6", "1"} <= set(texts(picture))
    assert "w·x" in words(picture) and "^2" in words(picture)
    assert (len(elements(picture, "node")), len(elements(picture, "edge"))) == (6, 5)
    assert "−6" not in words(draw(y, blank="all"))


def test_a_wrong_gradient_is_shown_as_it_is_and_can_be_marked():
    a = Node(3.0, 1.0, label="<a>")
    y = Node(6.0, None, (a, a), "+")
    picture = draw(y, mark=a)
    assert {"<a>", "∇ 1", "∇ ?", "wrong"} <= set(texts(picture))
    (flag,), (box,) = elements(picture, "flag"), elements(picture, "input")
    assert flag.get("class").split()[-1] == box.get("class").split()[-1] + "-flag"


def test_a_mark_has_a_note_and_is_shown_however_large_the_graph():
    chain = [small_net()([1, 0])]
    for _ in range(400):
        chain.append(chain[-1].sin())
    assert {"wrong", "should be 2"} <= set(texts(draw(chain[-1], mark={chain[9]: "should be 2"})))


def test_what_cannot_be_drawn_is_refused():
    loop = Node(1.0)
    loop.children = (loop,)
    long = Node(0.0)
    for _ in range(3000):
        long = Node(0.0, 0.0, (long,), "sin")
    for what, options, message in (
        (loop, {}, "its own operand"),
        (long, {}, "2,000 nodes"),
        (Node("one"), {}, "must be numbers"),
        (Node(1.0), {"level": "neuron"}, "only the scalar level"),
        (Node(1.0), {"mark": Node(2.0)}, "in the picture"),
        ([Node(1.0), Value(1.0)], {}, "takes a Value"),
        (Value(1.0).sin(), {"mark": Value(2.0)}, "in the picture"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            draw(what, **options)
