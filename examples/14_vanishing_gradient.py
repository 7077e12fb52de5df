# %% [markdown]
# # 14. Why are deep sigmoid networks hard to train?
#
# On its way back, the gradient is multiplied by a slope at every layer, and a sigmoid's slope is
# at most 0.25. After eight layers almost nothing is left.

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, datasets, fit
from micrograd_mlp.debug import diagnose
from micrograd_mlp.viz import plot_gradients

X, y = datasets.moons()
nets = {
    activation: MLP(2, [8] * 8 + [1], activation=activation, output="sigmoid", seed=0)
    for activation in ("sigmoid", "relu")
}
findings = diagnose(nets["sigmoid"], X, y)
print(findings)

figure, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
for net in nets.values():
    plot_gradients(net, X, y, ax)
figure.savefig("14_vanishing_gradient.png")

# %% [markdown]
# So the first layers hardly move, and the rest have nothing useful to work with.

# %%
accuracy = {name: fit(net, X, y, optimizer="sgd").accuracy for name, net in nets.items()}
print("accuracy after the same training:", accuracy)

# %% [markdown]
# **Try:** tanh, whose slope reaches 1. Then `optimizer="adam"`, which rescales small gradients.
