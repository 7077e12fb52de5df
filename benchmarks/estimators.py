"""The estimators beside scikit-learn's own MLP, both with their defaults, by cross-validation."""

import warnings
from functools import partial
from typing import Any

from sklearn import datasets, neural_network
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import best_times, freeze_imports, report

from micrograd_mlp.sklearn import MLPClassifier, MLPRegressor


def score(model: Any, X: Any, y: Any, folds: Any) -> float:
    splits = folds(5, shuffle=True, random_state=0)
    return float(cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=splits).mean())


def main() -> None:
    warnings.simplefilter("ignore")  # scikit-learn's MLP says that it has not converged
    freeze_imports()
    classifiers = neural_network.MLPClassifier(random_state=0), MLPClassifier(random_state=0)
    theirs = neural_network.MLPRegressor(random_state=0)
    regressors = (
        TransformedTargetRegressor(theirs, transformer=StandardScaler()),
        MLPRegressor(random_state=0),
    )
    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes", "linnerud"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        has_classes = name not in ("diabetes", "linnerud")
        models, folds = (classifiers, StratifiedKFold) if has_classes else (regressors, KFold)
        runs = [partial(score, model, X, y, folds) for model in models]
        slow, fast = best_times(*runs, rounds=1)  # one round, so that any compiling counts
        report(name, slow / fast, 2, f"score {runs[1]():.3f}, against their {runs[0]():.3f}")


if __name__ == "__main__":
    main()
