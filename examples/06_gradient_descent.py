# %% [markdown]
# # 6. How does a neuron learn?
#
# Measure the loss, find its gradient, and move each weight a little the other way. Then again.
# Here a linear neuron looks for the line `y = 2x - 1`.
#
# **Predict:** the learning rate `lr` sets the length of each step. Of 0.01, 0.2 and 0.6, which gets
# nearest to the line in 40 steps?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import Neuron, losses

rows = [(x, 2 * x - 1) for x in (-1, 0, 1, 2)]


def train(lr, clears_gradients=True):
    neuron, curve = Neuron(1, activation="linear", init="zeros"), []
    for _ in range(40):
        loss = sum(losses.mse(neuron([x]), target) for x, target in rows) / len(rows)
        if clears_gradients:
            neuron.zero_grad()
        loss.backward()
        for p in neuron.parameters():
            p.data -= lr * p.grad
        curve.append(loss.data)
    print(f"lr = {lr}: w = {neuron.w[0].data:.3f}, b = {neuron.b.data:.3f}")
    return curve


curves = {lr: train(lr) for lr in (0.01, 0.2, 0.6)}

# %% [markdown]
# Too short a step is slow, and one that is too long overshoots further each time. `fit` runs this
# same loop for you.

# %%
figure, ax = plt.subplots(layout="constrained")
for lr, curve in curves.items():
    ax.semilogy(curve, label=f"lr = {lr}", linewidth=2)
ax.set(xlabel="step", ylabel="loss")
ax.legend()
figure.savefig("06_gradient_descent.png")

# %% [markdown]
# **Try:**
#
# 1. Find the largest `lr` that still works.
# 2. Leave out `zero_grad()`, with `train(0.2, clears_gradients=False)`. Plot that curve.
#
# **Playground:** `micrograd-mlp playground --preset gradient-descent`

# %% [markdown]
# ## Answers
#
# 1. Just above 0.55. The limit is 2 divided by the loss's sharpest curvature, which here is 3.618.
#    Lesson 19 shows it as a picture.
# 2. Each step then uses the sum of all the gradients so far. The weights swing to and fro past the
#    answer, like a ball with no friction, and the loss never settles.


# %%
def check_answers():
    below, above = train(0.55), train(0.56)
    assert below[-1] < below[-2] and above[-1] > above[-2]
    assert max(train(0.2, clears_gradients=False)[-10:]) > 1
