"""The pages in a real JupyterLab."""

import re
import subprocess
from pathlib import Path

import pytest
from jupyter_lab import notebook_of, opened_in_jupyterlab
from support import need, need_program

TOUR = Path(__file__).parents[2] / "examples" / "tour.ipynb"
CELLS = [
    "from micrograd_mlp import *\nfrom micrograd_mlp.debug import Debugger\n"
    "Debugger(Value(2.0, label='\"></iframe><b>').tanh())",
    "Debugger(Value(3.0).exp() * 2)",
    "from micrograd_mlp.viz import replay\n"
    "replay(fit(Neuron(2, 'sigmoid', seed=0), *datasets.or_gate(), epochs=4, snapshots=5))",
]


@pytest.mark.parametrize("notebook", [CELLS], indirect=True, ids=["pages"])
def test_several_pages_share_a_notebook_and_its_theme(notebook):
    expect = need("playwright.sync_api").expect
    notebook.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    frames = notebook.locator(".jp-OutputArea iframe")
    expect(frames).to_have_count(3, timeout=60_000)
    pages = [frames.nth(i).content_frame for i in range(3)]

    pages[1].locator(".go-forward").click()
    for key in ["ArrowRight", "a", "d", "d", "b", "b"]:  # these would add and delete cells
        notebook.keyboard.press(key)
    pages[2].locator(".go-last").click()
    for page, position in zip(pages, ["step 0 of 3", "step 2 of 5", "epoch 4 of 4"], strict=True):
        expect(page.locator(".position")).to_have_text(position)
    assert notebook.locator(".jp-Cell").count() == 3
    assert frames.first.bounding_box()["height"] < 500

    notebook.evaluate(
        "jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
    )
    expect(pages[0].locator("html")).to_have_css("color-scheme", "dark", timeout=20_000)


@pytest.mark.parametrize("notebook", [TOUR], indirect=True, ids=["tour"])
def test_the_tours_debugger_steps_inline(notebook):
    expect = need("playwright.sync_api").expect
    notebook.set_viewport_size({"width": 1400, "height": 6000})  # JupyterLab draws what is in view
    notebook.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(notebook.get_by_text("symmetric-weights")).to_have_count(1, timeout=60_000)
    page = notebook.locator(".jp-OutputArea iframe").first.content_frame
    for _ in range(3):
        page.locator(".go-forward").click()
    expect(page.locator(".position")).to_contain_text("step 3 of")
    expect(page.locator("body")).to_contain_text("tanh(0.5)")


SAVED = {
    "picture": "draw(y)",
    "network": "net",
    "debugger": "Debugger(y)",
    "replay": "replay(history)",
    "history": "history",
    "matrices": "matrices(losses.mse(net([1, 0]), 1))",
    "findings": "diagnose(history)",
    "large picture": "draw(MLP(8, [16, 16, 1], seed=0)([0.5] * 8), 'scalar')",
}
SETUP = """
from micrograd_mlp import *
from micrograd_mlp.debug import *
from micrograd_mlp.viz import *
y = (Value(0.123456789, label="alpha") * 2).tanh()
y.backward()
net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
history = fit(net, *datasets.xor(), epochs=4, snapshots=5)
"""


@pytest.fixture(scope="module")
def handed_out(browser, tmp_path_factory):
    """A notebook that was run somewhere else, so JupyterLab does not trust its outputs."""
    path = tmp_path_factory.mktemp("handed_out") / "saved.ipynb"
    saved = need("nbclient").execute(notebook_of([SETUP, *SAVED.values()]))
    need("nbformat").write(saved, path)
    with opened_in_jupyterlab(path, browser) as tab:
        tab.set_viewport_size({"width": 1400, "height": 8000})  # JupyterLab draws what is in view
        yield tab


def output_of(name, tab):
    return tab.locator(".jp-Cell").nth(1 + list(SAVED).index(name)).locator(".jp-OutputArea-output")


@pytest.mark.parametrize("name", ["picture", "network", "large picture", "debugger", "replay"])
def test_an_untrusted_notebook_shows_a_picture_and_a_hint(handed_out, name):
    expect, output = need("playwright.sync_api").expect, output_of(name, handed_out)
    expect(output.get_by_text(re.compile("[Tt]rust"))).to_be_visible(timeout=30_000)
    expect(output.locator("img")).to_be_visible()
    assert output.locator("img").evaluate("image => image.naturalWidth") > 100
    assert "alpha" not in output.inner_text()  # as it would be if the SVG's text had spilled out


def test_matrices_are_typeset(handed_out):
    output = output_of("matrices", handed_out)
    output.locator("mjx-container mjx-mtable").first.wait_for()
    assert not output.locator("mjx-merror").count()


def test_jupyterlab_exports_every_picture_to_pdf_without_inkscape(handed_out, tmp_path):
    for program in ("xelatex", "pandoc"):
        need_program(program)
    saved = handed_out.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")
    for cell in saved["cells"][1:]:
        kept = cell["outputs"][-1]["data"]
        assert "image/svg+xml" not in kept or "application/pdf" in kept  # or it calls Inkscape

    export = "void jupyterapp.commands.execute('notebook:export-to-format', {format: 'pdf'})"
    with handed_out.expect_download(timeout=240_000) as download:
        handed_out.evaluate(export)
    download.value.save_as(tmp_path / "saved.pdf")
    text = subprocess.check_output([need_program("pdftotext"), tmp_path / "saved.pdf", "-"])
    assert not re.findall(rb"<(?:[Pp]icture|page|MLP|Debugger).*", text)  # no repr in its place


@pytest.mark.parametrize("notebook", [[SETUP, "draw(y)"]], indirect=True, ids=["picture"])
def test_hovering_a_box_finds_every_digit(notebook):
    notebook.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    output = output_of("picture", notebook)
    output.locator("svg text", has_text="alpha").first.hover(timeout=60_000)
    hover_text = output.locator("svg g:hover > title").last.text_content()
    assert "0.123456789" in hover_text and not output.locator("img").is_visible()
