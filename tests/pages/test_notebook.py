"""The pages in a real JupyterLab."""

from pathlib import Path

import pytest
from support import need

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
