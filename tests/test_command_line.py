import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from micrograd_mlp.cli import main, xor


def test_xor_learns_and_writes_its_files_quietly(tmp_path):
    command = [sys.executable, "-m", "micrograd_mlp", "xor", "--out", "new/folder"]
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
