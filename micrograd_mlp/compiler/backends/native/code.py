"""Writing LLVM's intermediate language with Python's operators and `for` loops.

Arithmetic on a `Register` writes the line that will do it later. Arithmetic on plain numbers
happens now. So the same Python serves a size that is known already and one that is not.
"""

import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_UNROLLED = 4  # a loop that is known to be this short is written out


def _arithmetic(on_floats: str, on_integers: str) -> tuple[Callable[[Any, Any], Any], ...]:
    def write(own: Register, a: Any, b: Any) -> Register:
        name = on_floats if own.element == "double" else on_integers
        element = "i1" if "cmp" in name else own.element
        text = f"{name} {own.type} {own.operand(a)}, {own.operand(b)}"
        return own.code.emit(element, own.lanes, text)

    return lambda a, b: write(a, a, b), lambda b, a: write(b, a, b)


class Register:
    """A value of the running code: a vector of `lanes` elements, or with no lanes just one."""

    def __init__(self, code: Code, element: str, lanes: int, name: str) -> None:
        self.code, self.element, self.lanes, self.name = code, element, lanes, name
        self.type = f"<{lanes} x {element}>" if lanes else element

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def operand(self, other: Any) -> str:
        """How to write `other`, a register or a plain number, beside this one."""
        return self.code.like(self, other).name

    def converted(self, how: str, element: str) -> Register:
        result = Register(self.code, element, self.lanes, "")
        return self.code.emit(element, self.lanes, f"{how} {self} to {result.type}")

    def is_given(self) -> Register:
        """Whether this address is other than 0."""
        is_given: Register = self.converted("ptrtoint", "i64").differs(0)
        return is_given

    def shuffled(self, lanes: Sequence[int], other: Register | None = None) -> Register:
        """These lanes, counting on into those of `other`."""
        mask = f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"
        text = f"shufflevector {self}, {other or self}, {mask}"
        return self.code.emit(self.element, len(lanes), text)

    def resized(self, lanes: int) -> Register:
        """Cut to this many lanes, or with its last lane repeated to fill them."""
        if lanes == self.lanes:
            return self
        return self.shuffled([min(lane, self.lanes - 1) for lane in range(lanes)])

    def filled(self, lanes: int) -> Register:
        """With zeros in the lanes that it lacks."""
        zeros = self.code.like(self, 0)
        return self.shuffled([min(lane, self.lanes) for lane in range(lanes)], zeros)

    __add__, __radd__ = _arithmetic("fadd", "add")
    __sub__, __rsub__ = _arithmetic("fsub", "sub")
    __mul__, __rmul__ = _arithmetic("fmul", "mul")
    __truediv__, __rtruediv__ = _arithmetic("fdiv", "")
    __floordiv__, _ = _arithmetic("", "udiv")
    __mod__, _ = _arithmetic("", "urem")
    __and__, __rand__ = _arithmetic("", "and")
    __or__, __ror__ = _arithmetic("", "or")
    __lshift__, _ = _arithmetic("", "shl")
    __rshift__, _ = _arithmetic("", "ashr")
    __lt__, __gt__ = _arithmetic("fcmp olt", "icmp slt")
    __le__, __ge__ = _arithmetic("fcmp ole", "icmp sle")
    equals, _ = _arithmetic("fcmp oeq", "icmp eq")
    differs, _ = _arithmetic("fcmp une", "icmp ne")

    def __neg__(self) -> Register:
        return self.code.emit(self.element, self.lanes, f"fneg {self}")

    def __abs__(self) -> Register:
        return self.code.intrinsic("fabs", self)


type Whole = Any  # an int, or a Register that holds one


class Variable:
    """A register that can be assigned again."""

    def __init__(self, first: Register) -> None:
        self._like, self._slot = first, first.code.reserve(first.type)
        self.set(first)

    def get(self) -> Register:
        like = self._like
        return like.code.emit(like.element, like.lanes, f"load {like.type}, ptr {self._slot}")

    def set(self, value: Any) -> None:
        code = self._like.code
        code.line(f"store {code.like(self._like, value)}, ptr {self._slot}")


class Code:
    """One function. `module` collects the finished ones, and what they need declared."""

    def __init__(self, module: dict[str, str], name: str, *parameter_types: str) -> None:
        self.module, self.name = module, name
        self.parameters = [Register(self, t, 0, f"%p{i}") for i, t in enumerate(parameter_types)]
        self._slots: list[str] = []
        self._lines: list[str] = []
        self._numbers = itertools.count()
        module[name] = ""

    def finish(self, result: Whole = 0) -> None:
        self.line(f"ret {self.whole(result)}")
        parameters = ", ".join(str(p).replace("ptr", "ptr noalias") for p in self.parameters)
        head = f"define i64 @{self.name}({parameters}) noinline nounwind #0 {{"
        self.module[self.name] = "\n".join([head, *self._slots, *self._lines, "}"])

    def line(self, text: str) -> None:
        self._lines.append(text)

    def emit(self, element: str, lanes: int, text: str) -> Register:
        name = f"%r{next(self._numbers)}"
        self._lines.append(f"{name} = {text}")
        return Register(self, element, lanes, name)

    def reserve(self, kind: str) -> str:
        name = f"%s{next(self._numbers)}"
        self._slots.append(f"{name} = alloca {kind}")
        return name

    # Numbers

    def literal(self, element: str, lanes: int, number: float) -> Register:
        text = f"0x{struct.pack('>d', number).hex()}" if element == "double" else str(int(number))
        return Register(self, element, lanes, f"splat ({element} {text})" if lanes else text)

    def like(self, model: Register, value: Any) -> Register:
        if isinstance(value, Register):
            return value
        return self.literal(model.element, model.lanes, value)

    def whole(self, value: Whole) -> Register:
        return value if isinstance(value, Register) else self.literal("i64", 0, value)

    def vector_of(self, value: Whole) -> Register:
        """A whole number, as a vector of one float."""
        number = self.whole(value).converted("sitofp", "double")
        return self.emit("double", 1, f"bitcast {number} to <1 x double>")

    def select(self, test: Register, a: Any, b: Any) -> Register:
        usual = self.literal("double" if test.lanes else "i64", test.lanes, 0)
        model = next((side for side in (a, b) if isinstance(side, Register)), usual)
        text = f"select {test}, {self.like(model, a)}, {self.like(model, b)}"
        return self.emit(model.element, model.lanes, text)

    def any(self, test: Register) -> Register:
        """Whether it holds in any lane."""
        bits = self.emit(f"i{test.lanes}", 0, f"bitcast {test} to i{test.lanes}")
        found: Register = bits.differs(0)
        return found

    def smaller(self, a: Whole, b: Whole) -> Register:
        return self.select(self.whole(a) < b, a, b)

    def intrinsic(self, name: str, *operands: Any) -> Register:
        model = next(operand for operand in operands if isinstance(operand, Register))
        name, kind = f"llvm.{name}.v{model.lanes}f64", model.type
        self.module[name] = f"declare {kind} @{name}({', '.join([kind] * len(operands))})"
        arguments = ", ".join(str(self.like(model, operand)) for operand in operands)
        return self.emit("double", model.lanes, f"call {kind} @{name}({arguments})")

    def call(self, function: str, *arguments: Whole) -> Register:
        listed = ", ".join(str(self.whole(argument)) for argument in arguments)
        return self.emit("i64", 0, f"call i64 {function}({listed})")

    # Memory, counted in cells of eight bytes

    def address(self, base: Register, cell: Whole) -> Register:
        return self.emit("ptr", 0, f"getelementptr inbounds double, {base}, {self.whole(cell)}")

    def load(self, base: Register, cell: Whole, lanes: int) -> Register:
        """This many floats; with no lanes, one whole number."""
        model = Register(self, "double" if lanes else "i64", lanes, "")
        text = f"load {model.type}, {self.address(base, cell)}, align 8"
        return self.emit(model.element, lanes, text)

    def store(self, base: Register, cell: Whole, value: Whole) -> None:
        self.line(f"store {self.whole(value)}, {self.address(base, cell)}, align 8")

    def copy(self, target: Register, source: Register, cells: int) -> None:
        name = "llvm.memcpy.p0.p0.i64"
        self.module[name] = f"declare void @{name}(ptr, ptr, i64, i1)"
        self.line(f"call void @{name}({target}, {source}, i64 {8 * cells}, i1 false)")

    # Control

    def loop(
        self, start: Whole, stop: Whole, step: int = 1, unroll: bool = True
    ) -> Iterator[Whole]:
        """Like `range`. The body of a `for` over it is written once, and runs many times."""
        is_known = isinstance(start, int) and isinstance(stop, int)
        if is_known and len(range(start, stop, step)) <= (_UNROLLED if unroll else 1):
            yield from range(start, stop, step)
            return
        counter = Variable(self.whole(start))
        with self.when(self.whole(start) < stop):
            top = self.label()
            index = counter.get()
            yield index
            counter.set(following := index + step)
            self.repeat_from(top, following < stop)

    def pieces(self, count: Whole, size: int, unroll: bool = True) -> Iterator[tuple[Whole, int]]:
        """The start and the length of each piece of `count` things, `size` at a time."""
        rest = count % size if size > 1 else 0  # which has to be known by now
        whole = count - rest
        for start in self.loop(0, whole, size, unroll):
            yield start, size
        if rest:
            yield whole, rest

    def label(self) -> str:
        """A place to come back to."""
        name = f"l{next(self._numbers)}"
        self._lines += [f"br label %{name}", f"{name}:"]
        return name

    def repeat_from(self, label: str, test: Register) -> None:
        after = f"l{next(self._numbers)}"
        self._lines += [f"br {test}, label %{label}, label %{after}", f"{after}:"]

    @contextmanager
    def when(self, test: Register) -> Iterator[None]:
        """The block runs only if `test` holds."""
        body, after = f"l{next(self._numbers)}", f"l{next(self._numbers)}"
        self._lines += [f"br {test}, label %{body}, label %{after}", f"{body}:"]
        yield
        self._lines += [f"br label %{after}", f"{after}:"]

    def leave_when(self, test: Register, result: Whole) -> None:
        with self.when(test):
            self._lines += [f"ret {self.whole(result)}", f"l{next(self._numbers)}:"]
