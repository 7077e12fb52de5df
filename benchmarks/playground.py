"""The playground in Chromium, served and exported: epochs and frames a second, and how soon it
answers. It needs the extras `native` and `browser`.

Run: python benchmarks/playground.py [served] [exported]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time

from playwright.sync_api import Page, sync_playwright

from micrograd_mlp.playground.export import export

JOB = "hidden=8,8&rows=200&held_out=0&noise=0.3&optimizer=sgd&pace=fastest"

# Watches the page as a learner does: the epoch on the screen, and a control's effect.
MEASURE = """async () => {
  const counter = document.querySelector('[data-part="epoch"]');
  const epoch = () => Number(counter.textContent.replaceAll(",", ""));
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  while (epoch() < 500) await sleep(50);
  await sleep(3000);  // for native code to be compiled
  let [frames, last] = [0, epoch()];
  const watcher = new MutationObserver(() => { frames += epoch() !== last; last = epoch(); });
  watcher.observe(counter, { childList: true });
  const [first, began] = [epoch(), performance.now()];
  await sleep(3000);
  const seconds = (performance.now() - began) / 1000;
  const rates = [(epoch() - first) / seconds, frames / seconds];

  let slowest = 0;
  for (const name of ["gradients", "weights", "gradients", "weights", "Moons", "Circles"]) {
    const button = [...document.querySelectorAll("button")].find((b) => b.textContent === name);
    const asked = performance.now();
    button.click();
    while (button.ariaPressed !== "true") await sleep(1);
    slowest = Math.max(slowest, performance.now() - asked);
    await sleep(700);
  }
  return [...rates, slowest];
}"""


def measure(tab: Page, host: str, address: str) -> None:
    for batch, title in [(10, "batches of 10"), (0, "one batch")]:
        tab.goto(f"{address}#{JOB}&batch={batch}")
        tab.wait_for_function(f"() => document.querySelector('[name=batch]')?.value == {batch}")
        tab.get_by_role("button", name="Train").click()
        epochs, frames, slowest = tab.evaluate(MEASURE)
        tab.get_by_role("button", name="Pause").click()
        print(
            f"{host + ', ' + title:<26}{epochs:>8,.0f} epochs/s{frames:>5.0f} frames/s"
            f"   slowest control {slowest:.0f} ms",
            flush=True,
        )


def served(tab: Page) -> None:
    command = [sys.executable, "-m", "micrograd_mlp", "playground", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            measure(tab, "served", server.stdout.readline().strip())
        finally:
            server.terminate()


def exported(tab: Page) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _, single = export(folder)
        began = time.perf_counter()
        tab.goto(single.as_uri(), wait_until="commit")
        tab.wait_for_selector(".point")
        painted = time.perf_counter() - began
        tab.get_by_role("button", name="Step").click()
        tab.wait_for_function("() => document.querySelector('.epoch b').textContent == 1")
        print(
            f"one file of {single.stat().st_size / 1e6:.1f} MB: a picture after {painted:.1f} s, "
            f"training after {time.perf_counter() - began:.1f} s"
        )
        measure(tab, "exported", single.as_uri())


if __name__ == "__main__":
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path)
        for host in (served, exported):
            if host.__name__ in sys.argv or not sys.argv[1:]:
                with browser.new_page(viewport={"width": 1366, "height": 768}) as tab:
                    host(tab)
