# %% [markdown]
# # 21. Can a network learn too much?
#
# Yes. Real data has noise, and a large network can learn the noise too. Here it trains on 60 noisy
# rows, while 1,000 more are held out: it is scored on those, but never learns from them.
# `fit` calls them the validation rows.
#
# **Predict:** the training loss will fall to almost 0. Sketch the held-out loss beside it.

# %%
import matplotlib.pyplot as plt
import numpy as np

from micrograd_mlp import MLP, datasets, fit
from micrograd_mlp.viz import plot_boundary, plot_history

X, y = datasets.moons(60, noise=0.4)
held_out = datasets.moons(1000, noise=0.4, seed=100)


def train(X, y, **options):
    net = MLP(2, [16, 16, 1], output="sigmoid", seed=0)
    return fit(net, X, y, validation=held_out, lr=0.02, **options)


long, stopped = train(X, y), train(X, y, patience=50)
runs = {"trained to the end": long, "stopped early": stopped}
for name, run in runs.items():
    print(f"{name}: {run.accuracy:.0%} of its own rows, {run.validation_accuracy:.0%} held out")

# %% [markdown]
# The held-out loss falls while the network learns the shape, and rises once it starts to bend round
# single points. That is *overfitting*. With `patience`, `fit` stops when the held-out loss has not
# improved for so many epochs, and goes back to the best weights.

# %%
figure, (curve, *planes) = plt.subplots(1, 3, figsize=(15, 4.6), layout="constrained")
plot_history(long, curve)
for ax, (name, run) in zip(planes, runs.items(), strict=True):
    plot_boundary(run.net, X, y, ax, lines=False).set_title(name)
figure.savefig("21_overfitting.png")

# %% [markdown]
# The held-out rows chose when to stop, so their score flatters that choice a little. For a score to
# publish, keep a third set of rows that has decided nothing.

# %% [markdown]
# **Try:**
#
# 1. Train to the end with `weight_decay=0.01`, which makes large weights cost something.
# 2. Train to the end on 1,000 rows, with no other help.
# 3. Could any network get all of the held-out rows right?
#
# **Playground:** `micrograd-mlp playground --preset overfitting`

# %% [markdown]
# ## Answers
#
# 1. It gets fewer of its own rows right, and more of the held-out ones. Sharp bends need large
#    weights.
# 2. The two scores come within a few points of each other. More data is the surest cure.
# 3. No. The noise puts some points deep in the other moon, so even the best rule gets only about
#    86%.


# %%
def check_answers():
    decayed = train(X, y, weight_decay=0.01)
    assert decayed.accuracy < long.accuracy
    assert decayed.validation_accuracy > long.validation_accuracy
    more = train(*datasets.moons(1000, noise=0.4))
    assert more.accuracy - more.validation_accuracy < 0.07
    clean, labels = datasets.moons(400, noise=0)  # the best rule knows the moons and the noise
    likelihood = np.exp(-((held_out[0][:, None] - clean) ** 2).sum(axis=2) / (2 * 0.4**2))
    best = likelihood @ labels > likelihood @ (1 - labels)
    assert abs((best == held_out[1]).mean() - 0.86) < 0.01
