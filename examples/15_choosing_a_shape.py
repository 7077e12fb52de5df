# %% [markdown]
# # 15. How large should a network be?
#
# Start with one or two hidden layers, 32 to 256 wide, with ReLU inside and a sigmoid or softmax at
# the end. Then try, evaluate on rows that it has not trained on, and adjust.

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, datasets, fit
from micrograd_mlp.viz import plot_boundary

X, y = datasets.spirals(300, noise=0.06)
train, held_out = (X[:200], y[:200]), (X[200:], y[200:])

scores = {}
figure, axes = plt.subplots(1, 3, figsize=(14, 4.6), layout="constrained")
for ax, hidden in zip(axes, [(2,), (8,), (32, 32)], strict=True):
    net = MLP(2, [*hidden, 1], output="sigmoid", seed=0)
    history = fit(net, *train, validation=held_out, lr=0.02)
    scores[hidden] = history.validation_accuracy
    print(f"{net}: {history.accuracy:.0%} on the training rows, {scores[hidden]:.0%} held out")
    plot_boundary(net, *held_out, ax, lines=False).set_title(f"hidden layers {list(hidden)}")
figure.savefig("15_choosing_a_shape.png")

# %% [markdown]
# Only the held-out score tells you anything: a large network can learn its training rows by heart.
#
# **Try:** train on 30 rows only, and compare the two scores. Then add `patience=30`.
# `search.py` compares many shapes at once.
