# %% [markdown]
# # 13. Why would a ReLU stop learning?
#
# If its weighted sum is negative on every row, it gives 0 and its slope is 0. No gradient reaches
# its weights, so nothing brings it back. One step that is too long can do that. Here we do it on
# purpose, with a bias of -6.
#
# **Predict:** every hidden unit starts like that. After 1,000 epochs, how many rows does the
# network get right? Which one of its parameters can still learn?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, datasets, fit, predict
from micrograd_mlp.debug import diagnose
from micrograd_mlp.viz import plot_boundary

X, y = datasets.moons()


def knocked_out(activation, bias=-6):
    net = MLP(2, [16, 1], activation=activation, output="sigmoid", seed=0)
    for neuron in net.layers[0].neurons:
        neuron.b.data = bias
    return net


findings = diagnose(knocked_out("relu"), X, y)
print(findings[0])

# %% [markdown]
# Leaky ReLU keeps a slope of 0.01 there. That is enough to climb back.

# %%
accuracy = {}
figure, axes = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
for ax, activation in zip(axes, ["relu", "leaky_relu"], strict=True):
    net = knocked_out(activation)
    accuracy[activation] = fit(net, X, y, epochs=1000).accuracy
    print(f"{activation}: {accuracy[activation]:.0%} right")
    plot_boundary(net, X, y, ax, lines=False).set_title(activation)
figure.savefig("13_dead_relu.png")

# %% [markdown]
# With ReLU only the output's bias learns, so every row gets the same answer, and half are right.

# %% [markdown]
# **Try:**
#
# 1. Try ELU, whose slope is never 0 but fades. Does it recover from a bias of -6? From -40?
# 2. Start a healthy ReLU network, and train it with `lr=1`. Then count its hidden units that give 0
#    on every row.
#
# **Playground:** `micrograd-mlp playground --preset dead-relu`

# %% [markdown]
# ## Answers
#
# 1. From -6 it does. At -40 its slope is about 4e-18, which is as good as none.
# 2. Most of them have died, from steps that were too long. With `lr=0.05`, only a few do.


# %%
def check_answers():
    assert fit(knocked_out("elu"), X, y, epochs=1000).accuracy > 0.9
    assert fit(knocked_out("elu", bias=-40), X, y, epochs=1000).accuracy == 0.5

    def dead_after(lr):
        net = fit(MLP(2, [16, 1], output="sigmoid", seed=0), X, y, lr=lr).net
        return (predict(net.layers[0], X) == 0).all(axis=0).sum()

    assert dead_after(0.05) <= 5 and dead_after(1) > 8
