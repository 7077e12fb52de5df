import numpy as np
import pytest

from micrograd_mlp import MLP, Activation, Layer, Neuron, Perceptron


@pytest.fixture
def adapter(torch):
    import micrograd_mlp.torch

    return micrograd_mlp.torch


def assert_same(torch, net, model):
    x = np.random.default_rng(0).normal(size=net.nin)
    ours, theirs = np.atleast_1d(net(x)), model.double()(torch.tensor(x[None]))[0]
    np.testing.assert_allclose([y.data for y in ours], theirs.detach(), rtol=0, atol=1e-12)
    (ours**2).sum().backward()
    (theirs**2).sum().backward()
    linears = [m for m in model.modules() if isinstance(m, torch.nn.Linear)]
    grads = [torch.column_stack([p.grad for p in m.parameters()]).flatten() for m in linears]
    np.testing.assert_allclose([p.grad for p in net.parameters()], torch.cat(grads), atol=1e-12)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(
    "activation",
    ["linear", "sigmoid", "tanh", "relu", "softmax", "elu", Activation("leaky_relu", 0.3)],
    ids=str,
)
def test_there_and_back(torch, adapter, activation, bias):
    net = MLP(3, [5, 4, 2], activation, output=activation, bias=bias, seed=1)
    generator = torch.get_rng_state()
    model = adapter.to_torch(net)
    assert torch.equal(generator, torch.get_rng_state())
    back = adapter.from_torch(model)
    assert back.summary() == net.summary() and repr(back.parameters()) == repr(net.parameters())
    assert_same(torch, net, model)


def test_a_neuron_converts(torch, adapter):
    neuron = Neuron(3, "tanh", seed=0)
    assert_same(torch, neuron, adapter.to_torch(neuron))


def test_a_model_made_in_pytorch(torch, adapter):
    nn = torch.nn
    torch.manual_seed(0)
    inner = nn.Sequential(nn.Linear(4, 4, bias=False), nn.Identity(), nn.ELU(alpha=0.5))
    model = nn.Sequential(nn.Linear(2, 4), nn.LeakyReLU(0.2), inner, nn.Linear(4, 3), nn.Softmax(1))
    assert_same(torch, adapter.from_torch(model), model)


def test_what_cannot_be_represented_is_refused_by_name(torch, adapter):
    nn = torch.nn

    class Shifted(nn.ReLU):
        pass

    tied, hooked = nn.Linear(2, 2), nn.Linear(2, 2)
    hooked.register_forward_hook(lambda module, inputs, output: 2 * output)
    for modules, name in [
        ([nn.Dropout()], "Dropout"),
        ([nn.GELU()], "GELU"),
        ([Shifted()], "Shifted"),
        ([nn.ReLU(), nn.Tanh()], "Tanh"),
        ([nn.Softmax(dim=0)], "Softmax"),
        ([tied, tied], "share"),
        ([hooked], "hook"),
    ]:
        with pytest.raises(ValueError, match=name):
            adapter.from_torch(nn.Sequential(nn.Linear(2, 2), *modules))
    for net, name in [(Perceptron(2, 1), "step"), (Layer(2, 1, abs), "abs")]:
        with pytest.raises(ValueError, match=name):
            adapter.to_torch(net)


def test_a_class_with_its_own_forward_is_told_the_way_out(torch, adapter):
    nn = torch.nn

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.hidden, self.last = nn.ModuleList([nn.Linear(2, 3)]), nn.Linear(3, 1)

        def forward(self, x):
            return self.last(self.hidden[0](x).relu())

    model = Net()
    with pytest.raises(ValueError, match="cannot convert Net") as refusal:
        adapter.from_torch(model)
    advice = str(refusal.value).partition("as in ")[2]
    net = eval(advice, {"from_torch": adapter.from_torch, "nn": nn, "model": model})
    assert_same(torch, net, model)
