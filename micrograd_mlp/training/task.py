"""What a network is asked to learn: the checked data, the loss, and what counts as right."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import losses
from ..engine import Value
from ..engine.checks import describe
from ..engine.functions import as_value, softmax_parts
from ..nn import Module
from ..nn.mlp import is_standard
from ..tables import Array, as_inputs, as_table

Loss = Callable[[Any, Any], Value]
LOSSES: dict[str, Loss] = {name: getattr(losses, name) for name in losses.__all__}

_PROBABILITIES = ("sigmoid", "softmax", "step")
_RANGES = {"sigmoid": (0, 1), "softmax": (0, 1), "tanh": (-1, 1), "relu": (0, np.inf)}


@dataclass(frozen=True)
class Task:
    """A network, a loss, and rows of inputs with their targets in the form that the loss takes."""

    net: Module
    loss: Loss
    X: Array
    targets: Array
    """One column for each output, or one column of class indices."""
    nout: int
    output: str
    """The kind of the output activation."""
    threshold: float
    """With two labels, the output from which on the answer is 1."""

    def sample_loss(self, x: Any, target: Any) -> Value:
        """The loss for one row of `X` and one of `targets`, given as lists of numbers or Values."""
        if len(target) == 1:
            (target,) = target
            if self.nout > 1 and type(target) is float and target.is_integer():
                target = int(target)  # a user's loss may index with it
        loss = self.loss(self.net(x), target)
        if not isinstance(loss, Value):
            raise TypeError(f"a loss must return one Value, but gave {describe(loss)}")
        return loss

    def rows(self, indices: NDArray[np.intp]) -> Task:
        """The same task on some of its rows."""
        return replace(self, X=self.X[indices], targets=self.targets[indices])

    def with_data(self, X: Any, y: Any, name: str) -> Task:
        """The same task on other data, which errors call `name`."""
        inputs = as_inputs(X, self.X.shape[1], f"{name} X")
        targets = _targets(y, len(inputs), self.loss, self.nout, self.output, f"{name} y")
        return replace(self, X=inputs, targets=targets)

    def is_right(self, outputs: Array) -> NDArray[np.bool_] | None:
        """For each row, whether it gets its label. None if the targets are not labels."""
        targets, outputs = self.targets, outputs.reshape(len(self.X), -1)
        right: NDArray[np.bool_] | None = None
        if targets.shape[1] != self.nout:
            if targets.shape[1] == 1 and np.isin(targets, range(self.nout)).all():
                right = _wins(outputs, targets[:, 0].astype(int))
        elif _is_one_hot(targets) and self.output != "step":
            right = _wins(outputs, targets.argmax(axis=1))
        elif _is_binary(targets):
            right = ((outputs >= self.threshold) == (targets == 1)).all(axis=1)
        return right


def make_task(net: Module, X: Any, y: Any, loss: str | Loss = "auto") -> Task:
    """Check the data against the network and the loss. Nothing is changed."""
    inputs = inputs_for(net, X)
    nout, output = _outputs_of(net, inputs[0].tolist())
    function = _choose_loss(loss, nout, output)
    targets = _targets(y, len(inputs), function, nout, output, "y")
    threshold = _threshold(function, targets, nout, output)
    return Task(net, function, inputs, targets, nout, output, threshold)


def inputs_for(net: Module, X: Any) -> Array:
    """`X` as a table that suits the network."""
    if not (callable(net) and hasattr(net, "parameters")) or isinstance(net, type):
        raise TypeError(f"expected a network, such as MLP(2, [4, 1]), but got {describe(net)}")
    return as_inputs(X, net.nin if is_standard(net) else None)


def outputs_as_list(outputs: Any) -> list[Value]:
    """What a network returned for one row."""
    many = hasattr(outputs, "__iter__")
    return [as_value(output, "a network's output") for output in (outputs if many else [outputs])]


def _outputs_of(net: Module, row: list[float]) -> tuple[int, str]:
    if is_standard(net):
        return net.nout, net.output.kind
    outputs = outputs_as_list(net(row))  # a user's own Module shows its shape only by running
    kinds = {"softmax" if softmax_parts(y) else y.op.name if y.op else "" for y in outputs}
    return len(outputs), kinds.pop() if kinds in ({"softmax"}, {"sigmoid"}, {"step"}) else "custom"


def _choose_loss(loss: str | Loss, nout: int, output: str) -> Loss:
    if loss == "auto":
        loss = {"sigmoid": "bce", "softmax": "cross_entropy"}.get(output, "mse")
    function = loss if callable(loss) else LOSSES.get(str(loss))
    if function is None:
        raise ValueError(f"unknown loss {loss!r}: use auto, {', '.join(LOSSES)}, or a function")
    if function is losses.cross_entropy and nout == 1:
        raise ValueError("cross_entropy needs one output per class; for one output, use loss='bce'")
    if function is losses.bce and output not in (*_PROBABILITIES, "custom"):
        raise ValueError(
            f"bce needs a probability, but the output is {output}: use output='sigmoid'"
        )
    if output == "sigmoid" and function in (losses.cross_entropy, losses.hinge):
        raise ValueError(
            f"{function.__name__} needs unbounded scores, but the output is a sigmoid: "
            "use loss='bce', or output='linear'"
        )
    return function


def _threshold(loss: Loss, targets: Array, nout: int, output: str) -> float:
    if output in _PROBABILITIES:
        return 0.5
    if loss is losses.hinge or (targets == -1).any():
        return 0.0
    if loss in LOSSES.values() or nout > 1 or targets.shape[1] > 1 or not _is_binary(targets):
        return 0.5
    # A user's loss may read the output as a score, whose middle is 0: ask which label it favours.
    as_one, as_zero = (as_value(loss(Value(0.25), label)).data for label in (1.0, 0.0))
    return 0.0 if as_one < as_zero else 0.5


def _targets(y: Any, rows: int, loss: Loss, nout: int, output: str, name: str) -> Array:
    table = as_table(y, name)
    if len(table) != rows:
        raise ValueError(f"there are {rows} rows of inputs, but {name} has {len(table)}")
    if loss not in LOSSES.values():
        return table  # only the user's own loss knows what its targets mean

    def require(allowed: NDArray[np.bool_], need: str) -> None:
        if not allowed.all():
            row = int(np.argwhere(~allowed)[0, 0])
            found = ", ".join(f"{number:g}" for number in table[row])
            raise ValueError(f"{name}, row {row} is {found}, but {need}")

    if nout > 1 and table.shape[1] == 1:
        require(
            np.isin(table, range(nout)), f"{nout} outputs need class indices from 0 to {nout - 1}"
        )
        return table if loss is losses.cross_entropy else np.where(table == range(nout), 1.0, 0.0)
    if nout == 1 and table.shape[1] == 2 and _is_one_hot(table):
        return table[:, 1:].copy()
    if table.shape[1] != nout:
        raise ValueError(
            f"{name} has {table.shape[1]} columns, but the network has {nout} output(s)"
        )

    if loss is losses.cross_entropy:
        require(_one_hot_rows(table), "cross_entropy needs a class index, or one 1 among 0s")
        return np.array(table.argmax(axis=1)[:, None], dtype=float)
    if output == "step":
        require(np.isin(table, (0, 1)), "a step unit gives 0 or 1, so the labels must be 0 and 1")
    elif loss is losses.bce:
        require((table >= 0) & (table <= 1), "bce, behind a sigmoid, needs labels from 0 to 1")
    elif loss is losses.hinge:
        low = -1 if (table == -1).any() else 0
        require(np.isin(table, (low, 1)), "hinge needs the labels -1 and 1, or 0 and 1")
    elif output in _RANGES and (table == table.round()).all():
        least, most = _RANGES[output]
        reach = (
            f"a {output} output lies between {least} and {most}: relabel, or use output='linear'"
        )
        require((table >= least) & (table <= most), reach)
    return table


def _wins(outputs: Array, classes: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each row's own class has the largest output. A tie is no win."""
    own = np.take_along_axis(outputs, classes[:, None], axis=1)
    wins: NDArray[np.bool_] = (outputs < own).sum(axis=1) == outputs.shape[1] - 1
    return wins


def _one_hot_rows(table: Array) -> NDArray[np.bool_]:
    rows: NDArray[np.bool_] = ((table == 0) | (table == 1)).all(axis=1) & (table.sum(axis=1) == 1)
    return rows


def _is_one_hot(table: Array) -> bool:
    return table.shape[1] > 1 and bool(_one_hot_rows(table).all())


def _is_binary(table: Array) -> bool:
    return bool(np.isin(table, (0, 1)).all() or np.isin(table, (-1, 1)).all())
