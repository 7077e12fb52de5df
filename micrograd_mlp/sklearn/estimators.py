"""The classifier and the regressor."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, unique_labels

from ..nn import MLP
from ..tables import Array, as_table
from ..training.task import Task
from .base import BaseMLP


class MLPClassifier(ClassifierMixin, BaseMLP):  # type: ignore[misc]
    """A classifier. After `fit`, `net_` is the trained `MLP`, and it takes unscaled rows.

    >>> from micrograd_mlp import datasets
    >>> X, y = datasets.blobs()
    >>> MLPClassifier(random_state=0).fit(X, y).score(X, y)
    1.0
    """

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Any = None) -> Self:
        """One epoch on these rows. The first call must list all the `classes` that will come."""
        if classes is None and not self.__sklearn_is_fitted__():
            raise ValueError("classes must be passed on the first call to partial_fit.")
        return self._fit(X, y, sample_weight, is_partial=True, classes=classes)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_`, for each row."""
        outputs = self._outputs(X)
        return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class for each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _encode(self, X: Any, y: Any, is_first: bool, classes: Any = None) -> tuple[Array, Array]:
        X, y = self._checked(X, y, reset=is_first)
        check_classification_targets(y)
        if is_first:
            self.classes_ = unique_labels(y if classes is None else classes)
            if len(self.classes_) == 1:
                raise ValueError("a classifier needs two or more classes, but y has only one class")
        elif classes is not None and not np.array_equal(unique_labels(classes), self.classes_):
            raise ValueError(f"classes={classes} is not the same as before: {self.classes_}")
        if not (is_known := np.isin(y, self.classes_)).all():
            raise ValueError(f"y has the class {y[~is_known][0]}, which is not in {self.classes_}")
        return X, np.searchsorted(self.classes_, y).astype(float)

    def _last_layer(self, targets: Array) -> tuple[int, str]:
        return (1, "sigmoid") if len(self.classes_) == 2 else (len(self.classes_), "softmax")

    def _usual_l2(self, rows: float, task: Task) -> float:
        """The fewer the rows, the more the weights are held back."""
        return min(0.5 / rows, 0.005)

    def _score(self, outputs: Array, task: Task) -> float:
        return float(np.average(np.asarray(task.is_right(outputs)), weights=task.weights))

    def _publish(self, net: MLP) -> None:
        super()._publish(net)
        net.classes, net.threshold = self.classes_.tolist(), 0.5 if net.nout == 1 else None


class MLPRegressor(RegressorMixin, BaseMLP):  # type: ignore[misc]
    """A regressor. After `fit`, `net_` is the trained `MLP`, in the units of `X` and `y`.

    >>> X = np.linspace(0, 1, 200)[:, None]
    >>> MLPRegressor(random_state=0).fit(X, 1e6 * X[:, 0]).score(X, 1e6 * X[:, 0]) > 0.99
    True
    """

    _loss = "half_squared"

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One epoch on these rows."""
        return self._fit(X, y, sample_weight, is_partial=True)

    def predict(self, X: Any) -> Array:
        """The prediction for each row."""
        outputs = self._outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def _encode(self, X: Any, y: Any, is_first: bool) -> tuple[Array, Array]:
        X, y = self._checked(X, y, reset=is_first, multi_output=True, y_numeric=True)
        return X, as_table(y, "y")

    def _last_layer(self, targets: Array) -> tuple[int, str]:
        return targets.shape[1], "linear"

    def _usual_l2(self, rows: float, task: Task) -> float:
        """Each column is another way to fit the noise, and each output adds to the loss."""
        return 0.1 * math.pow(min(task.X.shape[1], 10), 1.5) * task.nout / rows

    def _score(self, outputs: Array, task: Task) -> float:
        return float(r2_score(task.targets, outputs, sample_weight=task.weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
