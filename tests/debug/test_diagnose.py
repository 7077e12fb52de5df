import numpy as np
import pytest

from micrograd_mlp import (
    MLP,
    Module,
    Neuron,
    Perceptron,
    Value,
    datasets,
    fit,
    losses,
    no_grad,
    optim,
    softmax,
)
from micrograd_mlp.debug import diagnose

X, Y = datasets.moons(40)
SEEDS = range(12)


def kinds(*arguments, **options):
    return {finding.kind for finding in diagnose(*arguments, **options)}


def network(seed, activation="relu", widths=(8, 8), **options):
    return MLP(2, [*widths, 1], activation=activation, output="sigmoid", seed=seed, **options)


def loss_of(net, X=X):
    return sum(losses.bce(net(row), target) for row, target in zip(X, Y, strict=True)) / len(X)


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", "elu"])
@pytest.mark.parametrize("data", ["moons", "circles", "xor"])
def test_a_healthy_network_has_no_findings(activation, data):
    X, y = datasets.xor() if data == "xor" else getattr(datasets, data)(40)
    for seed in SEEDS:
        net = network(seed, activation, widths=[(16,), (8, 8)][seed % 2])
        assert diagnose(net, X, y) == []
        assert fit(net, X, y, epochs=1000, restarts=3).converged
        assert diagnose(net, X, y) == []


def test_a_network_that_noise_keeps_from_being_perfect_has_no_findings():
    X, y = datasets.moons(200, noise=0.4)
    for seed in SEEDS:
        net = network(seed)
        assert fit(net, X, y).accuracy < 0.95 and diagnose(net, X, y) == []


def test_other_healthy_networks():
    for seed in SEEDS:
        assert diagnose(Perceptron(2, 1, seed=seed), X, Y) == []
        assert diagnose(Neuron(2, "sigmoid", init="zeros"), X, Y) == []
        assert diagnose(MLP(2, [16, 16, 16, 16, 1], seed=seed), X, X[:, 0] ** 2) == []
        assert diagnose(loss_of(network(seed))) == []
        net = MLP(2, [8, 3], activation="tanh", output="softmax", seed=seed)
        fit(net, *datasets.blobs(30, classes=3), epochs=100)
        assert diagnose(net, *datasets.blobs(30, classes=3)) == []


def test_the_graphs_of_a_trained_network_have_no_findings():
    for seed in SEEDS:
        net = network(seed, ["tanh", "relu"][seed % 2], widths=(16,))
        assert diagnose(net([1, 0])) == []
        fit(net, X, Y)
        total = sum(losses.bce(net(row), target) for row, target in zip(X, Y, strict=True))
        assert diagnose(net(X[0])) == diagnose(total) == diagnose(total / len(X)) == []
    assert diagnose(losses.hinge(Value(3), 1)) == []


def test_a_gradient_from_a_later_result_is_not_stale():
    net = network(0)
    loss = loss_of(net)
    (loss + sum(p * p for p in net.parameters())).backward()
    assert diagnose(loss) == []


def test_relus_killed_by_a_high_learning_rate():
    for seed in SEEDS:
        net = network(seed, widths=(16,))
        if fit(net, X, Y, lr=3, epochs=100).accuracy < 0.95:
            assert "dead-relu" in kinds(net, X, Y)


def test_an_activation_of_ones_own_is_seen_for_what_it_is():
    assert kinds(network(0, lambda z: z), X, Y) == {"linear-collapse"}


def one_dead_unit(seed):
    net = network(seed)
    net.layers[0].neurons[2].b.data = -50
    return net


def huge_weights(seed):
    net = network(seed, "tanh")
    for p in net.parameters():
        p.data *= 40
    return net


def overflowing(seed):
    net = network(seed, "elu")
    for p in net.parameters():
        p.data *= 1e200
    return net


def never_zeroed(seed):
    net = network(seed)
    optimizer = optim.SGD(net.parameters())
    for _ in range(2):
        loss_of(net).backward()
        optimizer.step()
    return net


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("kind", "make", "where"),
    [
        ("dead-relu", one_dead_unit, "h1_3"),
        ("saturated", huge_weights, "layer 1"),
        ("vanishing-gradient", lambda seed: network(seed, "sigmoid", [4] * 6), "layer 1"),
        ("vanishing-gradient", lambda seed: network(seed, "step"), "layer 2"),
        ("not-finite", overflowing, ".z"),
        ("stale-gradients", never_zeroed, "h1_"),
        ("linear-collapse", lambda seed: network(seed, "linear"), "layer 1"),
        ("symmetric-weights", lambda seed: network(seed, "tanh", init="zeros"), "h1_1, h1_2"),
    ],
)
def test_each_fault_is_found_and_nothing_is_changed(kind, make, where):
    for seed in SEEDS:
        net = make(seed)
        before = repr(net.parameters())
        for findings in (diagnose(net, X, Y), diagnose(loss_of(net))):
            finding = next(finding for finding in findings if finding.kind == kind)
            assert where in finding.where and "Try: " in str(finding)
        assert repr(net.parameters()) == before


def test_unscaled_inputs():
    (finding,) = diagnose(Perceptron(2, 1, seed=0), X * [1, 1000], Y)
    assert (finding.kind, finding.where) == ("unscaled-inputs", "x2")
    assert "unscaled-inputs" in kinds(loss_of(network(0), X * 500))


def test_a_right_loop_is_not_stale_but_a_second_backward_is():
    net = network(0)
    optimizer = optim.Adam(net.parameters(), lr=0.05)
    for _ in range(30):
        loss = loss_of(net) * len(X)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        assert "stale-gradients" not in kinds(net, X, Y) | kinds(loss)
    net.zero_grad()
    loss = loss_of(net)
    loss.backward()
    assert kinds(loss) == kinds(net, X, Y) == set()
    loss.backward()
    assert kinds(loss) == kinds(net, X, Y) == {"stale-gradients"}


def test_a_parameter_that_the_loss_does_not_reach():
    class Cut(Module):
        def __init__(self):
            self.used, self.gain = Neuron(2, "linear", seed=0), Value(1.0)

        def __call__(self, x):
            return self.used(x) * self.gain.data

    net = Cut()
    for findings in (diagnose(net, X, Y), diagnose(net([1, 2]), parameters=[gain := net.gain])):
        assert [(f.kind, f.where) for f in findings] == [
            ("disconnected", "gain")
        ] and gain.grad == 0
    assert kinds(MLP(2, [2], seed=0)([1, 2])[0]) == {"disconnected"}
    with no_grad():
        unrecorded = net([1, 2])
    assert kinds(unrecorded) == {"disconnected"}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_hand_written_graphs():
    x = Value(0.0)
    assert kinds((x * 2 + 1).tanh()) == set()
    assert kinds((x - 1).relu()) == {"dead-relu"}
    assert kinds((x + 20).tanh()) == {"saturated"}
    chain = x
    for _ in range(10):
        chain = chain.sigmoid()
    assert kinds(chain) == {"vanishing-gradient"}
    culprit = x.log()
    assert [(f.kind, f.where) for f in diagnose(culprit * 2 + 1)] == [("not-finite", "culprit")]
    assert "slope there is inf" in str(diagnose(x.sqrt() + 1))


def test_findings_show_labels_as_text():
    findings = diagnose(Value(np.nan, label="<b>\x1b") * 2)
    assert "&lt;b&gt;" in findings._repr_html_() and "\x1b" not in repr(findings)


@pytest.mark.parametrize(
    ("activation", "flat", "steep"), [("tanh", 2.5, 2.2), ("sigmoid", 4.7, 4.5)]
)
@pytest.mark.parametrize("side", [1, -1])
def test_saturated_means_under_4_percent_of_the_top_slope(activation, flat, steep, side):
    def slope(z):
        return {"tanh": 1 / np.cosh(z) ** 2, "sigmoid": 1 / np.cosh(z / 2) ** 2}[activation]

    assert slope(flat) < 0.04 < slope(steep)
    assert kinds(getattr(Value(side * flat), activation)()) == {"saturated"}
    assert kinds(getattr(Value(side * steep), activation)()) == set()


def test_probabilities_made_by_hand_go_through_softmax_again():
    scores = [Value(1), Value(3), Value(-0.5)]
    powers = [score.exp() for score in scores]
    twice = losses.cross_entropy([power / sum(powers) for power in powers], 1)
    assert round(twice.data, 3) == 0.648 and kinds(twice) == {"double-softmax"}
    assert kinds(losses.cross_entropy(scores, 1)) == set()
    assert kinds(losses.cross_entropy(softmax(scores), 1)) == set()
    assert kinds(losses.cross_entropy([Value(1), Value(0)], 1)) == set()


def test_targets_that_the_network_cannot_give():
    assert "unreachable-targets" in kinds(network(0), X, 9 * X[:, 0], loss="mse")
    assert kinds(MLP(2, [8, 1], seed=0), X, 1e8 * X[:, 0]) == {"unscaled-targets"}


def test_parameters_may_be_given_by_position():
    used, spare = Value(1.0), Value(2.0, label="spare")
    assert [f.where for f in diagnose(used * 2, [used, spare])] == ["spare"]


def test_a_unit_that_is_awake_on_one_row_of_thousands_is_not_dead():
    net = MLP(1, [1, 1], seed=0)
    net.layers[0].weights, net.layers[0].biases = [[1.0]], [-2.0]
    X = np.linspace(-1, 1, 3000)[:, None]
    assert "all 3,000 rows" in str(diagnose(net, X, X[:, 0]))
    X[1234] = 3
    assert "dead-relu" not in kinds(net, X, X[:, 0])


def test_a_module_with_a_memory_is_left_as_it_was():
    class Counting(Module):
        def __init__(self):
            self.neuron, self.calls = Neuron(2, "sigmoid", seed=0), 0

        def __call__(self, x):
            self.calls += 1
            return self.neuron(x)

    net = Counting()
    assert diagnose(net, X, Y) == [] and net.calls == 0
