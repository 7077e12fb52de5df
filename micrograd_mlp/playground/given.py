"""The network and the rows that a notebook passes in, and the settings that describe them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..engine.checks import describe
from ..nn import Network, blueprint
from ..tables import Array, as_table
from ..training.scaling import far_from_unit_size
from ..training.task import make_task
from .data import Table
from .settings import FEW_ROWS, MOST_CLASSES, MOST_COLUMNS, MOST_ROWS, Settings, check_size
from .table import Column

_ANOTHER_NETWORK = {"preset", "data", "classes", "features", "scale", "init", "seed"}
_ANOTHER_NETWORK |= {"hidden", "activation", "output", "bias"}


class Given(NamedTuple):
    settings: Settings = Settings()
    table: Table | None = None
    net: Network | None = None
    weights: tuple[float, ...] = ()
    """Those that the network came with."""
    blueprint: object = None

    def net_for(self, settings: Settings) -> Network | None:
        """The given network, for as long as the settings ask for no other."""
        return None if _ANOTHER_NETWORK & settings.differences(self.settings) else self.net


def describe_given(net: Network | None, X: Any, y: Any) -> Given:
    if (X is None) != (y is None):
        raise TypeError("give both X and y, or neither")
    if net is None:
        return Given() if X is None else _rows_alone(X, y)
    if not (isinstance(net, Network) and net.is_standard()):
        raise TypeError(
            f"the playground takes a Neuron, Layer, Perceptron or MLP, but got {describe(net)}. "
            "For rows alone, write playground(X=X, y=y)"
        )
    check_size(len(net.parameters()))
    grid = net.grid()
    settings = Settings(
        hidden=tuple(map(len, grid[:-1])),
        activation=grid[0][0].activation.kind if grid[1:] else Settings.activation,
        output=net.output.kind,
        bias=grid[0][0].b is not None,
    )
    weights = tuple(parameter.data for parameter in net.parameters())
    if X is None:
        if net.nin != 2 or net.nout > MOST_CLASSES:
            raise ValueError(f"no built-in data set suits {net!r}: give X and y too")
        data = "moons" if net.nout <= 2 else "blobs"
        return Given(
            replace(settings, data=data, classes=max(2, net.nout)),
            None,
            net,
            weights,
            blueprint(net),
        )
    task = make_task(net, X, y)  # this matches columns by name
    table = _table(task.X, task.input_names, y)
    answer = "number" if task.decision is None else "class"
    return Given(_with_rows(settings, table, answer), table, net, weights, blueprint(net))


def _rows_alone(X: Any, y: Any) -> Given:
    table = _table(as_table(X), getattr(X, "columns", None), y)
    if len(table.y) != len(table.columns):
        raise ValueError(f"X has {len(table.columns):,} rows, but y has {len(table.y):,}")
    has_classes = Column("y", dict(enumerate(map(str, table.y.flat)))).holds_classes
    settings = _with_rows(Settings(), table, "class" if has_classes else "number")
    numbers = table.columns if has_classes else np.column_stack([table.columns, as_table(y, "y")])
    return Given(replace(settings, scale=bool(far_from_unit_size(numbers).any())), table)


def _table(X: Array, names: Any, y: Any) -> Table:
    if len(X) > MOST_ROWS or X.shape[1] > MOST_COLUMNS:
        raise ValueError(
            f"the playground takes up to {MOST_ROWS:,} rows of {MOST_COLUMNS} columns, but X has "
            f"{len(X):,} of {X.shape[1]:,}: give it a sample"
        )
    names = [f"x{i}" for i in range(1, X.shape[1] + 1)] if names is None else list(map(str, names))
    targets = np.array(np.asarray(y).tolist())  # a copy, and pandas' text as NumPy's
    return Table(X.copy(), names, targets[:, 0] if targets.shape[1:] == (1,) else targets)


def _with_rows(settings: Settings, table: Table, answer: str) -> Settings:
    held_out = settings.held_out if len(table.y) >= FEW_ROWS else 0.0
    return replace(settings, data="given", answer=answer, held_out=held_out)
