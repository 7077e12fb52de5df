# %% [markdown]
# # 17. What does it take to add an operation?
#
# Its formula, and its local derivative. The chain rule is the engine's job. Here is softplus,
# `log(1 + eˣ)`, a smooth ReLU whose slope is the sigmoid.

# %%
from micrograd_mlp import MLP, Value, datasets, define_op, fit, gradcheck
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import plot_activations

softplus = define_op(
    "softplus",
    forward=lambda m, x: m.relu(x) + m.log1p(m.exp(-abs(x))),  # the same, but it cannot overflow
    derivatives=[lambda m, x, out: m.sigmoid(x)],
)
is_right = all(gradcheck(softplus, [point]) for point in (-3, 0, 2))
print("The derivative agrees with finite differences:", is_right)

# %% [markdown]
# With no more code it can be stepped through, drawn, and trained with.

# %%
x = Value(0.5)
print(Debugger(softplus(x)).run(until=x))
plot_activations(["relu", softplus]).figure.savefig("17_your_own_op.png")

history = fit(MLP(2, [16, 1], activation=softplus, output="sigmoid", seed=0), *datasets.moons())
print(history)

# %% [markdown]
# **Try:** put a mistake in the derivative, and read what `gradcheck` says. Then add
# `x·sigmoid(x)`, which is called swish.
