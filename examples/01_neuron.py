# %% [markdown]
# # 1. What does one neuron compute?
#
# Two things, one after the other: a weighted sum `z = w·x + b`, and then an activation `y = f(z)`.

# %%
from micrograd_mlp import Neuron
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import draw

neuron = Neuron.from_weights([-3, 1], 6.5, activation="tanh")
y = neuron([2, 0])

debugger = Debugger(y)
print(debugger.step())
print(debugger.step())

# %% [markdown]
# Each box of the picture is one piece of that arithmetic.

# %%
picture = draw(y, grads=False)
print("Wrote", picture.save("01_neuron.svg"))
picture

# %% [markdown]
# **Try:** `w2` has no effect on this result. Why not? Find an input that makes `y` exactly 0.
