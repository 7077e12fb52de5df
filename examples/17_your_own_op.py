# %% [markdown]
# # 17. What does it take to add an operation?
#
# Its formula, and its local derivative. The chain rule is the engine's job. Here is softplus,
# `log(1 + eˣ)`, a smooth ReLU whose slope is the sigmoid.
#
# **Predict:** what are softplus and its slope at 0? And far to the right?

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
# **Try:**
#
# 1. Put a mistake in the derivative, such as `m.sigmoid(out)`, and read what `gradcheck` says.
# 2. Add `x·sigmoid(x)`, which is called swish.
#
# **Playground:** `micrograd-mlp playground --preset activations`

# %% [markdown]
# ## Answers
#
# 1. It raises an error with a table: your slope, beside the one that a nudge measures.
# 2. By the product rule its slope is `sigmoid(x) + out·(1 - sigmoid(x))`.


# %%
def check_answers():
    swish = define_op(
        "swish",
        forward=lambda m, x: x * m.sigmoid(x),
        derivatives=[lambda m, x, out: m.sigmoid(x) + out * (1 - m.sigmoid(x))],
    )
    assert all(gradcheck(swish, [point]) for point in (-3, 0, 2))
    mistaken = define_op(
        "mistaken", lambda m, x: m.log1p(m.exp(x)), [lambda m, x, out: m.sigmoid(out)]
    )
    try:
        gradcheck(mistaken, [0])
    except ValueError:
        return
    raise AssertionError("gradcheck should object")
