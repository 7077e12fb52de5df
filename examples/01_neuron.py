# %% [markdown]
# # 1. What does one neuron compute?
#
# Two things, one after the other: a weighted sum `z = w·x + b`, and then an activation `y = f(z)`.
#
# **Predict:** this neuron has the weights -3 and 1, the bias 6.5, and tanh, which squeezes any
# number into -1 to 1 and keeps its sign. For the input (2, 0), what is `z`? Is `y` positive?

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
# **Try:**
#
# 1. `w2` has no effect on this result. Why not?
# 2. Find an input that makes `y` exactly 0.
# 3. Can any input make `y` larger than 1?
#
# **Playground:** `micrograd-mlp playground --preset neuron`

# %% [markdown]
# ## Answers
#
# 1. It is multiplied by `x2`, which is 0 here.
# 2. tanh is 0 only at 0, so any input with `-3·x1 + x2 + 6.5 = 0` does it, such as (2, -0.5).
# 3. No. Even for (-100, 0), where `z` is 306.5, tanh gives no more than 1.


# %%
def check_answers():
    assert Neuron.from_weights([-3, 99], 6.5, activation="tanh")([2, 0]).data == y.data
    assert neuron([2, -0.5]).data == 0
    assert neuron.logits([-100, 0]).data == 306.5 and neuron([-100, 0]).data <= 1
