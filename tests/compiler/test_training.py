"""`fit` and `predict` on the compiled backends, against plain Values."""

import _thread
import ctypes
import itertools
import os
import pickle
import subprocess
import sys
import threading
import time
import types
import warnings

import numpy as np
import pytest
from support import need

from micrograd_mlp import MLP, Layer, Module, Value, datasets, define_op, dot, fit, predict
from micrograd_mlp.training import DivergedError

softplus = define_op(
    "softplus", lambda m, x: m.log(1 + m.exp(x)), [lambda m, x, out: 1 - m.exp(-out)]
)


def assert_trains_alike(make_net, X, y, backend, reference="scalar", **settings):
    def outcome(backend):
        net = make_net()
        loss = settings.get("loss", "auto")
        chosen = {"loss": loss(net) if callable(loss) else loss, "backend": backend}
        history = fit(net, X, y, **{"epochs": 4, **settings, **chosen})
        assert history.backend == backend
        numbers = [*history.loss, *history.validation_loss, history.final_loss]
        numbers += [p.data for p in net.parameters()]
        return [*numbers, *predict(net, X, backend=backend).ravel()]

    np.testing.assert_allclose(outcome(backend), outcome(reference), rtol=1e-9, atol=1e-11)


def data(rows, columns, classes=2):
    rng = np.random.default_rng(rows)
    return rng.normal(size=(rows, columns)), rng.integers(classes, size=rows)


ENDINGS = [
    ("linear", "mse", 1),
    ("tanh", "mse", 3),
    ("sigmoid", "bce", 1),
    ("sigmoid", "bce", 3),
    ("softmax", "cross_entropy", 5),
    ("softmax", "mse", 2),
    ("softmax", "bce", 2),
    ("linear", "cross_entropy", 2),
    ("linear", "hinge", 1),
]
ACTIVATIONS = ["tanh", "sigmoid", "relu", "leaky_relu", "elu", softplus, lambda z: z * z.sigmoid()]
CASES = itertools.product(ENDINGS, ["sgd", "momentum", "adam"])


@pytest.mark.parametrize(("case", "choice"), list(enumerate(CASES)), ids=str)
def test_every_loss_and_optimizer(case, choice, backend):
    (output, loss, outputs), optimizer = choice
    rng = np.random.default_rng(case)
    inputs, *hidden = rng.integers(1, 14, size=rng.integers(1, 4)).tolist()
    activation = ACTIVATIONS[case % len(ACTIVATIONS)]
    assert_trains_alike(
        lambda: MLP(inputs, [*hidden, outputs], activation, output, bias=case % 5 > 0, seed=case),
        *data([1, 5, 23, 75][case % 4], inputs, max(outputs, 2)),
        backend,
        loss=loss,
        optimizer=optimizer,
        batch_size=[None, 1, 3, 11, None][case % 5],
        weight_decay=0.01 * (case % 2),
    )


def test_validation_patience_and_restarts(backend):
    settings = {"validation": 0.3, "patience": 2, "restarts": 2, "batch_size": 6, "epochs": 12}
    assert_trains_alike(lambda: MLP(3, [4, 1], "tanh", seed=0), *data(30, 3), backend, **settings)


class Convolution(Module):
    """Shared weights, a trained slope, an unused parameter, and a Value that is not trained."""

    def __init__(self):
        self.kernel, self.slope = [Value(0.3), Value(-0.2), Value(0.5)], Value(0.1)
        self.head, self.unused, self.fixed = Layer(8, 2, "linear", seed=0), Value(1.0), Value(0.7)

    def parameters(self):
        return [self.unused, *self.head.parameters(), self.slope, *self.kernel]

    def __call__(self, x):
        return self.head(
            [dot(self.kernel, x[i : i + 3], self.fixed).leaky_relu(self.slope) for i in range(8)]
        )


class Recurrent(Module):
    def __init__(self):
        self.cell = Layer(4, 3, "tanh", seed=0)

    def __call__(self, x):
        state = [0.0] * 3
        for number in x:
            state = self.cell([number, *state])
        return state[:2]


def penalized(net):
    return lambda y, t: (y[0] - y[1] - t) ** 2 + 0.01 * sum(p * p for p in net.parameters())


@pytest.mark.parametrize("make_net", [Convolution, Recurrent])
@pytest.mark.parametrize("loss", ["cross_entropy", penalized])
def test_a_users_module_and_loss(make_net, loss, backend):
    assert_trains_alike(make_net, *data(13, 10), backend, loss=loss, weight_decay=0.1, batch_size=9)


@pytest.mark.parametrize("batch_size", [600, None])
def test_a_batch_of_many_blocks(batch_size, backend, monkeypatch):
    monkeypatch.setattr("micrograd_mlp.compiler.backends.numpy_machine._NUMBERS_AT_ONCE", 1)
    assert_trains_alike(
        lambda: MLP(9, [4, 1], seed=0), *data(700, 9), backend, batch_size=batch_size, epochs=2
    )


@pytest.mark.parametrize("batch_size", [2, 3, 11, 20, 65])
def test_narrow_layers_and_rows_that_fill_a_vector_poorly(batch_size):
    need("llvmlite")
    activation = ["tanh", "relu"][batch_size % 2]
    assert_trains_alike(
        lambda: MLP(1, [43, 5, 2, 19, 1], activation, seed=0),
        *data(batch_size * 2 + 1, 1),
        "native",
        reference="numpy",
        batch_size=batch_size,
        lr=0.01,
    )


@pytest.mark.parametrize("unit", [(2, 16), (2, 32), (4, 16), (8, 32)])
def test_every_width_of_vector(unit, monkeypatch):
    need("llvmlite")
    monkeypatch.setattr("micrograd_mlp.compiler.backends.native.machine.vector_unit", lambda: unit)
    for batch_size in (1, 17, 91):
        assert_trains_alike(
            lambda: MLP(37, [19, 3], "tanh", "softmax", seed=0),
            *data(101, 37, 3),
            "native",
            reference="numpy",
            batch_size=batch_size,
            lr=0.01,
        )


@pytest.mark.parametrize(
    ("rows", "batch_size"), [(150, 90), (605, 300), (2100, 2060), (20, 7), (21, 9), (257, None)]
)
def test_the_number_of_threads_changes_no_bit(rows, batch_size, monkeypatch):
    need("llvmlite")
    X, y = data(rows, 210, 3)

    def losses(backend, threads=1):
        monkeypatch.setattr(
            "micrograd_mlp.compiler.backends.native.machine.thread_count", lambda: threads
        )
        net = MLP(210, [353, 50, 3], "tanh", "softmax", seed=0)
        history = fit(net, X, y, epochs=3, lr=0.001, batch_size=batch_size, backend=backend)
        return history.loss + predict(net, X, backend=backend)[:, 0].tolist()

    assert (alone := losses("native", 1)) == losses("native", 3)
    assert alone == pytest.approx(losses("numpy"), rel=1e-9)


def test_a_step_network_agrees_exactly_at_its_thresholds(backend):
    rng = np.random.default_rng(0)
    sizes = [(40, 8), (6, 40)]
    layers = [
        Layer.from_weights(rng.integers(-3, 4, s) * 0.1, [-0.3] * s[0], "step") for s in sizes
    ]
    net, X = MLP.from_layers(layers), list(itertools.product([0, 1], repeat=8))
    assert predict(net, X, backend=backend).tolist() == [[y.data for y in net(x)] for x in X]


@pytest.mark.parametrize("batch_size", [None, 7])
def test_divergence_is_reported_as_on_plain_values(batch_size, backend):
    def complaint(backend):
        net = MLP(3, [1], seed=0)
        before = [p.data for p in net.parameters()]
        with pytest.raises(DivergedError) as caught:
            fit(net, *data(20, 3), optimizer="sgd", lr=50, batch_size=batch_size, backend=backend)
        assert [p.data for p in net.parameters()] == before
        return str(caught.value)

    assert complaint(backend) == complaint("scalar")


def test_a_loss_refuses_as_on_plain_values(backend):
    net = MLP(1, [1], output=lambda z: z + 0.5)
    net.parameters()[0].data = 1.0
    with pytest.raises(ValueError, match="bce needs a probability"):
        fit(net, [0, 9, 0], [0, 1, 0], loss="bce", backend=backend)


def test_a_structure_is_compiled_once(monkeypatch):
    need("llvmlite")
    fit(MLP(3, [5, 1], seed=0), *data(40, 3), epochs=2, backend="native")
    monkeypatch.setattr("micrograd_mlp.compiler.backends.native.machine.Library", None)
    net = MLP(3, [5, 1], seed=1)
    history = fit(net, *data(77, 3), epochs=3, lr=0.007, batch_size=10, backend="native")
    assert history.backend == "native"
    assert pickle.loads(pickle.dumps(net))([1, 2, 3]).data == net([1, 2, 3]).data


def test_auto_chooses_by_the_job_alone():
    need("llvmlite")

    def chosen(epochs):
        return fit(MLP(2, [2, 1], "tanh", seed=0), *datasets.xor(), epochs=epochs).backend

    assert [chosen(500), chosen(100_000), chosen(500)] == ["numpy", "native", "numpy"]


def test_without_llvmlite():
    script = """
import sys
sys.modules["llvmlite"] = None
from micrograd_mlp import MLP, datasets, fit
print(fit(MLP(2, [2, 1], seed=0), *datasets.xor(), epochs=10**6, patience=1, lr=0).backend)
fit(MLP(2, [2, 1]), *datasets.xor(), backend="native")
"""
    run = run_script(script)
    assert run.stdout == "numpy\n"
    assert "pip install llvmlite" in run.stderr.splitlines()[-1]


def run_script(script):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )


def test_an_llvmlite_that_is_too_old_is_named_as_the_reason():
    need("llvmlite")
    run = run_script("""
import llvmlite, llvmlite.binding
llvmlite.__version__, llvmlite.binding.llvm_version_info = "0.43.0", (14, 0, 6)
from micrograd_mlp import MLP, predict
predict(MLP(1, [1]), [1], backend="native")
""")
    assert "0.43.0 is too old" in run.stderr.splitlines()[-1]
    assert "--upgrade llvmlite" in run.stderr.splitlines()[-1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_fork_while_another_thread_compiles():
    need("llvmlite")
    run = run_script("""
import os, signal, threading, time
from micrograd_mlp import MLP, predict

def compile_for(width):
    predict(MLP(3, [width, width, 1]), [[1, 2, 3]], backend="native")

predict(MLP(1, [1]), [1])
thread = threading.Thread(target=lambda: [compile_for(width) for width in range(20, 26)])
thread.start()
for _ in range(3):
    time.sleep(0.03)
    if not os.fork():
        signal.alarm(20)
        compile_for(7)
        os._exit(0)
print([os.wait()[1] for _ in range(3)])
""")
    assert run.stdout == "[0, 0, 0]\n"


def test_waiting_threads_yield_on_every_system(monkeypatch):
    need("llvmlite")
    from micrograd_mlp.compiler.backends.native import jit

    kernel32 = types.SimpleNamespace(SwitchToThread=ctypes.c_void_p(1234))
    monkeypatch.setattr(jit, "sys", types.SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ctypes, "CDLL", {"kernel32": kernel32}.get)
    assert jit._address_of_yield() == 1234


def test_the_numpy_backend_needs_no_threads_fork_or_llvmlite():
    run = run_script("""
import _thread, os, sys, threading
sys.modules["llvmlite"] = None
vars(os).pop("fork", None), vars(os).pop("register_at_fork", None)
threading.Thread.start = _thread.start_new_thread = None
from micrograd_mlp import MLP, batched, datasets, fit, predict
net, (X, y) = MLP(2, [8, 1], seed=0), datasets.moons(50)
print(fit(net, X, y, validation=0.2).backend, (batched(net)(X) == predict(net, X)).all())
""")
    assert run.stdout == "numpy True\n", run.stderr


def test_ctrl_c_keeps_the_epochs_that_were_done(backend):
    X, y = data(300, 20)
    nets = [MLP(20, [30, 1], "tanh", seed=0) for _ in range(2)]
    settings = {"optimizer": "sgd", "lr": 1e-4, "backend": backend}
    fit(MLP(20, [30, 1], "tanh"), X, y, epochs=1, **settings)
    threading.Thread(target=lambda: (time.sleep(0.7), _thread.interrupt_main())).start()
    with pytest.warns(UserWarning, match="interrupted"):
        history = fit(nets[0], X, y, epochs=10**7, **settings)
    uninterrupted = fit(nets[1], X, y, epochs=history.epochs + 2, **settings)
    assert history.loss == uninterrupted.loss[:-2]
    assert uninterrupted.loss[-1] * (1 - 1e-12) <= history.final_loss < history.loss[-1]


def test_native_code_is_never_handed_an_array_that_does_not_fit():
    need("llvmlite")
    from micrograd_mlp import batched
    from micrograd_mlp.compiler.backends.choice import new_machine

    table = np.ones((5, 2))
    machine = new_machine("native", batched(sum).program(table, gradient=True), 5)
    for tables, order, size in [
        ([np.ones((5, 1))], None, 5),
        ([table], np.array([0, 1, 2, 3, 5]), 5),
        ([table], np.array([0, 1]), 5),
        ([table], None, 0),
    ]:
        with pytest.raises(ValueError, match="shape, type or layout"):
            machine.descend(tables, size, np.ones(1), order)


def test_a_restart_that_changes_more_than_the_parameters(backend):
    class RandomFeatures(Module):
        def __init__(self):
            self.head, self.scale = Layer(1, 1, "sigmoid", seed=0), 0.0

        def __call__(self, x):
            return self.head([self.scale * x[0]])

        def reset(self, seed):
            self.head.reset(seed)
            self.scale = 1.0

    assert_trains_alike(RandomFeatures, [-2, -1, 1, 3], [0, 0, 1, 1], backend, restarts=1, lr=1)


def test_fits_that_overlap_in_two_threads_silence_no_warning_afterwards():
    """The first to begin is the first to end, which `warnings.catch_warnings` cannot undo."""
    begun, may_end = [[threading.Event(), threading.Event()] for _ in range(2)]

    def train(number):
        def loss(output, target):
            begun[number].set()
            may_end[number].wait(10)
            return (output - target) ** 2

        fit(MLP(1, [1], seed=0), [1, 2], [3, 4], loss=loss, epochs=9, backend="numpy")

    threads = [threading.Thread(target=train, args=[number]) for number in range(2)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for thread, event in zip(threads, begun, strict=True):
            thread.start()
            event.wait(10)
        for thread, event in zip(threads, may_end, strict=True):
            event.set()
            thread.join()
        Value(-1.0).log()
    assert [str(warning.message) for warning in caught] == ["log(-1.0) gives nan"]
