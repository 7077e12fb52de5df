# %% [markdown]
# # 2. Where does a neuron change its mind?
#
# Where its weighted sum is 0. With two inputs that is a line: `w1·x1 + w2·x2 + b = 0`.
#
# **Predict:** with the weights 1 and 1 and the bias -1.5, a step neuron is AND: of the four
# corners, only (1, 1) reaches `z ≥ 0`. Which gate does it become with the bias -0.5?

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
# It becomes OR. The points in all four plots are marked with AND's labels, so only the first neuron
# has each of them on its own side.

# %% [markdown]
# **Try:**
#
# 1. Double both weights and the bias of AND. Does the line move?
# 2. Find weights for NAND, which is 0 only at (1, 1).
# 3. Can a neuron with no bias be AND?
#
# **Playground:** `micrograd-mlp playground --preset boundary`

# %% [markdown]
# ## Answers
#
# 1. No. `z` doubles everywhere, so it is 0 in the same places.
# 2. Turn every sign of AND: -1, -1 and the bias 1.5. It is the same line, with its sides swapped.
# 3. No. At (0, 0) its `z` is 0 whatever the weights, so it gives 1 there, and AND gives 0.


# %%
def check_answers():
    def truth_table(w, b):
        return predict(Neuron.from_weights(w, b, activation="step"), X).tolist()

    assert truth_table([2, 2], -3) == answers["AND"]
    assert truth_table([-1, -1], 1.5) == [1, 1, 1, 0]
    assert all(truth_table([w1, w2], None)[0] == 1 for w1 in (-2, 1) for w2 in (-1, 3))
