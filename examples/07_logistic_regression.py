# %% [markdown]
# # 7. Is a sigmoid neuron just logistic regression?
#
# Yes. Trained on cross-entropy, it finds the coefficients that a statistician finds by Newton's
# method.
#
# **Predict:** one starts from random weights and takes 500 small steps, and the other starts from 0
# and takes 20 large ones. To how many decimals will they agree?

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
# **Try:**
#
# 1. Add `weight_decay=0.01` to that last `fit`. Does `w1` still grow?
# 2. Fit the blobs from other seeds. Does the start matter?
#
# **Playground:** `micrograd-mlp playground --preset logistic-regression`

# %% [markdown]
# ## Answers
#
# 1. No, it settles near 3. Decay makes large weights cost something, so there is a best answer
#    again.
# 2. No. This loss is a bowl with one lowest point. Networks with hidden layers have no such luck:
#    see lesson 12.


# %%
def check_answers():
    decayed, sizes = Neuron(2, activation="sigmoid", seed=0), []
    for _ in range(3):
        fit(decayed, *datasets.or_gate(), epochs=200, weight_decay=0.01)
        sizes.append(decayed.w[0].data)
    assert np.allclose(sizes[1:], 3, atol=0.5) and abs(sizes[2] - sizes[1]) < 0.05
    for seed in (1, 2):
        other = fit(Neuron(2, activation="sigmoid", seed=seed), X, y).net
        assert np.allclose(other.line(), newton, atol=1e-3)
