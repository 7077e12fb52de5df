# %% [markdown]
# # 10. What does each further layer add?
#
# Each neuron of the first layer draws a line. A second layer can take the AND of those half-planes,
# which is a convex region. A third can take the OR of such regions, which is any union of them.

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
# **Try:** set the weights of a triangle by hand. How many lines does it need?
