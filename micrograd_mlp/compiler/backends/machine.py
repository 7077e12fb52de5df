"""What both backends offer: a program, with room for its parameters, ready to run."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...tables import Array
from ..ir.program import Program

type Order = NDArray[np.intp]

CACHE_LINE = 8  # floats


class Machine(ABC):
    """Runs `program`, and after each batch the optimizer's `update` if there is one."""

    backend: str
    vectors: dict[str, Array]
    """By name: "parameters", "gradient", and the optimizer's "state0", "setting0" and so on."""
    stamp: Hashable = None
    """Whose numbers its parameters are, and as of when, if its last user said so."""

    def __init__(self, program: Program, update: Program | None) -> None:
        self.program, self.update = program, update
        self.steps = 0
        """How many batches it has done."""

    def suits(self, rows: int) -> bool:
        """Whether it is the machine that would be made for batches of this many rows."""
        return True

    @abstractmethod
    def evaluate(self, tables: Sequence[Array], trail: Array | None = None) -> Array:
        """A forward program's results, of shape (1, rows, results).

        With a `trail`, the first axis has an entry for each of its lines of parameters.
        """

    @abstractmethod
    def descend(
        self,
        tables: Sequence[Array],
        batch_size: int,
        losses: Array,
        order: Order | None = None,
        trail: Array | None = None,
    ) -> None:
        """Run a gradient program on one batch for each entry of `losses`, epoch after epoch.

        An entry first holds what its batch's total is divided by, and then the quotient. At the
        first that is not finite it stops, with no update. `order` lists the rows of all epochs,
        and `trail` gets a line of parameters at the end of each.
        """


def aligned_zeros(count: int) -> Array:
    """They start on a cache line."""
    cells = np.zeros(count + CACHE_LINE)
    return cells[-cells.ctypes.data // 8 % CACHE_LINE :][:count]


def updated_vectors(update: Program | None) -> list[str]:
    """The names of the vectors that take the results of `update`."""
    states = len(update.results) - 1 if update else 0
    return ["parameters", *(f"state{i}" for i in range(states))]


def vector_lengths(program: Program, update: Program | None) -> dict[str, int]:
    """What `Machine.vectors` holds."""
    names = [*updated_vectors(update), *([] if program.is_forward else ["gradient"])]
    settings = {line.detail: line.width for line in update.of_kind("given")} if update else {}
    return dict.fromkeys(names, program.parameter_count) | settings
