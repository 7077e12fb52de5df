"""A real JupyterLab, started on the loopback interface."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

from support import need


def notebook_of(sources):
    """A notebook with these code cells."""
    nbformat = need("nbformat")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    return nbformat.v4.new_notebook(cells=cells, metadata=kernel)


@contextmanager
def opened_in_jupyterlab(path, browser):
    """A tab that shows this notebook file. All of Jupyter's own files go in the same folder."""
    need("jupyterlab")
    folder = path.parent
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=folder,
        env={**os.environ, **dict.fromkeys(homes, str(folder))},
        stderr=subprocess.DEVNULL,
    )
    tab = browser.new_page(viewport={"width": 1400, "height": 2000})
    try:
        deadline = time.monotonic() + 120
        while not list(folder.glob("jpserver-*-open.html")):
            assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.1)
        info = json.loads(next(folder.glob("jpserver-*.json")).read_text())
        tab.goto(f"{info['url']}lab/tree/{path.name}?token={info['token']}")
        tab.get_by_text("| Idle").wait_for(timeout=120_000)
        yield tab
    finally:
        tab.close()
        server.terminate()
        server.wait(timeout=30)
