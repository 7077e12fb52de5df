# %% [markdown]
# # 3. What can a single-layer perceptron learn?
#
# It has one unit for each output, and no unit is connected to another: `y = f(W x + b)`.
# We write `W[output][input]`, so each unit's weights are one row.
#
# **Predict:** four inputs and three outputs: how many weights and biases is that?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import Perceptron, datasets, fit
from micrograd_mlp.viz import draw, plot_boundary, plot_history

picture = draw(Perceptron(4, 3, seed=0))
print("Wrote", picture.save("03_perceptron.svg"))
picture

# %% [markdown]
# That is 12 weights and 3 biases.
#
# It learns from its mistakes: after each wrong row, `w ← w + lr·(target - output)·x`.
# If a line separates the classes, the mistakes come to an end. If none does, they never do.
# Minsky and Papert made that limit famous in their book of 1969.
#
# **Predict:** draw the four corners of AND, and of XOR. Which can one line separate?

# %%
figure, axes = plt.subplots(2, 2, figsize=(10, 8), layout="constrained")
histories = {}
for (left, right), gate in zip(axes, [datasets.and_gate, datasets.xor], strict=True):
    X, y = gate()
    perceptron = Perceptron(2, 1, seed=0)
    history = histories[gate.__name__] = fit(perceptron, X, y, lr=0.1, epochs=40)
    print(f"{gate.__name__}: {history.message}")
    plot_boundary(perceptron, X, y, left).set_title(gate.__name__)
    plot_history(history, right)
figure.savefig("03_perceptron.png")

# %% [markdown]
# On XOR the message says that 2 of 4 rows are wrong, and yet the curve shows 4 mistakes in an
# epoch. Both are true. The curve counts during the epoch, while the line moves: each correction
# mends one row and breaks the next, so every row is wrong when its turn comes. The message counts
# afterwards, for the one line that is left.

# %% [markdown]
# **Try:**
#
# 1. Train on `datasets.blobs(noise=0.3)`, and then with `noise=1.5`. What does the message say, and
#    what does it not claim?
# 2. Start AND from `init="zeros"`, once with `lr=1` and once with `lr=0.1`. Which takes fewer
#    epochs?
#
# **Playground:** `micrograd-mlp playground --preset perceptron`

# %% [markdown]
# ## Answers
#
# 1. With little noise the mistakes end. With much, the clouds overlap and they go on. The message
#    does not claim that no line exists unless it has a proof, as it has for XOR: from outside, a
#    slow success looks just like a failure.
# 2. Neither: both take 6. From zeros, `lr` only scales all the weights, and that moves no line.
#    `print(history.table())` shows each step.


# %%
def check_answers():
    clean, noisy = (fit(Perceptron(2, 1, seed=0), *datasets.blobs(noise=n)) for n in (0.3, 1.5))
    assert clean.mistakes[-1] == 0 < noisy.mistakes[-1] and "No line" not in noisy.message
    for lr in (1, 0.1):
        assert fit(Perceptron(2, 1, init="zeros"), *datasets.and_gate(), lr=lr).epochs == 6
    assert histories["xor"].mistakes[-1] == 4 and histories["xor"].accuracy == 0.5
