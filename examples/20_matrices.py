# %% [markdown]
# # 20. How do all those scalars become matrices?
#
# Large libraries never make a node for each number. They do a whole layer at once. Forward is
# `z = W x + b` and `a = f(z)`. Backward is the chain rule of lesson 4, for all units together. With
# `δ` for the gradient by `z`:
#
# - `dW = δ xᵀ`, as each weight was multiplied by its input;
# - `db = δ`;
# - the layer before gets `Wᵀ δ`, as each input went to every unit. Times `f′(z)`, that is its `δ`.
#
# **Predict:** a layer has 2 inputs and 3 units. What are the shapes of `W`, `δ` and `dW`? If one
# unit's ReLU gives 0, which entries of `dW` are 0?

# %%
import numpy as np

from micrograd_mlp import MLP, Layer, losses
from micrograd_mlp.debug import matrices
from micrograd_mlp.viz import draw

W1, b1 = np.array([[1, 2], [-1, 1], [2, -1]]), np.array([0, -2, 1])
W2, b2 = np.array([[1, 3, -2]]), np.array([1])
x, target = np.array([1, 2]), 3

z1 = W1 @ x + b1
a1 = np.maximum(z1, 0)
y = W2 @ a1 + b2

delta2 = 2 * (y - target)
delta1 = (W2.T @ delta2) * (z1 > 0)
dW2, dW1 = np.outer(delta2, a1), np.outer(delta1, x)
print("dW1 by matrices:", dW1.tolist())

# %% [markdown]
# The scalar engine knows nothing of matrices. Yet lay its numbers out in grids, and they are the
# same.

# %%
net = MLP.from_layers([Layer.from_weights(W1, b1, "relu"), Layer.from_weights(W2, b2, "linear")])
loss = losses.mse(net(x), target)
loss.backward()
layers = matrices(loss)
print(layers)

picture = draw(loss, "matrix")
print("Wrote", picture.save("20_matrices.svg"))
picture

# %% [markdown]
# **Try:**
#
# 1. Why is the second column of `dW1` twice the first?
# 2. Stack several samples as the rows of `X`, and their `δ` as the rows of `D`. Which one product
#    gives the sum of their `dW`?
#
# **Playground:** `micrograd-mlp playground --preset matrices`

# %% [markdown]
# ## Answers
#
# 1. Each column is `δ` times one input, and `x2` is twice `x1`.
# 2. `Dᵀ X`. To write a whole network that way, run `micrograd-mlp lab matrices`.


# %%
def check_answers():
    assert (layers[0].dW[:, 1] == 2 * layers[0].dW[:, 0]).all()
    X = np.array([[1, 2], [2, 1], [-1, 3]])
    first = [matrices(losses.mse(net(row), target))[0] for row in X]
    D = np.array([layer.delta for layer in first])
    assert np.allclose(D.T @ X, sum(layer.dW for layer in first))
