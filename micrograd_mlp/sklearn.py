"""scikit-learn estimators: thin layers over `fit`, for pipelines, cross-validation and searches."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from .engine.checks import as_float
from .extras import how_to_install
from .nn import MLP, Layer
from .nn.activations import ActivationLike
from .nn.initial import whole_number
from .tables import Array, as_table
from .training import fit, predict

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.preprocessing import StandardScaler
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(how_to_install("micrograd_mlp.sklearn", "scikit-learn", "sklearn")) from error

__all__ = ["MLPClassifier", "MLPRegressor"]

_OUR_NAMES: dict[Any, str] = {"identity": "linear", "logistic": "sigmoid"}


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """What the two have in common. Parameters mean what they mean in scikit-learn's own MLP."""

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (64,),
        activation: ActivationLike = "relu",
        *,
        solver: str = "adam",
        alpha: float | str = "auto",
        batch_size: int | str = "auto",
        learning_rate_init: float = 0.01,
        max_iter: int = 100,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
        random_state: Any = None,
        backend: str = "auto",
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.random_state = random_state
        self.backend = backend

    def _train(self, X: Array, y: Any, nout: int, output: str) -> MLP:
        """Train on standardised inputs, then fold that scaling into the first layer."""
        sizes: Any = self.hidden_layer_sizes
        widths: list[Any] = [sizes] if isinstance(sizes, Integral) else list(sizes)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        activation = _OUR_NAMES.get(self.activation, self.activation)
        net = MLP(X.shape[1], [*widths, nout], activation, output, seed=seed)

        if self.batch_size == "auto":  # equal batches of up to 200 rows
            batch_size = math.ceil(len(X) / math.ceil(len(X) / 200))
        else:
            batch_size = min(len(X), whole_number(self.batch_size, "batch_size"))
        if self.alpha == "auto":
            # A sigmoid needs larger weights than the others to do the same.
            decay = self._usual_decay(*X.shape) / (64 if activation == "sigmoid" else 1)
        else:
            decay = as_float(self.alpha, "alpha") / batch_size

        scaler = StandardScaler().set_output(transform="default").fit(X)
        self.history_ = fit(
            net,
            (X - scaler.mean_) / scaler.scale_,
            y,
            optimizer="momentum" if self.solver == "sgd" else self.solver,
            lr=self.learning_rate_init,
            epochs=whole_number(self.max_iter, "max_iter"),
            batch_size=batch_size,
            weight_decay=decay,
            validation=self.validation_fraction if self.early_stopping else None,
            patience=self.n_iter_no_change if self.early_stopping else None,
            seed=seed,
            backend=self.backend,
            progress=False,
        )
        if self.history_.interrupted:
            raise KeyboardInterrupt  # or a search would go on, and rank a half-trained network
        self.loss_curve_, self.n_iter_ = self.history_.loss, self.history_.epochs
        W = net.layers[0].weights / scaler.scale_
        _set(net.layers[0], W, net.layers[0].biases - W @ scaler.mean_)
        return net

    def _checked(self, X: Any, *y: Any, **options: Any) -> Any:
        if hasattr(X, "columns"):
            as_table(X)  # its errors name the column
        return validate_data(self, X, *y, dtype=np.float64, **options)

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        return predict(self.net_, self._checked(X, reset=False), backend=self.backend)


class MLPClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A classifier. After `fit`, `net_` is the trained `MLP`, and it takes unscaled rows.

    >>> from micrograd_mlp import datasets
    >>> X, y = datasets.blobs()
    >>> MLPClassifier(random_state=0).fit(X, y).score(X, y)
    1.0
    """

    def _usual_decay(self, rows: int, columns: int) -> float:
        """For `alpha="auto"`. The fewer the rows, the more the weights are held back."""
        return min(0.5 / rows, 0.005)

    def fit(self, X: Any, y: Any) -> MLPClassifier:
        X, y = self._checked(X, y)
        check_classification_targets(y)
        classes, indices = np.unique(y, return_inverse=True)
        if len(classes) == 1:
            raise ValueError("a classifier needs two or more classes, but y has only one class")
        shape = (1, "sigmoid") if len(classes) == 2 else (len(classes), "softmax")
        self.net_, self.classes_ = self._train(X, indices, *shape), classes
        return self

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_`, for each row."""
        outputs = self._outputs(X)
        return np.column_stack([1 - outputs, outputs]) if outputs.ndim == 1 else outputs

    def predict(self, X: Any) -> Any:
        """The likeliest class for each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class MLPRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A regressor. After `fit`, `net_` is the trained `MLP`, in the units of `X` and `y`.

    >>> X = np.linspace(0, 1, 200)[:, None]
    >>> MLPRegressor(random_state=0).fit(X, 1e6 * X[:, 0]).score(X, 1e6 * X[:, 0]) > 0.99
    True
    """

    def _usual_decay(self, rows: int, columns: int) -> float:
        """For `alpha="auto"`. Each column is another way to fit the noise."""
        return 0.2 * math.pow(min(columns, 10), 1.5) / rows

    def fit(self, X: Any, y: Any) -> MLPRegressor:
        X, y = self._checked(X, y, multi_output=True, y_numeric=True)
        targets = as_table(y, "y")
        scaler = StandardScaler().fit(targets)
        net = self._train(X, (targets - scaler.mean_) / scaler.scale_, targets.shape[1], "linear")
        last, spread = net.layers[-1], np.sqrt(scaler.var_)
        _set(last, last.weights * spread[:, None], last.biases * spread + scaler.mean_)
        self.net_ = net
        return self

    def predict(self, X: Any) -> Array:
        """The prediction for each row."""
        return self._outputs(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _set(layer: Layer, W: Array, b: Array) -> None:
    for neuron, weights, bias in zip(layer.neurons, W.tolist(), b.tolist(), strict=True):
        neuron.w, neuron.b = weights, bias
