"""Every example in the README, the docs and the docstrings runs."""

import doctest
import importlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot
from support import need

import micrograd_mlp

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
EXTRAS = {"torch": "torch", "sklearn": "sklearn", "native": "llvmlite"}
pages = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def modules():
    for prefix, folder in [("micrograd_mlp", "micrograd_mlp"), ("micrograd_mlp.viz", "viz")]:
        for path in sorted((ROOT / folder).rglob("*.py")):
            if ">>> " in path.read_text():
                parts = path.relative_to(ROOT / folder).with_suffix("").parts
                yield ".".join([prefix, *parts]).removesuffix(".__init__")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def need_extras_named_in(text):
    for extra, package in EXTRAS.items():
        if extra in text:
            need(package)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("name", list(modules()))
def test_docstrings(name):
    need_extras_named_in(name)
    result = doctest.testmod(importlib.import_module(name))
    assert result.attempted and not result.failed


@pages
def test_the_examples_on_a_page(page, capsys):
    scope = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        need_extras_named_in(code)
        exec(compile(code, page.name, "exec"), scope)
    printed = capsys.readouterr().out
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("micrograd-mlp"):
            command = [sys.executable, "-m", "micrograd_mlp", *shlex.split(line, comments=True)[1:]]
            printed += subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)
    for shown in blocks(page, "text"):
        assert shown in printed


def test_the_guided_readings_excerpts_are_the_source():
    text = (ROOT / "docs/reading-the-engine.md").read_text()
    excerpts = re.findall(r'^```py title="(.*?)"\n(.*?)^```', text, re.M | re.S)
    assert len(excerpts) == text.count("```py ") > 0
    for name, excerpt in excerpts:
        pattern = ".*".join(map(re.escape, excerpt.split("...\n")))
        assert re.search(pattern, (ROOT / "micrograd_mlp" / name).read_text(), re.S), excerpt


@pages
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text()
    rooms = ["", ".losses", ".optim", ".datasets", ".debug", ".exercises", ".playground"]
    for room in rooms:
        for name in importlib.import_module(micrograd_mlp.__name__ + room).__all__:
            assert re.search(rf"\b{name}\b", reference), name
