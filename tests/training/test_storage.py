import json
from pathlib import Path

import numpy as np
import pytest

from micrograd_mlp import MLP, Activation, Layer, Module, Neuron, Perceptron, load, predict, save

FIXTURE = Path(__file__).parent.parent / "fixtures" / "xor_version_1.json"


@pytest.mark.parametrize(
    "net",
    [
        Neuron(3, "sigmoid", seed=0),
        Neuron(3, "linear", bias=False, seed=0),
        Perceptron(3, 2, seed=0),
        Layer(3, 1, Activation("leaky_relu", alpha=0.3), seed=0),
        MLP(3, [5, 4], activation="elu", output="softmax", bias=False, seed=0),
    ],
    ids=repr,
)
def test_a_saved_network_comes_back_bit_for_bit(net, tmp_path):
    net.parameters()[1].label = "θ"
    loaded = load(save(net, tmp_path / "net.json"))
    X = np.random.default_rng(0).normal(size=(20, 3))
    assert type(loaded) is type(net) and loaded.summary() == net.summary()
    assert repr(loaded.named_parameters()) == repr(net.named_parameters())
    assert predict(loaded, X).tobytes() == predict(net, X).tobytes()
    assert [path.name for path in tmp_path.iterdir()] == ["net.json"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_however_an_editor_saved_it(tmp_path, encoding):
    path = tmp_path / "net.json"
    path.write_text(FIXTURE.read_text(), encoding=encoding, newline="\r\n")
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    first, last = json.loads(FIXTURE.read_text())["layers"]
    z = np.tanh(X @ np.transpose(first["weights"]) + first["biases"]) @ last["weights"][0]
    np.testing.assert_allclose(predict(load(path), X), 1 / (1 + np.exp(-z - last["biases"])))
    assert predict(load(path), X).round().tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("]\n}", "", "damaged"),
        ('"version": 1', '"version": 3', "newer"),
        ('"version": 1', '"version": "1"', "damaged"),
        ('"layers"', '"classes": ["a", "a"], "layers"', "2 different"),
        ('"layers"', '"input_names": ["a"], "layers"', "one for each input"),
        ('"layers"', '"threshold": NaN, "layers"', "threshold"),
        ('"micrograd_mlp"', '"other"', "not a network"),
        ('"MLP"', '"Neuron"', "one layer"),
        ('"MLP"', '"eval"', "kind"),
        ('"tanh"', "\"__import__('os')\"", "unknown activation"),
        ('"tanh"', '"elu"', "alpha"),
        ('"tanh"', '"elu", "alpha": NaN', "finite"),
        ('"biases"', '"bias"', "'bias' is unknown"),
        ('"biases": [', '"biases": [1, ', "biases"),
        ("[-5.081722545151415", "[NaN", "finite"),
        ("[-5.081722545151415", "[true", "true or false"),
        ("[-5.081722545151415", '["1"', "real number"),
        ("[-6.1", "[1, -6.1", "3 inputs"),
    ],
)
def test_a_damaged_file_gets_a_clear_error(tmp_path, old, new, message):
    path = tmp_path / "net.json"
    path.write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        load(path)


def test_what_the_file_cannot_hold_is_refused_and_the_old_file_stays(tmp_path):
    class Doubled(MLP):
        def __call__(self, x):
            return 2 * super().__call__(x)

    def relu(z):
        return z * z

    layer, broken = Layer(2, 2), Neuron(1)
    broken.b.data = np.inf
    path = save(layer, tmp_path / "net.json")
    before = path.read_bytes()
    for net in [Neuron(1, relu), Doubled(1, [1]), Module(), MLP.from_layers([layer] * 2), broken]:
        with pytest.raises((ValueError, TypeError), match="cannot save"):
            save(net, path)
    assert path.read_bytes() == before


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError("no space left")

    path = save(Neuron(1, seed=0), tmp_path / "net.json")
    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="no space"):
        save(Neuron(1, seed=1), path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "path", sorted(FIXTURE.with_name("version_1").iterdir()), ids=lambda p: p.stem
)
def test_every_kind_of_file_from_the_first_release_opens_whole(path):
    expected = json.loads(FIXTURE.with_name("version_1_outputs.json").read_text())[path.stem]
    net = load(path)
    assert (repr(net), net.parameters()[1].label) == (expected["repr"], "θ")
    assert predict(net, [[1, -2, 0.5]]).ravel() == pytest.approx(expected["outputs"], rel=1e-14)
    assert (net.input_names, net.classes, net.threshold) == (None, None, None)


@pytest.mark.parametrize(
    "damage",
    [
        lambda net: net.layers[0].neurons.pop(),
        lambda net: net.layers[1].neurons.pop(),
        lambda net: net.layers[0].neurons.clear(),
        lambda net: net.layers.clear(),
        lambda net: net.layers[0].neurons[1].w.pop(),
        lambda net: net.layers.append(Layer(5, 1)),
        lambda net: setattr(net, "classes", ["only"]),
        lambda net: setattr(net, "classes", [object(), object()]),
        lambda net: setattr(net, "input_names", "ab"),
        lambda net: setattr(net, "threshold", np.inf),
    ],
)
def test_save_writes_nothing_that_load_refuses(damage, tmp_path):
    net = MLP(2, [3, 2], output="softmax", seed=0)
    before = save(net, tmp_path / "net.json").read_bytes()
    damage(net)
    with pytest.raises(ValueError, match="cannot save"):
        save(net, tmp_path / "net.json")
    assert (tmp_path / "net.json").read_bytes() == before
