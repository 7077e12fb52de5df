# %% [markdown]
# # 5. How wrong is a neuron?
#
# A *loss* says so in one number, and its gradient says which way is better. Here the right answer
# is 1, and we watch two losses as a sigmoid neuron goes from badly wrong to right.
#
# **Predict:** at `z = -8` the neuron gives 0.0003, which is about as wrong as it can be. Should the
# loss be steep there, or flat? Which is the squared error?

# %%
import matplotlib.pyplot as plt
import numpy as np

from micrograd_mlp import Value, losses


def loss_and_slope(loss_function, weighted_sum):
    z = Value(weighted_sum)
    loss = loss_function(z.sigmoid(), 1)
    loss.backward()
    return loss.data, z.grad


slopes = {}
for function in (losses.mse, losses.bce):
    loss, slopes[function.__name__] = loss_and_slope(function, -8)
    print(f"{function.__name__} at z = -8: loss {loss:.3f}, slope {slopes[function.__name__]:.4f}")

# %% [markdown]
# The squared error goes flat just where the neuron is most wrong, so it would hardly learn there.
# Cross-entropy keeps its slope. That is why it is the loss for probabilities.

# %%
sums = np.linspace(-8, 8, 200)
figure, ax = plt.subplots(layout="constrained")
for function, name in [(losses.bce, "cross-entropy (bce)"), (losses.mse, "squared error (mse)")]:
    ax.plot(sums, [loss_and_slope(function, z)[0] for z in sums], label=name, linewidth=2)
ax.set(xlabel="weighted sum z", ylabel="loss", title="The right answer is 1")
ax.legend()
figure.savefig("05_loss.png")

# %% [markdown]
# **Try:**
#
# 1. Show that the slope of `bce` is `sigmoid(z) - 1` at every `z`.
# 2. How large can each loss get?
#
# **Playground:** `micrograd-mlp playground --preset loss`

# %% [markdown]
# ## Answers
#
# 1. With `y = sigmoid(z)` the loss is `-ln(y)`. Its slope by `y` is `-1/y`, and the sigmoid's is
#    `y·(1 - y)`. Their product is `y - 1`.
# 2. The squared error stays below 1. Cross-entropy has no limit: at `z = -100` it is 100.


# %%
def check_answers():
    for z in (-8, 0, 3):
        assert np.isclose(loss_and_slope(losses.bce, z)[1], 1 / (1 + np.exp(-z)) - 1)
    assert loss_and_slope(losses.mse, -100)[0] <= 1
    assert np.isclose(loss_and_slope(losses.bce, -100)[0], 100)
