# %% [markdown]
# # 9. How do the activations differ?
#
# Look at the slopes, since the gradient is multiplied by one at every neuron on its way back.
#
# - **Sigmoid** lies in (0, 1), so it is not centred on 0. Its slope is at most 0.25.
# - **Tanh** is centred, and equals `2·sigmoid(2z) - 1`. Both go flat at each end.
# - **ReLU** keeps a slope of 1 on the right. On the left it is silent, and has no slope.
# - **Leaky ReLU** keeps a slope of 0.01 on the left.
# - **ELU** is `α(eᶻ - 1)` on the left: a curve that levels off at -α, not a small straight slope.
#
# **Predict:** which of them pass on almost no gradient at `z = 5`? And which pass on none at all at
# `z = -5`?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import Value
from micrograd_mlp.viz import plot_activations

slopes = {}
print(f"{'slope at z =':12} {-5:8} {-1:8} {0.001:8} {5:8}")
for name in ("sigmoid", "tanh", "relu", "leaky_relu", "elu"):
    points = [Value(z) for z in (-5, -1, 0.001, 5)]
    for z in points:
        getattr(z, name)().backward()
    slopes[name] = [z.grad for z in points]
    print(f"{name:12}", *(f"{slope:8.4f}" for slope in slopes[name]))

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
plot_activations(["sigmoid", "tanh"], left)
plot_activations(["relu", "leaky_relu", "elu"], right)
figure.savefig("09_activations.png")

# %% [markdown]
# **Try:**
#
# 1. Check `tanh(z) = 2·sigmoid(2z) - 1` for the value and for the gradient.
# 2. A gradient goes back through ten sigmoids, with weights of 1. At best, how much of it is left?
#
# **Playground:** `micrograd-mlp playground --preset activations`

# %% [markdown]
# ## Answers
#
# 1. Both agree. So tanh's steepest slope is 2·2·0.25 = 1.
# 2. 0.25¹⁰, which is less than a millionth. Lesson 14 shows what that does to training.


# %%
def check_answers():
    z, same = Value(0.7), Value(0.7)
    y, other = z.tanh(), 2 * (2 * same).sigmoid() - 1
    y.backward()
    other.backward()
    assert abs(y.data - other.data) < 1e-12 and abs(z.grad - same.grad) < 1e-12
    first = last = Value(0)
    for _ in range(10):
        last = last.sigmoid() - 0.5  # so that each sits at its steepest point
    last.backward()
    assert first.grad == 0.25**10 < 1e-6
