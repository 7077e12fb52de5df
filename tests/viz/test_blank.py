import xml.etree.ElementTree as ET
from itertools import combinations

import pytest
from pictures import (
    SVG,
    backward,
    elements,
    network,
    number_in,
    small_net,
    text_of,
    words,
    xor_loss,
)

from micrograd_mlp import Value, define_op, losses
from micrograd_mlp.engine.backward import computed_nodes
from micrograd_mlp.nn import Activation
from micrograd_mlp.viz import draw

RESULTS = {
    "one sample": lambda: backward(small_net("relu")([3.0, -7.0]) ** 2),
    "a batch": lambda: xor_loss(small_net()),
}
SHEETS = [
    ("a batch", "scalar"),
    *(("one sample", v) for v in ("auto", "scalar", "neuron", "matrix")),
]


def geometry(picture):
    """Where each box, line and text is."""
    parts = [e for kind in ("node", "edge", "cluster") for e in elements(picture, kind)]
    keys = ("x", "y", "width", "height", "d")
    marks = [mark for part in parts for mark in part if mark.tag != f"{SVG}title"]
    return picture.width, picture.height, [[mark.get(key) for key in keys] for mark in marks]


def files(picture):
    return picture.svg, picture.dot.source


@pytest.mark.parametrize("blank", ["grads", "all"])
@pytest.mark.parametrize(("case", "level"), SHEETS)
def test_a_sheet_is_laid_out_exactly_as_its_answer(case, level, blank):
    result = RESULTS[case]()
    assert geometry(draw(result, level, blank=blank)) == geometry(draw(result, level))


@pytest.mark.parametrize(("case", "level"), SHEETS)
def test_no_byte_of_a_sheet_depends_on_the_gradients(case, level):
    result = RESULTS[case]()
    sheets = [files(draw(result, level, blank=blank, names={})) for blank in ("grads", "all")]
    answer = files(draw(result, level, names={}))
    for node in computed_nodes(result):
        for value in (node, *node.inputs):
            value.grad = float("inf")
    assert [files(draw(result, level, blank=b, names={})) for b in ("grads", "all")] == sheets
    assert files(draw(result, level, names={})) != answer


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("case", "level"), SHEETS[:3])
def test_no_byte_of_a_wholly_blank_sheet_depends_on_what_is_computed(case, level):
    """Ops of one name that compute different things: some saturate, die or overflow behind it."""
    sheets, answers = set(), set()
    for gain in (1.0, -300.0, 1e-7, float("inf")):
        f = define_op("f", lambda m, x, gain=gain: gain * (x + 1), [lambda m, x, out: 1.0])
        net, rows = small_net("relu"), [[1.0, 2.0], [0.5, 0.25]][: 1 + (case == "a batch")]
        result = backward(sum(net([f(Value(x)) for x in row]) for row in rows))
        sheets.add(files(draw(result, level, blank="all", names={})))
        answers.add(files(draw(result, level, names={})))
    assert len(sheets) == 1 and len(answers) == 4


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("level", ["neuron", "matrix"])
def test_no_byte_of_a_networks_sheet_depends_on_what_its_activation_gives(level):
    sheets = set()
    for gain in (1.0, -300.0, 1e-7, float("inf")):
        f = define_op("f", lambda m, x, gain=gain: gain * (x + 1), [lambda m, x, out: 1.0])
        loss = backward(losses.mse(small_net(lambda z, f=f: f(z), "tanh")([1.0, 2.0]), 1))
        sheets.add(files(draw(loss, level, blank="all", names={})))
    assert len(sheets) == 1


@pytest.mark.parametrize("handwriting", [False, True])
@pytest.mark.parametrize(
    "shape", [(2, 1), (7, 1), (2, 2, 2, 1), (3, 4, 4, 1), (5, 2, 1), (4, 8, 3), (5, 12, 12, 4)]
)
def test_a_sheet_prints_every_given_and_has_a_blank_for_every_answer(shape, handwriting):
    net, x = network(*shape), [0.25 + n for n in range(shape[0])]
    loss = losses.mse(net(x), [0.125] * shape[-1])
    sheet = draw(loss, blank="all", handwriting=handwriting)
    for parameter in net.parameters():
        place = sheet.places[parameter]
        assert number_in(sheet, place.value) == pytest.approx(parameter.data, rel=1e-3)
        assert set(text_of(sheet, place.grad)) == {"_"}
    assert all(str(given) in words(sheet) for given in (*x, 0.125, "(p − t)²"))


def test_a_sheet_prints_a_target_that_has_a_name_and_the_slope_of_a_leaky_relu():
    target = Value(0.375)
    loss = (small_net(Activation("leaky_relu", 0.2))([1, 2]) - target) ** 2
    assert all(part in words(draw(loss, "neuron", blank="all")) for part in ("0.375", "(z, 0.2)"))


def test_a_sheet_that_would_lack_a_given_is_refused():
    net, wide = small_net(), network(40, 40, 1)
    penalty = sum(p * p for p in net.parameters())
    for result, level, missing in (
        (xor_loss(net), "auto", "the samples"),
        (net([1, 2]), "layer", "the weights"),
        (wide([1] * 40), "auto", "the weights"),
        (losses.cross_entropy([2 * y for y in network(2, 3)([1, 2])], 0), "neuron", "how loss"),
        (net([1, 2]) + penalty, "neuron", "how out is computed"),
        (net([Value(1.0).exp(), 2]), "matrix", "how x1 is computed"),
        (sum(Value(1.0).sin() for _ in range(200)), "auto", "a part of the graph"),
    ):
        with pytest.raises(ValueError, match=f"could not be solved.*{missing}"):
            draw(result, level, blank="all", names={})
    for output in ("linear", "softmax"):
        draw(losses.cross_entropy(network(2, 3, output=output)([1, 2]), 0), "neuron", blank="all")
    assert draw(net([1, 2]) + penalty, blank="all").level == "scalar"


@pytest.mark.parametrize("shape", [(2, 1), (2, 2, 1), (3, 4, 4, 1)])
def test_a_sheet_for_handwriting_has_9_pt_text_and_lines_of_6_mm_on_a4(shape):
    loss = backward(losses.mse(network(*shape)([1] * shape[0]), 1))
    sheet, key = (draw(loss, blank=blank, handwriting=True) for blank in ("all", None))
    assert geometry(sheet) == geometry(key)
    mm = min(180 / sheet.width, 250 / sheet.height)
    assert 14 * mm >= 9 * 25.4 / 72
    blanks = [
        t for t in ET.fromstring(sheet.svg).iter(f"{SVG}text") if "__" in "".join(t.itertext())
    ]
    for a, b in combinations([(float(t.get("x")), float(t.get("y"))) for t in blanks], 2):
        assert abs(a[1] - b[1]) * mm >= 6 or abs(a[1] - b[1]) < 1 or abs(a[0] - b[0]) > 70


def test_a_sheet_keeps_what_is_given():
    w, x = Value(-3.0), Value(2.0)
    y = backward(w * x)
    grads, everything = draw(y, blank="grads"), draw(y, blank="all")
    assert number_in(grads, grads.places[y].value) == -6
    assert number_in(everything, everything.places[w].value) == -3
    assert "−6" not in words(everything) and "Fill in the blanks" in words(everything)
