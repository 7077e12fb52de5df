import pytest
from pictures import SVG, backward, elements, number_in, small_net, words, xor_loss

from micrograd_mlp import Value, define_op
from micrograd_mlp.engine.backward import computed_nodes
from micrograd_mlp.viz import draw

LEVELS = ["scalar", "neuron", "layer"]
RESULTS = {
    "one sample": lambda: backward(small_net("relu")([3.0, -7.0]) ** 2),
    "a batch": lambda: xor_loss(small_net()),
}


def geometry(picture):
    """Where each box, line and text is."""
    parts = [e for kind in ("node", "edge", "cluster") for e in elements(picture, kind)]
    keys = ("x", "y", "width", "height", "d")
    marks = [mark for part in parts for mark in part if mark.tag != f"{SVG}title"]
    return picture.width, picture.height, [[mark.get(key) for key in keys] for mark in marks]


def files(picture):
    return picture.svg, picture.dot.source


@pytest.mark.parametrize("blank", ["grads", "all"])
@pytest.mark.parametrize("level", ["auto", *LEVELS])
@pytest.mark.parametrize("case", RESULTS)
def test_a_sheet_is_laid_out_exactly_as_its_answer(case, level, blank):
    result = RESULTS[case]()
    assert geometry(draw(result, level, blank=blank)) == geometry(draw(result, level))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("case", RESULTS)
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
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("case", ["one sample", "a batch"])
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


def test_a_sheet_keeps_what_is_given():
    w, x = Value(-3.0), Value(2.0)
    y = backward(w * x)
    grads, everything = draw(y, blank="grads"), draw(y, blank="all")
    assert number_in(grads, grads.places[y].value) == -6
    assert number_in(everything, everything.places[w].value) == -3
    assert "−6" not in words(everything) and "Fill in the blanks" in words(everything)
