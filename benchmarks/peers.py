"""One training job, written for each library in the quickest way that its users know.

Each contender takes a `Job` and gives `train(steps)`, which starts from the job's weights, takes
full-batch steps in float64, and returns the loss before the last of them.
"""

import os
import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

os.environ.pop("OPENBLAS_CORETYPE", None)  # these two would hold NumPy back
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np

Train = Callable[[int], float]
BETA1, BETA2, EPS = 0.9, 0.999, 1e-8


class Job:
    """`method` is "sgd", on mean squared error, or "adam", on cross-entropy."""

    def __init__(self, shape: str, rows: int, activation: str, method: str) -> None:
        self.name = f"{shape} {activation} {method}, {rows} rows"
        self.sizes = [int(size) for size in shape.split("-")]
        self.activation, self.is_adam = activation, method == "adam"
        self.method, self.lr = method, 0.001 if self.is_adam else 0.01
        rng, outputs = np.random.default_rng(0), self.sizes[-1]
        self.X = rng.normal(size=(rows, self.sizes[0]))
        self.labels = np.arange(rows) % max(outputs, 2)
        self.Y = np.eye(max(outputs, 2))[self.labels][:, -outputs:].copy()
        self.weights: list[Any] = []
        for inputs, width in pairwise(self.sizes):
            self.weights += [rng.normal(size=(inputs, width)) / inputs**0.5, np.full(width, 0.1)]
        self.is_binary = outputs == 1

    def adam(self, xp: Any, p: Any, g: Any, m: Any, v: Any, step: Any) -> tuple[Any, Any, Any]:
        m, v = BETA1 * m + (1 - BETA1) * g, BETA2 * v + (1 - BETA2) * g * g
        rate, boost = self.lr / (1 - BETA1**step), (1 - BETA2**step) ** -0.5
        return p - rate * m / (xp.sqrt(v) * boost + EPS), m, v


def network(job: Job) -> Any:
    """Our network, at the job's weights."""
    from micrograd_mlp import MLP

    output = ("sigmoid" if job.is_binary else "softmax") if job.is_adam else "linear"
    net = MLP(job.sizes[0], job.sizes[1:], job.activation, output, init="zeros")
    for layer, W, b in zip(net.layers, job.weights[::2], job.weights[1::2], strict=True):
        layer.weights, layer.biases = W.T, b
    return net


def ours(job: Job, backend: str = "auto") -> Train:
    from micrograd_mlp import fit
    from micrograd_mlp.nn.vectors import ParameterVector

    warnings.filterwarnings("ignore", "fit has been called")  # each call is meant to start afresh
    net = network(job)
    vector = ParameterVector(net.parameters())
    start = vector.read()
    settings = {"optimizer": job.method, "lr": job.lr, "backend": backend, "progress": False}

    def train(steps: int) -> float:
        vector.write(start)
        return fit(net, job.X, job.Y, epochs=steps, **settings).loss[-1]

    return train


def numpy_by_hand(job: Job) -> Train:
    def train(steps: int) -> float:
        weights = [w.copy() for w in job.weights]
        means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
        for step in range(1, steps + 1):
            hs = [job.X]
            for i in range(0, len(weights) - 2, 2):
                z = hs[-1] @ weights[i] + weights[i + 1]
                hs.append(np.tanh(z) if job.activation == "tanh" else np.maximum(z, 0))
            z = hs[-1] @ weights[-2] + weights[-1]
            if not job.is_adam:
                g = (z - job.Y) * (2 / z.size)
            elif job.is_binary:
                g = (1 / (1 + np.exp(-z)) - job.Y) / len(z)
            else:
                e = np.exp(z - z.max(axis=1, keepdims=True))
                g = (e / e.sum(axis=1, keepdims=True) - job.Y) / len(z)
            for i in range(len(weights) - 2, -1, -2):
                h = hs[i // 2]
                gradients = h.T @ g, g.sum(axis=0)
                if i:
                    g = g @ weights[i].T * (1 - h * h if job.activation == "tanh" else h > 0)
                for j, gradient in enumerate(gradients, i):
                    if job.is_adam:
                        state = weights[j], gradient, means[j], squares[j]
                        weights[j], means[j], squares[j] = job.adam(np, *state, step)
                    else:
                        weights[j] -= job.lr * gradient
        return float(_loss(np, job, z))

    return train


def _loss(xp: Any, job: Job, z: Any) -> Any:
    if not job.is_adam:
        return ((z - job.Y) ** 2).mean()
    if job.is_binary:
        return (xp.logaddexp(0, z) - z * job.Y).mean()
    z = z - z.max(axis=1, keepdims=True)
    return (xp.log(xp.exp(z).sum(axis=1)) - (z * job.Y).sum(axis=1)).mean()


def jax_under_jit(job: Job) -> Train:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def loss(weights: Any, h: Any) -> Any:
        for i in range(0, len(weights) - 2, 2):
            h = (jnp.tanh if job.activation == "tanh" else jax.nn.relu)(
                h @ weights[i] + weights[i + 1]
            )
        return _loss(jnp, job, h @ weights[-2] + weights[-1])

    def step(X: Any, number: Any, state: Any) -> Any:
        weights, means, squares, _ = state
        value, gradients = jax.value_and_grad(loss)(weights, X)
        if not job.is_adam:
            return [w - job.lr * g for w, g in zip(weights, gradients, strict=True)], [], [], value
        new = map(
            partial(job.adam, jnp, step=number), weights, gradients, means, squares, strict=False
        )
        return *map(list, zip(*new, strict=True)), value

    @jax.jit
    def loop(weights: Any, X: Any, steps: Any) -> Any:
        zeros = [jnp.zeros_like(w) for w in weights if job.is_adam]
        return jax.lax.fori_loop(1, steps + 1, partial(step, X), (weights, zeros, zeros, 0.0))

    return lambda steps: float(loop(job.weights, job.X, steps)[-1])


def pytorch(job: Job) -> Train:
    import torch
    from torch.nn import functional

    X, target = torch.tensor(job.X), torch.tensor(job.Y)
    criterion: Any = functional.mse_loss
    if job.is_adam and job.is_binary:
        criterion = functional.binary_cross_entropy_with_logits
    elif job.is_adam:
        criterion, target = functional.cross_entropy, torch.tensor(job.labels)

    def train(steps: int) -> float:
        weights = [torch.tensor(w, requires_grad=True) for w in job.weights]
        optimizer = (torch.optim.Adam if job.is_adam else torch.optim.SGD)(
            weights, job.lr, fused=True
        )
        for _ in range(steps):
            h = X
            for i in range(0, len(weights) - 2, 2):
                h = getattr(torch, job.activation)(torch.addmm(weights[i + 1], h, weights[i]))
            loss = criterion(torch.addmm(weights[-1], h, weights[-2]), target)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        return float(loss.item())

    return train


def scikit_learn(job: Job) -> Train:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind: Any = MLPClassifier if job.is_adam else MLPRegressor
    factor = 1 if job.is_adam else 2  # its squared error is halved
    y = job.labels if job.is_adam else job.Y.ravel() if job.is_binary else job.Y

    class FromOurWeights(kind):
        def _init_coef(self, fan_in: int, fan_out: int, dtype: Any) -> Any:
            layer = 2 * len(self.coefs_)
            return job.weights[layer].copy(), job.weights[layer + 1].copy()

    def train(steps: int) -> float:
        model = FromOurWeights(
            hidden_layer_sizes=job.sizes[1:-1], activation=job.activation, solver=job.method
        )
        outputs = 1 if job.is_adam else job.sizes[-1]  # and its gradient is summed over these
        model.set_params(learning_rate_init=job.lr * factor / outputs, alpha=0, momentum=0)
        model.set_params(batch_size=len(y), shuffle=False, max_iter=steps, n_iter_no_change=steps)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return float(model.fit(job.X, y).loss_curve_[-1] * factor)

    return train


def casadi(job: Job, steps_per_call: int = 1000) -> Train:
    """Scalar expressions, on CasADi's virtual machine. For small networks only."""
    import casadi as ca

    flat = np.concatenate([w.ravel(order="F") for w in job.weights])
    p, m, v = (ca.SX.sym(name, len(flat)) for name in "pmv")
    step, previous = ca.SX.sym("step"), ca.SX.sym("loss")
    pieces = ca.vertsplit(p, np.cumsum([0, *(w.size for w in job.weights)]).tolist())
    z = ca.SX(job.X)
    for i in range(0, len(pieces), 2):
        h = z if not i else ca.tanh(z) if job.activation == "tanh" else ca.fmax(z, 0)
        z = h @ ca.reshape(pieces[i], job.weights[i].shape) + ca.repmat(pieces[i + 1].T, len(job.X))
    if job.is_adam:
        totals = ca.sum2(ca.exp(z)) + job.is_binary
        loss = ca.sum1(ca.log(totals) - ca.sum2(z * job.Y)) / len(job.X)
        old = ca.vertcat(p, m, v, step, previous)
        new = ca.vertcat(*job.adam(ca, p, ca.gradient(loss, p), m, v, step + 1), step + 1, loss)
    else:
        loss = ca.sumsqr(z - job.Y) / job.Y.size
        old, new = ca.vertcat(p, previous), ca.vertcat(p - job.lr * ca.gradient(loss, p), loss)
    one = ca.Function("step", [old], [new], {"cse": True})
    many = one.fold(steps_per_call)

    def train(steps: int) -> float:
        state = np.r_[flat, np.zeros(old.numel() - len(flat))]
        for function in [many] * (steps // steps_per_call) + [one] * (steps % steps_per_call):
            state = function(state)
        return float(state[-1])

    return train
