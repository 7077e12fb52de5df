# %% [markdown]
# # 14. Why are deep sigmoid networks hard to train?
#
# On its way back, the gradient is multiplied by a slope at every layer, and a sigmoid's slope is
# at most 0.25. After eight layers almost nothing is left.
#
# **Predict:** how many times smaller is the gradient in the first layer than in the last: 10,
# 1,000, or more?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, datasets, fit
from micrograd_mlp.debug import diagnose
from micrograd_mlp.viz import plot_gradients

X, y = datasets.moons()
nets = {
    activation: MLP(2, [8] * 8 + [1], activation=activation, output="sigmoid", seed=0)
    for activation in ("sigmoid", "relu")
}
findings = diagnose(nets["sigmoid"], X, y)
print(findings)

figure, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
for net in nets.values():
    plot_gradients(net, X, y, ax)
figure.savefig("14_vanishing_gradient.png")

# %% [markdown]
# It is over 10,000 times smaller. So the first layers hardly move, the rest have nothing useful to
# work with, and the sigmoid network does no better than a guess.

# %%
accuracy = {name: fit(net, X, y, optimizer="sgd").accuracy for name, net in nets.items()}
print("accuracy after the same training:", accuracy)

# %% [markdown]
# **Try:**
#
# 1. Try tanh, whose slope reaches 1.
# 2. Keep the sigmoid, but use `optimizer="adam", lr=0.01`. Adam divides each gradient by its own
#    recent size.
#
# **Playground:** `micrograd-mlp playground --preset vanishing-gradient`

# %% [markdown]
# ## Answers
#
# 1. It learns, with the same plain gradient descent.
# 2. That learns too. The gradient was small, but it did point the right way.


# %%
def check_answers():
    def deep(activation):
        return MLP(2, [8] * 8 + [1], activation=activation, output="sigmoid", seed=0)

    assert fit(deep("tanh"), X, y, optimizer="sgd").accuracy > 0.85
    assert fit(deep("sigmoid"), X, y, optimizer="adam", lr=0.01).accuracy > 0.85
