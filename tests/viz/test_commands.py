import math
import random

import pytest

from micrograd_mlp import Value
from micrograd_mlp.cli import main
from micrograd_mlp.cli.expression import parse
from micrograd_mlp.nn.activations import NAMES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_neuron_gives_the_published_numbers_of_cs231n(capsys, folder):
    assert main(["neuron"]) == 0
    printed, svg = capsys.readouterr().out, (folder / "neuron.svg").read_text("utf-8")
    for digits in ("0.7311", "0.1966", "0.3932"):
        assert digits in printed and digits in svg


@pytest.mark.parametrize("activation", [name for name in NAMES if name != "softmax"])
def test_neuron_takes_each_activation_and_makes_its_folder(activation, folder):
    assert main(["neuron", "--activation", activation, "--out", "a/b"]) == 0
    svg = (folder / "a/b/neuron.svg").read_text("utf-8")
    assert activation in svg or activation == "linear"


def test_draw_writes_one_picture_and_prints_the_gradients(capsys, folder):
    assert main(["draw", "tanh(w*x + b)", "w=-3", "x=2", "b=6.5", "-o", "g.svg"]) == 0
    slope = 1 - math.tanh(0.5) ** 2
    assert f"∂y/∂w = {2 * slope:.4g}" in capsys.readouterr().out
    assert [path.name for path in folder.iterdir()] == ["g.svg"]
    assert f"−{3 * slope:.4g}" in (folder / "g.svg").read_text("utf-8")


def test_a_blank_sheet_prints_no_answer(capsys):
    assert main(["draw", "x*x", "x=7", "--blank", "all"]) == 0
    assert capsys.readouterr().out == "Wrote graph.svg\n"


@pytest.mark.parametrize(
    ("arguments", "first_line"),
    [
        (["-x^2", "x=3"], "y = -9"),
        (["x*y", "x=2", "y=4"], "out = 8"),
        (["x*y", "x=2", "-o", "g.svg", "y=4"], "out = 8"),
        (["log(x)", "x=0"], "y = -inf"),
        (["x", "x=1e-3"], "x = 0.001"),
        (["2"], "result = 2"),
    ],
)
def test_draw_takes_unusual_but_proper_input(capsys, arguments, first_line):
    assert main(["draw", *arguments]) == 0
    printed = capsys.readouterr()
    assert (printed.out.splitlines()[0], printed.err) == (first_line, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["w*x + $b", "w=1", "x=2"], "column 7 of w*x + >>$<<b"),
        (["2x", "x=1"], "2>>x<< : expected an operator"),
        (["tnah(x)", "x=1"], "did you mean tanh?"),
        (["tanh(x", "x=1"], "expected an operator or )"),
        (["tanh(x, x)", "x=1"], "takes 1 operand"),
        (["x + q", "x=1"], "q has no value"),
        (["x", "x=1", "q=2"], "does not use it"),
        (["x", "x=1", "x=2"], "two values"),
        (["x", "x=one"], "finite number"),
        (["x", "x=1e999"], "finite number"),
        (["x.data", "x=1"], ">>.<<"),
        (["open('made', 'w')"], "open is not a function"),
        (["(" * 5000 + "1"], "nests more than 100 deep"),
        ([""], "expected a number"),
        (["x\n+\x1b", "x=1"], "column 4"),
        (["x", "x=1", "-o", "g.bmp"], ".svg, .png"),
    ],
)
def test_draw_points_at_what_it_does_not_understand(capsys, folder, arguments, message):
    assert main(["draw", *arguments]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and "\x1b" not in printed.err
    assert not printed.out and not list(folder.iterdir())


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["x", "0.5", "3", "pi"])
    a, b = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    forms = [
        "{}+{}",
        "{} - {}",
        "{}*{}",
        "{}/x/2",
        "-{}",
        "({})",
        "sin({})",
        "x**-2**x*{}",
        "max({}, {})",
    ]
    return rng.choice(forms).format(a, b)


@pytest.mark.parametrize("seed", range(60))
def test_precedence_is_pythons(seed):
    text = "x*" + random_expression(random.Random(seed), 5)
    expected = eval(text, {"x": 1.3, "pi": math.pi, "sin": math.sin})
    for spelling in (text, text.replace("**", "^")):
        assert parse(spelling, {"x": Value(1.3)}).data == pytest.approx(expected, rel=1e-14)


def test_draw_prints_the_gradients_that_a_large_picture_leaves_out(capsys):
    assert main(["draw", "3*a" + " + b" * 200, "a=1", "b=2"]) == 0
    assert "∂y/∂a = 3\n∂y/∂b = 200\n" in capsys.readouterr().out
