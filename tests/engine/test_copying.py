import copy
import gc
import io
import pickle
import subprocess
import sys
import weakref

import pytest

from micrograd_mlp import MLP, Value, define_op, losses

copiers = pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])


def chain(length):
    x = Value(1.0, label="x")
    return x, sum([x] * length)


@copiers
def test_a_deep_graph_is_copied_with_its_leaf(clone):
    x, y = chain(300_000)
    y2, x2 = clone((y, x))
    y2.backward()
    assert (x2.grad, x2.label, x.grad) == (300_000, "x", 0)


@copiers
@pytest.mark.parametrize("direction", [1, -1])
def test_inner_nodes_keep_their_place(clone, direction):
    nodes = [Value(1.0)]
    for _ in range(20_000):
        nodes.append(1 + nodes[-1])
    copies = clone(nodes[::direction])[::direction]
    copies[-1].backward()
    assert all(node.grad == 1 for node in copies)


def test_two_picklers_at_once():
    _, y = chain(5000)
    first = pickle.Pickler(io.BytesIO())
    first.dump(y)
    assert pickle.loads(pickle.dumps(y * 2)).data == 10_000


@copiers
def test_a_network_is_copied_with_its_graph(clone):
    net = MLP(2, [3, 2], activation="elu", output="softmax", seed=0)
    net.parameters()[0].velocity = 0.5
    outputs = net([1, 2])
    net2, outputs2 = clone((net, outputs))
    for out in (outputs, outputs2):
        losses.cross_entropy(out, 1).backward()
    assert repr(net2.named_parameters()) == repr(net.named_parameters())
    assert net2.parameters()[0].velocity == 0.5 and net2.parameters()[0].grad != 0


def test_a_graph_loads_in_another_process(tmp_path):
    x = Value(3.0)
    (tmp_path / "graph").write_bytes(pickle.dumps((x, (x * x).relu() * x)))
    code = (
        "import pickle; x, y = pickle.load(open('graph', 'rb')); (y * x).backward(); print(x.grad)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"108.0"


@copiers
def test_an_op_of_ones_own_is_copied(clone):
    double = define_op("double", lambda m, x: 2 * x, [lambda m, x, out: 2])
    x = Value(1.0)
    x2, y2, double2 = clone((x, double(x), double))
    double2(y2).backward()
    assert x2.grad == 4


def test_an_op_defined_anew_is_not_mistaken_for_the_old_one():
    y = define_op("again", lambda m, x: x, [lambda m, x, out: 1])(Value(1.0))
    define_op("again", lambda m, x: -x, [lambda m, x, out: -1])
    with pytest.raises(ValueError, match="defined anew"):
        pickle.dumps(y)


def test_graphs_and_networks_are_freed_without_the_collector():
    gc.disable()
    try:
        net = MLP(2, [3, 2], output="softmax", seed=0)
        outputs = net([1, 2])
        x, y = chain(300_000)
        watched = [weakref.ref(v) for v in (x, net.parameters()[0], outputs[0])]
        del net, outputs, x, y
        assert [ref() for ref in watched] == [None] * 3
    finally:
        gc.enable()
