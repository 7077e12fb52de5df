# %% [markdown]
# # 19. What does gradient descent see?
#
# A linear neuron has only `w` and `b`, so its loss is a landscape over a plane. Descent cannot see
# that landscape. It knows only the slope under its feet, and steps straight downhill.
#
# **Predict:** the landscape is a long, narrow valley. Does the steepest way down point at the
# lowest place? What happens when a step is wider than the valley?

# %%
import matplotlib.pyplot as plt
import numpy as np

from micrograd_mlp import Value, optim

x = np.array([0, 1, 2, 3])
targets = 2 * x - 1


def loss(w, b, x):
    """For Values, and for whole grids of numbers too."""
    return sum((w * xi + b - target) ** 2 for xi, target in zip(x, targets, strict=True)) / len(x)


def descend(lr, momentum=0, x=x, steps=20):
    w, b = Value(-1.5), Value(2.0)
    optimizer, path = optim.SGD([w, b], lr=lr, momentum=momentum), [(w.data, b.data)]
    for _ in range(steps):
        optimizer.zero_grad()
        loss(w, b, x).backward()
        optimizer.step()
        path.append((w.data, b.data))
    return np.array(path)


paths = {lr: descend(lr) for lr in (0.02, 0.12, 0.22)}
for lr, path in paths.items():
    print(f"lr = {lr}: after 20 steps the loss is {loss(*path[-1], x):.2g}")

# %% [markdown]
# Each ring joins places of equal loss. Every step leaves its ring at a right angle.

# %%
w, b = np.meshgrid(np.linspace(-2, 5, 200), np.linspace(-3, 4, 200))
figure, axes = plt.subplots(1, 3, figsize=(13, 4.9), layout="constrained")
for ax, (lr, path) in zip(axes, paths.items(), strict=True):
    rings = ax.contour(w, b, loss(w, b, x), [0.25, 1, 3, 8, 20, 40], colors="0.6")
    ax.clabel(rings, fmt="%g")
    ax.plot(*path.T, "o-", markersize=4, label="descent")
    ax.plot(*path[0], "s", color="black", label="start")
    ax.plot(2, -1, "*", color="C1", markersize=16, label="lowest loss")
    ax.set(xlabel="w", ylabel="b", title=f"lr = {lr}", aspect="equal")
axes[0].legend(loc="upper right")
figure.savefig("19_loss_surface.png")

# %% [markdown]
# The path drops into the valley first, and only then turns along it. A long step overshoots the
# valley's floor, and zigzags. So the steep direction limits how long a step can be, and the gentle
# one decides how many steps it takes.

# %% [markdown]
# **Try:**
#
# 1. Give the slow run some momentum: `descend(0.02, momentum=0.8)`. Each step then keeps that share
#    of the one before.
# 2. Measure the inputs in other units, with `x=10 * x`. Does `lr = 0.02` still work?
#
# **Playground:** `micrograd-mlp playground --preset loss-surface`

# %% [markdown]
# ## Answers
#
# 1. After 20 steps its loss is less than a fifth of the plain run's. Steps that agree add up.
# 2. No. The valley is now far steeper along `w`, and the run flies off. A rate that is safe, such
#    as 0.002, hardly moves `b`. That is why inputs are scaled to a size of about 1.


# %%
def check_answers():
    assert loss(*descend(0.02, momentum=0.8)[-1], x) < loss(*paths[0.02][-1], x) / 5
    assert loss(*descend(0.02, x=10 * x)[-1], 10 * x) > 1e6
    assert np.ptp(descend(0.002, x=10 * x)[:, 1]) < 0.2
