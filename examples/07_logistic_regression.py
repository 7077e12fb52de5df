# %% [markdown]
# # 7. Is a sigmoid neuron just logistic regression?
#
# Yes. Trained on cross-entropy, it finds the coefficients that a statistician finds by Newton's
# method.

# %%
import numpy as np

from micrograd_mlp import Neuron, datasets, fit
from micrograd_mlp.viz import plot_boundary

X, y = datasets.blobs(120, noise=1.3)
neuron = Neuron(2, activation="sigmoid", seed=0)
fit(neuron, X, y, loss="bce")

A, newton = np.column_stack([X, np.ones(len(X))]), np.zeros(3)
for _ in range(20):
    p = 1 / (1 + np.exp(-A @ newton))
    newton -= np.linalg.solve(A.T * p * (1 - p) @ A, A.T @ (p - y))

print("the neuron:     ", np.round(neuron.line(), 5))
print("Newton's method:", newton.round(5))
plot_boundary(neuron, X, y).figure.savefig("07_logistic_regression.png")

# %% [markdown]
# That needs classes that overlap. If a line separates them, larger weights always lower the loss,
# so there is no best answer and the weights grow without end.

# %%
separable, sizes = Neuron(2, activation="sigmoid", seed=0), []
for _ in range(3):
    fit(separable, *datasets.or_gate(), epochs=200)
    sizes.append(separable.w[0].data)
print("w1 on OR, after each 200 epochs:", np.round(sizes, 1))

# %% [markdown]
# **Try:** add `weight_decay=0.01` to that last `fit`.
