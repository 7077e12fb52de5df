# %% [markdown]
# # 10. What does each further layer add?
#
# Each neuron of the first layer draws a line. A second layer can take the AND of those half-planes,
# which is a convex region. A third can take the OR of such regions, which is any union of them.
#
# **Predict:** a region is convex if the straight path between any two of its points stays inside.
# How many lines make a box? Can one AND of half-planes make an L?

# %%
import matplotlib.pyplot as plt
import numpy as np

from micrograd_mlp import MLP, Layer, fit, predict
from micrograd_mlp.viz import plot_boundary

# x1 ≥ 0, x2 ≥ 0, x1 ≤ 1, x2 ≤ 3, x1 ≤ 3 and x2 ≤ 1
W = [[1, 0], [0, 1], [-1, 0], [0, -1], [-1, 0], [0, -1]]
lines = Layer.from_weights(W, [0, 0, 1, 3, 3, 1], activation="step")
tall, wide = [1, 1, 1, 1, 0, 0], [1, 1, 0, 0, 1, 1]  # each is an AND of four of them

box = MLP.from_layers([lines, Layer.from_weights([tall], [-3.5], activation="step")])
boxes = Layer.from_weights([tall, wide], [-3.5, -3.5], activation="step")
union = MLP.from_layers([lines, boxes, Layer.from_weights([[1, 1]], [-0.5], activation="step")])

two_ends_and_their_middle = predict(union, [[0.5, 2.5], [2.5, 0.5], [1.5, 1.5]])
print("Both ends are inside and the middle is not, so it is not convex:", two_ends_and_their_middle)

# %% [markdown]
# This is one construction, and not a limit. It is often said that two layers give only convex
# shapes, but one hidden layer that is wide enough can approximate any shape. Here it learns the L.

# %%
X = np.random.default_rng(0).uniform(-1, 4, (300, 2))
y = predict(union, X)
shallow = MLP(2, [32, 1], activation="tanh", output="sigmoid", seed=0)
history = fit(shallow, X, y, epochs=1000)
print(f"One hidden layer gets {history.accuracy:.0%} right.")

figure, axes = plt.subplots(1, 3, figsize=(14, 4.6), layout="constrained")
plot_boundary(box, X, predict(box, X), axes[0], lines=False).set_title("AND: convex")
plot_boundary(union, X, y, axes[1], lines=False).set_title("OR of ANDs: any union")
plot_boundary(shallow, X, y, axes[2], lines=False).set_title("one hidden layer, trained")
figure.savefig("10_layers_and_depth.png")

# %% [markdown]
# **Try:**
#
# 1. Set the weights of a triangle by hand. How many lines does it need?
# 2. Change one number in `union`, so that it keeps only the square where the two boxes overlap.
#
# **Playground:** `micrograd-mlp playground --preset any-region`

# %% [markdown]
# ## Answers
#
# 1. Three, such as `x1 ≥ 0`, `x2 ≥ 0` and `x1 + x2 ≤ 3`. Their AND has the weights 1, 1, 1 and the
#    bias -2.5.
# 2. Make the last bias -1.5. That turns the OR into an AND.


# %%
def check_answers():
    sides = Layer.from_weights([[1, 0], [0, 1], [-1, -1]], [0, 0, 3], activation="step")
    triangle = MLP.from_layers([sides, Layer.from_weights([[1, 1, 1]], [-2.5], activation="step")])
    assert (predict(triangle, X) == (X >= 0).all(axis=1) & (X.sum(axis=1) <= 3)).all()
    both = MLP.from_layers([lines, boxes, Layer.from_weights([[1, 1]], [-1.5], activation="step")])
    assert (predict(both, X) == ((X >= 0) & (X <= 1)).all(axis=1)).all()
