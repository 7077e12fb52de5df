# %% [markdown]
# # 22. Why does it not learn?
#
# Very different troubles draw the same flat curve. So do what a teacher would: change one thing,
# train again, and see. `diagnose` does that on copies of your network.
#
# **Predict:** three networks fail to tell a ring from the ring around it. One has a tiny learning
# rate, one has weight decay, and one has no hidden layer. Which would more units cure?

# %%
import matplotlib.pyplot as plt

from micrograd_mlp import MLP, Recorder, datasets, fit, losses
from micrograd_mlp.debug import diagnose
from micrograd_mlp.viz import plot_history

X, y = datasets.circles()


def network(*hidden):
    return MLP(2, [*hidden, 1], activation="tanh", output="sigmoid", seed=0)


runs = [
    fit(network(8), X, y, lr=1e-5),
    fit(network(8), X, y, weight_decay=0.03),
    fit(network(), X, y),
]
causes = [diagnose(history)[0] for history in runs]

figure, axes = plt.subplots(1, 3, figsize=(12, 4), sharey=True, layout="constrained")
for ax, history, cause in zip(axes, runs, causes, strict=True):
    print(cause, end="\n\n")
    plot_history(history, ax, label="as it was")
    plot_history(cause.trial, ax, label=f"with {cause.remedy}")
    ax.set_title(cause.kind)
figure.savefig("22_why_it_does_not_learn.png")

# %% [markdown]
# Only the third. The three curves look alike, and each takes another remedy.
#
# A loop of your own can go wrong in more ways. A `Recorder` watches it.
#
# **Predict:** this loop has one wrong character. Which, and what will the loss do?


# %%
def train_by_hand():
    net, rows = network(4), list(zip(X[:20], y[:20], strict=True))
    recorder = Recorder(net, X[:20], y[:20])
    for _ in range(30):
        loss = sum(losses.bce(net(x), target) for x, target in rows) / len(rows)
        net.zero_grad()
        loss.backward()
        for p in net.parameters():
            p.data += 0.5 * p.grad
        recorder.record(loss)
    return recorder.history


print(diagnose(train_by_hand())[0])

# %% [markdown]
# **Try:**
#
# 1. Give the first two networks 64 hidden units, and change nothing else. Does it help?
# 2. Train `network(8)` on `datasets.circles(400, noise=0.25)`, where the rings overlap. It gets
#    many rows wrong. What does `diagnose` say?
# 3. Make two mistakes at once: `lr=1e-5` and `weight_decay=0.3`.
#
# **Playground:** `micrograd-mlp playground --preset why-not`

# %% [markdown]
# ## Answers
#
# 1. No. Units cannot make up for steps that are too short, or for weights that are pulled to 0.
# 2. It finds nothing wrong. A larger network gets more of the training rows right, but no more of
#    the rows that it was not shown: it only memorises the noise.
# 3. Neither remedy helps alone, so it tries them together, and names both.


# %%
def check_answers():
    assert [cause.kind for cause in causes] == ["learning-rate-low", "weight-decay", "too-small"]
    assert diagnose(train_by_hand())[0].kind == "wrong-sign"
    assert fit(network(64), X, y, lr=1e-5).accuracy < 0.7
    assert fit(network(64), X, y, weight_decay=0.03).accuracy < 0.7
    noisy = fit(network(8), *datasets.circles(400, noise=0.25))
    assert noisy.accuracy < 0.9 and diagnose(noisy) == []
    both = diagnose(fit(network(8), X, y, lr=1e-5, weight_decay=0.3))
    assert {finding.kind for finding in both[:2]} == {"learning-rate-low", "weight-decay"}
