"""Finding an engine's faults by experiment.

Each experiment adds one thing to those that have already passed, so its failure names the slip.
"""

import sys
from collections.abc import Iterable, Sequence
from types import CodeType, FrameType

from .cases import Backward, Case, Engine, agree, backward_by_hand, own_backward
from .operations import ADD, CHAIN, EQUAL_NUMBERS, MULTIPLY, Operation, tangles
from .report import Fault, Report
from .slips import Slip

_OF_BACKWARD = {Slip.STOPS_SHORT, Slip.EQUAL_NUMBERS, Slip.ORDER}
_OF_FORWARD = {Slip.VALUE, Slip.REFLECTED, Slip.CHANGES_OPERAND}


class Inspection:
    """One run of the experiments. It remembers what has passed, for later ones to build on."""

    def __init__(self, engine: Engine, backward: Backward = own_backward) -> None:
        self.engine, self.backward = engine, backward
        self.report = Report(getattr(engine, "__name__", "Value"))
        self.right_alone: list[Operation] = []
        self.has_gradients = True
        self.follows_chains = False

    def run(self, operations: Sequence[Operation]) -> Report:
        """`operations` begins with + and *, with which the others are tested."""
        if fault := self._first_fault([Case({"y": 3}, ())], Slip.VALUE, has_backward=False):
            self.report.faults.append(fault)
            return self.report
        present = [operation for operation in operations if self._has(operation)]
        self.report.missing += [each.form for each in operations if each not in present]
        basic = [operation for operation in present if operation in (ADD, MULTIPLY)]

        self._check_start(basic or present)
        for operation in basic:
            self._check_alone(operation)
        if ADD in self.right_alone:
            self._check_chains()
        for operation in basic:
            self._check_in_company(operation)
        sound = [operation for operation in basic if operation.form in self.report.right]
        if sound and (self.follows_chains or ADD not in self.right_alone):
            self._note(self._first_fault(tangles(sound), Slip.ORDER))
        for operation in present[len(basic) :]:
            self._check_alone(operation)
            self._check_in_company(operation)
        return self.report

    def _has(self, operation: Operation) -> bool:
        if not hasattr(self.engine(1.0), operation.method):
            return False
        try:
            operation.alone()[0].run(self.engine, backward=None)
        except Exception as error:
            return not (operation.is_extra or isinstance(error, NotImplementedError))
        return True

    def _check_start(self, operations: Sequence[Operation]) -> None:
        """If every one of these fails in the same way, the fault lies in `backward` itself."""
        cases = [operation.alone()[0] for operation in operations]
        faults = [f for case in cases if (f := self._first_fault([case], Slip.NO_START))]
        if not faults or len(faults) < len(cases):
            return
        first = faults[0]
        if not first.got:
            slip = Slip.CRASH if all(fault.error == first.error for fault in faults) else None
        elif all(fault.got and not any(map(fault.got.grad.get, "ab")) for fault in faults):
            slip = Slip.NO_START
        elif first.case.run(self.engine, backward=None).grad["a"]:
            slip = Slip.FIRST_GRADIENT
        else:
            is_still_wrong = Fault.find(first.case, Slip.ORDER, self.engine, backward_by_hand)
            slip = None if is_still_wrong else Slip.ORDER
        if slip:
            self.report.faults.append(first._replace(slip=slip))
            self.has_gradients = False

    def _check_chains(self) -> None:
        """Sums of sums, where every slope is 1. Many times, as a set's order can be lucky."""
        fault = self._first_fault([CHAIN] * 20, Slip.STOPS_SHORT)
        fault = fault or self._first_fault([EQUAL_NUMBERS], Slip.EQUAL_NUMBERS)
        self.follows_chains = not fault
        self._note(fault)

    def _check_alone(self, operation: Operation) -> None:
        cases = operation.alone()
        if fault := self._first_fault(cases, Slip.VALUE, has_backward=False):
            self._note(self._refine_value(fault, operation), operation)
        elif self.has_gradients:
            fault = self._first_fault(cases, Slip.DERIVATIVE)
            if fault and fault.case is cases[0] and fault.got and not fault.got.grad[fault.name]:
                fault = fault._replace(slip=Slip.NOTHING_PASSED)
            self._note(fault, operation)
            if not fault:
                self.right_alone.append(operation)

    def _refine_value(self, fault: Fault, operation: Operation) -> Fault:
        if not fault.got:
            return fault
        if fault.name != "y":
            return fault._replace(slip=Slip.CHANGES_OPERAND)
        if operation.is_reflected:
            swapped = operation.swapped(fault.case).run()
            if agree(fault.got.data["y"], swapped.data["y"]):
                return fault._replace(slip=Slip.REFLECTED)
        return fault

    def _check_in_company(self, operation: Operation) -> None:
        """What can go wrong only when there is more than this one operation, used once."""
        if operation not in self.right_alone:
            return
        same = self._first_fault(operation.on_one_value(), Slip.OVERWRITES)
        faults = [same]
        if self.follows_chains:
            twice = self._first_fault(operation.twice(), Slip.OVERWRITES)
            if same and not twice and not same.error:
                same = same._replace(slip=Slip.SAME_OPERAND)
            faults = [same or twice, self._unlinked(operation)]
            if MULTIPLY in self.right_alone and not self._unlinked(MULTIPLY):
                faults.append(self._first_fault(operation.scaled(), Slip.UPSTREAM))
        for fault in faults:
            self._note(fault, operation)
        if not any(faults):
            self.report.right.append(operation.form)

    def _unlinked(self, operation: Operation) -> Fault | None:
        """This puts a sum below the operation. Unless + is known to be right, only a 0 counts."""
        fault = self._first_fault(operation.on_results(), Slip.UNLINKED)
        is_nonzero = fault and fault.got and fault.got.grad[fault.name]
        return None if is_nonzero and ADD.form not in self.report.right else fault

    def _first_fault(
        self, cases: Iterable[Case], slip: Slip, has_backward: bool = True
    ) -> Fault | None:
        backward = self.backward if has_backward else None
        return next(filter(None, (Fault.find(c, slip, self.engine, backward) for c in cases)), None)

    def _note(self, fault: Fault | None, operation: Operation | None = None) -> None:
        """Report a fault, unless it only follows from one that is reported already."""
        if fault and operation:
            fault = fault._replace(operation=operation)
            if any((f.method, f.slip) == (fault.method, fault.slip) for f in self.report.faults):
                return
            if self._inherits(fault, operation):
                if operation.form not in self.report.affected:
                    self.report.affected.append(operation.form)
                return
        if fault:
            self.report.faults.append(fault)

    def _inherits(self, fault: Fault, operation: Operation) -> bool:
        """Whether it is built from something faulty, as `a - b` may be from `+` and `*`."""
        kind = type(self.engine(1.0))
        called = _functions_called_within(operation.alone()[0], self.engine)

        def calls(method: str) -> bool:
            return getattr(getattr(kind, method, None), "__code__", None) in called

        for known in self.report.faults:
            if fault.error and fault.error == known.error:
                return True
            if fault.slip in _OF_FORWARD and known.slip not in _OF_FORWARD:
                continue  # a wrong gradient cannot spoil a value
            is_compound = any(map(calls, (ADD.method, MULTIPLY.method)))
            if calls(known.method) or (known.slip in _OF_BACKWARD and is_compound):
                return True
        return False


def _functions_called_within(case: Case, engine: Engine) -> set[CodeType]:
    """What the case's one operation calls in its turn."""
    called: set[CodeType] = set()

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_back and frame.f_back.f_code.co_name != "<module>":
            called.add(frame.f_code)

    earlier = sys.getprofile()
    sys.setprofile(watch)
    try:
        Fault.find(case, Slip.VALUE, engine, backward=None)
    finally:
        sys.setprofile(earlier)
    return called
