# %% [markdown]
# # 11. How does an input become an output?
#
# Layer by layer: `z = W x + b`, then `a = f(z)`, and `a` is the next layer's `x`.
#
# Notes write `w21` both for "input 2 to unit 1" and for "row 2, column 1". We use
# `W[output][input]`, and our names say it in full: `h1.w2` is unit `h1`'s weight on input 2.
#
# **Predict:** the hidden layer has `W = [[1, 2], [-1, 1]]`, `b = [0, -2]` and ReLU. The output is
# `3·h1 + 4·h2 + 1`. What is it for `x = [1, 2]`?

# %%
import numpy as np

from micrograd_mlp import MLP, Layer
from micrograd_mlp.viz import draw

hidden = Layer.from_weights([[1, 2], [-1, 1]], [0, -2], activation="relu")
output = Layer.from_weights([[3, 4]], [1], activation="linear")
net = MLP.from_layers([hidden, output])

x = np.array([1, 2])
z = hidden.weights @ x + hidden.biases
a = np.maximum(z, 0)
by_matrices = output.weights @ a + output.biases
print(f"x = {x}, z = {z}, a = {a}, y = {by_matrices}")

# %% [markdown]
# The network does the same, one number at a time.

# %%
y = net(x)
print("y =", y.data)
picture = draw(y, level="neuron", grads=False)
print("Wrote", picture.save("11_forward_pass.svg"))
picture

# %% [markdown]
# **Try:**
#
# 1. `h2` gives 0 here. Find an input for which it does not, and work out `y` on paper before you
#    run it.
# 2. Find an input for which both hidden units give 0. What is `y` then?
#
# **Playground:** `micrograd-mlp playground --preset forward-pass`

# %% [markdown]
# ## Answers
#
# 1. It needs `x2 - x1 > 2`. For (0, 3), `a` is (6, 1) and `y` is 23.
# 2. (0, -1) is one. Only the output's bias is left, so `y` is 1.


# %%
def check_answers():
    assert [a.data for a in hidden([0, 3])] == [6, 1] and net([0, 3]).data == 23
    assert [a.data for a in hidden([0, -1])] == [0, 0] and net([0, -1]).data == 1
