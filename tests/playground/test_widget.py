"""The widget, in a real JupyterLab."""

import re

import pytest

CELLS = [
    "from micrograd_mlp import MLP, datasets, evaluate\n"
    "from micrograd_mlp.playground import playground\n"
    "net, (X, y) = MLP(2, [3, 1], 'tanh', 'sigmoid', seed=0), datasets.xor()\n"
    "playground(net, X, y, link='pace=fast')",
    "print('accuracy', evaluate(net, X, y).accuracy)",
]


@pytest.mark.parametrize("notebook", [CELLS], indirect=True, ids=["xor"])
def test_it_trains_the_users_own_network(notebook, expect):
    notebook.evaluate("jupyterapp.commands.execute('notebook:run-cell-and-select-next')")
    widget = notebook.locator(".playground")
    widget.get_by_role("button", name="Train").click()
    expect(widget.locator(".epoch")).to_contain_text(re.compile(r"\d{3}"))
    widget.get_by_role("button", name="Pause").click()
    for key in "addbb":  # these would add and delete cells
        notebook.keyboard.press(key)
    widget.get_by_role("button", name="Look inside").click()
    expect(widget.locator(".stepper")).to_be_visible()
    widget.get_by_role("button", name="Close").first.click()

    expect(notebook.locator(".jp-Cell")).to_have_count(2)
    notebook.locator(".jp-Cell .cm-content").last.click()
    notebook.keyboard.press("Control+Enter")
    expect(notebook.get_by_text("accuracy 1.0")).to_be_visible()
