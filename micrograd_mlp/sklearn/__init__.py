"""scikit-learn estimators, for pipelines, cross-validation and searches.

Each name means what it means in `sklearn.neural_network`. Given the same settings, the same
`random_state` and data of ordinary size, they compute the same numbers.
"""

from ..extras import how_to_install

try:
    import sklearn  # noqa: F401
except ImportError as error:
    raise ImportError(how_to_install("micrograd_mlp.sklearn", "scikit-learn", "sklearn")) from error

from .estimators import MLPClassifier, MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor"]
