"""A loss or a softmax as the one step that a textbook writes.

The engine takes a longer way, so that nothing overflows. The formulas here are only written out:
every result beside them is the engine's.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ...engine import Value, ops
from ...engine.functions import SoftmaxParts, softmax_parts
from ...engine.op import Rule
from ...engine.value import Operand
from ...graph.loss import loss_in
from ...graph.text import number
from ...losses import LossTag, loss_of
from .arithmetic import Given, derivative, equals, symbols_of, total, worked
from .operations import Compound, Naming

_MOST_CLASSES = 50  # as one step each, the outputs of a softmax have this many edges, squared
_MOST_LISTED = 6

# For an output y and its target t: its term of the loss, and the slope of that.
_TERMS: dict[str, Rule] = {
    "bce": lambda m, y, t: -(t * m.log(y) + (1 - t) * m.log(1 - y)),
    "half_squared": lambda m, y, t: (y - t) ** 2,
    "hinge": lambda m, y, t: m.maximum(0, 1 - t * y),
    "mse": lambda m, y, t: (y - t) ** 2,
}
_SLOPES: dict[str, Rule] = {
    "bce": lambda m, y, t: ops.BCE.slope(m, 0, (y, t.exact, 0)),
    "half_squared": lambda m, y, t: y - t,
    "hinge": lambda m, y, t: m.where(m.less(t * y, 1), -t, 0),
    "mse": lambda m, y, t: 2 * (y - t),
}


def compounds(nodes: Sequence[Value], given: Naming) -> Iterator[Compound]:
    """The losses and the softmax outputs among `nodes`, and those that the losses were given."""
    parts_used = filter(None, map(softmax_parts, nodes))
    too_wide = {parts.total for parts in parts_used if len(parts.logits) > _MOST_CLASSES}
    for node in nodes:
        tag = loss_of(node)
        if tag is None and softmax_parts(node) is None:
            continue
        outputs = [node] if tag is None else tag.outputs
        found = [Softmax(y, given, parts) for y in outputs if (parts := softmax_parts(y)) and y.op]
        if not any(one.parts.total in too_wide for one in found):
            yield from found if tag is None else [*found, Loss(node, given, tag)]


def _scores(parts: SoftmaxParts) -> list[Value]:
    """What the softmax was given. Its logits are these, less the largest."""
    return [logit.operands[0] for logit in parts.logits]


class Softmax(Compound):
    """One probability, from all the scores."""

    def __init__(self, node: Value, given: Naming, parts: SoftmaxParts) -> None:
        super().__init__(node, given)
        self.parts = parts

    def starts(self) -> Sequence[Value]:
        return _scores(self.parts)

    def forward_text(self) -> str:
        return worked(self._formula, list(map(self.given, self.starts())), self.node.out)

    def definition(self, index: int) -> str:
        return symbols_of(self._formula, list(map(self.given, self.starts())))

    def slope_text(self, index: int, local: float) -> str:
        own, score = self.given(self.node), self.operands[index]
        position = self.starts().index(score)
        if position == self.parts.position:
            return derivative(lambda m, p: p * (1 - p), [own], local)
        other = self.parts.powers[position].out / self.parts.total.out
        name = f"softmax({self.given(score)[0]})"
        return derivative(lambda m, p, q: -p * q, [own, (name, other)], local)

    def _formula(self, m: Any, *scores: Any) -> Any:
        return m.exp(scores[self.parts.position]) / total([m.exp(z) for z in scores])


class Loss(Compound):
    """One sample's loss. Behind a sigmoid or a softmax, its gradient goes straight to the sums."""

    def __init__(self, node: Value, given: Naming, tag: LossTag) -> None:
        super().__init__(node, given)
        self.tag = tag
        self._outputs_by_sum = _sums_behind(tag)
        """Where the gradient goes, if it skips the outputs; and for each, its output's place."""

    def starts(self) -> Sequence[Operand]:
        return [*self.tag.outputs, *self._outputs_by_sum, *self.tag.targets]

    def forward_text(self) -> str:
        return worked(*self._formula(), self.node.out)

    def definition(self, index: int) -> str:
        return self._symbols

    @cached_property
    def _symbols(self) -> str:
        return symbols_of(*self._formula())

    def facts(self) -> dict[str, str]:
        predictions = [f"{name} {equals(x)}" if name else number(x) for name, x in self._outputs()]
        targets = [f"{name} {equals(x)}" for name, x in self._targets()]
        if self.tag.name == "cross_entropy":
            targets = [f"class {self._class}, whose probability is {self._formula()[1][0][0]}"]
        title = loss.title if (loss := loss_in(self.node)) else self.tag.name
        return {"loss": title, "prediction": _listed(predictions), "target": _listed(targets)}

    def slope_text(self, index: int, local: float) -> str:
        operand, name, outputs = self.operands[index], self.tag.name, self.tag.outputs
        if operand in outputs and name in _SLOPES:
            place, slope = outputs.index(operand), _SLOPES[name]
        elif (found := self._outputs_by_sum.get(operand)) is not None:
            place, slope = found, lambda m, y, t: y - t
        else:
            return number(local)
        count = 1 if name in ("cross_entropy", "half_squared") else len(outputs)
        pair = [self._outputs()[place], self._targets()[place]]
        return derivative(lambda m, y, t: slope(m, y, t) / count, pair, local)

    def _formula(self) -> tuple[Callable[..., Any], list[Given]]:
        name, count = self.tag.name, len(self.tag.outputs)
        if name == "cross_entropy":
            return lambda m, p: -m.log(p), [self._outputs()[self._class]]

        def loss(m: Any, *both: Any) -> Any:
            terms = [_TERMS[name](m, both[i], both[count + i]) for i in range(count)]
            return total(terms) / (2 if name == "half_squared" else count)

        return loss, [*self._outputs(), *self._targets()]

    @property
    def _class(self) -> int:
        return int(self.given(self.tag.targets[0])[1])

    def _outputs(self) -> list[Given]:
        return list(map(self.given, self.tag.outputs))

    def _targets(self) -> list[Given]:
        """One for each output: a class becomes a 1 among 0s, and for the hinge a 0 becomes -1."""
        count, targets = len(self.tag.outputs), list(map(self.given, self.tag.targets))
        if self.tag.name == "cross_entropy":
            targets = [(None, float(index == self._class)) for index in range(count)]
        elif self.tag.name == "hinge":
            targets = [(name, t) if t else (None, -1.0) for name, t in targets]
        names = ["t"] if count == 1 else [f"t{i}" for i in range(1, count + 1)]
        return [(own or name, t) for (own, t), name in zip(targets, names, strict=True)]


def _sums_behind(tag: LossTag) -> dict[Value, int | None]:
    """None where there is no simple formula for the slope."""
    found: dict[Value, int | None] = {}
    if tag.name not in ("bce", "cross_entropy"):
        return found
    softmaxes = {parts.total: parts for y in tag.outputs if (parts := softmax_parts(y)) and y.op}
    for parts in softmaxes.values():
        found |= dict.fromkeys(_scores(parts))
    for place, y in enumerate(tag.outputs):
        if y.op is ops.SIGMOID:
            found[y.operands[0]] = place
        elif tag.name == "cross_entropy" and (own := softmax_parts(y)) and y.op:
            found[own.logits[own.position].operands[0]] = place
    return found


def _listed(items: list[str]) -> str:
    return ", ".join(items if len(items) <= _MOST_LISTED else [*items[:2], "…", items[-1]])
