import io
import random
import re

import numpy as np
import pytest

from micrograd_mlp import Value
from micrograd_mlp.cli import main
from micrograd_mlp.debug import Debugger
from micrograd_mlp.exercises.marking import is_right, right_answers
from micrograd_mlp.exercises.problems import network_problem, neuron_problem
from micrograd_mlp.exercises.worksheet import pages


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (0.462117, ["0.46", ".462", "0.46212", "4.6e-1", "+0.4621"], ["0.5", "0.47", "-0.46", "0"]),
        (-0.75, ["-3/4", "−0.75", "-0.750", "- 6 / 8"], ["3/4", "-1", "-0.8", "-2/3"]),
        (1 / 3, ["1/3", "0.33"], ["0.3", "0.34", "0.330"]),
        (0.00123, ["0.0012"], ["0", "0.00", "0.0013"]),
        (-0.20025, ["-0.2"], ["-0.21"]),
        (12.0, ["12", "12.0"], ["10", "12.4", "13"]),
        (0.0, ["0", "-0.0"], ["0.01"]),
    ],
)
def test_marking(answer, right, wrong):
    assert [typed for typed in right + wrong if is_right(typed, [answer])] == right


@pytest.mark.parametrize("typed", ["abc", "1/0", "nan", "0,5", "1 1/2", "1e999", "2**9"])
def test_what_is_not_a_number_is_not_marked(typed):
    with pytest.raises(ValueError, match="Type a number"):
        is_right(typed, [1.0])


def test_an_answer_worked_from_the_rounded_numbers_counts():
    step = Debugger(Value(2.0).tanh()).steps[-1]
    assert is_right("0.0707", right_answers(step))  # 1 - 0.964², from the screen
    assert is_right("0.070704", right_answers(step))
    assert is_right("0.07065", right_answers(step))  # the exact slope
    assert not is_right("0.0709", right_answers(step))


def quiz(monkeypatch, capsys, typed, *options):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    assert main(["quiz", *options]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("seed", range(6))
def test_a_quiz_worked_by_hand_gets_full_marks(monkeypatch, capsys, seed):
    shown = quiz(monkeypatch, capsys, [], "--seed", str(seed))
    n = {name: float(number) for name, number in re.findall(r"(\w+) = (-?\d)\b", shown)}
    z = n["w1"] * n["x1"] + n["w2"] * n["x2"] + n["b"]
    s = 1 / (1 + np.exp(-z))
    y, slope = {
        "sigmoid": (s, s * (1 - s)),
        "tanh": (np.tanh(z), np.cosh(z) ** -2),
        "relu": (z, 1),
    }[re.search(r"one (\w+) neuron", shown)[1]]
    e = y - n["t"]
    dz = 2 * e * slope
    answers = [z, y, e, e * e, 2 * e, 2 * e, dz, dz * n["x1"], dz * n["x2"], dz]
    typed = ["what?", *(f"{answer:.3g}" for answer in answers)]
    assert quiz(monkeypatch, capsys, typed, "--seed", str(seed)).endswith("10 of 10 right.\n")


def test_a_wrong_answer_shows_the_working(monkeypatch, capsys):
    out = quiz(monkeypatch, capsys, ["99"] * 30, "--seed", "1", "--network")
    assert "h1.z = h1.w1·x1" in out and "contribution" in out
    assert re.search(r"\n0 of \d\d right", out)


def test_the_numbers_can_be_worked_by_hand():
    for seed in range(50):
        rng = random.Random(seed)
        for problem in (network_problem(rng), neuron_problem(rng, "relu")):
            assert all(
                step.number.is_integer() and abs(step.number) <= 50 for step in problem.steps()
            )


def test_each_seed_gives_its_own_sheet():
    sheets = [re.sub(r"Worksheet \d+", "", pages(seed)[0]) for seed in (1, 1, 2)]
    assert sheets[0] == sheets[1] != sheets[2]


def test_the_key_is_right_and_the_sheet_prints_without_it(tmp_path, browser):
    assert main(["worksheet", "--seed", "3", "--out", str(tmp_path)]) == 0
    page = browser.new_page()
    page.goto((tmp_path / "worksheet_3.html").as_uri())
    assert page.locator("section").count() == 4 and "←" not in page.content()
    assert not re.search(r"∂L/∂\S+ = ", page.inner_text("body"))

    page.goto((tmp_path / "answers_3.html").as_uri())
    W1, b1, W2, b2, W, b = (
        np.array([row.split() for row in table.splitlines()], dtype=float)
        for table in page.locator(".matrices table").all_inner_texts()
    )
    assert (W2 @ W1 == W).all() and (W2 @ b1 + b2 == b).all()
    updates = re.findall(
        r"= (\S+) \+ (\S+)·\((\d) - (\d)\)(?:·\(?(-?\d)\)?)? = (\S+)", page.inner_text("body")
    )
    assert len(updates) == 3
    for old, lr, t, y, x, new in updates:
        assert float(old) + float(lr) * (int(t) - int(y)) * int(x or 1) == float(new)
