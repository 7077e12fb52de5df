# %% [markdown]
# # 15. How large should a network be?
#
# Start with one or two hidden layers, 32 to 256 wide, with ReLU inside and a sigmoid or softmax at
# the end. Then try, evaluate on rows that it has not trained on, and adjust.
#
# **Predict:** the data is two spirals, wound into each other. Which is the smallest that can follow
# them: 2 hidden units, 8, or two layers of 32?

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
# Two units cannot follow them, and eight nearly can. Go by the held-out score, whose rows are the
# ones in the picture: a large network can learn its training rows by heart.

# %% [markdown]
# **Try:**
#
# 1. Train the largest on 30 rows only, and compare its two scores.
# 2. Is larger always better? Try `[64, 64, 1]`.
#
# **Playground:** `micrograd-mlp playground --preset choosing-a-shape`

# %% [markdown]
# ## Answers
#
# 1. It gets all 30 right, but only 4 in 5 of the held-out rows. Thirty points do not show where the
#    spirals run, and no shape or setting can make up for that. Lesson 21 is about this.
# 2. It scores within a few points of `[32, 32, 1]`, with 4 times the parameters. Take the smallest
#    that does the job. `search.py` compares many shapes at once.


# %%
def check_answers():
    def trained(width, rows):
        net = MLP(2, [width, width, 1], output="sigmoid", seed=0)
        return fit(net, X[:rows], y[:rows], validation=held_out, lr=0.02)

    few, large = trained(32, rows=30), trained(64, rows=200)
    assert few.accuracy == 1 and 0.75 < few.validation_accuracy < 0.85
    assert abs(large.validation_accuracy - scores[32, 32]) <= 0.04
    assert round(len(large.net.parameters()) / len(few.net.parameters())) == 4
