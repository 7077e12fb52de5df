"""What `check_engine` found, as text and as a picture."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ...graph.text import number, printable
from ..crashes import explain
from .cases import Backward, Case, Engine, Outcome, agree
from .operations import Operation
from .slips import HINTS, Slip

if TYPE_CHECKING:
    from ...viz import Picture


class Fault(NamedTuple):
    """The smallest expression that shows one mistake. `str` gives it all, with a hint."""

    slip: Slip
    case: Case
    expected: Outcome
    got: Outcome | None
    """None if the engine raised an exception."""
    name: str = ""
    """The node whose number is wrong."""
    part: str = "data"
    """"data" or "grad"."""
    error: str = ""
    operation: Operation | None = None

    @classmethod
    def find(
        cls, case: Case, slip: Slip, engine: Engine, backward: Backward | None
    ) -> Fault | None:
        """Run the case on both engines. If they differ, `slip` gets the blame."""
        expected, part = case.run(), "grad" if backward else "data"
        try:
            got = case.run(engine, backward)
        except Exception as error:
            return cls(Slip.CRASH, case, expected, None, part=part, error=explain(error))
        for name in case.leaves if backward else expected.data:
            if not agree(getattr(got, part)[name], getattr(expected, part)[name]):
                return cls(slip, case, expected, got, name, part)
        return None

    @property
    def method(self) -> str:
        """Where to look."""
        if self.operation:
            return self.operation.method
        return "backward" if self.case.lines else "__init__"

    def __str__(self) -> str:
        leaves = (f"{name} = Value({float(x)})" for name, x in self.case.leaves.items())
        program = ["; ".join(leaves), *self.case.lines]
        if self.part == "grad":
            program.append("y.backward()")
        code = textwrap.indent("\n".join(program), "    ")
        if not self.got:
            return f"This raises an error:\n{code}\n{self.error}"
        expected, got = (getattr(each, self.part)[self.name] for each in (self.expected, self.got))
        form = self.operation.form if self.operation else ""
        hint = HINTS[self.slip].format(method=self.method, form=form, name=self.name)
        return (
            f"After\n{code}\n"
            f"expected {self.name}.{self.part} = {number(expected, 6)}, but got {number(got, 6)}.\n"
            + textwrap.fill(f"Likely slip: {hint}", 88)
        )

    def draw(self) -> "Picture":
        """The expression with the engine's own numbers, and a mark on the first wrong one."""
        from ...viz import draw

        if not self.got:
            raise ValueError(f"there are no numbers to draw. {self}")
        lines = dict(line.split(" = ") for line in self.case.lines)
        nodes: dict[str, _Node] = {}
        for name, data in self.got.data.items():
            expression = lines.get(name, "")
            operands = tuple(nodes[each] for each in re.findall(r"\b[a-z]\b", expression))
            op = re.sub(r"\b[a-z]\b\.?|[ ()]", "", expression)
            nodes[name] = _Node(name, data, self.got.grad[name], operands, op)
        name = self._first_wrong(self.got)
        note = f"should be {number(getattr(self.expected, self.part)[name])}"
        has_grads = self.part == "grad"
        return draw(nodes["y"], mark={nodes[name]: "∇ " * has_grads + note}, grads=has_grads)

    def _first_wrong(self, got: Outcome) -> str:
        """Gradients flow from `y`. But a right engine need keep only those of the leaves."""
        if self.part == "data" or not (got.grad["y"] or self.slip is Slip.NO_START):
            return self.name
        return next(
            n for n in reversed(list(got.grad)) if not agree(got.grad[n], self.expected.grad[n])
        )


@dataclass(eq=False)
class _Node:
    """A node as micrograd has it, since the engine's own may keep their graph to themselves."""

    label: str
    data: float
    grad: float
    _prev: tuple[_Node, ...]
    _op: str


@dataclass(repr=False)
class Report:
    """Print it. The lists other than `faults` hold operations as written, such as "a - b"."""

    engine: str
    faults: list[Fault] = field(default_factory=list)
    right: list[str] = field(default_factory=list)
    affected: list[str] = field(default_factory=list)
    """Wrong too, but built on something that has a fault."""
    missing: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether there was something to test, and all of it was right."""
        return bool(self.right) and not self.faults

    def __bool__(self) -> bool:
        return self.passed

    def draw(self) -> "Picture":
        """The first fault that has numbers, with a mark where the gradient first goes wrong."""
        for fault in self.faults:
            if fault.got:
                return fault.draw()
        raise ValueError("no number is wrong, so there is nothing to mark: print the report")

    def __repr__(self) -> str:
        groups: dict[object, list[Fault]] = {}
        for place, fault in enumerate(self.faults):
            is_of_chain_rule = fault.slip in (Slip.OVERWRITES, Slip.UPSTREAM)
            groups.setdefault(fault.slip if is_of_chain_rule else place, []).append(fault)
        if count := len(groups):
            verdict = f"has {count} fault{'s' * (count > 1)}"
        else:
            verdict = "passes" if self.passed else "has no arithmetic to test yet"
        paragraphs = [f"{printable(self.engine)} {verdict}."]
        for place, (first, *others) in enumerate(groups.values(), 1):
            text = str(first)
            if others:
                text += "\n" + _listing("The same slip is in", [each.method for each in others])
                text += "\nIf they all go through one line, perhaps in backward(), mend it there."
            paragraphs.append(f"{place}. In {first.method}\n{textwrap.indent(text, '   ')}")
        lists = {
            "Wrong too, perhaps only for that reason": self.affected,
            "No fault found in": self.right,
            "Missing, which is no failure": self.missing,
        }
        paragraphs += [_listing(title, forms) for title, forms in lists.items() if forms]
        return "\n\n".join(paragraphs)


def _listing(title: str, forms: list[str]) -> str:
    unbroken = ", ".join(form.replace(" ", "\0") for form in forms)
    return textwrap.fill(f"{title}: {unbroken}", 88, subsequent_indent="   ").replace("\0", " ")
