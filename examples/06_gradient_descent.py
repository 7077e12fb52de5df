# %% [markdown]
# # 6. How does a neuron learn?
#
# Measure the loss, find its gradient, and move each weight a little the other way. Then again.
# Here a linear neuron looks for the line `y = 2x - 1`.

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import Neuron, losses

rows = [(x, 2 * x - 1) for x in (-1, 0, 1, 2)]


def train(lr):
    neuron, curve = Neuron(1, activation="linear", init="zeros"), []
    for _ in range(40):
        loss = sum(losses.mse(neuron([x]), target) for x, target in rows) / len(rows)
        neuron.zero_grad()
        loss.backward()
        for p in neuron.parameters():
            p.data -= lr * p.grad
        curve.append(loss.data)
    print(f"lr = {lr}: w = {neuron.w[0].data:.3f}, b = {neuron.b.data:.3f}")
    return curve


curves = {lr: train(lr) for lr in (0.01, 0.2, 0.6)}

# %% [markdown]
# The learning rate `lr` is the length of the step. Too short is slow, and too long overshoots
# further each time. `fit` runs this same loop for you.

# %%
figure, ax = plt.subplots(layout="constrained")
for lr, curve in curves.items():
    ax.semilogy(curve, label=f"lr = {lr}", linewidth=2)
ax.set(xlabel="step", ylabel="loss")
ax.legend()
figure.savefig("06_gradient_descent.png")

# %% [markdown]
# **Try:** find the largest `lr` that still works. Then remove `zero_grad()`, and watch.
