import os
import re
import subprocess
import sys
from functools import partial
from xml.etree import ElementTree

import pytest
from support import missing, need_program

from micrograd_mlp.cli import main, xor

COMMAND = [sys.executable, "-m", "micrograd_mlp"]


def test_xor_learns_and_writes_its_files_quietly(tmp_path):
    command = [*COMMAND, "xor", "--out", "new/folder"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    rows = re.findall(r"^ +(\d) +(\d) +\d +([\d.]+) +\d$", done.stdout, re.MULTILINE)
    assert [round(float(out)) for _, _, out in rows] == [int(a) ^ int(b) for a, b, _ in rows]
    assert len(rows) == 4 and done.stderr == ""
    written = list((tmp_path / "new/folder").iterdir())
    assert len(written) == 6 and all(path.name in done.stdout for path in written)
    for path in (tmp_path / "new/folder").glob("*.svg"):
        assert ElementTree.parse(path).getroot().tag.endswith("svg")


def test_xor_succeeds_for_every_seed_and_says_when_it_restarts(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(xor, "_write_files", lambda *_: [])
    assert {main(["xor", "--seed", str(seed), "--out", str(tmp_path)]) for seed in range(30)} == {0}
    assert 0 < capsys.readouterr().out.count("restarted") < 30


def test_a_wrong_truth_table_is_a_failure(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(xor, "RESTARTS", 0)
    monkeypatch.setattr(xor, "_write_files", lambda *_: [])
    assert {main(["xor", "--seed", str(seed), "--out", str(tmp_path)]) for seed in range(8)} == {
        0,
        1,
    }
    assert "truth table is wrong" in capsys.readouterr().err


@pytest.mark.parametrize(
    "arguments",
    [["train"], ["xor", "--seed", "-1"], ["quiz", "--seed", "x"], ["worksheet", "--out", __file__]],
)
def test_bad_input_gets_one_line_and_status_2(arguments, capsys):
    assert main(arguments) == 2
    out, error = capsys.readouterr()
    assert out == "" and error.startswith("micrograd-mlp: ") and error.count("\n") == 1


def test_with_no_command_it_lists_them(capsys):
    assert main([]) == 0
    assert "worksheet" in capsys.readouterr().out


def test_a_mistyped_command_gets_a_suggestion(capsys):
    assert main(["workshet"]) == 2
    assert "maybe you meant 'worksheet'" in capsys.readouterr().err


def test_a_pipe_gets_readable_text_where_the_encoding_is_that_of_windows(tmp_path):
    if subprocess.call(
        [need_program("localedef"), "-i", "C", "-f", "CP1252", tmp_path / "western"]
    ):
        missing("the locales package")
    western = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": "western"}
    printed = partial(subprocess.check_output, cwd=tmp_path, env=western)
    assert b"CP1252" in printed(
        [sys.executable, "-c", "import locale; print(locale.getencoding())"]
    )
    assert "∂y/∂w = 3" in printed([*COMMAND, "draw", "w * x", "w=2", "x=3"]).decode()


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("name", ["xor", "worksheet"])
def test_a_closed_pipe_loses_no_file(tmp_path, closed_pipe, name, unbuffered):
    main([name, "--out", str(tmp_path / "read")])
    done = subprocess.run(
        [*COMMAND, name, "--out", tmp_path / "unread"],
        stdout=closed_pipe,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert sorted(os.listdir(tmp_path / "unread")) == sorted(os.listdir(tmp_path / "read")) != []


@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), (["train"], 2)])
def test_a_closed_pipe_leaves_the_status_as_it_is(closed_pipe, arguments, status):
    assert subprocess.call([*COMMAND, *arguments], stdout=closed_pipe, stderr=closed_pipe) == status


def test_a_prompt_that_nobody_sees_does_not_wait_for_an_answer(closed_pipe):
    command = [*COMMAND, "step", "w * x", "w=2", "x=3"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=closed_pipe) as child:
        assert child.wait(30) == 0
