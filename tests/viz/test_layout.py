"""Whatever the graph, boxes keep apart, and each edge joins its two boxes and crosses no other."""

import random
from itertools import combinations

import pytest
from pictures import SVG, elements, outline, points_of, random_graph

from micrograd_mlp import MLP, Neuron, Value
from micrograd_mlp.viz import draw


def is_inside(point, box, margin):
    return all(box[i] + margin < point[i] < box[i + 2] - margin for i in (0, 1))


def along(path):
    """Points all along a path of lines and cubic curves."""
    points = points_of(path)
    at = points.pop(0)
    for command in (c for c in path.get("d") if c in "LC"):
        step = [points.pop(0) for _ in range(3 if command == "C" else 1)]
        controls = [at, *step] if command == "C" else [at, at, *step, *step]
        for t in (i / 16 for i in range(17)):
            weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
            yield [sum(w * p[i] for w, p in zip(weights, controls, strict=True)) for i in (0, 1)]
        at = step[-1]


def check(picture):
    boxes = [outline(node) for node in elements(picture, "node")]
    paper = outline(*elements(picture, "paper"))
    assert all(is_inside(box[:2], paper, 0) and is_inside(box[2:], paper, 0) for box in boxes)
    for a, b in combinations(boxes, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
    for edge in elements(picture, "edge"):
        points = list(along(edge.find(f"{SVG}path")))
        assert all(is_inside(point, paper, 0) for point in points)
        assert not any(is_inside(point, box, 1) for box in boxes for point in points)


@pytest.mark.parametrize("direction", ["LR", "TB"])
@pytest.mark.parametrize("seed", range(20))
def test_random_graphs_are_laid_out_cleanly_at_every_level(seed, direction):
    result = random_graph(random.Random(seed), 7)
    check(picture := draw(result, "scalar", direction=direction))
    if "neuron" in picture.svg:
        check(draw(result, "neuron", direction=direction))
        check(draw(result, "layer", direction=direction))
    check(draw(result, around=result.inputs[0], direction=direction))


@pytest.mark.parametrize("seed", range(10))
def test_each_operands_edges_start_at_its_box_and_end_at_the_nodes(seed):
    picture = draw(random_graph(random.Random(seed), 6), "scalar")
    parts = {e.get("class").split()[-1]: e for e in elements(picture) if e.get("class")}
    for node, routes in picture.edges.items():
        for operand, edges in zip(node.inputs, routes, strict=True):
            if edges:
                start = points_of(parts[edges[0]].find(f"{SVG}path"))[0]
                end = points_of(parts[edges[-1]].find(f"{SVG}path"))[-1]
                assert is_inside(start, outline(parts[picture.places[operand].box]), -1)
                assert is_inside(end, outline(parts[picture.places[node].box]), -10)


def test_a_long_chain_turns_downwards_to_fit_a_page_unless_told_otherwise():
    y = Value(0.5)
    for _ in range(14):
        y = y.sin()
    assert draw(y).svg == draw(y, direction="TB").svg
    assert draw(y).width < 1000 < draw(y, direction="LR").width
    assert len({outline(node)[1] for node in elements(draw(y, direction="LR"), "node")}) == 1


def middle(picture, value):
    (node,) = elements(picture, picture.places[value].box)
    return (outline(node)[1] + outline(node)[3]) / 2


def test_a_tree_keeps_its_operands_in_order_with_each_product_between_its_two():
    a, b, c, d, e = (Value(float(i)) for i in range(5))
    left, right = a * b, c * d
    both = left - right
    picture = draw(e - both)
    heights = [middle(picture, value) for value in (a, left, b, c, right, d)]
    assert heights == sorted(heights) and middle(picture, e) < middle(picture, both)
    assert heights[1] == pytest.approx((heights[0] + heights[2]) / 2, abs=0.5)


def test_layers_keep_their_order_and_share_one_axis():
    picture = draw(MLP(3, [5, 4, 1], seed=0), "neuron", direction="LR")
    columns = {}
    for left, top, right, bottom in map(outline, elements(picture, "node")):
        columns.setdefault(round((left + right) / 2), []).append((top + bottom) / 2)
    assert [len(column) for column in columns.values()] == [3, 5, 4, 1]
    assert all(column == sorted(column) for column in columns.values())
    axes = [(column[0] + column[-1]) / 2 for column in columns.values()]
    assert max(axes) - min(axes) < 1


def test_a_neuron_taller_than_graphvizs_widest_cell_is_laid_out_quietly(capfd):
    y = Neuron(110, seed=0)([1.0] * 110)
    picture = draw(y.sin().sin(), "scalar")
    assert picture.height > 2**16 / 4
    check(picture)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("shape", [[1], [5000], [3, 3000, 1], [1] * 2100])
def test_a_network_of_any_size_shows_itself(shape):
    assert MLP(2, shape, seed=0)._repr_svg_().startswith("<svg")
