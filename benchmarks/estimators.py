"""The estimators beside scikit-learn's own MLP, by cross-validation."""

import warnings
from typing import Any

from sklearn import datasets, neural_network
from sklearn.base import is_classifier
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from timing import best_times, freeze_imports, report

import micrograd_mlp.sklearn

DATA = dict.fromkeys(["iris", "wine", "breast_cancer", "digits"], "MLPClassifier")
DATA |= dict.fromkeys(["diabetes", "linnerud"], "MLPRegressor")
SAME = {"hidden_layer_sizes": (64,), "alpha": 1e-4, "learning_rate_init": 0.01, "max_iter": 100}


def score(model: Any, X: Any, y: Any, folds: Any) -> float:
    splits = folds(5, shuffle=True, random_state=0)
    return float(cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=splits).mean())


def compare(name: str, theirs: Any, ours: Any) -> None:
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    folds = StratifiedKFold if is_classifier(ours) else KFold
    if not is_classifier(ours):
        y = scale(y)
    scores = {}
    runs = [lambda m=model: scores.update({m: score(m, X, y, folds)}) for model in (theirs, ours)]
    slow, fast = best_times(*runs, rounds=1)  # one round, so that any compiling counts
    report(name, slow / fast, 2, f"score {scores[ours]:.3f}, against their {scores[theirs]:.3f}")


def main() -> None:
    warnings.simplefilter("ignore")  # scikit-learn's MLP says that it has not converged
    freeze_imports()
    for title, settings in {"Each with its defaults": {}, "With the same settings": SAME}.items():
        print(title)
        for name, kind in DATA.items():
            modules = neural_network, micrograd_mlp.sklearn
            compare(name, *(getattr(m, kind)(**settings, random_state=0) for m in modules))


if __name__ == "__main__":
    main()
