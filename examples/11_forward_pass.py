# %% [markdown]
# # 11. How does an input become an output?
#
# Layer by layer: `z = W x + b`, then `a = f(z)`, and `a` is the next layer's `x`.
#
# Notes write `w21` both for "input 2 to unit 1" and for "row 2, column 1". We use
# `W[output][input]`, and our names say it in full: `h1.w2` is unit `h1`'s weight on input 2.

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
# **Try:** find an input that wakes `h2`. Work out `y` on paper before you run it.
