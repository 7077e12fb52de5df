"""What both backends offer: a program, loaded with its parameters and ready to run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...tables import Array
from ..ir.program import Program

Order = NDArray[np.intp]


class Machine:
    """Runs `program`, and after each batch the optimizer's `update` if there is one."""

    backend: str
    vectors: dict[str, Array]
    """What `update` reads and writes: "parameters", "gradient", "state0" and so on."""

    def __init__(self, program: Program, update: Program | None) -> None:
        self.program, self.update = program, update
        self.steps = 0
        """How many batches it has done."""

    def load(self, parameters: Array) -> None:
        """Start afresh from these numbers."""
        for vector in self.vectors.values():
            vector[:] = 0.0
        self.vectors["parameters"][:] = parameters
        self.steps = 0

    def evaluate(self, tables: Sequence[Array]) -> Array:
        """A forward program's results, of shape (rows, results)."""
        raise NotImplementedError

    def descend(
        self, tables: Sequence[Array], order: Order | None, batch_size: int, losses: Array
    ) -> None:
        """Run a gradient program on one batch for each entry of `losses`, and fill that in.

        Batches follow one another through the rows, epoch after epoch, from where `steps` says.
        `order` lists their rows; None is the order given. It stops, with no update, at the first
        loss that is not finite.
        """
        raise NotImplementedError


def vector_names(update: Program | None) -> list[str]:
    """The keys of `Machine.vectors`."""
    states = len(update.results) - 1 if update else 0
    return ["gradient", "parameters", *(f"state{i}" for i in range(states))]


def rounding_error(a: Any, b: Any, total: Any) -> Any:
    """What was lost in `total = a + b`, exactly (Knuth's two-sum). Python's `sum` adds it back."""
    b_kept = total - a
    return (a - (total - b_kept)) + (b - b_kept)
