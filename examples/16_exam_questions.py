# %% [markdown]
# # 16. Can I do a forward and a backward pass by hand?
#
# Fill in this sheet. Go left to right for the values. Then go right to left for the gradients:
# what arrives, times the local slope.

# %%
from micrograd_mlp import MLP, Layer, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import draw

hidden = Layer.from_weights([[1, -1], [2, 1]], [0, -1], activation="relu")
net = MLP.from_layers([hidden, Layer.from_weights([[3, -1]], [2], activation="linear")])
loss = losses.mse(net([1, 2]), 1)
loss.backward()

sheet = draw(loss, level="neuron", blank="all")
print("Wrote", sheet.save("16_sheet.svg"))
sheet

# %% [markdown]
# Then check yourself. Where you differ, ask why.

# %%
debugger = Debugger(loss)
print(debugger.why("h2.w2"))

answer = draw(loss, level="neuron")
print("Wrote", answer.save("16_answer.svg"))
answer

# %% [markdown]
# **Try:** `micrograd-mlp quiz` in a terminal, and `micrograd-mlp worksheet --seed 1` for more.
