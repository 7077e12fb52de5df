"""Reading a picture back from its SVG, and graphs to draw."""

import math
import re
import xml.etree.ElementTree as ET

from micrograd_mlp import MLP, Neuron, Value, datasets, dot, losses, maximum

SVG = "{http://www.w3.org/2000/svg}"


def elements(picture, *classes):
    everything = ET.fromstring(picture.svg).iter()
    return [e for e in everything if set(classes) <= set(e.get("class", "").split())]


def texts(picture):
    return ["".join(text.itertext()) for text in ET.fromstring(picture.svg).iter(f"{SVG}text")]


def words(picture):
    return " ".join(texts(picture))


def text_of(picture, handle):
    (element,) = elements(picture, handle)
    return "".join(element.itertext())


def number_in(picture, handle):
    return float(text_of(picture, handle).replace("−", "-"))


def title_of(picture, value):
    """The first line of the hover text, which is the name and the formula."""
    (box,) = elements(picture, picture.places[value].box)
    return box.find(f"{SVG}title").text.splitlines()[0]


def outline(group):
    """Left, top, right and bottom."""
    rect = group.find(f"{SVG}rect")
    x, y, width, height = (float(rect.get(side)) for side in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def outline_of(picture, value):
    return outline(*elements(picture, picture.places[value].box))


def points_of(path):
    return [(float(x), float(y)) for x, y in re.findall(r"(-?[\d.]+),(-?[\d.]+)", path.get("d"))]


def backward(value):
    value.backward()
    return value


def small_net(activation="tanh", output="sigmoid", seed=0):
    return MLP(2, [2, 1], activation=activation, output=output, seed=seed)


def network(*shape, activation="tanh", output="linear"):
    """Of this shape, with biases that are not 0."""
    net = MLP(shape[0], list(shape[1:]), activation=activation, output=output, seed=0)
    for count, layer in enumerate(net.layers):
        layer.biases = [math.sin(count + 3 * n + 1) / 3 for n in range(len(layer.neurons))]
    return net


def xor_loss(net, loss=losses.bce):
    return backward(sum(loss(net(x), t) for x, t in zip(*datasets.xor(), strict=True)) / 4)


def random_graph(rng, size):
    """Operations on shared Values, with weighted sums, neurons and networks among them."""
    values = [Value(rng.uniform(-2, 2)) for _ in range(rng.randint(1, 4))]
    neuron = Neuron(2, rng.choice(["relu", "elu", "linear"]), bias=rng.random() < 0.7, seed=1)
    net = MLP(2, [2, 2], activation="tanh", output=rng.choice(["softmax", "sigmoid"]), seed=2)
    steps = [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: (a * b).sin(),
        lambda a, b: a / (2 + b * b),
        lambda a, b: maximum(a, 0.5),
        lambda a, b: a.tanh() * Value(0.5),
        lambda a, b: dot([a, Value(0.3)], [b, 0.25], rng.choice([0, 1.5, a])),
        lambda a, b: neuron([a, b]),
        lambda a, b: rng.choice(net([a, b])),
    ]
    for _ in range(size):
        values.append(rng.choice(steps)(rng.choice(values[-2:]), rng.choice(values)))
    return backward(values[-1])
