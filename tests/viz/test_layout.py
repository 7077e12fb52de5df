"""Whatever the graph, boxes keep apart, and each edge joins its two boxes and crosses no other."""

import random
from itertools import combinations

import pytest
from pictures import SVG, elements, outline, points_of, random_graph

from micrograd_mlp import Value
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
