"""The pages in JupyterLab on a laptop."""

import pytest
from accessibility import serious_violations
from browsing import go, out_of_view
from support import need

SETUP = """
from micrograd_mlp import MLP, datasets, fit, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import replay
net = MLP(2, [2, 1], "tanh", "sigmoid", seed=0)
"""
CELLS = [
    SETUP,
    "Debugger(losses.bce(net([1, 0.5]), 1))",
    "replay(fit(net, *datasets.xor(), epochs=9, snapshots=4, progress=False))",
]


@pytest.mark.parametrize("notebook", [CELLS], indirect=True, ids=["pages"])
def test_all_of_a_page_is_in_view(notebook):
    frames = notebook.locator(".jp-OutputArea iframe")
    notebook.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    need("playwright.sync_api").expect(frames).to_have_count(2, timeout=60_000)
    assert notebook.get_by_text("trust the notebook").filter(visible=True).count() == 0

    notebook.set_viewport_size({"width": 1366, "height": 650})  # what a screen of 768 leaves
    room = notebook.locator(".jp-WindowedPanel-outer").first.bounding_box()["height"]
    wanted = [(".graph .target", ".step .working"), (".plane .plot", ".curve .plot", ".bias")]
    for frame, parts in zip(frames.all(), wanted, strict=True):
        frame.scroll_into_view_if_needed()
        page = frame.element_handle().content_frame()
        go(page, 3)
        assert frame.bounding_box()["height"] <= room
        assert out_of_view(page, ".controls", *parts) == []
        assert serious_violations(page) == {}
