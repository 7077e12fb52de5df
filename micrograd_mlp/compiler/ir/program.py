"""The flat program that a trace becomes, and that a backend runs.

Each instruction gives `width` numbers. They are either different for each row of the data
(`per_row`), or shared by all rows, as a parameter is. An operand that is one wide, or shared, is
repeated to fit. The kinds of instruction:

    input       the columns of table number `detail`
    parameters  a stretch of the parameter vector, which starts at `detail`
    constant    the numbers `detail`
    given       what the backend supplies under the name `detail`, such as a setting
    state       the same, for what changes with each update: a vector, or the step's number
    apply       the op `detail`, element by element
    take        the elements `detail` of its operand
    scatter     the reverse: adds element i of its operand to element `detail[i]`
    join        its operands, end to end
    spread      its operand, repeated to this shape
    fold        cuts its operand into pieces of this width, and combines them by the op `detail`
    matmul      W x + b, for the operands (W, x, b); in the engine's own order if `detail` is true
    matmul_t    Wᵀ g, for (W, g)
    outer       the sum over all rows of g xᵀ, for (g, x)
    sum_rows    the sum over all rows
"""

import itertools
import reprlib
from collections.abc import Hashable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any

from ...engine.ops import SYMBOLS

SOURCES = ("input", "parameters", "constant", "given", "state")
ROW_SUMS = ("outer", "sum_rows")
PRODUCTS = ("matmul", "matmul_t", "outer")

_PLAIN = ("0.0", "1.0")
_clock = itertools.count()


class Phase(IntEnum):
    """When an instruction has to run."""

    BEFORE = 0  # before the first row
    DATA = 1  # whenever other rows come: it depends on no parameter
    ROWS = 2  # for each block of rows
    AFTER = 3  # when the sums over the batch's rows are complete


class Instruction:
    """One line of a program."""

    __slots__ = ("detail", "kind", "operands", "per_row", "phase", "serial", "width")

    def __init__(
        self,
        kind: str,
        operands: Sequence[Instruction],
        width: int,
        per_row: bool,
        detail: Any = None,
    ) -> None:
        self.kind, self.detail = kind, detail
        self.operands: tuple[Instruction, ...] = tuple(operands)
        self.width, self.per_row, self.serial = width, per_row, next(_clock)
        self.phase: Phase = self._phase()

    def _phase(self) -> Phase:
        phases = {operand.phase for operand in self.operands if operand.kind != "constant"}
        if self.kind == "state":
            return Phase.AFTER
        if self.kind in ROW_SUMS:
            return Phase.ROWS
        if self.per_row:
            return Phase.DATA if phases <= {Phase.DATA} else Phase.ROWS
        return Phase.BEFORE if phases <= {Phase.BEFORE} else Phase.AFTER

    @property
    def number(self) -> float | None:
        """Its value, if it is one constant."""
        return self.detail[0] if self.kind == "constant" and self.width == 1 else None

    @property
    def is_slice(self) -> bool:
        """Whether it takes neighbouring elements, which can be used where they lie."""
        return self.kind == "take" and isinstance(self.detail, range)

    @property
    def is_in_order(self) -> bool:
        """Whether it is a weighted sum that has to round just as it does on plain Values."""
        return self.kind == "matmul" and bool(self.detail)

    @property
    def fixed_detail(self) -> Any:
        """What compiled code may build in. Other constants are data, and can change."""
        return self.detail if self.kind != "constant" or repr(self.number) in _PLAIN else None

    @property
    def multiplications(self) -> int:
        """For a product, how many it takes for each row."""
        if self.kind not in PRODUCTS:
            return 0
        return self.width if self.kind == "outer" else self.operands[0].width


class Program:
    """The instructions that its results need, in the order in which they run. Print it.

    `gradients` maps each stretch of the parameter vector, by its start, to its gradient.
    """

    def __init__(
        self,
        results: Sequence[Instruction],
        gradients: Mapping[int, Instruction] | None = None,
        parameter_count: int = 0,
    ) -> None:
        self.results, self.gradients = list(results), dict(gradients or {})
        self.parameter_count = parameter_count
        self.users: dict[Instruction, list[Instruction]] = {end: [] for end in self.ends}
        found = list(self.users)
        for instruction in found:  # the list grows as we go
            for operand in instruction.operands:
                if operand not in self.users:
                    found.append(operand)
                self.users.setdefault(operand, []).append(instruction)
        self.instructions = sorted(found, key=lambda line: (line.phase, line.serial))

    @property
    def ends(self) -> list[Instruction]:
        """What is read when the program has run."""
        return [*self.results, *self.gradients.values()]

    @property
    def is_forward(self) -> bool:
        """Whether it gives results for each row, and not their sum with its gradient."""
        return self.results[0].per_row

    def of_kind(self, *kinds: str) -> list[Instruction]:
        return [line for line in self.instructions if line.kind in kinds]

    def work_in(self, phase: Phase) -> list[Instruction]:
        """The instructions of this phase that compute something."""
        return [i for i in self.instructions if i.phase is phase and i.kind not in SOURCES]

    @cached_property
    def structure(self) -> Hashable:
        """Equal for two programs that differ at most in constants that are data."""
        place = {line: number for number, line in enumerate(self.instructions)}
        lines = [
            (i.kind, i.width, i.per_row, i.fixed_detail, *map(place.get, i.operands))
            for i in self.instructions
        ]
        ends = tuple(map(place.get, self.ends))
        return tuple(lines), ends, tuple(self.gradients), self.parameter_count

    @property
    def content(self) -> Hashable:
        """Equal for two programs that do just the same."""
        return self.structure, repr([line.detail for line in self.of_kind("constant")])

    def __repr__(self) -> str:
        names: dict[Instruction, str] = {}
        lines: list[str] = []
        for line in self.instructions:
            if line.number is not None or line.kind in ("given", "state"):
                names[line] = f"{line.number:g}" if line.kind == "constant" else line.detail
                continue
            names[line] = f"v{len(lines)}"
            formula = _formula(line, [names[operand] for operand in line.operands])
            shape = f"{line.width} per row" if line.per_row else f"{line.width}"
            lines.append(f"{f'{names[line]} = {formula}':<43} # {shape}")
        for start, gradient in self.gradients.items():
            lines.append(f"gradient[{start}:{start + gradient.width}] = {names[gradient]}")
        return "\n".join([*lines, "return " + ", ".join(names[end] for end in self.results)])


def _formula(line: Instruction, operands: list[str]) -> str:
    kind, detail = line.kind, line.detail
    if kind == "apply" and detail in SYMBOLS:
        symbol = SYMBOLS[detail]
        return f" {symbol} ".join(operands) if len(operands) == 2 else symbol + operands[0]
    if kind in ("take", "scatter"):
        is_slice = isinstance(detail, range)
        places = f"[{detail.start}:{detail.stop}]" if is_slice else reprlib.repr(list(detail))
        return operands[0] + places if kind == "take" else f"scatter({operands[0]}, {places})"
    if kind == "input":
        return ("row", "target", "weight")[detail]
    if kind == "parameters":
        return f"parameters[{detail}:{detail + line.width}]"
    if kind == "constant":
        return reprlib.repr(list(detail))
    if kind == "fold":
        return f"fold({detail.name}, {operands[0]})"
    name = detail.name if kind == "apply" else f"{kind}_in_order" if detail else kind
    return f"{name}({', '.join(operands)})"
