import os
import shutil
import signal

import pytest
from hypothesis import settings
from jupyter_lab import notebook_of, opened_in_jupyterlab
from support import missing, need, need_program

os.environ["MPLBACKEND"] = "Agg"
os.environ["SCIPY_ARRAY_API"] = "1"  # or scikit-learn skips one of its estimator checks

# A shell starts background jobs with Ctrl-C ignored, and the tests of Ctrl-C would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def torch():
    return need("torch")


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium: the one on PATH, or the one that $CHROMIUM names."""
    found = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
    path = os.environ.get("CHROMIUM") or next(filter(None, found), None) or missing("Chromium")
    with need("playwright.sync_api").sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def firefox():
    """Headless Firefox, as a Selenium driver. Both `firefox` and `geckodriver` must be on PATH."""
    webdriver = need("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = need_program("firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(
        options, webdriver.FirefoxService(need_program("geckodriver"))
    ) as driver:
        yield driver


@pytest.fixture
def notebook(request, browser, tmp_path):
    """A JupyterLab tab. Its indirect parameter is a list of cells' sources, or a notebook file."""
    path = tmp_path / "test.ipynb"
    if isinstance(request.param, list):
        need("nbformat").write(notebook_of(request.param), path)
    else:
        shutil.copy(request.param, path)
    with opened_in_jupyterlab(path, browser) as tab:
        yield tab
