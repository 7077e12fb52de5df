"""From the `y` that a user gives to the targets that a loss takes, and the classes behind them."""

import math
import reprlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import losses
from ..engine import Value
from ..engine.checks import quietly
from ..tables import Array, Cells, Indices, as_table, as_words, reads_as_number
from .decision import MIDDLES, STEPS, Decision, Label

type Loss = Callable[[Any, Any], Value]
type Mask = NDArray[np.bool_]

LOSSES: dict[str, Loss] = {name: getattr(losses, name) for name in losses.__all__}
RANGES = {"sigmoid": (0, 1), "softmax": (0, 1), "tanh": (-1, 1), "relu": (0, math.inf)}
_OR_TEXT = "or any labels as text, as from y.astype(str)"
_PROBABILITIES = ("sigmoid", "softmax", "step")


def choose_loss(loss: str | Loss, nout: int, output: str) -> Loss:
    """The function for this name, if it suits the network's outputs."""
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


def labels_in(cells: Cells, coded: tuple[Label, ...], name: str) -> list[Any] | None:
    """A column of labels that need codes: text, or numbers where the `coded` classes are such."""
    if words := as_words(cells, name):
        return words
    by_number = {float(c): c for c in coded if not isinstance(c, str) or reads_as_number(c)}
    if not coded or len(by_number) < len(coded) or cells.size != len(cells):
        return None
    return [by_number.get(number, number) for number in as_table(cells, name)[:, 0].tolist()]


def unreachable(output: str, targets: Array) -> Mask:
    """Which targets lie outside the range of this output activation, by more than rounding."""
    least, most = RANGES.get(output, (-math.inf, math.inf))
    return (targets < least - 1e-9) | (targets > most + 1e-9)


@dataclass(frozen=True)
class Encoder:
    """Writes labels as targets for one loss and one output layer, and reads them back."""

    loss: Loss
    nout: int
    output: str
    check_range: bool = True

    def needs_codes_for(self, decision: Decision) -> bool:
        """Whether its classes cannot be targets themselves, as text or 1, 2, 3 cannot."""
        classes: Any = decision.classes
        if decision.threshold is None:
            return bool(classes != tuple(range(self.nout)))
        if isinstance(classes[0], str) or self.output in STEPS:
            return bool(classes != self._pair())
        return self.loss in LOSSES.values() and any(unreachable(self.output, np.array(classes)))

    def classes_for(self, words: list[str], name: str) -> tuple[Label, ...]:
        """The classes of text labels, sorted."""
        distinct = sorted(set(words))
        if len(distinct) != max(self.nout, 2):
            if reads_as_number(distinct[len(distinct) // 2]):
                as_table(words, name)  # these are quantities, so point out the stray word
            cure = "it takes two or more to learn from"
            if len(distinct) > 1:
                cure = f"give it {len(distinct)}, with output='softmax', or mend the labels"
            raise ValueError(
                f"{name} has {len(distinct)} different text label(s), {reprlib.repr(distinct)}, "
                f"and the network has {self.nout} output(s): {cure}"
            )
        return tuple(distinct)

    def from_labels(self, labels: list[Any], classes: tuple[Label, ...], name: str) -> Array:
        """The targets for labels that need codes."""
        codes = dict(
            zip(classes, range(self.nout) if self.nout > 1 else self._pair(), strict=False)
        )
        if unknown := set(labels) - codes.keys():
            row, label = next(found for found in enumerate(labels) if found[1] in unknown)
            held = f"the text {label!r}" if isinstance(label, str) else f"{label:g}"
            raise ValueError(
                f"{name}, row {row} holds {held}, which is none of the network's "
                f"classes, {reprlib.repr(list(classes))}"
            )
        return self.from_numbers([codes[label] for label in labels], name)

    def from_numbers(self, y: object, name: str) -> Array:
        """The targets for numbers: quantities, two labels, class indices or one-hot rows."""
        table, loss, nout = as_table(y, name), self.loss, self.nout
        if loss not in LOSSES.values():
            return table  # only the user's own loss knows what its targets mean

        def require(allowed: Mask, need: str) -> None:
            if not allowed.all():
                row = int(np.argwhere(~allowed)[0, 0])
                found = ", ".join(f"{number:g}" for number in table[row])
                raise ValueError(f"{name}, row {row} is {found}, but {need}")

        off = -1 if self.output == "sign" else 0
        if nout > 1 and table.shape[1] == 1:
            need = f"{nout} outputs need class indices from 0 to {nout - 1}, {_OR_TEXT}"
            require(_is_index(table, nout), need)
            one_hot = loss is not losses.cross_entropy
            return np.where(table == np.arange(nout), 1.0, off) if one_hot else table
        if nout == 1 and table.shape[1] == 2 and _is_one_hot(table).all():
            return np.where(table[:, 1:] == 1, 1.0, off)
        if table.shape[1] != nout:
            raise ValueError(
                f"{name} has {table.shape[1]} columns, but the network has {nout} output(s)"
            )

        if loss is losses.cross_entropy:
            require(_is_one_hot(table), "cross_entropy needs a class index, or one 1 among 0s")
            return np.array(table.argmax(axis=1)[:, None], dtype=float)
        if self.output in STEPS:
            need = f"a {self.output} unit gives {off} or 1, so the labels must be {off} and 1"
            require(_is_either(table, off, 1), need)
        elif loss is losses.bce:
            need = f"bce, behind a sigmoid, needs labels from 0 to 1, {_OR_TEXT}"
            require((table >= 0) & (table <= 1), need)
        elif loss is losses.hinge:
            low = -1 if (table == -1).any() else 0
            require(_is_either(table, low, 1), "hinge needs the labels -1 and 1, or 0 and 1")
        elif self.output in RANGES and self.check_range:
            least, most = RANGES[self.output]
            need = f"a {self.output} output lies between {least} and {most}"
            require(~unreachable(self.output, table), f"{need}: relabel, or use output='linear'")
        return table

    def decision_for(
        self, targets: Array, given: Cells, classes: tuple[Label, ...], known: Decision | None
    ) -> Decision | None:
        """The rule for these targets, or None if they are quantities.

        `given` is the `y` that they were made from, and `classes` are what their codes stand for.
        """
        is_column = given.ndim == 1 or given.shape[1] == 1
        kind = {"b": bool, "f": float}.get(given.dtype.kind, int)
        if self.nout > 1 and (is_column or self.output not in STEPS):
            kind = kind if is_column and (kind is not bool or self.nout == 2) else int
            largest_wins = Decision(classes or tuple(map(kind, range(self.nout))))
            if self.labels_of(targets, largest_wins, bool(classes)) is not None:
                return largest_wins
        pair = self._pair() if classes else self._pair_among(targets, known)
        if targets.shape[1] != self.nout or not pair:
            return None
        is_score = self.loss is losses.hinge or (pair == (0, 1) and self._loss_takes_a_score())
        labels = tuple(kind(target) if kind(target) == target else target for target in pair)
        threshold = 0.0 if is_score else sum(pair) / 2
        if unreachable(self.output, np.array(pair)).any():  # then the loss has to convert them
            threshold = MIDDLES.get(self.output, threshold)
        return Decision(classes or labels, threshold)

    def labels_of(self, targets: Array, decision: Decision, are_codes: bool) -> Indices | None:
        """Each row's class, counted from 0, or None if a target stands for no class."""
        if decision.threshold is None and targets.shape[1] == 1:
            return targets[:, 0].astype(np.intp) if _is_index(targets, self.nout).all() else None
        if targets.shape[1] != self.nout:
            return None
        if decision.threshold is None:
            hot = np.maximum(targets, 0) if self.output == "sign" else targets
            return np.asarray(hot.argmax(axis=1)) if _is_one_hot(hot).all() else None
        pair: Any = self._pair() if are_codes else decision.classes
        low, high = pair
        if not _is_either(targets, low, high).all():
            return None
        return np.asarray((targets[:, 0] if self.nout == 1 else targets) == high, np.intp)

    def _pair(self) -> tuple[float, float]:
        """The codes for two classes."""
        return (-1, 1) if self.output in ("tanh", "sign") or self.loss is losses.hinge else (0, 1)

    def _pair_among(self, targets: Array, known: Decision | None) -> tuple[float, float] | None:
        """The two targets of a yes-or-no task, or None.

        Beside the usual ones, any two count that fill more than two rows, and are either whole
        numbers or aims for an output that saturates, such as 0.1 and 0.9.
        """
        usual: list[Any] = [self._pair()] if self.output == "sign" else [(0, 1), (-1, 1)]
        if known and known.threshold is not None and not self.needs_codes_for(known):
            usual.insert(0, known.classes)  # which settles it where all rows have one label
        ends = float(targets.min()), float(targets.max())
        may_be_labels = self.output in ("sigmoid", "tanh") or all(end.is_integer() for end in ends)
        pairs = (
            [*usual, ends] if may_be_labels and len(targets) > 2 and ends[0] < ends[1] else usual
        )
        return next((pair for pair in pairs if _is_either(targets, *pair).all()), None)

    def _loss_takes_a_score(self) -> bool:
        """Whether a user's loss reads an output below 0 as a surer 0, and a worse miss of a 1."""
        if self.loss in LOSSES.values() or self.output in _PROBABILITIES:
            return False

        def loss(output: float, label: float) -> float:
            if self.nout == 1:
                return self.loss(Value(output), label).data
            return self.loss([Value(output) for _ in range(self.nout)], [label] * self.nout).data

        with quietly(), suppress(ValueError, AttributeError):  # it takes no such output
            return loss(-1.0, 0.0) <= loss(0.0, 0.0) and loss(-1.0, 1.0) > loss(0.0, 1.0)
        return False


def _is_either(table: Array, low: float, high: float) -> Mask:
    return np.asarray((table == low) | (table == high))


def _is_index(table: Array, count: int) -> Mask:
    return np.asarray((table >= 0) & (table < count) & (table == np.floor(table)))


def _is_one_hot(table: Array) -> Mask:
    """For each row."""
    return np.asarray(_is_either(table, 0, 1).all(axis=1) & (table.sum(axis=1) == 1))
