# %% [markdown]
# # 8. Why do layers need activations?
#
# Without one, two layers are one: `W2 (W1 x + b1) + b2 = (W2 W1) x + (W2 b1 + b2)`.
# So are any number of them.

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, datasets, fit, predict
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
# **Try:** `net.collapse()`. And is one bend enough, with the other hidden layer left linear?
