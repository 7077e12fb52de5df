# %% [markdown]
# # 12. Why can two layers do XOR, when one neuron cannot?
#
# XOR is "OR, and also NAND". Each of those is one line, and the output neuron takes their AND.
# So XOR needs a hidden layer, but no great depth.
#
# **Predict:** write down OR and NAND for the four inputs. Which two inputs get the same pair? Why
# does that help the output neuron?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, Layer, datasets, fit, predict
from micrograd_mlp.viz import plot_boundary, plot_hidden, replay

X, y = datasets.xor()
or_and_nand = Layer.from_weights([[1, 1], [-1, -1]], [-0.5, 1.5], activation="step")
by_hand = MLP.from_layers([or_and_nand, Layer.from_weights([[1, 1]], [-1.5], activation="step")])
print("set by hand:", predict(by_hand, X))

# %% [markdown]
# Gradient descent finds such lines too, but with only two hidden units it stalls about half of the
# time. That is no bug, and `restarts` tries again from fresh weights.

# %%
net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
history = fit(net, X, y, epochs=300, restarts=30, snapshots=60)
print(f"learnt, after {history.restarts} restart(s):", predict(net, X).round(2))

# %% [markdown]
# The hidden layer moves the four points until one line does separate them. Like OR and NAND, it
# puts (0, 1) and (1, 0) in the same place.

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.6), layout="constrained")
plot_boundary(net, X, y, left).set_title("the inputs")
plot_hidden(net, X, y, right).set_title("as the hidden layer sees them")
figure.savefig("12_xor.png")

# %%
page = replay(history, X, y)
print("Wrote", page.save("12_xor.html"))
page

# %% [markdown]
# **Try:**
#
# 1. With `restarts=0`, how many of 20 seeds succeed?
# 2. And with four hidden units?
#
# **Playground:** `micrograd-mlp playground --preset xor`

# %% [markdown]
# ## Answers
#
# 1. About half. The others settle where no small step lowers the loss.
# 2. Nearly all. With lines to spare, two of them usually start somewhere useful.


# %%
def check_answers():
    def successes(width):
        nets = [MLP(2, [width, 1], "tanh", output="sigmoid", seed=seed) for seed in range(20)]
        return sum(fit(net, X, y, epochs=300).converged for net in nets)

    assert 6 <= successes(2) <= 14 and successes(4) >= 18
