# %% [markdown]
# # 18. How does a network choose among three classes?
#
# It gives each class a score. *Softmax* turns the scores into probabilities: take `exp` of each,
# and divide by their sum. The loss, *cross-entropy*, is `-ln` of the right class's probability.
#
# **Predict:** the scores are 1, 3 and -0.5, and the second class is right. Is its probability
# nearer 0.6 or 0.9? Which scores should go up, and which down?

# %%
import matplotlib.pyplot as plt
import numpy as np

from micrograd_mlp import MLP, Value, datasets, fit, losses, softmax
from micrograd_mlp.viz import plot_boundary

scores = [Value(1), Value(3), Value(-0.5)]
probabilities = np.array([p.data for p in softmax(scores)])
loss = losses.cross_entropy(scores, 1)  # classes count from 0
loss.backward()
gradients = np.array([z.grad for z in scores])
print("probabilities:", probabilities.round(3), f" loss: {loss.data:.3f}")
print("gradients:    ", gradients.round(3))

# %% [markdown]
# Each score's gradient is its probability, less 1 for the right class. So a step downhill raises
# the right score, and lowers each of the others by as much as the network believed in it.
#
# Trained on that loss, a network gives every point to the class with the highest score.

# %%
X, y = datasets.spirals(300, classes=3)
net = MLP(2, [32, 3], activation="tanh", output="softmax", seed=0)
history = fit(net, X, y)
print(history)

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
for shift, heights, name in [(-0.2, probabilities, "probability"), (0.2, gradients, "gradient")]:
    left.bar_label(left.bar(np.arange(3) + shift, heights, 0.4, label=name), fmt="%.2f")
left.set_xticks(range(3), ["score 1", "score 3: the right class", "score -0.5"])
left.axhline(0, color="black", linewidth=0.8)
left.set(title="one sample", ylim=(-0.25, 1))
left.legend()
plot_boundary(net, X, y, right, lines=False).set_title("a trained network")
figure.savefig("18_softmax.png")

# %% [markdown]
# **Try:**
#
# 1. Add 100 to every score. Then, instead, double every score.
# 2. What is the loss of a network that knows nothing, and gives three equal scores?
# 3. Give `cross_entropy` the plain numbers in `probabilities`, in place of the scores.
#
# **Playground:** `micrograd-mlp playground --preset softmax`

# %% [markdown]
# ## Answers
#
# 1. Adding changes nothing, as only the differences count. Doubling widens them, and the right
#    class rises from 0.86 to 0.98.
# 2. `ln(3)`, or 1.099. A loss that stays there has learnt nothing.
# 3. It gives 0.648, and not 0.153, because it takes them for scores and applies softmax again. That
#    is a common slip.


# %%
def check_answers():
    assert np.allclose([p.data for p in softmax([z + 100 for z in scores])], probabilities)
    assert round(softmax([2 * z for z in scores])[1].data, 2) == 0.98
    assert np.isclose(losses.cross_entropy([0, 0, 0], 1).data, np.log(3))
    assert round(losses.cross_entropy(probabilities.tolist(), 1).data, 3) == 0.648
