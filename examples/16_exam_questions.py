# %% [markdown]
# # 16. Can I do a forward and a backward pass by hand?
#
# Fill in this sheet. Follow the arrows for the values. Then go against them for the gradients:
# what arrives, times the local slope.
#
# **Predict:** the hidden units use ReLU, the output is linear, and the loss is `(y - 1)²`. Work out
# the two hidden sums first. Which gradients must then be 0?

# %%
from micrograd_mlp import MLP, Layer, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import draw

hidden = Layer.from_weights([[1, -1], [2, 1]], [0, -1], activation="relu")
net = MLP.from_layers([hidden, Layer.from_weights([[3, -1]], [2], activation="linear")])
loss = losses.mse(net([1, 2]), 1)
loss.backward()

sheet = draw(loss, level="neuron", blank="all", handwriting=True)
print("Wrote", sheet.save("16_sheet.svg"))
sheet

# %% [markdown]
# Then check yourself. Where you differ, ask why.

# %%
debugger = Debugger(loss)
print(debugger.why("h2.w2"))

answer = draw(loss, level="neuron", handwriting=True)
print("Wrote", answer.save("16_answer.svg"))
answer

# %% [markdown]
# **Try:**
#
# 1. Move `h2.w2` by one step with `lr = 0.01`. From its gradient alone, about how much should the
#    loss fall?
# 2. Does `h1` get any gradient? Do its weights?
#
# **Playground:** `micrograd-mlp playground --preset exam`

# %% [markdown]
# ## Answers
#
# 1. The gradient is 8, so the weight moves by 0.08, and the loss should fall by about 8·0.08 =
#    0.64. It falls by 0.61, as the slope eases on the way.
# 2. Its output does: -12. But its `z` is -1, where ReLU has no slope, so its weights get 0. For
#    more practice, run `micrograd-mlp quiz` or `micrograd-mlp worksheet --seed 1`.


# %%
def check_answers():
    moved = Layer.from_weights([[1, -1], [2, 1 - 0.08]], [0, -1], activation="relu")
    after = losses.mse(MLP.from_layers([moved, net.layers[1]])([1, 2]), 1)
    assert round(loss.data - after.data, 2) == 0.61
    assert debugger.why("h1").total == -12 and debugger.why("h1.w1").total == 0
