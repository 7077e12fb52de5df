# %% [markdown]
# # 13. Why would a ReLU stop learning?
#
# If its weighted sum is negative on every row, it gives 0 and its slope is 0. No gradient reaches
# its weights, so nothing brings it back. One step that is too long can do that. Here we do it on
# purpose, with a bias of -6.

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, datasets, fit
from micrograd_mlp.debug import diagnose
from micrograd_mlp.viz import plot_boundary

X, y = datasets.moons()


def knocked_out(activation):
    net = MLP(2, [16, 1], activation=activation, output="sigmoid", seed=0)
    for neuron in net.layers[0].neurons:
        neuron.b.data = -6
    return net


findings = diagnose(knocked_out("relu"), X, y)
print(findings)

# %% [markdown]
# Leaky ReLU keeps a slope of 0.01 there. That is enough to climb back.

# %%
accuracy = {}
figure, axes = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
for ax, activation in zip(axes, ["relu", "leaky_relu"], strict=True):
    net = knocked_out(activation)
    accuracy[activation] = fit(net, X, y, epochs=1000).accuracy
    print(f"{activation}: {accuracy[activation]:.0%} right")
    plot_boundary(net, X, y, ax, lines=False).set_title(activation)
figure.savefig("13_dead_relu.png")

# %% [markdown]
# **Try:** ELU, whose slope is never 0 but fades. Does it recover from a bias of -6? From -40?
