"""One side of a weighted sum. It is read once, and then shared by many sums."""

from math import hypot
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .value import Value


class Row:
    """A layer's inputs, or a neuron's weights and then its bias, with the numbers they hold."""

    __slots__ = ("computed", "held", "size", "values")

    def __init__(
        self, values: tuple[Value, ...], held_by_leaves: tuple[float, ...] | None = None
    ) -> None:
        """Give `held_by_leaves` if the Values are all leaves, and their numbers are at hand."""
        self.values = values
        self.computed = () if held_by_leaves else tuple([v for v in values if v.op is not None])
        self.held = held_by_leaves or tuple([v._data for v in values])
        self.size = hypot(*self.held) + 1.0
        """The product of two rows' sizes is more than any partial sum of theirs can reach."""
