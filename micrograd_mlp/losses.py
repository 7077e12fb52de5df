"""Losses: how wrong one sample's output is. Each takes `(output, target)` and gives a Value.

None of them makes a decision from a Value's number, so the compiler runs them as they are. They
look at a number only to refuse it.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from .engine import Value, softmax
from .engine.checks import as_float, is_number
from .engine.functions import VALUES, SoftmaxParts, apply, as_sequence, as_value, softmax_parts
from .engine.higher_order import as_it_was
from .engine.ops import BCE, SIGMOID, SIGMOID_BCE
from .engine.recording import is_recording
from .engine.value import Operand, Unrecorded

__all__ = ["bce", "cross_entropy", "half_squared", "hinge", "mse"]


class LossTag(NamedTuple):
    """What one sample's loss was computed from. For `cross_entropy`, the outputs are the
    probabilities, and the one target is the index of the right class."""

    name: str
    outputs: Sequence[Value]
    targets: Sequence[Operand]


def loss_of(value: Value) -> LossTag | None:
    """None unless `value` is what one of these losses returned."""
    return getattr(value, "loss_tag", None)


def mse(output: Any, target: Any) -> Value:
    """The squared error, averaged over the outputs.

    >>> mse([Value(1.0), Value(4.0)], [0, 1]).data
    5.0
    """
    tag = _paired("mse", output, target)
    return _tagged(_mean(_squared_errors(tag)), tag)


def half_squared(output: Any, target: Any) -> Value:
    """`½ Σ (output - target)²`, as textbooks have it. Its slope is simply `output - target`.

    >>> half_squared([Value(1.0), Value(4.0)], [0, 1]).data
    5.0
    """
    tag = _paired("half_squared", output, target)
    first, *others = _squared_errors(tag)
    return _tagged(0.5 * sum(others, first), tag)


def bce(output: Any, target: Any) -> Value:
    """Binary cross-entropy of a probability, averaged over the outputs.

    Behind a sigmoid or a softmax it works from the weighted sums. A probability that has rounded
    to 0 or 1 then still gets its true loss, and its gradient.

    >>> bce(Value(-800.0).sigmoid(), 1).data
    800.0
    """
    tag = _paired("bce", output, target)
    rest: dict[Value, Value] = {}
    return _tagged(_mean([_bce(p, t, rest) for p, t in zip(*tag[1:], strict=True)]), tag)


def cross_entropy(output: Any, target: Any) -> Value:
    """Minus the log of the probability that softmax gives to the class with index `target`.

    It takes logits. Given the output of a softmax, it works from the logits behind that.

    >>> cross_entropy([Value(900), Value(0), Value(-900)], 1).data
    900.0
    """
    scores = [as_value(score, "a logit") for score in _as_list(output)]
    if len(scores) < 2:
        raise ValueError("cross_entropy needs one output per class; for one output, use bce")
    probabilities = scores if any(map(softmax_parts, scores)) else softmax(scores)
    parts = list(filter(None, map(softmax_parts, probabilities)))
    if len(parts) < len(scores) or any(part.total is not parts[0].total for part in parts):
        raise ValueError("cross_entropy takes logits, or the outputs of one softmax, not a mixture")
    loss = parts[0].total.log() - _pick([part.logits[part.position] for part in parts], target)
    return _tagged(loss, LossTag("cross_entropy", probabilities, _as_targets(target)))


def hinge(output: Any, target: Any) -> Value:
    """`max(0, 1 - t·score)`, averaged over the outputs. `t` is 1 or -1, and 0 counts as -1.

    >>> hinge(Value(0.25), -1).data
    1.25
    """
    tag = _paired("hinge", output, target)
    return _tagged(_mean([(1 - _sign(t) * y).relu() for y, t in zip(*tag[1:], strict=True)]), tag)


def _squared_errors(tag: LossTag) -> list[Value]:
    return [(y - t) ** 2 for y, t in zip(tag.outputs, tag.targets, strict=True)]


def _bce(p: Value, t: Operand, rest: dict[Value, Value]) -> Value:
    if not 0 <= _peek(t) <= 1:
        raise ValueError(f"bce needs a target between 0 and 1, but got {_peek(t):g}")
    if p.op is SIGMOID and (p.data == p.out or p.data is p.out):  # a nan equals nothing
        return apply(SIGMOID_BCE, as_it_was(p.operands[0], p.held[0]), t)
    if isinstance(p, Unrecorded) and p.last_step[0] is SIGMOID and not is_recording():
        return apply(SIGMOID_BCE, p.last_step[1], t)
    if (parts := softmax_parts(p)) and len(parts.logits) > 1 and (p.op or not is_recording()):
        return apply(SIGMOID_BCE, _lead(parts, rest), t)
    if p.data < 0 or p.data > 1:
        raise ValueError(f"bce needs a probability, but got {p.data:g}: end with a sigmoid")
    return apply(BCE, p, t)


def _lead(parts: SoftmaxParts, rest: dict[Value, Value]) -> Value:
    """The `z` whose sigmoid is this probability: its logit, less the log of the others' powers.

    Those are the total less its own, unless it holds so much that the difference would be noise.
    At most one does, and for that one they are added up anew: once a softmax, kept in `rest`.
    """
    m, (position, logits, powers, total) = VALUES, parts

    def holds_most(power: Value) -> Any:
        return m.greater(power, 0.75 * total)

    if total not in rest:
        others = [m.where(holds_most(e), -math.inf, z) for e, z in zip(powers, logits, strict=True)]
        largest = m.detach(reduce(m.maximum, others))
        rest[total] = largest + m.log(sum(m.exp(z - largest) for z in others))
    most = holds_most(powers[position])
    by_difference = m.log(m.where(most, 1.0, total - powers[position]))
    return as_value(logits[position] - m.where(most, rest[total], by_difference))


def _sign(t: Any) -> Any:
    if _peek(t) not in (-1, 0, 1):
        raise ValueError(f"hinge needs a target of 1, or of -1 or 0, but got {_peek(t):g}")
    m = VALUES
    return m.where(m.equal(t * t, abs(t)), m.where(m.greater(t, 0), 1.0, -1.0), math.nan)


def _pick(scores: list[Value], target: Any) -> Value:
    """The score of the class with index `target`."""
    targets = _as_list(target)
    if len(targets) != 1 or _peek(targets[0]) not in range(len(scores)):
        raise ValueError(
            f"cross_entropy needs the index of the right class, from 0 to {len(scores) - 1}, "
            f"but got {target!r}"
        )
    (index,) = targets
    if not isinstance(index, Value):
        return scores[int(index)]
    # The index is itself a Value, as when compiling: choose inside the graph.
    hits = [VALUES.equal(index, candidate) for candidate in range(len(scores))]
    picked = sum(VALUES.where(hit, score, 0.0) for hit, score in zip(hits, scores, strict=True))
    return as_value(picked / sum(hits))  # nan if it is the index of no class


def _peek(target: Any) -> float:
    return target.data if isinstance(target, Value) else as_float(target, "a target")


def _as_list(given: Any) -> list[Any] | tuple[Any, ...]:
    is_single = isinstance(given, Value) or is_number(given)
    return [given] if is_single else as_sequence(given, "one sample's outputs and targets")


def _as_targets(target: Any) -> list[Operand]:
    return [t if isinstance(t, Value) else _peek(t) for t in _as_list(target)]


def _paired(name: str, output: Any, target: Any) -> LossTag:
    outputs, targets = _as_list(output), _as_targets(target)
    if len(outputs) != len(targets) or not outputs:
        raise ValueError(
            f"a loss needs one target per output, but got {len(outputs)} output(s) "
            f"and {len(targets)} target(s)"
        )
    return LossTag(name, [as_value(y, "an output") for y in outputs], targets)


def _tagged(loss: Value, tag: LossTag) -> Value:
    vars(loss)["loss_tag"] = tag
    return loss


def _mean(terms: list[Value]) -> Value:
    return terms[0] if len(terms) == 1 else sum(terms[1:], terms[0]) / len(terms)
