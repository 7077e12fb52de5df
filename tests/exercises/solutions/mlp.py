import random

from micrograd_mlp import Value

LAB = "mlp"


class Neuron:
    def __init__(self, nin, is_linear):
        self.w = [Value(random.uniform(-1, 1)) for _ in range(nin)]
        self.b = Value(0.0)
        self.is_linear = is_linear

    def __call__(self, x):
        z = sum(wi * xi for wi, xi in zip(self.w, x, strict=True)) + self.b
        return z if self.is_linear else z.tanh()

    def parameters(self):
        return [*self.w, self.b]


class Layer:
    def __init__(self, nin, nout, is_linear):
        self.neurons = [Neuron(nin, is_linear) for _ in range(nout)]

    def __call__(self, x):
        return [neuron(x) for neuron in self.neurons]


class MLP:
    def __init__(self, nin, widths):
        sizes, last = [nin, *widths], len(widths) - 1
        self.layers = [Layer(sizes[i], sizes[i + 1], i == last) for i in range(len(widths))]

    def __call__(self, x):
        for layer in self.layers:
            x = layer(x)
        return x

    def parameters(self):
        return [p for layer in self.layers for n in layer.neurons for p in n.parameters()]


def loss(net, rows, targets):
    return sum((net(x)[0] - t) ** 2 for x, t in zip(rows, targets, strict=True)) / len(rows)


def train(net, rows, targets, lr, epochs):
    curve = []
    for _ in range(epochs):
        error = loss(net, rows, targets)
        for p in net.parameters():
            p.grad = 0.0
        error.backward()
        for p in net.parameters():
            p.data -= lr * p.grad
        curve.append(error.data)
    return curve


XOR_ROWS, XOR_TARGETS = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def learn_xor():
    net = MLP(2, [4, 1])
    train(net, XOR_ROWS, XOR_TARGETS, lr=0.2, epochs=300)
    return net
