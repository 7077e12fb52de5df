"""What tracing gives: programs, and the Values whose numbers they read."""

import math
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...engine import Value
from ...nn.vectors import ParameterVector
from ...tables import Array
from ..backends.choice import choose, new_machine
from ..backends.machine import Machine
from ..ir.lowering import forward_program, gradient_program, weighted
from ..ir.program import Program

_MOST_IDLE = 6
_MOST_WITH_STATE = 20_000  # parameters


class Programs:
    """Each is written when it is first needed. They hold no Value, so networks can share them."""

    def __init__(self, grouped: Program, in_order: bool) -> None:
        self._grouped, self.in_order = grouped, in_order
        self._idle: dict[tuple[str, Program, Program | None], Machine] = {}

    @cached_property
    def forward(self) -> Program:
        return forward_program(self._grouped)

    @cached_property
    def gradient(self) -> Program:
        return gradient_program(self._grouped)

    @cached_property
    def weighted_gradient(self) -> Program:
        return gradient_program(weighted(self._grouped))

    def lend(
        self, backend: str, program: Program, rows: int, update: Program | None = None
    ) -> Machine:
        """A machine for one of these programs. A thread that finds it lent out gets a new one."""
        backend = choose(backend, program, rows)
        machine = self._idle.pop((backend, program, update), None)
        if machine is None or not machine.suits(rows):
            return new_machine(backend, program, rows, update)
        return machine

    def take_back(self, machine: Machine, stamp: Hashable = None) -> None:
        if machine.update and machine.program.parameter_count > _MOST_WITH_STATE:
            return  # beside such a run a new machine costs little, and this one much memory
        machine.stamp = stamp
        if len(self._idle) >= _MOST_IDLE:
            self.drop_machines()
        self._idle[machine.backend, machine.program, machine.update] = machine

    def drop_machines(self) -> None:
        self._idle.clear()


class Trace:
    """The programs read the numbers of `parameters`, which are among any `trainable`."""

    def __init__(
        self, programs: Programs, vector: ParameterVector, trainable: list[Value] | None
    ) -> None:
        self.programs, self.vector, self.parameters = programs, vector, vector.values
        self.trainable = trainable or []
        self._identity = object()  # a machine may hold on to this, and keep no Value alive

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """Where each of `parameters` stands in `trainable`."""
        places = dict(zip(self.trainable, range(len(self.trainable)), strict=True))
        return np.fromiter(map(places.__getitem__, self.parameters), np.intp)

    @cached_property
    def trainable_vector(self) -> ParameterVector:
        return ParameterVector(self.trainable)

    def stamp(self) -> Hashable:
        """For a machine to remember whose numbers it holds, and as of when."""
        return self._identity, self.vector.stamp()

    def evaluate(self, backend: str, tables: Sequence[Array]) -> Array:
        """The results, of shape (rows, results), for the numbers that the Values hold now."""
        machine = self.programs.lend(backend, self.programs.forward, len(tables[0]))
        if (stamp := self.stamp()) != machine.stamp:
            self.vector.read(out=machine.vectors["parameters"])
        results: Array = machine.evaluate(tables)[0]
        self.programs.take_back(machine, stamp)
        return results

    def differentiate(
        self, backend: str, tables: Sequence[Array], divisor: float
    ) -> tuple[float, Array]:
        """The sum of the rows' results over `divisor`, and its gradient.

        A third table holds the rows' weights.
        """
        program = self.programs.weighted_gradient if tables[2:] else self.programs.gradient
        rows, total = len(tables[0]), np.array([divisor], dtype=float)
        machine = self.programs.lend(backend, program, rows)
        self.vector.read(out=machine.vectors["parameters"])
        machine.descend(tables, rows, total)
        gradient = machine.vectors["gradient"].copy()
        self.programs.take_back(machine)
        return total.item(), gradient


def rows_to_explain(results: Array) -> list[int]:
    """The first row with an inf, and the first with a nan.

    Run again on plain Values, they give the warning or the error that names the cause.
    """
    if math.isfinite(np.vdot(results, results)):
        return []
    faults = [test(results).any(axis=1) for test in (np.isinf, np.isnan)]
    return sorted({int(fault.argmax()) for fault in faults if fault.any()})
