"""Pictures and matrices in a real JupyterLab, before and after the notebook is trusted."""

import pytest
from jupyter_lab import notebook_of, opened_in_jupyterlab
from pictures import backward, small_net
from support import need

from micrograd_mlp.viz import draw

CELLS = [
    "from micrograd_mlp import *\nfrom micrograd_mlp.viz import draw\n"
    "y = MLP(2, [2, 1], 'tanh', seed=0)([1, 0])\ndraw(y)",
    "from micrograd_mlp.debug import matrices\nmatrices(losses.mse(y, 1))",
]


@pytest.fixture
def saved():
    """A notebook with a picture in it, as someone else would send it."""
    picture, notebook = draw(backward(small_net()([1, 0]))), notebook_of(CELLS)
    data = {"image/svg+xml": str(picture.svg), **picture._repr_mimebundle_()}
    notebook.cells[0].outputs = [need("nbformat").v4.new_output("display_data", data)]
    return notebook


def test_a_picture_shows_when_untrusted_and_can_be_hovered_once_run(saved, browser, tmp_path):
    expect = need("playwright.sync_api").expect
    need("nbformat").write(saved, tmp_path / "test.ipynb")
    with opened_in_jupyterlab(tmp_path / "test.ipynb", browser) as tab:
        output = tab.locator(".jp-OutputArea-output").first
        expect(output.locator("img")).to_be_visible()
        assert output.locator("img").evaluate("image => image.naturalWidth") > 900
        assert output.inner_text().strip().startswith("Trust this notebook")

        tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(output.locator("svg .node").first).to_be_visible(timeout=60_000)
        assert "value" in output.locator("svg .node title").first.text_content()
        expect(output.locator("img")).to_be_hidden()
        expect(tab.locator("mjx-container mjx-mtable").first).to_be_visible(timeout=60_000)
        assert not tab.locator("mjx-merror").count()


def test_exporting_to_latex_needs_no_inkscape(saved, monkeypatch):
    monkeypatch.setenv("PATH", "")
    latex, resources = need("nbconvert").LatexExporter().from_notebook_node(saved)
    (name,) = (name for name in resources["outputs"] if name in latex)
    assert resources["outputs"][name].startswith(b"%PDF")
