import copy
import math
import os
import random
import subprocess
import sys

import pytest
from pictures import (
    backward,
    elements,
    number_in,
    outline_of,
    random_graph,
    small_net,
    text_of,
    texts,
    title_of,
    words,
)

from micrograd_mlp import MLP, Neuron, Value, define_op, dot
from micrograd_mlp.viz import Product, draw


def test_the_cs231n_circuit_shows_its_published_numbers():
    neuron = Neuron.from_weights([2, -3], -3, "sigmoid")
    y = backward(neuron([-1, -2]))
    picture = draw(y, digits=9)
    places, z = picture.places, y.inputs[0]
    assert text_of(picture, places[y].value) == "0.731058579"
    grads = [text_of(picture, places[p].grad) for p in neuron.parameters()]
    assert grads == ["−0.196611933", "−0.393223866", "0.196611933"]
    assert [number_in(picture, places[Product(z, i)].value) for i in (0, 1)] == [-2, 6]
    assert text_of(picture, places[Product(z, 1)].grad) == "0.196611933"


@pytest.mark.parametrize("seed", range(25))
def test_every_number_on_show_is_the_engines(seed):
    result = random_graph(random.Random(seed), 8)
    for level in ("auto", "scalar"):
        picture = draw(result, level, digits=17)
        assert "is not ∂" not in words(picture)
        for value, place in picture.places.items():
            if isinstance(value, Value) and place.grad and elements(picture, place.grad):
                assert number_in(picture, place.value) == pytest.approx(value.data, rel=1e-15)
                assert number_in(picture, place.grad) == pytest.approx(value.grad, rel=1e-15)


def test_values_take_their_labels_or_else_the_callers_names():
    speed, time, ws = Value(2.0), Value(3.0, label="t"), [Value(1.0), Value(4.0)]
    distance = speed * time + ws[1]
    picture = draw(distance)
    assert title_of(picture, distance) == "distance = v1 + ws[1]"
    assert title_of(picture, distance.inputs[0]) == "v1 = speed·t"
    assert title_of(draw(distance, names={speed: "s"}), distance.inputs[0]) == "v1 = s·t"


def test_parameters_are_named_as_named_parameters_names_them():
    net = MLP(2, [2, 2, 2], seed=0)
    picture = draw(net([1, 2]), "scalar")
    assert [(title_of(picture, p), p) for p in net.parameters()] == net.named_parameters()


def test_subtraction_and_division_are_one_box_with_their_operands_in_order():
    a, b = Value(1.0), Value(4.0)
    for result, formula in ((a - b, "a − b"), (b - a, "b − a"), (a / b, "a / b"), (2 / a, "2 / a")):
        picture = draw(result)
        assert len(elements(picture, "node")) == 3
        assert title_of(picture, result).endswith(f" = {formula}")


def test_an_op_of_ones_own_is_drawn_by_its_name():
    blend = define_op(
        "blend", lambda m, a, b, c: a + b * c, [lambda m, a, b, c, out: 1, None, None]
    )
    x = Value(1.0)
    y = backward(blend(x, 2, 3))
    assert title_of(draw(y), y) == "y = blend(x, 2, 3)"


def test_each_role_has_an_outline_of_its_own_so_that_grey_print_keeps_them_apart():
    picture = draw(Neuron(1, seed=0)([1.0]) * 2)
    shapes = set()
    for role in ("input", "parameter", "constant", "operation"):
        rect = next(e for e in elements(picture, "node", role)[0] if e.tag.endswith("rect"))
        shapes.add(rect.get("rx"))
        assert role in texts(picture)
    assert len(shapes) == 4
    assert len(elements(picture, "node", "result")) == 1


def test_neurons_are_labelled_groups_and_layers_line_up():
    net = MLP(2, [3, 2, 2], activation="tanh", seed=0)
    a, b = net([1, 2])
    picture = draw(a * 2 + 1 + b, "scalar")  # one output is further from the result
    assert {"neuron h1_3", "neuron h2_1", "neuron y2"} <= set(texts(picture))
    before = -math.inf
    for layer in net.layers:
        boxes = [outline_of(picture, neuron.w[0]) for neuron in layer.neurons]
        middles = [(left + right) / 2 for left, _, right, _ in boxes]
        assert max(middles) - min(middles) < 1 and middles[0] > before
        assert boxes == sorted(boxes, key=lambda box: box[1])
        before = middles[0]


def test_a_small_number_is_not_shown_as_zero_and_hovering_gives_all_digits():
    picture = draw(Value(3e-6) + Value(1 / 3))
    assert "3e−6" in texts(picture)
    assert "0.3333" in texts(picture) and repr(1 / 3) in picture.svg


def test_before_backward_gradients_are_unknown_whatever_grad_holds():
    x = Value(2.0)
    (x * 7).backward()
    picture = draw(x.tanh())
    assert {"".join(e.itertext()) for e in elements(picture, "grad")} == {"?"}
    assert "not known yet" in words(picture)


def test_gradients_that_are_not_the_results_own_are_not_called_so():
    x = Value(2.0)
    h = x * 3
    y = backward(h * 5)
    assert "∇ is the gradient, ∂y/∂(this)." in texts(draw(y))
    assert "is not ∂h/∂(this)" in words(draw(h))
    y.backward()
    assert "is not ∂y/∂(this)" in words(draw(y))


def test_a_picture_keeps_to_the_numbers_that_the_result_came_from():
    w = Value(3.0)
    y = w * w
    w.data = 10
    picture = draw(backward(y))
    assert number_in(picture, picture.places[w].value) == 3
    assert number_in(picture, picture.places[w].grad) == 6
    assert "changed since" in words(picture)


def test_a_value_that_held_two_numbers_is_refused():
    w = Value(3.0)
    first = w * 2
    w.data = 10
    with pytest.raises(ValueError, match=r"w was 3\.0 in one part of this graph and 10\.0"):
        draw(first + w)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("build", "flag"),
    [
        (lambda: Value(-1.0).relu(), "dead here"),
        (lambda: Value(5.0).tanh(), "saturated"),
        (lambda: Value(-9.0).sigmoid(), "saturated"),
        (lambda: Value(710.0).exp(), "not finite"),
        (lambda: Value(0.0).sqrt(), "not finite"),  # its gradient
        (lambda: Value(1.0).relu().tanh().sigmoid(), None),
    ],
)
def test_trouble_stands_out(build, flag):
    flags = {"".join(e.itertext()) for e in elements(draw(backward(build())), "flag")}
    assert flags == ({flag} if flag else set())


def test_a_large_graph_shows_the_part_nearest_the_result_and_says_so():
    x = Value(1.0)
    total = backward(sum([x] * 300_000))
    picture = draw(total)
    shown = len(elements(picture, "operation")) + 1
    assert number_in(picture, picture.places[total].value) == 300_000
    assert 5 < shown < 40
    assert f"{shown} of 300,000 operations: {300_000 - shown:,} are left out" in words(picture)
    with pytest.raises(ValueError, match=r'limit is 2,000: use level="auto"'):
        draw(total, "scalar")


def test_a_wide_sum_shows_a_few_terms_and_among_them_the_one_asked_for():
    ws = [Value(float(i)) for i in range(3000)]
    z = backward(dot(ws, [Value(2.0)] * 3000))
    assert draw(z).height < 1500 and "left out" in words(draw(z))
    picture = draw(z, around=ws[2500])
    assert number_in(picture, picture.places[Product(z, 2500)].value) == 5000


def test_the_neighbourhood_of_a_value_reaches_as_far_as_the_radius():
    chain = [Value(0.5)]
    for _ in range(20):
        chain.append(chain[-1].sin())
    for radius in (1, 3):
        picture = draw(chain[-1], around=chain[10], radius=radius)
        assert set(picture.places) == set(chain[10 - radius : 11 + radius])
    with pytest.raises(ValueError, match="part of the graph"):
        draw(chain[5], around=chain[10])


def test_edges_lead_from_each_operand_through_its_product():
    w, x, b = Value(2.0), Value(3.0), Value(1.0)
    z = dot([w], [x], b)
    picture = draw(z)
    routes = [[text_of(picture, edge) for edge in edges] for edges in picture.edges[z]]
    assert routes == [["w → w·x", "w·x → z"], ["x → w·x", "w·x → z"], ["b → z"]]


def test_a_lone_value_and_a_list_can_be_drawn():
    lone = Value(7.0)
    assert texts(draw(lone))[:3] == ["lone", "7", "∇ ?"]
    both = draw([lone + 1, lone * 2])
    assert len(elements(both, "node", "result")) == 2
    assert len(elements(both, "node", "input")) == 1


def test_drawing_changes_nothing_and_a_picture_does_not_change_later():
    net = small_net()
    y = backward(net([1, 0]))
    before = [(p.data, p.grad) for p in net.parameters()]
    expected, picture = draw(copy.deepcopy(y), names={}), draw(y, names={})
    assert [(p.data, p.grad) for p in net.parameters()] == before
    svg, source = expected.svg, expected.dot.source
    net.reset(1)
    net.zero_grad()
    assert (picture.svg, picture.dot.source) == (svg, source)


def test_two_processes_draw_the_same_bytes_quietly_with_no_program_to_call():
    script = """
import hashlib, random, sys
from pictures import random_graph
from micrograd_mlp.viz import draw
for seed in range(12):
    result = random_graph(random.Random(seed), 14)
    for picture in (draw(result), draw(result, "scalar")):
        print(hashlib.sha256((picture.svg + picture.dot.source).encode()).hexdigest())
assert "matplotlib" not in sys.modules
"""
    runs = [
        subprocess.run(
            [sys.executable, "-c", script],
            env={
                **os.environ,
                "PATH": "",
                "PYTHONHASHSEED": seed,
                "PYTHONPATH": os.pathsep.join(sys.path),
            },
            capture_output=True,
            text=True,
        )
        for seed in ("1", "2")
    ]
    assert [run.stderr for run in runs] == ["", ""]
    assert runs[0].stdout == runs[1].stdout and len(runs[0].stdout.split()) == 24


@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        (3.0, {}, "takes a Value"),
        ([], {}, "takes a Value"),
        ([Value(1.0), "x"], {}, "takes a Value"),
        (Value(1.0), {"level": "neurons"}, "'scalar', 'neuron', 'layer'"),
        (Value(1.0), {"level": "layer"}, "no Neuron, Layer or MLP"),
        (Value(1.0), {"blank": True}, "'grads', 'all'"),
        (Value(1.0), {"direction": "up"}, "'LR', 'TB'"),
        (Value(1.0), {"digits": 0}, "digits"),
        (Value(1.0), {"digits": 99}, "at most 17"),
        (Value(1.0), {"around": "w"}, "takes a Value"),
        (Value(1.0), {"names": ["w"]}, "from Values to names"),
        (small_net(), {"level": "scalar"}, r"draw net\(x\)"),
    ],
)
def test_bad_input_names_the_way_out(what, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw(what, **options)
