"""A CSV file of one's own."""

import csv
import re
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest

from micrograd_mlp import classify, load, predict

SEEDLINGS = Path(__file__).parents[2] / "examples/seedlings.csv"
CLEAN = "a,b,kind\n1,2.5,ash\n3,4,elm\n5,6,ash\n"


def encoded(content):
    return b64encode(content.encode() if isinstance(content, str) else content).decode()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\n" + CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        ',a,b,kind\n0,1,2.5,ash\n1,"3",4,"elm"\n2,5,6,ash',
    ],
)
def test_files_from_other_editors_give_the_same_table(learner, text):
    me = learner()
    me.do("upload", content=encoded(text))
    table = me.core.experiment.data.table
    assert table.names == ["a", "b"] and table.y.tolist() == ["ash", "elm", "ash"]
    assert table.columns.tolist() == [[1, 2.5], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "first line must name"),
        (CLEAN.partition("\n")[2], "first line must name"),
        ("My trees\n" + CLEAN, "first line must name"),
        (CLEAN.replace("4", "4?"), 'line 3, the column "b"'),
        (CLEAN.replace("2.5", '"2,5"'), 'line 2, the column "b"'),
        ("a;b;kind\n1;2,5;ash\n3;1.234;elm", 'line 3, the column "b"'),
        ("a,b,kind\n1,,ash\n,2,elm", "Fewer than two rows"),
        ("a,kind\n1,ash\n1,ash", "No column"),
        (CLEAN + "7,8\n", "ine 5 has 2 cells"),
        (CLEAN.replace("b", "a"), "its own name"),
        ("a,kind\nx,ash\ny,elm", "column of numbers"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.replace("ash", "süß").encode("cp1252"), "CSV UTF-8"),
        ("a,b\n" + "1,2\n" * 20_001, "20,000 rows"),
        ("a,b\n" + "1,2\n" * 300_000, "1,000,000 bytes"),
    ],
    ids=range(15),
)
def test_a_broken_file_gets_its_cause_and_the_run_stays(learner, content, cause):
    assert cause in learner("rows=20").train(2).refused("upload", content=encoded(content))


def test_what_is_left_out_is_named(learner):
    me = learner()
    text = "a,size,kind,remark\n1,2 cm,ash,\nNA,3 cm,elm,\n5,1 cm,elm,wet\n7,1 cm,,"
    notice = me.do("upload", content=encoded(text))["notice"]
    for fact in ['Predicting "kind" in 2 rows', '"size"', '"remark"', "2 row(s)", "line 3"]:
        assert fact in notice
    assert me.core.experiment.data.table.columns.tolist() == [[1], [5]]


def test_the_saved_weights_take_the_raw_table_and_answer_in_its_labels(learner, tmp_path):
    me = learner()
    me.do("upload", content=encoded(SEEDLINGS.read_bytes()))
    (tmp_path / "net.json").write_text(me.train(300).file("weights"))
    _, *rows = csv.reader(SEEDLINGS.read_text().splitlines())
    net = load(tmp_path / "net.json")
    answers = classify(net, [[float(cell) for cell in row[:2]] for row in rows])
    assert np.mean(answers == [row[2] for row in rows]) > 0.9
    assert list(net.input_names) == ["water_ml", "temperature_c"]
    assert learner(me.core.link()).weights == me.weights


def test_a_number_is_predicted_from_many_columns_in_its_own_units(learner, tmp_path):
    X = np.random.default_rng(0).uniform(0, 100, (60, 3))
    price = X @ [1000, -200, 50] + 5e4
    lines = [",".join(map(str, row)) for row in np.column_stack([X, price])]
    me = learner("hidden=")
    me.do("upload", content=encoded("\n".join(["a,b,c,price", *lines])))
    assert "slice" in me.train(500).reply["frame"]["remark"]
    (tmp_path / "net.json").write_text(me.file("weights"))
    assert predict(load(tmp_path / "net.json"), X) == pytest.approx(price, rel=1e-3)
    exec(me.file("script"), names := {})
    assert [p.data for p in names["net"].parameters()] == me.weights
    assert me.set(columns="0").reply["scene"]["plane"]["axes"][0].startswith("a")


def test_text_in_a_file_stays_text(learner):
    me = learner()
    me.do("upload", content=encoded('<i>a</i>,b,kind\n1,2,"it\'s\n<i>"\n3,4,"""x"" \\"\n'))
    assert not any("<i>" in html for html in me.reply["panel"]["controls"].values())
    exec(me.train(1).file("script"), names := {})
    assert names["y"].tolist() == ["it's\n<i>", '"x" \\']


@pytest.mark.parametrize("columns", ["0", "0,1"])
def test_the_plane_is_in_the_units_and_the_names_of_the_table(learner, columns):
    lines = [f"{area},{area % 7},{2000.5 * area}" for area in range(100, 140)]
    me = learner("hidden=")
    me.do("upload", content=encoded("\n".join(["area,rooms,price", *lines])))
    reply = me.set(columns=columns).train(500).reply
    plane, frame = reply["scene"]["plane"], reply["frame"]
    assert re.fullmatch(r"area = 100, (rooms = 2, )?price = 200050", plane["points"][0]["text"])
    assert "standard units" in frame["remark"] and "standard units" in me.do("inside")["title"]
    if columns == "0":
        assert plane["axes"] == ["area", "price"]
        assert frame["plane"]["response"][0] == pytest.approx(2000.5 * plane["across"][0], rel=1e-4)


def test_a_file_with_semicolons_keeps_its_accents_and_the_commas_in_its_names(learner):
    me = learner()
    me.do("upload", content=encoded("Größe, cm;Art, grob\n1,5;süß\n-2;herb"))
    table = me.core.experiment.data.table
    assert (table.names, table.y.tolist()) == (["Größe, cm"], ["süß", "herb"])
    assert table.columns.tolist() == [[1.5], [-2]]


@pytest.mark.parametrize("cell", ["0{}.03.2024", "1_{}", '"1,23{}"', "{}%"])
def test_a_column_of_dates_or_codes_is_left_out_and_named(learner, cell):
    lines = [f"{cell.format(i) if i else 7},{i},{i % 2}" for i in range(8)]
    me = learner()
    notice = me.do("upload", content=encoded("\n".join(["code,size,kind", *lines])))["notice"]
    assert me.core.experiment.data.table.names == ["size"] and '"code"' in notice


@pytest.mark.parametrize(
    ("cells", "targets"),
    [("0 1 0.0 1.0", ["0", "1", "0", "1"]), ("52 58 65 70", [52, 58, 65, 70])],
)
def test_whole_numbers_are_classes_only_if_they_repeat(learner, cells, targets):
    lines = [f"{hours},{cell}" for hours, cell in enumerate(cells.split())]
    me = learner()
    me.do("upload", content=encoded("\n".join(["hours,result", *lines])))
    assert me.core.experiment.data.table.y.tolist() == targets


def test_a_short_table_keeps_all_its_rows_for_training(learner):
    lines = [f"{i},{'3' * (i == 4)},{i % 2}" for i in range(12)]
    me = learner()
    me.do("upload", content=encoded("\n".join(["size,remark,kind", *lines])))
    assert me.core.experiment.X.shape == (12, 1)
