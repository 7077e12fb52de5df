"""The page in Chromium, served as `micrograd-mlp playground` serves it."""

import re
from pathlib import Path

import pytest
from accessibility import serious_violations, smallest_text

from micrograd_mlp import load

SEEDLINGS = Path(__file__).parents[2] / "examples/seedlings.csv"


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def part(tab, name):
    return tab.locator(f'[data-part="{name}"]')


def test_a_learner_trains_edits_steps_inside_and_takes_it_away(server, visit, expect, tmp_path):
    tab = visit(server.address)
    press(tab, "Moons")
    press(tab, "Add a unit to layer 1")
    tab.get_by_label("Pace").select_option("fast")
    press(tab, "Train")
    expect(part(tab, "scores")).to_contain_text("100% right")
    tab.get_by_label("Learning rate").select_option("0.01")
    press(tab, "Pause")
    expect(tab).to_have_url(re.compile("#data=moons&hidden=6,3&weights=.*&lr=0.01&pace=fast$"))
    tab.reload()
    expect(part(tab, "scores")).to_contain_text("100% right")
    press(tab, "Reset")
    press(tab, "Step")
    expect(part(tab, "epoch")).to_have_text("1")

    tab.get_by_label("Lesson").select_option("neuron")
    press(tab, "y")
    tab.get_by_label("y.b").fill("-2")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(re.compile("#preset=neuron&weights=2,2,-2$"))
    part(tab, "plane").locator(".plot").focus()
    for key in ["ArrowRight", "ArrowRight"]:  # the point (0, 1), where z is 0
        tab.keyboard.press(key)
    press(tab, "Look inside")
    expect(part(tab, "inside-title")).to_contain_text("x1 = 0, x2 = 1")
    counter, skips = (tab.locator(name).bounding_box() for name in (".position", ".skips"))
    assert counter["x"] + counter["width"] <= skips["x"]
    press(tab, "Matrices")
    tab.keyboard.press("End")
    press(tab, "Apply this update")
    expect(tab).to_have_url(re.compile("weights=2,1.5,-2.5$"))

    press(tab, "Share and save")
    expect(part(tab, "script")).to_contain_text("optim.SGD")
    with tab.expect_download() as download:
        press(tab, "Weights")
    assert [p.data for p in load(download.value.path()).parameters()] == [2, 1.5, -2.5]
    tab.get_by_role("checkbox", name="Learning rate").check()
    expect(part(tab, "link")).to_have_value(re.compile("hide=lr$"))
    expect(tab.get_by_role("combobox", name="Learning rate", include_hidden=True)).to_have_count(0)


def test_one_click_applies_the_remedy(server, visit, expect):
    tab = visit(f"{server.address}#preset=why-not&pace=fast")
    press(tab, "Train")
    expect(part(tab, "epoch")).to_have_text(re.compile(r"\d{3}"))
    press(tab, "Why does it not learn?")
    tab.get_by_role("button", name="Apply this remedy").first.click()
    expect(tab.get_by_label("Learning rate")).not_to_have_value("0.0001")
    expect(part(tab, "scores")).to_contain_text(re.compile(r"(9\d(\.\d)?|100)% right"))


def test_on_a_phone_points_are_drawn_by_finger_and_nothing_overflows(server, visit, expect):
    phone = {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True}
    tab = visit(f"{server.address}#data=drawn", **phone)
    tab.get_by_role("group", name="Pen").get_by_role("button", name="1").tap()
    part(tab, "plane").locator(".plot").tap()
    expect(tab).to_have_url(re.compile(r"points=[-\d.]+,[-\d.]+,1$"))
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    part(tab, "network").scroll_into_view_if_needed()
    expect(tab.get_by_role("button", name="Train")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("width", "height", "theme"), [(1920, 1080, "light"), (1366, 650, "dark"), (683, 325, "light")]
)
def test_it_suits_projectors_small_screens_and_screen_readers(
    server, visit, expect, width, height, theme
):
    size = {"width": width, "height": height}
    tab = visit(f"{server.address}#preset=dead-relu", viewport=size, color_scheme=theme)
    expect(part(tab, "network")).to_contain_text("dead")
    assert serious_violations(tab) == {} and smallest_text(tab) >= 12
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    if height > 600:
        for name in ["train", "network", "plane", "scores"]:
            expect(part(tab, name)).to_be_in_viewport(ratio=1)
    press(tab, "Share and save")
    expect(part(tab, "script")).to_contain_text("import")
    assert serious_violations(tab) == {}


def test_bad_input_and_a_lost_server_leave_the_work(server, visit, expect, tmp_path):
    tab = visit(f"{server.address}#data=spirals&lr=quick")
    expect(tab.get_by_role("alert")).to_contain_text('"lr" must be a number')
    press(tab, "Step")
    (tmp_path / "broken.csv").write_text("a,b\n1,2\n3")
    part(tab, "file").set_input_files(tmp_path / "broken.csv")
    expect(tab.get_by_role("alert")).to_contain_text("Line 3")
    tab.get_by_label("Units in layer 1").fill("99")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Units in layer 1")).to_have_value("5")
    expect(part(tab, "epoch")).to_have_text("1")

    with tab.expect_file_chooser() as chooser:
        press(tab, "CSV")
    chooser.value.set_files(SEEDLINGS)
    expect(part(tab, "plane")).to_contain_text("water_ml")
    press(tab, "Train")
    expect(part(tab, "epoch")).to_have_text(re.compile(r"[6-9]\d|\d{3}"))
    tab.route("**/ask*", lambda route: route.abort())
    expect(tab.get_by_role("alert")).to_contain_text("does not answer")
    expect(tab).to_have_url(re.compile("table=.*weights="))
    expect(part(tab, "plane")).to_contain_text("water_ml")


OVERLAPS = """all => all.flatMap((one, i) => all.slice(0, i).filter(other => {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}).map(other => [one.textContent, other.textContent]))"""


@pytest.mark.parametrize("width", [390, 1366])
@pytest.mark.parametrize("link", ["hidden=3", "hidden=2,3", "hidden=3,2&features=x1"])
def test_gradients_on_edges_say_so_and_no_number_covers_another(server, visit, expect, link, width):
    address = f"{server.address}#{link}&activation=sigmoid&shows=gradients"
    tab = visit(address, viewport={"width": width, "height": 650})
    expect(tab.locator(".unit").first).to_be_visible()
    assert tab.locator(".labels span, .unit").evaluate_all(OVERLAPS) == []
    signs = "all => all.map(label => getComputedStyle(label, '::before').content)"
    assert all("∇" in sign for sign in tab.locator(".labels .bias").evaluate_all(signs))
