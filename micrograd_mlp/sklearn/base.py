"""What the two estimators share: their settings, the epochs, and when to stop."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import starmap, zip_longest
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.random import RandomState
from sklearn.base import BaseEstimator
from sklearn.model_selection import train_test_split
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ..nn import MLP
from ..nn.activations import ActivationLike
from ..nn.initial import whole_number
from ..nn.vectors import ParameterVector
from ..optim import SGD, setting
from ..tables import Array, as_table, refuse_masked
from ..training.driver import Driver
from ..training.options import OptimizerFactory, Options
from ..training.predicting import outputs
from ..training.task import Task, make_task
from .solver import Plateau, ScikitAdam, Solver
from .weights import as_layers, as_vector, starting_weights

_OUR_NAMES: dict[object, str] = {"identity": "linear", "logistic": "sigmoid"}
_THEIR_NAMES = {ours: theirs for theirs, ours in _OUR_NAMES.items()}


class BaseMLP(BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass says what the last layer is, how it is scored, and what `alpha="auto"` is."""

    _loss = "auto"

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
        shuffle: bool = True,
        random_state: int | RandomState | None = None,
        tol: float = 1e-4,
        warm_start: bool = False,
        momentum: float = 0.9,
        nesterovs_momentum: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
        n_iter_no_change: float = 10,
        scale: bool | str = "auto",
        backend: str = "auto",
    ) -> None:
        self.hidden_layer_sizes, self.activation = hidden_layer_sizes, activation
        self.solver, self.learning_rate_init, self.alpha = solver, learning_rate_init, alpha
        self.momentum, self.nesterovs_momentum = momentum, nesterovs_momentum
        self.beta_1, self.beta_2, self.epsilon = beta_1, beta_2, epsilon
        self.batch_size, self.shuffle, self.random_state = batch_size, shuffle, random_state
        self.max_iter, self.tol, self.n_iter_no_change = max_iter, tol, n_iter_no_change
        self.early_stopping, self.validation_fraction = early_stopping, validation_fraction
        self.warm_start, self.scale, self.backend = warm_start, scale, backend

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train for up to `max_iter` epochs: from new weights, unless `warm_start` is set."""
        return self._fit(X, y, sample_weight, is_partial=False)

    def _fit(self, X: Any, y: Any, sample_weight: Any, is_partial: bool, **labels: Any) -> Self:
        if is_partial and self.early_stopping:
            raise ValueError("partial_fit does not support early_stopping=True")
        is_first = not ((is_partial or self.warm_start) and self.__sklearn_is_fitted__())
        before = dict(vars(self))
        try:
            refuse_masked(y, "y")
            X, targets = self._encode(X, y, is_first, **labels)
            net = self._new_network(X, targets) if is_first else self._present_network()
            unnamed = MLP.from_layers(net.layers)  # or our codes would be looked up in its classes
            task = make_task(unnamed, X, targets, self._loss, sample_weight, afresh=True)
            self._learn(net, replace(task, net=net), is_first, is_partial)
        except BaseException:
            self.__dict__ = before  # what it had learnt is not lost
            raise
        self._publish(net)
        return self

    def _learn(self, net: MLP, task: Task, is_first: bool, is_partial: bool) -> None:
        rng = check_random_state(self.random_state)
        start = starting_weights(net, self._is_sigmoid(), rng) if is_first else None
        task, held_out = self._split(task, rng) if self.early_stopping else (task, None)
        if is_first or not is_partial:
            self._solver = Solver(task, self._options(task, is_partial), start)
        if is_first:
            self.loss_curve_: list[float] = []
            self.validation_scores_: list[float] | None = None
            self._plateau, self.t_ = Plateau(), 0
        with self._solver.training() as driver:
            self._train(driver, task, held_out, 1 if is_partial else self.max_iter, rng)

    def _new_network(self, X: Array, targets: Array) -> MLP:
        sizes: Any = self.hidden_layer_sizes
        nout, output = self._last_layer(targets)
        widths = [*([sizes] if isinstance(sizes, Integral) else sizes), nout]
        activation = _OUR_NAMES.get(self.activation, self.activation)
        return MLP(X.shape[1], widths, activation, output, seed=0)

    def _is_sigmoid(self) -> bool:
        return self.activation in ("logistic", "sigmoid")

    def _split(self, task: Task, rng: RandomState) -> tuple[Task, Task]:
        """The training rows and the held-out ones. scikit-learn stratifies two classes only."""
        training, held_out = train_test_split(
            np.arange(len(task.X)),
            test_size=self.validation_fraction,
            stratify=task.targets if task.output == "sigmoid" else None,
            random_state=rng,
        )
        if len(held_out) < 2:
            raise ValueError("The validation set is too small: raise validation_fraction")
        return task.rows(training), task.rows(held_out)

    def _options(self, task: Task, is_partial: bool) -> Options:
        """`alpha="auto"` suits a whole table in standard units. `partial_fit` sees only a part."""
        l2, scale = 0.0, self.scale
        if self.alpha != "auto":
            l2 = setting(self.alpha, "alpha") / min(self._batch_size(), len(task.X))
        elif not is_partial:
            counts = np.ones(len(task.X)) if task.weights is None else task.weights
            l2 = self._usual_l2(float(max(counts.sum(), np.count_nonzero(counts))), task)
            if self._is_sigmoid():
                l2 /= 64  # a sigmoid needs larger weights than the others to do the same
            scale = True if scale == "auto" else scale
        return Options(
            loss=self._loss,
            optimizer=self._optimizer(),
            lr=setting(self.learning_rate_init, "learning_rate_init"),
            epochs=whole_number(self.max_iter, "max_iter"),
            batch_size=self._batch_size(),
            l2=l2,
            scale=scale,
            backend=self.backend,
        )

    def _optimizer(self) -> OptimizerFactory:
        match self.solver:
            case "adam":
                return partial(ScikitAdam, betas=(self.beta_1, self.beta_2), eps=self.epsilon)
            case "sgd":
                return partial(SGD, momentum=self.momentum, nesterov=self.nesterovs_momentum)
        raise ValueError(f'solver must be "adam" or "sgd", but got {self.solver!r}')

    def _batch_size(self) -> int:
        return 200 if self.batch_size == "auto" else whole_number(self.batch_size, "batch_size")

    def _train(
        self, driver: Driver, task: Task, held_out: Task | None, epochs: int, rng: RandomState
    ) -> None:
        solver, size = self._solver, self._batch_size()
        plateau = self._plateau = copy(self._plateau)  # the old record stays, should this fail
        alpha = None if self.alpha == "auto" else setting(self.alpha, "alpha")
        tol, patience = setting(self.tol, "tol"), self.n_iter_no_change
        if patience != math.inf:
            whole_number(patience, "n_iter_no_change")
        task, held_out = solver.scaled(task), held_out and solver.scaled(held_out)
        order, best = np.arange(len(task.X)), driver.weights
        self.n_iter_, self.loss_curve_ = 0, [*self.loss_curve_]
        while self.n_iter_ < epochs:
            if self.shuffle:
                order = order[rng.permutation(len(order))]
            batches = [order[start : start + size] for start in range(0, len(order), size)]
            self.loss_ = solver.run_epoch(task, batches, alpha)
            self.loss_curve_.append(self.loss_)
            self.n_iter_, self.t_ = self.n_iter_ + 1, self.t_ + len(order)
            if held_out is None:
                plateau.add(-self.loss_, tol * solver.loss_unit)
            else:
                score = self._score(outputs(task.net, held_out.X, self.backend), held_out)
                self.validation_scores_ = [*(self.validation_scores_ or []), score]
                if plateau.add(score, tol):
                    best = driver.weights
            if plateau.epochs > patience:
                break
        if held_out:
            driver.weights = best
        self.best_loss_ = None if held_out else -plateau.best
        self.best_validation_score_ = plateau.best if held_out else None

    def _publish(self, net: MLP) -> None:
        self.net_, self.history_ = net, self._solver.history
        net.input_names = list(getattr(self, "feature_names_in_", [])) or None
        self.coefs_, self.intercepts_ = as_layers(self.history_.weights, net)
        self._published = [array.copy() for array in (*self.coefs_, *self.intercepts_)]
        self.n_layers_, self.n_outputs_ = len(net.layers) + 1, net.nout
        self.out_activation_ = _THEIR_NAMES.get(net.layers[-1].activation.kind, "softmax")

    def _present_network(self) -> MLP:
        """`net_`, with whatever the user has since put in `coefs_` and `intercepts_`."""
        arrays = [*self.coefs_, *self.intercepts_]
        if not all(starmap(np.array_equal, zip_longest(arrays, self._published))):
            numbers = as_vector((self.coefs_, self.intercepts_), self.net_)
            ParameterVector(self.net_.parameters()).write(numbers)
            self._published[:] = map(np.array, arrays)
        return self.net_

    def _checked(self, X: Any, *y: Any, **options: Any) -> Any:
        refuse_masked(X)
        if hasattr(X, "columns"):
            as_table(X)  # its errors name the column
        return validate_data(self, X, *y, dtype=np.float64, **options)

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        return outputs(self._present_network(), self._checked(X, reset=False), self.backend)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "net_")

    @abstractmethod
    def _encode(self, X: Any, y: Any, is_first: bool) -> tuple[Array, Array]:
        """The checked inputs and targets."""

    @abstractmethod
    def _last_layer(self, targets: Array) -> tuple[int, str]:
        """Its width and its activation."""

    @abstractmethod
    def _usual_l2(self, rows: float, task: Task) -> float:
        """The penalty of `alpha="auto"`."""

    @abstractmethod
    def _score(self, outputs: Array, task: Task) -> float:
        """What early stopping watches."""
