import subprocess
import sys

import pytest

from micrograd_mlp import MLP, Value, datasets, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import draw

HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<!--",
    "$data &amp;",
]
NUMBERS = "[...document.querySelectorAll('svg .value, svg .grad')].map(n => n.textContent)"


def neuron():
    w, x, b = Value(-3.0), Value(2.0), Value(6.5)
    z = w * x + b
    y = z.tanh()
    return y  # noqa: RET504


def box(tab, name):
    return tab.locator(f"g.node:has(> text > tspan:first-child:text-is('{name}'))")


def numbers_in(tab, name):
    return box(tab, name).locator(".value, .grad").all_text_contents()


def batch_loss(widths, rows):
    net = MLP(2, widths, "tanh", seed=0)
    return sum(losses.mse(net(x), t) for x, t in zip(*datasets.moons(rows), strict=True)) / rows


def test_the_numbers_fill_in_and_go_again(show):
    tab = show(Debugger(neuron))
    assert (numbers_in(tab, "w"), numbers_in(tab, "z")) == (["−3", "?"], ["?", "?"])
    tab.click("#forward")
    tab.click("#forward")
    assert numbers_in(tab, "z") == ["0.5", "?"]
    assert "z = w * x + b" in tab.inner_text("#line")
    for _ in range(3):
        tab.keyboard.press("ArrowRight")
    assert numbers_in(tab, "z") == ["0.5", "0.7864"]
    assert "1 - y² = 1 - 0.4621² ≈ 0.7864" in tab.inner_text("#step")
    assert "target" in box(tab, "z").get_attribute("class")
    assert (tab.locator(".edge.lit").count(), tab.locator(".node.lit").count()) == (1, 2)
    tab.keyboard.press("ArrowLeft")
    assert numbers_in(tab, "z") == ["0.5", "?"]
    tab.keyboard.press("End")
    assert "1.573" in tab.inner_text("#ending")
    tab.locator("#slider").fill("1")
    assert tab.inner_text("#position") == "step 1 of 9" and tab.is_hidden("#ending")
    tab.keyboard.press("ArrowRight")
    assert tab.inner_text("#position") == "step 2 of 9"


def test_a_shared_node_shows_its_running_total(show):
    x = Value(3.0)
    h = 2 * x
    tab = show(Debugger(h * h + h))
    seen = []
    for position in range(5, 10):
        tab.locator("#slider").fill(str(position))
        seen.append(numbers_in(tab, "h")[1])
    assert seen == ["?", "1", "7", "13", "13"]


def test_play_runs_to_the_end_and_space_pauses(show):
    tab = show(Debugger(neuron))
    tab.clock.install()
    tab.click("#play")
    tab.keyboard.press(" ")
    tab.clock.run_for(60_000)
    assert tab.inner_text("#position") == "step 1 of 9"
    tab.keyboard.press(" ")
    tab.clock.run_for(60_000)
    assert (tab.inner_text("#position"), tab.inner_text("#play")) == ("step 9 of 9", "Play")


def test_a_click_asks_why(show):
    tab = show(Debugger(neuron))
    box(tab, "w").click()
    assert "y → z → v1 → w" in tab.inner_text("#why")
    tab.click("#close")
    assert tab.is_hidden("#why")


@pytest.mark.parametrize(
    ("build", "level", "is_coarse"),
    [
        (lambda: batch_loss([2, 1], 2), "neuron", False),
        (lambda: batch_loss([3, 1], 200), "neuron", True),
        (lambda: batch_loss([64, 64, 1], 4), "layer", True),
        (lambda: losses.bce(MLP(2, [2, 1], "tanh", "sigmoid", seed=0)([1, 2]), 1), "scalar", False),
        (
            lambda: losses.cross_entropy(MLP(2, [4, 3], "elu", "softmax", seed=0)([1, 2]), 1),
            "neuron",
            False,
        ),
        (lambda: sum((Value(0.5) * i).tanh() for i in range(1000)), "scalar", True),
        (lambda: Value(0.0).sqrt(), "scalar", False),
    ],
)
def test_every_level_ends_on_the_picture_of_a_fresh_backward(show, build, level, is_coarse):
    result = build()
    d = Debugger(result)
    stale = d.leaves[0]
    stale.grad = 99
    tab = show(d)
    assert (stale.grad, result.reached) == (99, False)
    assert set(tab.locator("svg .grad").all_text_contents()) == {"?"}
    assert (int(tab.get_attribute("#slider", "max")) < len(d.steps)) == is_coarse
    tab.keyboard.press("End")
    ending = tab.evaluate(NUMBERS)

    stale.grad = 0
    result.backward()
    picture = draw(result, "auto" if level == "scalar" and is_coarse else level)
    tab.evaluate("svg => document.getElementById('graph').innerHTML = svg", picture.svg)
    assert ending == tab.evaluate(NUMBERS)


def test_a_network_goes_on_into_the_update(show):
    d = Debugger(batch_loss([2, 1], 4))
    tab = show(d.page(lr=0.5))
    tab.keyboard.press("End")
    assert d.update(0.5).headline in tab.inner_text("#ending")


@pytest.mark.parametrize("label", HOSTILE)
def test_labels_stay_text(show, label):
    y = Value(2.0, label="w").tanh()
    y.label = label
    tab = show(Debugger(y))
    tab.keyboard.press("End")
    box(tab, "w").click()
    for place in ("h1", "#step", "#why", "#ending"):
        assert label in tab.inner_text(place)
    assert tab.locator("img").count() == 0


def test_a_narrow_window_scrolls_the_picture_and_not_the_page(show):
    d = Debugger(lambda: MLP(2, [2, 1], "tanh", seed=0)([1, 2]))
    tab = show(d, viewport={"width": 360, "height": 700})
    tab.locator("#slider").fill("5")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    lit = tab.locator(".target").bounding_box()
    assert lit["x"] >= 0 and lit["x"] + lit["width"] <= 360


def test_a_lone_leaf_has_a_page(show):
    assert show(Debugger(Value(2.0))).inner_text("#position") == "step 0 of 1"


def test_pages_need_no_matplotlib():
    script = """if True:
        import sys
        from micrograd_mlp import MLP, datasets, fit
        from micrograd_mlp.debug import Debugger
        from micrograd_mlp.viz import replay
        net = MLP(2, [2, 1], seed=0)
        replay(fit(net, *datasets.xor(), epochs=5, snapshots=3))
        Debugger(net([0, 1])).page()
        assert "matplotlib" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("width", [300, 380, 1100])
def test_a_long_formula_breaks_only_before_a_sign(show, width):
    net = MLP(4, [1], seed=0)
    tab = show(Debugger(net([0.37, -1.21, 2.53, -0.77])), viewport={"width": width, "height": 700})
    tab.click("#forward")
    starts_of_lines = tab.evaluate("""() => {
      const texts = document.createTreeWalker(document.querySelector("#working h2"), 4);
      const range = document.createRange(), starts = [];
      for (let top = -1; texts.nextNode(); ) {
        [...texts.currentNode.data].forEach((letter, i) => {
          range.setStart(texts.currentNode, i), range.setEnd(texts.currentNode, i + 1);
          const box = range.getBoundingClientRect();
          if (letter !== " " && box.top > top + 8) starts.push(letter), (top = box.top);
        });
      }
      return starts;
    }""")
    assert len(starts_of_lines) > 2 and set(starts_of_lines[1:]) <= set("=≈+")
