"""The lessons and the manual's examples of the first release still run, unchanged."""

import io
import re
import runpy
import subprocess
import tarfile
from pathlib import Path

import pytest
from matplotlib import pyplot
from support import missing, need

RELEASE = "759c9b3"
PAGES = "compiler debugger diagnose from-micrograd getting-started lessons other-libraries pictures"
PAGES += " reference replay training"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    command = ["git", "archive", RELEASE, "README.md", "docs", "examples"]
    archive = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True)
    if archive.returncode:
        missing("The project's git history")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    return folder


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("start", [*(f"{n:02}_" for n in range(1, 18)), "digits", "own_data"])
def test_a_script(start, released, capsys, monkeypatch):
    need("sklearn"), need("pandas")
    (script,) = released.glob(f"examples/{start}*.py")
    monkeypatch.setattr("sys.argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["README", *(f"docs/{name}" for name in PAGES.split())])
def test_the_examples_on_a_page(page, released):
    """They check their own claims with `assert`."""
    text, scope = (released / f"{page}.md").read_text(), {"__name__": "__main__"}
    for code in re.findall(r"^```python\n(.*?)^```", text, re.M | re.S):
        for word, package in {"torch": "torch", "sklearn": "sklearn", "native": "llvmlite"}.items():
            if word in code:
                need(package)
        exec(compile(code, page, "exec"), scope)
