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
# **Try:** check `tanh(z) = 2·sigmoid(2z) - 1` for the value and for the gradient.
