"""Read handwritten digits: a 64-32-10 network, made of the same Values as the smallest example.

The images are scikit-learn's (pip install scikit-learn). Writes digits.svg.
"""

import time

import numpy as np
from sklearn.datasets import load_digits

from micrograd_mlp import MLP, fit, predict
from micrograd_mlp.viz import draw

images, labels = load_digits(return_X_y=True)
images = images / 16  # 8 by 8 pixels, each from 0 to 1
order = np.random.default_rng(0).permutation(len(images))
test, train = order[:360], order[360:]

net = MLP(64, [32, 10], activation="relu", output="softmax", seed=0)
start = time.perf_counter()
history = fit(net, images[train], labels[train], lr=0.01, epochs=40, batch_size=32)
seconds = time.perf_counter() - start
print(f"{history.epochs} epochs in {seconds:.2f} s, on the {history.backend} backend")

guesses = predict(net, images[test]).argmax(axis=1)
print(f"Right on {np.mean(guesses == labels[test]):.1%} of {len(test)} held-out images")

# The trained weights are in the network's Values, so it can still be asked one number at a time.
digit = labels[test[0]]
print(f"The first is a {digit}, which it gives a probability of {net(images[test[0]])[digit]:.3f}")
print("Wrote", draw(net).save("digits.svg"))
