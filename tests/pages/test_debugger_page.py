import math
import re
import subprocess
import sys

import pytest
from accessibility import serious_violations, smallest_text
from browsing import IS_IN_VIEW, data_of, go, out_of_view, press

from micrograd_mlp import MLP, Value, datasets, losses
from micrograd_mlp.cli import main
from micrograd_mlp.debug import Debugger, matrices
from micrograd_mlp.debug.stepping.frames import Frames
from micrograd_mlp.debug.stepping.view import View
from micrograd_mlp.viz import draw_midway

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


def small_loss():
    return losses.bce(MLP(2, [2, 1], "tanh", "sigmoid", seed=0)([1, 0.5]), 1)


def wide_loss(widths=(16, 16, 3)):
    return losses.cross_entropy(MLP(4, widths, "relu", "softmax", seed=0)([0.5, -1, 2, 0.3]), 1)


def as_numbers(texts):
    return [None if text == "?" else float(text.replace("−", "-")) for text in texts]


def test_the_numbers_fill_in_and_go_again(show):
    tab = show(Debugger(neuron))
    assert (numbers_in(tab, "w"), numbers_in(tab, "z")) == (["−3", "?"], ["?", "?"])
    press(tab, "Step ›")
    press(tab, "Step ›")
    assert numbers_in(tab, "z") == ["0.5", "?"]
    assert "z = w * x + b" in tab.inner_text(".step code")
    for _ in range(3):
        tab.keyboard.press("ArrowRight")
    assert numbers_in(tab, "z") == ["0.5", "0.7864"]
    assert "1 - y² = 1 - 0.4621² ≈ 0.7864" in tab.inner_text(".step")
    assert "target" in box(tab, "z").get_attribute("class")
    assert (tab.locator(".edge.lit").count(), tab.locator(".node.lit").count()) == (1, 2)
    tab.keyboard.press("ArrowLeft")
    assert numbers_in(tab, "z") == ["0.5", "?"]
    tab.keyboard.press("End")
    assert "1.573" in tab.inner_text(".ending")
    go(tab, 1)
    assert tab.inner_text(".position") == "step 1 of 9" and tab.is_hidden(".ending")
    tab.keyboard.press("ArrowRight")
    assert tab.inner_text(".position") == "step 2 of 9"


def test_a_shared_node_shows_its_running_total(show):
    x = Value(3.0)
    h = 2 * x
    tab = show(Debugger(h * h + h))
    seen = []
    for position in range(5, 10):
        go(tab, position)
        seen.append(numbers_in(tab, "h")[1])
    assert seen == ["?", "1", "7", "13", "13"]


def test_play_runs_to_the_end_and_space_pauses(show):
    tab = show(Debugger(neuron))
    tab.clock.install()
    press(tab, "Play")
    tab.keyboard.press(" ")
    tab.clock.run_for(60_000)
    assert tab.inner_text(".position") == "step 1 of 9"
    tab.keyboard.press(" ")
    tab.clock.run_for(60_000)
    assert (tab.inner_text(".position"), tab.inner_text(".go-play")) == ("step 9 of 9", "Play")


def test_a_click_asks_why(show):
    tab = show(Debugger(neuron))
    box(tab, "w").click()
    assert "y → z → v1 → w" in tab.inner_text(".why")
    press(tab, "Close")
    assert tab.is_hidden(".why")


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
    assert (int(tab.get_attribute(".track input", "max")) < len(d.steps)) == is_coarse
    tab.keyboard.press("End")
    ending = tab.evaluate(NUMBERS)

    stale.grad = 0
    result.backward()
    level = "auto" if level == "scalar" and is_coarse else level
    grads = {value: value.grad for value in d.timeline.graph.gradients}
    picture = draw_midway(result, level, {}, grads)  # of a batch, it shows the first row
    tab.evaluate("svg => document.querySelector('.graph').innerHTML = svg", picture.svg)
    assert ending == tab.evaluate(NUMBERS)


def test_a_network_goes_on_into_the_update(show):
    d = Debugger(batch_loss([2, 1], 4))
    tab = show(d.page(lr=0.5))
    tab.keyboard.press("End")
    assert d.update(0.5).headline in tab.inner_text(".ending")


@pytest.mark.parametrize("label", HOSTILE)
def test_labels_stay_text(show, label):
    y = Value(2.0, label="w").tanh()
    y.label = label
    tab = show(Debugger(y))
    tab.keyboard.press("End")
    box(tab, "w").click()
    for place in ("h1", ".step", ".why", ".ending"):
        assert label in tab.inner_text(place)
    assert tab.locator("img").count() == 0


def test_a_narrow_window_scrolls_the_picture_and_not_the_page(show):
    d = Debugger(lambda: MLP(2, [2, 1], "tanh", seed=0)([1, 2]))
    tab = show(d, viewport={"width": 360, "height": 700})
    go(tab, 5)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    lit = tab.locator(".graph .target").bounding_box()
    assert lit["x"] >= 0 and lit["x"] + lit["width"] <= 360


def test_one_probability_of_a_softmax_has_a_page():
    frames = data_of(Debugger(MLP(2, [3, 3], output="softmax")([1, 2])[0]).page())["frames"]
    assert all(frame["targets"] for frame in frames)


def test_a_lone_leaf_has_a_page(show):
    assert show(Debugger(Value(2.0))).inner_text(".position") == "step 0 of 1"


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
    press(tab, "Step ›")
    starts_of_lines = tab.evaluate("""() => {
      const texts = document.createTreeWalker(document.querySelector(".working h2"), 4);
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


def test_the_keyboard_reaches_everything_and_is_never_trapped(show):
    tab = show(Debugger(neuron))
    reached = []
    for _ in range(tab.locator("button:visible, input, select, [tabindex='0']:visible").count()):
        tab.keyboard.press("Tab")
        reached.append(tab.evaluate("document.activeElement.outerHTML"))
    assert len(set(reached)) == len(reached)
    assert sum('role="button"' in element for element in reached) == 6

    box(tab, "w").focus()
    tab.keyboard.press("Enter")
    assert "∂y/∂w" in tab.inner_text(".why")
    tab.keyboard.press("Escape")
    assert tab.is_hidden(".why")
    tab.evaluate(
        "addEventListener('keydown', event => (window.cancelled = event.defaultPrevented))"
    )
    tab.keyboard.press("PageDown")
    assert tab.evaluate("cancelled") is False

    tab.get_by_role("button", name="Step ›").focus()
    tab.keyboard.press(" ")
    assert (tab.inner_text(".position"), tab.inner_text(".go-play")) == ("step 1 of 9", "Play")


def test_the_arrows_reach_a_weights_edge(show):
    tab = show(Debugger(wide_loss((3, 3))).page(level="neuron"))
    tab.locator("g.node").first.focus()
    tab.keyboard.press("ArrowUp")
    tab.keyboard.press(" ")
    assert re.search(r"∂out/∂\w+\.w\d", tab.inner_text(".why"))


def test_it_works_by_touch(show):
    tab = show(Debugger(small_loss), viewport={"width": 390, "height": 700}, has_touch=True)
    tab.get_by_role("button", name="Go to backward").tap()
    tab.get_by_role("button", name="Step ›").tap()
    tab.locator(".graph .target").tap()
    assert "∂out/∂y.z" in tab.inner_text(".why")
    assert out_of_view(tab, ".why h2", ".step h2", ".graph .target", ".controls") == []


def test_xor_ends_on_an_update_that_lowers_the_loss_visibly(browser, tmp_path):
    assert main(["xor", "--out", str(tmp_path)]) == 0
    tab = browser.new_page(viewport={"width": 1366, "height": 650})
    tab.goto((tmp_path / "xor_steps.html").as_uri())
    tab.keyboard.press("End")
    found = re.search(r"loss would fall from (\S+) to (\S+)", tab.inner_text(".ending h2"))
    assert float(found[2]) < 0.8 * float(found[1])
    assert out_of_view(tab, ".ending h2:first-child") == []
    tab.close()


def test_a_networks_own_output_is_not_lowered_as_if_it_were_a_loss():
    endings = data_of(Debugger(MLP(2, [2, 1], seed=0)([1, 0])).page())["endings"]
    assert [ending["headline"] for ending in endings] == ["The result and its gradients"]


def test_a_batch_shows_each_row_in_turn_and_can_be_skipped_through(show):
    net, (X, y) = MLP(2, [8, 1], "tanh", "sigmoid", seed=0), datasets.moons(20)
    d = Debugger(sum(losses.bce(net(x), t) for x, t in zip(X, y, strict=True)) / 20)
    tab = show(d)

    def shown(name):
        return as_numbers(box(tab, name).locator(".value").all_text_contents())

    for row in range(3):
        press(tab, "Next neuron")
        z = net.layers[0].weights[0] @ X[row] + net.layers[0].biases[0]
        assert shown("x1") == pytest.approx([X[row, 0]], rel=1e-3)
        assert shown("h1")[-2:] == pytest.approx([z, math.tanh(z)], rel=1e-3)
        assert shown("h2")[-2:] == [None, None]
        press(tab, "Next layer")
        assert None not in shown("h8") and shown("y")[-1] is None
        press(tab, "Next row")
        assert f"sum[{row}] =" in tab.inner_text(".step")
    press(tab, "Go to backward")
    assert "the backward pass starts here" in tab.inner_text(".step")
    frames = data_of(d.page())["frames"]
    assert all(frame["writes"] for frame in frames if frame["phase"] == "forward")


def test_the_speed_sets_the_pace(show):
    tab = show(Debugger(small_loss))
    tab.clock.install()
    tab.clock.pause_at(2**33)
    tab.get_by_label("Speed").select_option("4")
    press(tab, "Play")
    tab.clock.run_for(3100)
    assert tab.inner_text(".position").startswith("step 11 of")


WALK = f"""() => {{
  const graph = document.querySelector(".graph"), step = document.querySelector(".go-forward");
  const found = {{ jumps: 0, unseen: 0 }}, isInView = {IS_IN_VIEW};
  while (step.ariaDisabled !== "true") {{
    const before = [graph.scrollLeft, graph.scrollTop].join();
    step.click();
    found.jumps += before !== [graph.scrollLeft, graph.scrollTop].join();
    found.unseen += ![...document.querySelectorAll(".graph .target, .step h2")].every(isInView);
    found.unseen += !document.querySelector(".graph .target");
  }}
  return found;
}}"""


def test_in_a_large_network_the_lit_box_stays_in_view_and_the_view_is_calm(show):
    found = show(Debugger(wide_loss), viewport={"width": 1920, "height": 1080}).evaluate(WALK)
    assert found["unseen"] == 0 and found["jumps"] <= 12


def test_the_controls_the_lit_box_and_the_arithmetic_are_in_view_together(show, window):
    tab = show(Debugger(small_loss), viewport=window)
    assert tab.evaluate(WALK)["unseen"] == 0
    go(tab, 12)
    assert out_of_view(tab, ".controls", ".graph .target", ".step .working") == []
    tab.locator(".graph .target").click()
    assert out_of_view(tab, ".controls", ".graph .target", ".step h2", ".why h2") == []
    assert smallest_text(tab) >= 12


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(show, scheme):
    tab = show(Debugger(small_loss), color_scheme=scheme)
    tab.keyboard.press("End")
    assert serious_violations(tab) == {}
    press(tab, "Matrices")
    tab.locator(".cell").first.click()
    assert serious_violations(tab) == {}


def test_a_products_box_tells_of_its_own_gradient_and_lights_its_paths(show):
    d = Debugger(small_loss)
    tab = show(d)
    tab.keyboard.press("End")
    box(tab, "h1.w1·x1").click()
    (headline,) = tab.locator(".why h2").all_inner_texts()
    gradient = numbers_in(tab, "h1.w1·x1")[1].replace("−", "-")
    assert headline.startswith(f"∂out/∂(h1.w1·x1) = ∂out/∂h1.z ≈ {gradient}")
    on_path = tab.locator("g.node.on-path > text > tspan:first-child").all_text_contents()
    assert {"h1.z", "h1", "y.z", "out"} <= set(on_path) and "h2" not in on_path


def test_givens_always_show_and_nothing_shows_early(show):
    d = Debugger(losses.mse(MLP(4, [8, 1], "relu", seed=0)([0.5, -1, 2, 0.3]), 7))
    tab = show(d.page(level="neuron"))
    assert box(tab, "h1").locator(".value").all_text_contents()[-3:] == ["0", "?", "?"]
    assert box(tab, "out").locator(".value").all_text_contents() == ["?", "?", "7"]
    assert tab.locator(".flag:visible").count() == 0
    outlines = "all => new Set(all.map(one => one.getAttribute('stroke'))).size"
    assert tab.locator(".node.neuron > rect:first-of-type").evaluate_all(outlines) == 1
    press(tab, "Next neuron")
    assert d.data("h1") is None and d.run(until="h1").number == 0
    assert tab.locator(".flag:visible").count() == 1


def test_the_matrices_go_a_layer_at_a_time_and_a_cell_leads_to_its_node(show):
    loss = wide_loss((5, 3))
    layers, tab = matrices(loss), show(Debugger(loss).page(level="matrix"))

    def grid(layer, name, kind):
        table = (
            tab.locator(".layer").nth(layer).locator(f"table:has(caption:text-matches('^{name} '))")
        )
        return as_numbers(table.locator(f".cell .{kind}").all_text_contents())

    assert grid(0, "W", "value") == pytest.approx(layers[0].W.ravel(), rel=1e-3)
    press(tab, "Step ›")
    assert "z = W·x + b" in tab.inner_text(".step")
    assert grid(0, "a", "value") == grid(1, "x", "value") == pytest.approx(layers[0].a, rel=1e-3)
    assert set(grid(1, "z", "value")) == {None}
    for _ in range(5):  # a layer, the loss, the 1, and back through the loss and the layer
        tab.keyboard.press("ArrowRight")
    assert grid(1, "z", "grad") == pytest.approx(layers[1].delta, rel=1e-3)
    assert grid(1, "W", "grad") == pytest.approx(layers[1].dW.ravel(), rel=1e-3)
    assert set(grid(0, "W", "grad")) == {None}

    tab.locator(".layer").nth(1).locator(".cell").nth(6).click()
    press(tab, "Go to its node in the graph")
    assert "back to y2.w2" in tab.inner_text(".step") and tab.is_visible(".graph .target")


def test_a_long_batch_keeps_its_first_rows_in_detail():
    d = Debugger(batch_loss([8, 1], 100))
    data = data_of(d.page())
    assert 1500 < len(data["frames"]) <= 2000 and "to 99 at once" in data["start"]["rows"][-1][1]
    assert [frame["headline"] for frame in data["frames"][:300]] == [
        s.headline for s in d.steps[:300]
    ]


@pytest.mark.parametrize("rows", [3, 60])
def test_every_frame_shows_the_numbers_that_the_debugger_has_there(rows):
    d = Debugger(batch_loss([4, 2, 1], rows))
    view = View(d.timeline, d.draw())
    frames, shown = Frames(view), {}
    for position, row, writes in zip(frames.positions, frames.rows, frames.writes, strict=True):
        shown |= writes
        d.jump(position)
        for name in (f"x2[{row}]", f"h1_3.z[{row}]", f"h2_1[{row}]", f"loss[{row}]", "h2_2.w3"):
            place = view.picture.places[d[name]]
            expected = [x and pytest.approx(x, rel=1e-3) for x in (d.data(name), d.grad(name))]
            assert as_numbers([shown[place.value], shown[place.grad]]) == expected


def test_stepping_and_the_page_need_no_numpy_and_no_threads():
    script = """if True:
        import sys, threading
        sys.modules["numpy"] = sys.modules["matplotlib"] = threading.Thread.start = None
        from micrograd_mlp import MLP, losses
        from micrograd_mlp.debug import Debugger
        d = Debugger(losses.cross_entropy(MLP(2, [3, 3], seed=0)([0, 1]), 1))
        assert "cross-entropy" in d.page()._repr_html_() and d.draw(reveal=True).svg"""
    subprocess.run([sys.executable, "-c", script], check=True)
