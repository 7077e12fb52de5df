"""Compare depths, widths and activations by cross-validation, on every core or on a cluster.

    python search.py            # every core of this machine
    python search.py ADDRESS    # the Dask cluster whose scheduler is at ADDRESS

It needs scikit-learn, and for a cluster dask[distributed]. The workers need micrograd_mlp too.
"""

import sys

import joblib
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV

from micrograd_mlp.sklearn import MLPClassifier

GRID = {
    "hidden_layer_sizes": [(width,) * depth for depth in (1, 2) for width in (2, 8, 32)],
    "activation": ["relu", "tanh", "sigmoid"],
}


def search() -> list[tuple[str, float, float]]:
    """Each candidate's name, mean score and spread, best first. joblib decides where it runs."""
    X, y = make_moons(300, noise=0.25, random_state=0)
    candidates = GridSearchCV(
        MLPClassifier(max_iter=300, random_state=0), GRID, n_jobs=-1, refit=False
    )
    results = candidates.fit(X, y).cv_results_
    names = [f"{p['activation']} {list(p['hidden_layer_sizes'])}" for p in results["params"]]
    rows = zip(names, results["mean_test_score"], results["std_test_score"], strict=True)
    return sorted(rows, key=lambda row: -row[1])


def report(ranking: list[tuple[str, float, float]]) -> None:
    for name, mean, spread in ranking:
        print(f"{name:18} {mean:.3f} ± {spread:.3f}")
    names, means, spreads = zip(*reversed(ranking), strict=True)
    figure = Figure(figsize=(7, 6), layout="constrained")
    ax = figure.add_subplot(xlabel="accuracy on held-out folds, with its standard deviation")
    ax.errorbar(means, names, xerr=spreads, fmt="o")
    ax.grid(alpha=0.3)
    figure.savefig("search.png")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        from dask.distributed import Client

        with Client(sys.argv[1]), joblib.parallel_config(backend="dask"):
            report(search())
    else:
        report(search())
