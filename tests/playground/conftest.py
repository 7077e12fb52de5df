import json
import threading

import pytest
from support import need

from micrograd_mlp.playground import Playground
from micrograd_mlp.playground.hosts.server import Server


class Learner:
    """Uses the core as the page does: through JSON, which may hold no nan."""

    def __init__(self, link="", given=None):
        self.core = Playground(link, given)
        self.do("look")

    def attempt(self, action, **details):
        text = self.core.ask(json.dumps({"do": action, **details}))
        self.reply = json.loads(text, parse_constant=pytest.fail)
        return self.reply

    def do(self, action, **details):
        assert "error" not in self.attempt(action, **details), self.reply["error"]
        return self.reply

    def refused(self, action, **details):
        """The message. The run, the settings and the weights must be as they were."""
        before = self.core.link(), self.core.experiment
        message = self.attempt(action, **details)["error"]
        assert (self.core.link(), self.core.experiment) == before
        return message

    def set(self, **changes):
        self.do("set", changes=changes)
        return self

    def train(self, steps):
        self.do("step", count=steps)
        return self

    def file(self, kind):
        return self.do("file", kind=kind)["file"]["text"]

    @property
    def net(self):
        return self.core.experiment.net

    @property
    def weights(self):
        return [parameter.data for parameter in self.net.parameters()]


@pytest.fixture(scope="session")
def learner():
    return Learner


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def visit(browser):
    """Open an address. The test fails if the page throws, or asks another host for anything."""
    tabs, trouble = [], []

    def open_tab(address, **options):
        tabs.append(
            tab := browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | options)
        )
        own = "/".join(address.split("/")[:3]) + "/", "blob:", "data:"
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("request", lambda asked: asked.url.startswith(own) or trouble.append(asked.url))
        tab.goto(address)
        return tab

    yield open_tab
    for tab in tabs:
        tab.close()
    assert trouble == []


@pytest.fixture(scope="session")
def expect():
    expect = need("playwright.sync_api").expect
    expect.set_options(timeout=60_000)
    return expect
