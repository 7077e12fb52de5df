"""Losses: how wrong one sample's output is. Each takes `(output, target)` and gives a Value.

None of them makes a decision from a Value's number, so the compiler runs them as they are. They
look at a number only to refuse it.
"""

import math
from typing import Any

from .engine import Value, softmax
from .engine.checks import as_float, is_number
from .engine.functions import VALUES, as_sequence
from .engine.higher_order import as_it_was
from .engine.ops import SIGMOID, Namespace, composite
from .engine.recording import is_recording
from .engine.value import apply, as_value

__all__ = ["bce", "cross_entropy", "hinge", "mse"]


def mse(output: Any, target: Any) -> Value:
    """The squared error, averaged over the outputs.

    >>> mse([Value(1.0), Value(4.0)], [0, 1]).data
    5.0
    """
    return _mean([(y - t) ** 2 for y, t in _pairs(output, target)])


def bce(output: Any, target: Any) -> Value:
    """Binary cross-entropy of a probability, averaged over the outputs.

    Behind a sigmoid or a softmax it works from the weighted sums. A probability that has rounded
    to 0 or 1 then still gets its true loss, and its gradient.

    >>> bce(Value(-800.0).sigmoid(), 1).data
    800.0
    """
    return _mean([_bce(p, t) for p, t in _pairs(output, target)])


def cross_entropy(output: Any, target: Any) -> Value:
    """Minus the log of the probability that softmax gives to the class with index `target`.

    It takes logits. Given the output of a softmax, it works from the logits behind that.

    >>> cross_entropy([Value(900), Value(0), Value(-900)], 1).data
    900.0
    """
    scores = [as_value(score, "a logit") for score in _as_list(output)]
    if len(scores) < 2:
        raise ValueError("cross_entropy needs one output per class; for one output, use bce")
    already = [score._softmax is not None for score in scores]
    parts: list[Any] = [p._softmax for p in (scores if any(already) else softmax(scores))]
    if None in parts or any(total is not parts[0][2] for *_, total in parts):
        raise ValueError("cross_entropy takes logits, or the outputs of one softmax, not a mixture")
    total: Value = parts[0][2]
    return total.log() - _pick([logits[i] for logits, i, _ in parts], target)


def hinge(output: Any, target: Any) -> Value:
    """`max(0, 1 - t·score)`, averaged over the outputs. `t` is 1 or -1, and 0 counts as -1.

    >>> hinge(Value(0.25), -1).data
    1.25
    """
    return _mean([(1 - _sign(t) * score).relu() for score, t in _pairs(output, target)])


def _bce_of_probability(m: Namespace, p: Any, t: Any) -> Any:
    # A term whose weight is 0 is 0, even where its logarithm is not finite.
    loss = -t * m.log(m.where(t, p, 1)) - (1 - t) * m.log1p(-m.where(1 - t, p, 0))
    return m.where(_is_probability(m, p) * _is_probability(m, t), loss, math.nan)


def _bce_of_logit(m: Namespace, z: Any, t: Any) -> Any:
    loss = m.relu(z) - z * t + m.log1p(m.exp(-abs(z)))
    return m.where(_is_probability(m, t), loss, math.nan)


def _is_probability(m: Namespace, p: Any) -> Any:
    return m.greater_equal(p, 0) * m.less_equal(p, 1)


BCE = composite(
    "bce",
    _bce_of_probability,
    lambda m, p, t, out: (1 - t) / m.where(1 - t, 1 - p, 1) - t / m.where(t, p, 1),
    lambda m, p, t, out: m.log1p(-p) - m.log(p),
)
SIGMOID_BCE = composite(
    "sigmoid_bce", _bce_of_logit, lambda m, z, t, out: m.sigmoid(z) - t, lambda m, z, t, out: -z
)


def _bce(p: Value, t: Any) -> Value:
    if not 0 <= _peek(t) <= 1:
        raise ValueError(f"bce needs a target between 0 and 1, but got {_peek(t):g}")
    if p.op is SIGMOID and (p._data == p._out or p._data is p._out):  # a nan equals nothing
        return apply(SIGMOID_BCE, as_it_was(p._left, p._left_was), t)
    if p._unrecorded and p._unrecorded[0] is SIGMOID and not is_recording():
        return apply(SIGMOID_BCE, p._unrecorded[1], t)
    if p._softmax and len(p._softmax[0]) > 1 and (p.op or not is_recording()):
        logits, i, _ = p._softmax  # p is the sigmoid of its own logit's lead over all the others
        return apply(SIGMOID_BCE, logits[i] - _log_sum_exp(logits[:i] + logits[i + 1 :]), t)
    if p._data < 0 or p._data > 1:
        raise ValueError(f"bce needs a probability, but got {p._data:g}: end with a sigmoid")
    return apply(BCE, p, t)


def _log_sum_exp(logits: list[Value]) -> Value:
    parts: Any = softmax(logits)[0]._softmax
    shifted, _, total = parts
    return as_value(logits[0] - shifted[0] + total.log())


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
    return target._data if isinstance(target, Value) else as_float(target, "a target")


def _as_list(given: Any) -> list[Any] | tuple[Any, ...]:
    is_single = isinstance(given, Value) or is_number(given)
    return [given] if is_single else as_sequence(given, "one sample's outputs and targets")


def _pairs(output: Any, target: Any) -> list[tuple[Value, Any]]:
    outputs, targets = _as_list(output), _as_list(target)
    if len(outputs) != len(targets) or not outputs:
        raise ValueError(
            f"a loss needs one target per output, but got {len(outputs)} output(s) "
            f"and {len(targets)} target(s)"
        )
    targets = [t if isinstance(t, Value) else _peek(t) for t in targets]
    return [(as_value(y, "an output"), t) for y, t in zip(outputs, targets, strict=True)]


def _mean(terms: list[Value]) -> Value:
    return terms[0] if len(terms) == 1 else sum(terms[1:], terms[0]) / len(terms)
