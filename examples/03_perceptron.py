# %% [markdown]
# # 3. What can a single-layer perceptron learn?
#
# It has one unit for each output, and no unit is connected to another: `y = f(W x + b)`.
# We write `W[output][input]`, so each unit's weights are one row.

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import Perceptron, datasets, fit
from micrograd_mlp.viz import draw, plot_boundary, plot_history

picture = draw(Perceptron(4, 3, seed=0))
print("Wrote", picture.save("03_perceptron.svg"))
picture

# %% [markdown]
# It learns from its mistakes: after each wrong row, `w ← w + lr·(target - output)·x`.
# If a line separates the classes, the mistakes come to an end. If none does, they never do.
# Minsky and Papert made that limit famous in their book of 1969.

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
# **Try:** `datasets.blobs(noise=0.3)`, and then `noise=1.5`. What does the message say, and what
# does it not claim?
