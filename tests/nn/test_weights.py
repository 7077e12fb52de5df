"""Weights are found, assigned, named and copied without ever being lost."""

import copy
import pickle
import random
from collections import deque
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

from micrograd_mlp import MLP, Layer, Module, Neuron, Perceptron, Value, define_op
from micrograd_mlp.nn import blueprint
from micrograd_mlp.nn.activations import saturated
from micrograd_mlp.nn.vectors import ParameterVector
from micrograd_mlp.viz import draw

copiers = pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])


def numbers(values):
    return [value.data for value in values]


def test_an_assigned_number_goes_into_the_parameter():
    neuron = Neuron(2, "linear", seed=0)
    before = neuron.parameters()
    neuron([1, 1])
    neuron.b, neuron.w[0] = 0.5, 2
    neuron.w[1:] = [np.float32(3)]
    assert neuron.parameters() == before and neuron([1, 1]).data == 5.5
    neuron.w = (4, 5)
    assert neuron.parameters() == before and neuron([1, 1]).data == 9.5


def test_an_assigned_value_takes_the_parameters_place():
    neuron, mine = Neuron.from_weights([1, 2], activation="linear"), Value(10.0)
    neuron([1, 1])
    neuron.w[0], neuron.b = mine, 0.5
    assert neuron([1, 1]).data == 12.5 and numbers(neuron.parameters()) == [10, 2, 0.5]
    mine.data = 20
    neuron.w.reverse()
    neuron.w.append(1)
    assert neuron([0, 1, 1]).data == 21.5
    neuron.b = None
    assert neuron([0, 1, 1]).data == 21 and len(neuron.parameters()) == 3


@pytest.mark.parametrize(
    "mistake",
    [
        lambda layer: layer.weights.__setitem__(0, 1),
        lambda layer: layer.biases.__setitem__(0, 3),
        lambda layer: setattr(layer, "weights", [[1, 2, 3], [4, 5, 6]]),
        lambda layer: setattr(layer, "weights", [[1, 2], [3, np.nan]]),
        lambda layer: setattr(layer, "biases", [1]),
        lambda layer: setattr(layer.neurons[0], "w", [1, "2"]),
        lambda layer: setattr(layer.neurons[0], "b", "2"),
        lambda layer: layer.neurons[0].w.append(None),
    ],
)
def test_a_refused_assignment_changes_nothing(mistake):
    layer = Layer(2, 2, seed=0)
    before = repr(layer.parameters())
    with pytest.raises((ValueError, TypeError)):
        mistake(layer)
    assert repr(layer.parameters()) == before


def test_a_whole_matrix_can_be_assigned():
    layer = Layer(2, 2, "linear", bias=False, seed=0)
    layer.weights, layer.biases = np.array([[1, 2], [3, 4]]), [5, 6]
    assert numbers(layer([1, 1])) == [8, 13] and len(layer.parameters()) == 6


def test_neurons_with_unequal_weights_are_named():
    layer = Layer(2, 2, seed=0)
    layer.neurons[1].w.pop()
    with pytest.raises(ValueError, match="y2 has 1 weight"):
        layer([1, 2])


class Helper:
    def __init__(self):
        self.layer, self.frozen = Layer(1, 1, seed=0), Value(1.0)

    def parameters(self):
        return self.layer.parameters()


@dataclass(slots=True)
class Slotted:
    gain: Value


class Slope(Module):
    def __init__(self):
        self.alpha = Value(0.1)

    def __call__(self, z):
        return z.leaky_relu(self.alpha)


def test_every_leaf_that_a_module_holds_is_found():
    class Model(Module):
        shared = Value(1.0)

        def __init__(self):
            self.helper, self.slotted = Helper(), Slotted(Value(2.0))
            self.bag, self.queue = {Value(3.0)}, deque([{"deep": (Value(4.0),)}])
            self.child = Slope()
            self.child.owner = self
            self.last_output = self.shared * 2

    model = Model()
    assert numbers(model.parameters())[2:] == [2, 3, 4, 0.1, 1]
    assert [name for name, _ in model.named_parameters()] == [
        "helper.layer.y.w1",
        "helper.layer.y.b",
        "slotted.gain",
        "bag[0]",
        "queue[0].deep[0]",
        "child.alpha",
        "shared",
    ]
    assert model.held_values()[model.last_output] == "last_output"


@pytest.mark.parametrize("make", [Neuron, partial(Layer, 2), lambda n, f: MLP(n, [2, 1], f)])
@pytest.mark.parametrize("wrap", [lambda f: f, lambda f: f.__call__])
def test_an_activations_own_parameters_are_the_networks(make, wrap):
    slope = Slope()
    net = make(2, wrap(slope))
    assert net.parameters().count(slope.alpha) == 1
    assert slope.alpha in dict(net.named_parameters()).values()


def test_sharing_a_layer_changes_no_name():
    net = MLP(2, [2, 1], seed=0)
    y = net([1, 2])
    before = draw(y).svg, [p.label for p in net.parameters()]
    front = MLP.from_layers(net.layers[:1])
    assert "y1.w1" in draw(front([1, 2])[0]).svg
    net.activation = "tanh"
    assert (draw(y).svg, [p.label for p in net.parameters()]) == before


def test_a_layer_that_was_used_alone_is_hidden_in_a_network_and_not_in_its_old_graph():
    layer = Layer(2, 2, seed=0)
    old = layer([1, 2])[0]
    net = MLP.from_layers([layer, Layer(2, 1, seed=0)])
    assert "h1.w1" in draw(net([1, 2])).svg and net.named_parameters()[0][0] == "h1.w1"
    assert "y1.w1" in draw(old).svg and layer.neurons[0].w[0].label == "y1.w1"


EDITS = {
    "a replaced weight": lambda net: net.layers[0].neurons[0].w.__setitem__(0, Value(1.0)),
    "a shared bias": lambda net: setattr(net.layers[0].neurons[0], "b", net.layers[1].neurons[0].b),
    "shared weights": lambda net: setattr(
        net.layers[0].neurons[0], "w", net.layers[1].neurons[0].w
    ),
    "an activation": lambda net: setattr(net, "activation", "tanh"),
    "reordered neurons": lambda net: net.layers[0].neurons.reverse(),
    "a swapped layer": lambda net: net.layers.__setitem__(0, Layer(2, 2, seed=1)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_blueprint_changes_with_the_structure_and_not_with_the_numbers(edit):
    net = MLP(2, [2, 1], seed=0)
    before = blueprint(net)
    net.reset(1)
    net.layers[0].weights = [[1, 2], [3, 4]]
    assert blueprint(net) == before
    EDITS[edit](net)
    assert blueprint(net) not in (before, None)


def test_only_code_that_is_known_to_be_pure_has_a_blueprint():
    class Mine(MLP):
        pass

    double = define_op("twice", lambda m, x: 2 * x, [lambda m, x, out: 2])
    assert blueprint(MLP(1, [1, 1], double)) and blueprint(Perceptron(1, 1))
    assert not (blueprint(MLP(1, [1, 1], lambda z: z)) or blueprint(Mine(1, [1])))


@copiers
@pytest.mark.parametrize("edit", EDITS)
def test_a_copy_is_the_same_network_and_shares_nothing(clone, edit):
    net = MLP(2, [2, 1], "sigmoid", seed=0)
    EDITS[edit](net)
    net([1, 2]).backward()
    twin, its_parameters = clone((net, net.parameters()))
    assert twin.parameters() == its_parameters and repr(its_parameters) == repr(net.parameters())
    before = net([1, 2]).data
    assert twin([1, 2]).data == before
    for parameter in its_parameters:
        parameter.data += 1
    assert twin([1, 2]).data != before == net([1, 2]).data


@copiers
def test_a_graph_is_copied_after_its_network_has_gone(clone):
    y = Neuron.from_weights([2, 3], 1, "linear")([4, 5])
    twin = clone(y)
    twin.backward()
    assert [(v.label, v.data, v.grad) for v in twin.parameters] == [
        ("w1", 2, 4),
        ("w2", 3, 5),
        ("b", 1, 1),
    ]


def test_a_vector_moves_the_numbers_of_any_values():
    net = MLP(2, [2, 1], "linear", seed=0)
    values = [Value(1.0), *net.parameters()[::-1], Value(2.0)]
    for order in (values, values[::-1]):
        vector = ParameterVector(order)
        before, stamp = net([1, 2]).data, vector.stamp()
        assert vector.read().tolist() == numbers(order) and vector.stamp() == stamp
        vector.write(np.arange(11.0))
        assert numbers(order) == list(range(11)) and vector.stamp() != stamp
        assert net([1, 2]).data != before


def test_weights_are_as_drawn_until_one_changes():
    net = MLP(2, [2, 1], seed=0)
    assert net.is_as_drawn() and copy.deepcopy(net).is_as_drawn()
    net.layers[1].neurons[0].b.data = 0.1
    assert not net.is_as_drawn()
    net.reset()
    assert net.is_as_drawn() and not Layer.from_weights(Layer(2, 2, seed=0).weights).is_as_drawn()


def test_sign_is_one_from_zero_on():
    unit = Neuron.from_weights([0.2, 0.7], -0.9, "sign")
    assert [unit(x).data for x in ([1, 1], [1, 0], [2, 2])] == [1, -1, 1]
    assert unit.logits([1, 1]).data == 0


@pytest.mark.parametrize(
    ("kind", "f"), [("tanh", np.tanh), ("sigmoid", lambda z: 1 / (1 + np.exp(-z)))]
)
def test_saturated_means_under_four_percent_of_the_steepest_slope(kind, f):
    z = np.arange(-8, 8, 0.1)
    share = (f(z + 1e-6) - f(z - 1e-6)) / (f(1e-6) - f(-1e-6))
    assert (saturated(kind, z) == (share < 0.0396)).all() and not saturated("relu", 100.0)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Layer(1, 5_000_000), "neurons, and the limit"),
        (lambda: MLP([2, 8, 1]), r"MLP\(2, \[8, 1\]\)"),
        (lambda: MLP(2, [1]).fit([[0, 0]], [0]), r"fit\(net, X, y\)"),
        (lambda: MLP(2, [1]).predict([[0, 0]]), r"predict\(net, X\)"),
    ],
)
def test_a_first_slip_says_what_to_write(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()


def test_a_row_of_a_tensor_says_what_to_write(torch):
    with pytest.raises(TypeError, match=r"\.tolist\(\)"):
        Neuron(2)(torch.ones(3, 2)[0])


def test_a_neuron_written_from_scratch_may_stand_in_a_layer():
    class Plain(Neuron):
        def __init__(self):
            self.w, self.b = [Value(2.0)], Value(1.0)

        def __call__(self, x):
            return self.w[0] * x[0] + self.b

    layer = Layer(1, 1)
    layer.neurons[0] = Plain()
    assert layer([3]).data == 7
    assert [name for name, _ in layer.named_parameters()] == ["neurons[0].w[0]", "neurons[0].b"]


@pytest.mark.parametrize("name", ["w", "W", "weight", "weights", "b", "bias", "biases"])
def test_a_likely_name_for_weights_is_the_right_one_or_is_refused(name):
    right = {Neuron: ("w", "b"), Layer: ("weights", "biases"), MLP: ()}
    for net in [Neuron(2), Layer(2, 1), MLP(2, [1])]:
        if name not in right[type(net)]:
            with pytest.raises(TypeError, match=f"has no {name}.*neuron.b"):
                setattr(net, name, 3)
            assert not hasattr(net, name)

    net = type("Mine", (MLP,), {})(2, [1])
    setattr(net, name, own := Value(1.0))
    assert getattr(net, name) is own and own in set(net.parameters())


def test_one_sample_with_names_is_matched_by_them():
    for net in [Neuron.from_weights([1, 10], 0, "linear"), MLP(2, [3, 1], "tanh", seed=0)]:
        net.input_names = ["a", "b"]
        assert net({"b": 2, "c": 7, "a": 1}).data == net([1, 2]).data != net([2, 1]).data
        with pytest.raises(ValueError, match="the sample has no column 'b'"):
            net({"a": 1, "c": 2})


@pytest.mark.parametrize("seed", range(20))
def test_a_vector_moves_the_numbers_of_any_choice_of_values(seed):
    rng, net = random.Random(seed), MLP(3, [4, 3, 1], seed=seed)
    values = [*net.parameters(), Value(0.5)][:: rng.choice([1, -1, 2, -3])]
    values = rng.sample(values, rng.randint(1, len(values))) if seed % 2 else values
    others = {p: p.data for p in net.parameters() if p not in set(values)}
    vector = ParameterVector(values)
    assert vector.read().tolist() == [value.data for value in values]
    vector.write(np.arange(2 * len(values))[::2])
    assert [value.data for value in values] == list(range(0, 2 * len(values), 2))
    assert all(p.data == number for p, number in others.items())


@pytest.mark.parametrize("has_biases", [(True, True, True), (False, True, False), (False,) * 3])
def test_collapse_gives_the_same_function(has_biases):
    rng = np.random.default_rng(0)
    net = MLP.from_layers(
        Layer.from_weights(rng.normal(size=shape), rng.normal(size=shape[0]) if b else None, False)
        for shape, b in zip([(3, 2), (4, 3), (2, 4)], has_biases, strict=True)
    )
    single = net.collapse()
    assert single.has_bias == any(has_biases)
    for x in rng.normal(size=(5, 2)):
        assert [y.data for y in single(x)] == pytest.approx([y.data for y in net(x)])


@pytest.mark.parametrize(
    "make", [partial(Neuron, 3), partial(Layer, 3, 2), partial(MLP, 3, [2, 1])]
)
def test_reset_gives_the_numbers_of_a_new_network_with_that_seed(make):
    net = make(seed=1)
    for parameter in net.parameters():
        parameter.data = 7
    net.reset(2)
    assert [p.data for p in net.parameters()] == [p.data for p in make(seed=2).parameters()]
    assert net.is_as_drawn()


def test_parameters_with_one_label_get_numbers_and_a_set_has_an_order():
    net = Module()
    net.values = {Value(number, label="w") for number in range(4)}
    named = [(name, p.data) for name, p in net.named_parameters()]
    assert named == [("w", 0), ("w#2", 1), ("w#3", 2), ("w#4", 3)]


def test_a_layer_with_a_call_of_its_own_is_called_and_is_not_taken_for_ours():
    class Doubled(Layer):
        def __call__(self, x):
            return 2 * super().__call__(x)

    net = MLP.from_layers([Doubled.from_weights([[3]], [1], "linear")])
    assert net([1]).data == 8 and not net.is_standard() and blueprint(net) is None


def test_weights_can_be_swapped_by_one_assignment():
    neuron = Neuron.from_weights([1, 2], 0)
    neuron.w = [5, neuron.w[0]]
    assert [w.data for w in neuron.w] == [5, 1]
