"""Redraw docs/playground.png. It needs the extra `browser`, and Chromium."""

import os
import shutil
import threading
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from micrograd_mlp.playground.hosts.server import Server

LINK = "data=spirals&classes=3&rows=400&noise=0.02&hidden=6,5"
EPOCHS = 300

with Server() as server, sync_playwright() as playwright:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    tab = playwright.chromium.launch(executable_path=path).new_page(
        viewport={"width": 1320, "height": 720}
    )
    tab.goto(f"{server.address}#{LINK}")
    tab.get_by_role("button", name="Step").evaluate(
        "(step, times) => { while (times--) step.click() }", EPOCHS
    )
    expect(tab.locator(".epoch b")).to_have_text(str(EPOCHS), timeout=120_000)
    picture = Image.open(BytesIO(tab.screenshot())).convert("RGB")
    picture.quantize(256).save(Path(__file__).parents[1] / "playground.png", optimize=True)
    server.shutdown()
