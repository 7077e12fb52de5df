# %% [markdown]
# # 8. Why do layers need activations?
#
# Without one, two layers are one: `W2 (W1 x + b1) + b2 = (W2 W1) x + (W2 b1 + b2)`.
# So are any number of them.
#
# **Predict:** the data is one ring inside another. How much of it can three linear layers, with 105
# parameters, get right?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, Layer, datasets, fit, predict
from micrograd_mlp.viz import plot_boundary

X, y = datasets.circles()
stack = MLP(2, [8, 8, 1], activation="linear", seed=0)
straight = fit(stack, X, y)

single = stack.collapse()
difference = abs(predict(stack, X) - predict(single, X)).max()
print(f"{len(stack.parameters())} parameters do the work of {len(single.parameters())}:")
print(f"the outputs differ by at most {difference:.0e}")

# %% [markdown]
# The same shape, with a bend after each hidden layer, can go round the inner ring.

# %%
net = MLP(2, [8, 8, 1], activation="tanh", seed=0)
bent = fit(net, X, y)
print(f"accuracy: linear {straight.accuracy:.0%}, tanh {bent.accuracy:.0%}")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
plot_boundary(stack, X, y, left, lines=False).set_title("linear")
plot_boundary(net, X, y, right, lines=False).set_title("tanh")
figure.savefig("08_why_activations.png")

# %% [markdown]
# **Try:**
#
# 1. Call `net.collapse()` on the network with tanh.
# 2. Is one bend enough? Join `Layer(2, 8, "linear")`, `Layer(8, 8, "tanh")` and
#    `Layer(8, 1, "linear")` with `MLP.from_layers`.
#
# **Playground:** `micrograd-mlp playground --preset why-activations`

# %% [markdown]
# ## Answers
#
# 1. It is refused. With a bend between them, no one layer does what two do.
# 2. Yes. The linear layer merges into its neighbour, and what is left is a network with one hidden
#    layer, which can go round the ring.


# %%
def check_answers():
    try:
        net.collapse()
    except ValueError:
        pass
    else:
        raise AssertionError("it should be refused")
    layers = [
        Layer(2, 8, "linear", seed=0),
        Layer(8, 8, "tanh", seed=1),
        Layer(8, 1, "linear", seed=2),
    ]
    assert fit(MLP.from_layers(layers), X, y).accuracy == 1
