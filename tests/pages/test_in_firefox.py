"""Both pages in Firefox, whose layout and SVG differ from Chromium's."""

import pytest
from browsing import IS_IN_VIEW
from support import need

from micrograd_mlp import MLP, Neuron, datasets, fit, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import replay


@pytest.fixture
def opened(firefox, tmp_path):
    """Open a page in a frame, since Firefox makes no window as narrow as a phone."""

    def open_saved(saveable, width, height):
        saveable.save(tmp_path / "page.html")
        frame = f'<iframe src="page.html" width="{width}" height="{height}"></iframe>'
        (tmp_path / "window.html").write_text(frame)
        firefox.set_window_size(width + 200, height + 300)
        firefox.get((tmp_path / "window.html").as_uri())
        firefox.switch_to.frame(0)
        return lambda selector: firefox.find_element("css selector", selector)

    return open_saved


def are_in_view(firefox, *elements):
    firefox.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    return firefox.execute_script(f"return [...arguments].every({IS_IN_VIEW})", *elements)


@pytest.mark.parametrize("size", [(1366, 650), (390, 700)])
def test_the_debugger(firefox, opened, size):
    keys = need("selenium.webdriver").Keys
    d = Debugger(losses.bce(MLP(2, [2, 1], "tanh", "sigmoid", seed=0)([1, 0.5]), 1))
    find = opened(d, *size)
    find("[aria-label='Go to backward']").click()
    for key in (keys.SPACE, keys.ARROW_RIGHT):
        find(".go-forward").send_keys(key)
    assert find(".position").text == "step 10 of 26" and "-0.3801" in find(".step").text
    assert are_in_view(firefox, find(".controls"), find(".graph .target"), find(".working"))

    find(".graph .target").send_keys(keys.ENTER)
    assert find(".why h2").text.startswith("∂out/∂y.w1")
    find(".graph .target").send_keys(keys.ESCAPE)
    assert not find(".why").is_displayed()

    find(".views button:last-child").click()
    find(".go-forward").click()
    assert "∇W = δ·xᵀ" in find(".step").text and find(".cell.lit").is_displayed()


@pytest.mark.parametrize("size", [(1366, 650), (390, 700)])
def test_the_replay(firefox, opened, size):
    history = fit(Neuron(2, "sigmoid", seed=0), *datasets.and_gate(), snapshots=5)
    find = opened(replay(history), *size)
    find(".go-last").click()
    assert "0 of 4 rows wrong" in find(".status").text
    assert are_in_view(firefox, find(".controls"), find(".verdict"), find(".plane .plot"))
    corner = """const [canvas] = arguments;
        return [...canvas.getContext('2d').getImageData(canvas.width - 2, 1, 1, 1).data]"""
    red, _, blue, opacity = firefox.execute_script(corner, find(".plane canvas"))
    assert red > blue and opacity  # the orange of class 1, at (1, 1)

    find("input[type=number][aria-label=b]").clear()
    find("input[type=number][aria-label=b]").send_keys("100")
    assert "3 of 4 rows wrong" in find(".status").text
