"""Checks that every page must pass. They take a Playwright page or frame."""

import functools
import hashlib
import subprocess
import tarfile
import tempfile
from pathlib import Path

from support import need_program

AXE = "axe-core@4.14.1"
AXE_SHA256 = "29348999450cdf2849a8e70b7912fc2da85a849da39c0d0d5394f51d4a9ed95c"

SMALLEST_TEXT = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), sizes = [];
  while (texts.nextNode()) {
    const element = texts.currentNode.parentElement;
    if (!texts.currentNode.data.trim() || !element.getClientRects().length) continue;
    const { a, b } = element.getScreenCTM?.() ?? { a: 1, b: 0 };
    sizes.push(parseFloat(getComputedStyle(element).fontSize) * Math.hypot(a, b));
  }
  return Math.min(...sizes);
}"""


@functools.cache
def axe_source():
    """axe-core, fetched from the npm registry."""
    with tempfile.TemporaryDirectory() as folder:
        command = [need_program("npm"), "pack", "--silent", "--prefer-offline", AXE]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            source = package.extractfile("package/axe.min.js").read()
    assert hashlib.sha256(source).hexdigest() == AXE_SHA256
    return source.decode()


def serious_violations(tab):
    """What axe-core finds serious or critical: each rule, with the elements that break it."""
    tab.evaluate(f"() => {{ {axe_source()} }}")
    found = tab.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })")["violations"]
    return {
        rule["id"]: [node["html"][:200] for node in rule["nodes"][:3]]
        for rule in found
        if rule["impact"] in ("serious", "critical")
    }


def smallest_text(tab):
    """The size in pixels of the smallest text on show, after any scaling of an SVG."""
    return round(tab.evaluate(SMALLEST_TEXT), 1)
