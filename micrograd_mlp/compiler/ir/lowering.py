"""From the grouped graph to what a backend runs: primitives only, and the gradient written out.

This is `backward` again, on whole groups of nodes. Every local derivative is the op's own rule.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial, reduce
from typing import Any

from ...engine.op import Op
from ...engine.ops import ADD, MUL, RELU
from ...engine.shares import shares_over
from ..fallback import TraceError
from .program import Instruction, Program
from .shapes import fold, join, scatter, spread, sum_rows, take
from .symbols import SWITCHED_OFF, SYMBOLS, Symbol, apply, elementwise, instruction_of

type Lowered = dict[Instruction, Instruction]


def forward_program(grouped: Program) -> Program:
    """The program that gives the results for each row."""
    (result,) = grouped.results
    results = [_in_full(_lower(grouped)[result], result)]
    return Program(results, parameter_count=grouped.parameter_count)


def gradient_program(grouped: Program) -> Program:
    """The program that sums a result over the rows, and gives the gradient of its mean."""
    (result,) = grouped.results
    lowered = _lower(grouped)
    total = sum_rows(_in_full(lowered[result], result))
    return Program([total], _gradients(grouped, lowered), grouped.parameter_count)


def weighted(grouped: Program) -> Program:
    """With its result multiplied by the row's weight, which is in a third table."""
    product = elementwise(MUL, Instruction("input", (), 1, True, 2), *grouped.results)
    return Program([product], None, grouped.parameter_count)


@lru_cache(maxsize=64)
def update_program(
    formula: Callable[..., Any], state_size: int, setting_lengths: tuple[int, ...], count: int
) -> Program:
    """An optimizer's step for `count` parameters. Its results are the new parameters and state.

    A setting has one number, one for each parameter, or none if it is switched off.
    """

    def state(name: str, width: int = count) -> Symbol:
        return Symbol(Instruction("state", (), width, False, name))

    states = tuple(state(f"state{i}") for i in range(state_size))
    settings = [
        Symbol(Instruction("given", (), length, False, f"setting{i}") if length else SWITCHED_OFF)
        for i, length in enumerate(setting_lengths)
    ]
    with _blaming("the optimizer"):
        parameters, states = formula(
            SYMBOLS, state("parameters"), state("gradient"), states, state("step", 1), *settings
        )
    return Program([instruction_of(new) for new in (parameters, *states)], parameter_count=count)


def formula_of(op: Op, with_slopes: bool = False) -> Program:
    """The op by itself, in primitives."""
    operands = [Instruction("given", (), 1, False, i) for i in range(len(op.derivatives))]
    with _blaming(f"the op {op.name}"):
        out = apply(op, *operands)
        rules = filter(None, op.derivatives if with_slopes else ())
        slopes = [instruction_of(rule(SYMBOLS, *map(Symbol, (*operands, out)))) for rule in rules]
    return Program([out, *slopes])


def _lower(grouped: Program) -> Lowered:
    lowered: Lowered = {}
    for line in grouped.instructions:
        if line.kind == "apply":
            with _blaming(f"the op {line.detail.name}"):
                lowered[line] = apply(line.detail, *(lowered[x] for x in line.operands))
        else:
            operands = [_in_full(lowered[operand], operand) for operand in line.operands]
            lowered[line] = Instruction(line.kind, operands, line.width, line.per_row, line.detail)
    return lowered


def _gradients(grouped: Program, lowered: Lowered) -> dict[int, Instruction]:
    wanted = set(grouped.of_kind("parameters"))  # and then all that depends on them
    for line in grouped.instructions:
        if not wanted.isdisjoint(line.operands):
            wanted.add(line)

    shares: dict[Instruction, list[Instruction]] = defaultdict(list)
    taken: dict[Instruction, list[tuple[Instruction, Sequence[int]]]] = defaultdict(list)
    shares[grouped.results[0]].append(Instruction("given", (), 1, False, "1/rows"))
    gradients = {}
    for line in reversed(grouped.instructions):
        if line in taken:  # all the pieces go back in one scatter
            indices = [index for _, piece in taken[line] for index in piece]
            shares[line].append(scatter(join([g for g, _ in taken[line]]), indices, line.width))
        if line not in wanted or line not in shares:
            continue
        upstream = reduce(partial(apply, ADD), shares[line])
        if line.kind == "parameters":
            gradients[line.detail] = _in_full(upstream, line)
        elif line.kind == "take":
            taken[line.operands[0]].append((_in_full(upstream, line), line.detail))
        else:
            for index, operand in reversed(list(enumerate(line.operands))):
                if operand in wanted and (share := _share(line, index, upstream, lowered)):
                    shares[operand].append(share)
    return dict(sorted(gradients.items()))


def _share(
    line: Instruction, index: int, upstream: Instruction, lowered: Lowered
) -> Instruction | None:
    """What one operand gains of the gradient that has arrived at `line`."""
    operand = line.operands[index]
    if line.kind == "apply":
        *held, out = [Symbol(lowered[x]) for x in (*line.operands, line)]
        if line.detail is RELU:  # its result tells as much, so its operand need not be kept
            held = [out]
        with _blaming(f"the op {line.detail.name}"):
            gained = shares_over(SYMBOLS, line.detail, held, out, Symbol(upstream), [index])
            if not gained:
                return None
            share = instruction_of(gained[index])
        return _summed_over_repeats(share, line, operand)

    # The other kinds only add and move numbers, so their gradients flow back the way they came.
    if line.kind == "fold":
        repeats = operand.width // line.width
        return upstream if upstream.width == 1 else take(upstream, [*range(line.width)] * repeats)
    upstream = _in_full(upstream, line)
    if line.kind == "join":
        start = sum(part.width for part in line.operands[:index])
        return take(upstream, range(start, start + operand.width))
    if line.kind == "matmul" and index < 2:
        weights, inputs, _ = lowered[line].operands
        if index == 0:
            return Instruction("outer", [upstream, inputs], operand.width, False)
        return Instruction("matmul_t", [weights, upstream], operand.width, True)
    return _summed_over_repeats(upstream, line, operand)  # a spread, or a matmul's bias


def _summed_over_repeats(
    share: Instruction, line: Instruction, operand: Instruction
) -> Instruction:
    """An operand that was repeated to fit `line` gains the shares of all its copies."""
    if (operand.width, operand.per_row) == (line.width, line.per_row):
        return share
    share = fold(ADD, _in_full(share, line), operand.width)
    return share if operand.per_row == line.per_row else sum_rows(share)


def _in_full(lowered: Instruction, line: Instruction) -> Instruction:
    """Simplifying may have left one number where `line` has many."""
    return spread(lowered, line.width, line.per_row)


@contextmanager
def _blaming(owner: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise TraceError(f"a formula of {owner} works on floats only: {error}") from error
