"""The exported pages, in Chromium and Firefox. The first run fetches their parts."""

import hashlib
import re
import tarfile
import threading
from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from support import need

from micrograd_mlp.cli import main
from micrograd_mlp.playground.export import downloads

DEEP_GRAPH = """from micrograd_mlp import Value
x = y = Value(1.0)
for _ in range(20_000):
    y = (y + x).relu()
y.backward()
del y
print("slope", x.grad)"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert main(["playground", "--export", str(folder), "--preset", "xor"]) == 0
    return folder


@pytest.fixture
def static_host():
    """Serve a folder, and give its address."""
    servers = []

    def serve(folder):
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def test_one_file_is_under_16_mb_and_the_licences_come_along(site):
    assert (site / "playground.html").stat().st_size < 16_000_000
    licences = (site / "LICENSES.txt").read_text()
    for name in ["Mozilla Public", "PYTHON SOFTWARE", "NumPy Dev", "Eclipse Public", "Haverbeke"]:
        assert name in licences and name in (site / "index.html").read_text()


def test_a_part_is_checked_against_its_hash_and_cached(static_host, tmp_path, monkeypatch):
    (tmp_path / "tiny/-").mkdir(parents=True)
    with tarfile.open(tarball := tmp_path / "tiny/-/tiny-1.0.tgz", "w:gz") as archive:
        archive.add(__file__, "package/index.js")
    good = tarball.read_bytes()
    pin = {
        "version": "1.0",
        "integrity": "sha512-" + b64encode(hashlib.sha512(good).digest()).decode(),
    }
    monkeypatch.setitem(downloads.PINS["npm"], "tiny", pin)
    monkeypatch.setenv("MICROGRAD_MLP_CACHE", str(cache := tmp_path / "cache"))
    monkeypatch.setenv("npm_config_registry", static_host(tmp_path))

    tarball.write_bytes(good + b"more")
    with pytest.raises(ValueError, match="pinned hash"):
        downloads.npm_package("tiny")
    tarball.write_bytes(good)
    assert list(downloads.npm_package("tiny")) == ["index.js"]
    tarball.unlink()
    assert list(downloads.npm_package("tiny")) == ["index.js"]
    next(cache.iterdir()).write_bytes(b"damaged")
    with pytest.raises(OSError, match="could not fetch tiny"):
        downloads.npm_package("tiny")


def test_the_one_file_works_offline_in_chromium(site, visit, expect, learner):
    tab = visit((site / "playground.html").as_uri(), offline=True)
    expect(tab.locator(".question")).to_contain_text("What does each hidden neuron compute?")

    def press(name):
        tab.get_by_role("button", name=name, exact=True).click()

    press("Step")
    expect(tab).to_have_url(re.compile("weights="))
    here = learner("preset=xor").train(1).weights
    assert learner(tab.url).weights == pytest.approx(here, abs=1e-12)
    press("Train")
    expect(tab.locator(".scores")).to_contain_text("100% right")
    press("Why does it not learn?")
    expect(tab.get_by_role("dialog")).not_to_contain_text("Trying remedies")
    expect(tab.get_by_role("alert")).to_have_count(0)
    press("Close")
    press("Look inside")
    expect(tab.locator(".stepper g.node").first).to_be_visible()  # so Graphviz has run
    press("Close")

    press("Python")
    press("Run")
    output, editor = tab.get_by_label("Output", exact=True).last, tab.get_by_label("Python code")
    expect(output.locator("img")).to_be_visible()
    expect(output.locator("iframe").content_frame.locator(".position")).to_contain_text("step 0")
    for code, printed in [(DEEP_GRAPH, "slope 20001.0"), ("x = 1\nx / 0", "line 2")]:
        editor.fill(code)
        tab.keyboard.press("Control+Enter")
        expect(output).to_contain_text(printed)
    editor.fill("while True: print('again')")
    press("Run")
    expect(output).to_contain_text("not shown")
    press("Stop")
    editor.fill("6 * 7")
    press("Run")
    expect(output).to_have_text("42")
    press("Playground")
    expect(tab.locator(".scores")).to_contain_text("100% right")


def test_on_a_static_host_code_in_a_link_waits_for_run(site, static_host, visit, expect):
    tab = visit(f"{static_host(site.parent)}/{site.name}/#code={quote('print(6 * 7)')}")
    expect(tab.get_by_text("came in the link")).to_be_visible()
    expect(tab.get_by_label("Python code")).to_have_text("print(6 * 7)")
    expect(tab.locator(".output")).to_be_empty()
    tab.get_by_role("button", name="Run", exact=True).click()
    expect(tab.locator(".output")).to_have_text("42")


def test_the_one_file_works_in_firefox(site, firefox):
    def part(name):
        return firefox.find_element("css selector", f'[data-part="{name}"]')

    def wait_for(text, name):
        waiting = need("selenium.webdriver.support.wait").WebDriverWait(firefox, 120)
        waiting.until(lambda _: text in part(name).text, f"{text!r} did not come")

    firefox.set_window_size(1366, 900)
    firefox.get((site / "playground.html").as_uri())
    part("train").click()
    wait_for("100% right", "scores")
    part("show-python").click()
    wait_for("import MLP", "editor")
    part("run").click()
    wait_for("Done", "python-status")
    assert len(part("output").find_elements("css selector", "img, iframe")) == 2
