"""Homework is solved here from the printed words alone, and must agree with every key."""

import csv
import html
import math
import re
import subprocess
import sys
from itertools import islice
from xml.etree import ElementTree

import numpy as np
import pytest

from micrograd_mlp.cli import main
from micrograd_mlp.exercises.worksheet import homework
from micrograd_mlp.exercises.worksheet.questions import QUESTIONS, TOLERANCE

SECRET = "plum tree ladder"
EVERY_KIND = ",".join(QUESTIONS)


def text_of(page):
    without_pictures = re.sub(r"<(svg|style).*?</\1>", "", page, flags=re.S)
    return html.unescape(re.sub("<.*?>", " ", without_pictures)).replace("\u00a0", " ")


def by_hand(text, r=lambda x: x):
    """Every quantity that a question could ask for. `r` rounds each step of the working."""
    n = {name: float(x) for name, x in re.findall(r"([\w.]+) = (-?\d+(?:\.\d+)?)", text)}
    if "Two layers" in text:
        rows = re.findall(r"[Wb][12] =((?:\s+-?\d)+)", text)
        W1, b1, W2, b2 = (np.array(row.split(), float) for row in rows)
        W = W2 @ W1.reshape(2, 2)
        return {"the first entry of W": W[0], "the second entry of W": W[1], "b": W2 @ b1 + b2[0]}
    if "Softmax" in text:
        k = re.search(r"right class is (\d)", text)[1]
        p = r(r(math.exp(n[f"z{k}"])) / sum(r(math.exp(n[f"z{i}"])) for i in "123"))
        return {f"p{k}": p, "L": -math.log(p), f"dL/dz{k}": p - 1}
    if "hidden" in text:
        z = {i: n[f"h{i}.w1"] * n["x1"] + n[f"h{i}.w2"] * n["x2"] + n[f"h{i}.b"] for i in "12"}
        (on,) = (i for i in z if z[i] > 0)
        e = n[f"y.w{on}"] * z[on] + n["y.b"] - n["t"]
        dz = 2 * e * n[f"y.w{on}"]
        return {"L": e * e, f"dL/dy.w{on}": 2 * e * z[on], f"dL/dh{on}.w1": dz * n["x1"]}
    z = n["w1"] * n["x1"] + n["w2"] * n["x2"] + n["b"]
    if "perceptron" in text:
        step, inputs = n["lr"] * (n["t"] - (z >= 0)), {"w1": n["x1"], "w2": n["x2"], "b": 1}
        assert step and z
        return {f"the new {p}": n[p] + step * x for p, x in inputs.items()}
    if "leaky" in text:
        assert z < 0
        y, slope = z / 2, 0.5
    else:
        y = r(1 / (1 + r(math.exp(-z))))
        slope = r(y * (1 - y))
    dz = r(2 * (y - n["t"]) * slope)
    return {"L": (y - n["t"]) ** 2, "dL/dw1": dz * n["x1"], "dL/db": dz}


def write(folder, *options, secret=SECRET):
    return main(["worksheet", "--secret", secret, "--out", str(folder), *options])


def key_rows(folder):
    with open(folder / "key.csv", encoding="ascii", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    assert write(folder, "--copies", "6", "--questions", EVERY_KIND) == 0
    return folder


def test_each_sheet_solves_to_its_row_of_the_table_and_to_its_key(folder):
    rows = key_rows(folder)
    assert len(rows) == 6 * len(QUESTIONS) * 3
    for row in rows:
        sheet, key = (
            (folder / f"{name}_{row['copy']:0>3}.html").read_text().split("<section>")
            for name in ("sheet", "key")
        )
        place, answer = list(QUESTIONS).index(row["question"]) + 1, float(row["answer"])
        assert by_hand(text_of(sheet[place]))[row["quantity"]] == pytest.approx(answer, abs=1e-6)
        box = rf"\({row['part']}\) {re.escape(row['quantity'])} <b>(.*?)</b>"
        assert re.search(box, sheet[place].replace("∂", "d"))[1] == ""
        shown = re.search(box, key[place].replace("∂", "d"))[1]
        assert float(shown) == pytest.approx(answer, abs=1e-3)


def test_the_bank_has_moodles_form_and_the_same_answers(folder):
    assert (folder / "moodle.xml").read_bytes().startswith(b"<?xml version=")
    quiz, answers, categories = ElementTree.parse(folder / "moodle.xml").getroot(), [], []
    assert quiz.tag == "quiz" and quiz[0].get("type") == "category"
    for question in quiz:
        if question.get("type") == "category":
            categories.append(question.findtext("category/text"))
            continue
        assert question.get("type") == "numerical" and question.findtext("name/text")
        assert question.find("questiontext").get("format") == "html"
        text, (answer,) = (
            text_of(question.findtext("questiontext/text")),
            question.findall("answer"),
        )
        asked = re.search(r"What is (.*)\?", text)[1].replace("∂", "d")
        answers.append(float(answer.findtext("text")))
        assert by_hand(text)[asked] == pytest.approx(answers[-1], abs=1e-6)
        assert answer.get("fraction") == "100" and float(answer.findtext("tolerance")) == TOLERANCE
    assert sorted(answers) == sorted(float(row["answer"]) for row in key_rows(folder))
    assert len(set(categories)) == 18 and categories[0] == "$course$/Homework/neuron a"


def test_all_copies_differ_and_the_tolerance_allows_for_rounding_by_hand():
    copies = list(islice(homework.copies(SECRET, 0, list(QUESTIONS)), 120))
    for kind in QUESTIONS:
        assert len({copy[kind].statement for copy in copies}) == 120
    for copy in copies:
        for row in homework.answers(1, copy):
            worked = by_hand(text_of(row.statement), lambda x: round(x, 3))
            assert abs(round(worked[row.name.replace("∂", "d")], 2) - row.number) <= TOLERANCE
            assert row.number == 0 or abs(row.number) > 5 * TOLERANCE


def test_only_the_same_secret_and_seed_make_the_same_copies(folder, tmp_path):
    def neurons(name, *options, **secret):
        assert (
            write(tmp_path / name, "--copies", "3", "--questions", "neuron", *options, **secret)
            == 0
        )
        return key_rows(tmp_path / name)

    original = [row for row in key_rows(folder) if row["question"] == "neuron"][:9]
    assert neurons("same") == original
    assert neurons("other", secret=SECRET + "s") != original != neurons("next", "--seed", "2")
    assert not any(b"plum" in path.read_bytes() for path in folder.iterdir())


def test_no_text_in_the_table_can_be_taken_for_a_formula_or_a_date(folder):
    for row in key_rows(folder):
        assert all(re.match("[A-Za-z]", row[name]) for name in ("question", "part", "quantity"))


def test_copies_can_be_added_but_other_homework_is_never_replaced(tmp_path, capsys):
    options = ("--questions", "perceptron", "--copies")
    assert write(tmp_path, *options, "2") == write(tmp_path, *options, "3") == 0
    assert "3/3" in capsys.readouterr().err
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert write(tmp_path, *options, "3", secret="other") == write(tmp_path, *options, "1") == 2
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize(
    "options",
    [
        ["--copies", "3"],
        ["--secret", " "],
        ["--secret", "a", "--copies", "0"],
        ["--secret", "a", "--copies", "1000000"],
        ["--questions", "neuron,nope"],
        ["--questions", "neuron,neuron"],
    ],
)
def test_bad_options_write_nothing(tmp_path, options):
    assert main(["worksheet", "--out", str(tmp_path / "new"), *options]) == 2
    assert not list(tmp_path.iterdir())


def test_every_file_is_written_though_nobody_reads_the_output(tmp_path):
    command = [sys.executable, "-u", "-m", "micrograd_mlp", "worksheet", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0 and len(list(tmp_path.iterdir())) == 2


def test_in_print_each_question_fits_a_page_and_has_room_for_handwriting(folder, browser):
    page, mm = browser.new_page(viewport={"width": 680, "height": 900}), 96 / 25.4
    page.emulate_media(media="print")
    page.goto((folder / "sheet_001.html").as_uri())
    boxes = [section.bounding_box() for section in page.locator("section").all()]
    letter_less_margins = 251 * mm
    assert (
        max(boxes[0]["y"] + boxes[0]["height"], *(b["height"] for b in boxes)) < letter_less_margins
    )
    points = page.locator("svg text").evaluate_all(
        "all => all.map(t => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a * 0.75)"
    )
    assert min(points) >= 8.5
    blanks = page.locator("svg tspan", has_text="___").all()
    assert len(blanks) > 40 and min(blank.bounding_box()["width"] for blank in blanks) > 15 * mm
