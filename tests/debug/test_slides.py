"""`Debugger.draw(reveal=True)`, and the slides that are made of such pictures."""

import re
import subprocess

import pytest
from support import need_program

from micrograd_mlp import MLP, Value, datasets, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.graph.text import MINUS, number
from micrograd_mlp.viz.style import LIT


def small_loss(activation="tanh"):
    return losses.bce(MLP(2, [2, 1], activation, "sigmoid", seed=0)([1.25, 0.75]), 1)


def shown(picture, handle):
    return re.search(f'class="[^"]* {handle}"[^>]*>([^<]*)', picture.svg)[1]


def as_printed(x):
    return "?" if x is None else number(x, 4, MINUS)


def pages_of(path):
    text = subprocess.check_output([need_program("pdftotext"), path, "-"], text=True)
    return text.split("\f")[:-1]


@pytest.mark.parametrize("level", ["scalar", "neuron", "matrix"])
def test_a_picture_shows_what_is_known_by_now_and_keeps_its_size(level):
    d, sizes = Debugger(small_loss), set()
    for position in range(0, len(d.steps) + 1, 2):
        d.jump(position)
        picture = d.draw(reveal=True, level=level)
        sizes.add((picture.level, picture.width, picture.height))
        for name in d.names:
            place = picture.places[d[name]]
            assert shown(picture, place.value) == as_printed(d.data(name))
            if place.grad and not (level == "matrix" and name in ("x1", "x2")):
                assert shown(picture, place.grad) == as_printed(d.grad(name))
        assert (LIT in picture.svg) == (position > 0)
    assert [found for found, *_ in sizes] == [level]


@pytest.mark.parametrize("level", ["scalar", "neuron", "matrix", "layer"])
def test_neither_hovering_nor_a_badge_gives_the_ending_away(level):
    d = Debugger(small_loss("relu"))
    start = d.draw(reveal=True, level=level).svg
    d.run()
    for name in ("h1.z", "y.z", "y", "out"):
        assert f"{abs(d.data(name)):.3f}"[:-1] not in re.sub(r"<[^>]*>", " ", start)
    assert "dead" not in start


def test_a_tall_network_is_shown_as_matrices():
    loss = losses.cross_entropy(MLP(4, [12, 3], seed=0)([1, 2, 3, 4]), 0)
    assert Debugger(loss).draw(reveal=True).level == "matrix"


def test_a_batch_shows_the_row_that_it_has_come_to():
    net, (X, y) = MLP(2, [2, 1], "tanh", seed=0), datasets.moons(4)
    d = Debugger(sum(losses.mse(net(x), t) for x, t in zip(X, y, strict=True)))
    d.run(until="h1[2]")
    picture = d.draw(reveal=True)
    assert shown(picture, picture.places[d["x1[2]"]].value) == number(X[2, 0], 4, MINUS)
    assert shown(picture, picture.places[d["h2[2]"]].value) == "?"


def test_a_slide_for_each_step_has_its_arithmetic(tmp_path):
    w, x = Value(-3.0), Value(2.0)
    y = (w * x + 6.5).tanh()
    d = Debugger(y)
    pages = pages_of(d.save(tmp_path / "steps.pdf"))
    assert len(pages) == len(d.steps) and d.position == 0
    assert "0.4621" not in pages[1] and "tanh(0.5)" in pages[2]
    assert "1.573" not in pages[-3] and "1.573" in pages[-1]


@pytest.mark.parametrize(("over", "count"), [("neuron", 9), ("layer", 7)])
def test_fewer_slides(tmp_path, over, count):
    pages = pages_of(Debugger(small_loss).save(tmp_path / "steps.pdf", over=over))
    assert len(pages) == count and "Backward, step 26 of 26" in pages[-1]


def test_mistakes_write_nothing(tmp_path):
    d = Debugger(sum([Value(1.0)] * 600))
    for mistake, words in [
        (lambda: d.save(tmp_path / "a.pdf"), "limit is 500"),
        (lambda: d.save(tmp_path / "a.pdf", over="epoch"), "neuron or layer"),
        (lambda: d.save(tmp_path / "a.html", over="layer"), r"\.pdf"),
        (lambda: d.save(tmp_path / "a.pptx"), r"\.html or \.pdf"),
        (lambda: d.draw(level="neuron"), "no Neuron"),
        (lambda: d.draw(level="big"), "level must be"),
        (lambda: d.page(level="matrix"), "matrices"),
        (lambda: d.page(lr=-1), "lr"),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            mistake()
    assert not list(tmp_path.iterdir())
