# %% [markdown]
# # 2. Where does a neuron change its mind?
#
# Where its weighted sum is 0. With two inputs that is a line: `w1·x1 + w2·x2 + b = 0`.

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import Neuron, datasets, predict
from micrograd_mlp.viz import plot_boundary

X, y = datasets.and_gate()
neurons = {
    "AND": Neuron.from_weights([1, 1], -1.5, activation="step"),
    "the bias slides the line": Neuron.from_weights([1, 1], -0.5, activation="step"),
    "the weights turn it": Neuron.from_weights([3, 0.5], -1.5, activation="step"),
    "no bias: through the origin": Neuron.from_weights([1, -0.6], None, activation="step"),
}
answers = {title: predict(neuron, X).tolist() for title, neuron in neurons.items()}
for title, neuron in neurons.items():
    print(f"{title}: {neuron.line()} gives {answers[title]}")

# %%
figure, axes = plt.subplots(2, 2, figsize=(10, 8), layout="constrained")
for ax, (title, neuron) in zip(axes.flat, neurons.items(), strict=True):
    plot_boundary(neuron, X, y, ax).set_title(title)
figure.savefig("02_boundary.png")

# %% [markdown]
# **Try:** double both weights and the bias. Does the line move? Then find weights for NAND.
