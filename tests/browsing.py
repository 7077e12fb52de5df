"""Using the debugger's and the replay's pages as a reader would."""

import json
import re

SETTLED = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"

# Whether all of an element is within the window, and within every box that scrolls it.
IS_IN_VIEW = """element => {
  const box = element.getBoundingClientRect();
  const holds = ({ left, top, right, bottom }) =>
    box.left >= left - 1 && box.top >= top - 1 &&
    box.right <= right + 1 && box.bottom <= bottom + 1;
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    const scrolls = getComputedStyle(outer).overflowY === "auto";
    if (scrolls && !holds(outer.getBoundingClientRect())) return false;
  }
  return box.width > 0 && holds({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
}"""


def data_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.html, re.S)[1])


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def go(tab, position):
    tab.get_by_label("Position").fill(str(position))


def out_of_view(tab, *selectors):
    """Those of the selectors that find nothing, or something that cannot all be seen."""
    tab.evaluate(SETTLED)
    seen = f"all => all.length > 0 && all.every({IS_IN_VIEW})"
    return [one for one in selectors if not tab.locator(f"{one}:visible").evaluate_all(seen)]
