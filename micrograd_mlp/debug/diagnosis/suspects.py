"""What might keep a run from learning, in the order in which to try it.

More units or another start cure many troubles by brute force or by luck, so what the evidence
points to comes first, then settings far from the usual, and only then those two.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ... import optim
from ...nn import MLP, Layer, Neuron, Perceptron
from ...nn.mlp import is_standard
from ...training import History
from ...training.options import Options
from . import data_checks
from .examination import examine_run
from .finding import Finding
from .record import has_grown
from .remedy import Remedy, has_biases

_RATES = (1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 2.0, 5.0)
_EPOCHS = (50, 500, 2000, 5000)
_ROOMY = [24, 24]
_USUAL_UPDATES = 400
_UNUSUAL = 3  # times more or less than is usual
_STARTS = [Remedy(network={"seed": seed}) for seed in range(1, 6)]
_BENDING = {"step": "sigmoid", "sign": "tanh"}


@dataclass(frozen=True, eq=False)
class Suspect:
    """A finding that a trial has yet to bear out, and its remedies from the smallest up."""

    finding: Finding
    remedies: list[Remedy]
    stands_out: bool = False
    """Whether anything speaks for it before the trial."""

    @property
    def adds_units(self) -> bool:
        return self.finding.kind == "too-small"


def suspects(own: History) -> list[Suspect]:
    """Every suspect that applies to this run."""
    is_ours = _can_be_rebuilt(own)
    longer, higher, lower = _too_few_epochs(own), _rate_too_low(own), _rate_too_high(own)
    speeds = [higher, longer] if _slowness(own) > _shortness(own) else [longer, higher]
    settings = [*_penalised(own), lower, *speeds]
    if own.task.counts_mistakes:  # the rule finds a line from any start, if there is one
        late = [_never_settles(own), longer]
        settings.remove(lower)
    else:
        late = [] if own.divergence else [longer]
        late += [*_unlucky_start(own), lower, higher] if is_ours else [lower, higher]
    listed = [suspect for suspect in settings if suspect.stands_out] + late
    if is_ours:
        listed = [*_seen_at_the_start(own), *_no_bias(own), *listed, _too_small(own)]
    return [suspect for suspect in dict.fromkeys(listed) if suspect.remedies]


def best_effort(own: History) -> Remedy:
    """A roomy network with sound settings, which shows how much there is to learn in the data."""
    batches = math.ceil(len(own.task.X) / 256)
    epochs, batch_size = max(1000 // batches, 10), 256 if batches > 1 else None
    options = _changes(own, optimizer="adam", lr=0.02, batch_size=batch_size) | {"epochs": epochs}
    options |= _changes(own, reduction="mean", patience=None, weight_decay=0.0, l1=0.0, l2=0.0)
    if not _can_be_rebuilt(own):
        return Remedy(options)
    hidden = _hidden(own)
    roomy = hidden if 2 <= len(hidden) <= 4 and min(hidden) > _ROOMY[0] else _ROOMY
    network = {"hidden": roomy, "activation": "tanh", "bias": True} | _free_output(own)
    return Remedy(options | {"scale": True}, network)


def _usual_rate(own: History) -> float:
    """A rate that suits this optimizer on data of about unit size."""
    formula, rows = own.options.update().formula, len(own.task.X)
    if formula is optim.adam:
        return 0.02
    rate = (0.1 if own.task.output == "linear" else 0.5) / (1 if formula is optim.descend else 8)
    return rate / (min(own.options.batch_size or rows, rows) if own.task.reduction == "sum" else 1)


def _seen_at_the_start(own: History) -> Iterator[Suspect]:
    """What is wrong before the first update is no symptom of training."""
    hidden, task = _hidden(own), own.task
    scaled = [Remedy({"scale": True}) | _by_descent(own)]
    other = [{"activation": "leaky_relu"}] if hidden else []
    changes: dict[str, list[dict[str, Any]]] = {
        "unreachable-targets": [{"output": "linear"}],
        "linear-collapse": [{"activation": "tanh"}, {"activation": "relu"}],
        "symmetric-weights": [{"seed": 1}, {"seed": 2}, {"seed": 3}],
        "dead-relu": [
            *other,
            {"seed": 1},
            {"seed": 2},
            *[{"output": "linear"}] * (task.output == "relu"),
        ],
        "saturated": [{"seed": 1}, {"seed": 2}, {"hidden": hidden}],
        "vanishing-gradient": [
            {"activation": "tanh"} if hidden else {"output": "tanh"},
            {"hidden": hidden, "activation": "relu"},
            {"hidden": hidden[:2], "activation": "tanh"},
        ],
    }
    for finding in examine_run(own, own.start, excuses=False):  # a trial will judge it
        remedies = [Remedy(network=change) for change in changes.pop(finding.kind, [])]
        yield Suspect(finding, scaled if finding.kind.startswith("unscaled") else remedies, True)


def _no_bias(own: History) -> Iterator[Suspect]:
    net: Any = own.net
    if not has_biases(net):
        fact = "without a bias, every neuron's line has to go through the origin"
        yield _suspect("no-bias", "the network", fact, [Remedy(network={"bias": True})], True)


def _penalised(own: History) -> Iterator[Suspect]:
    if penalties := _penalties(own):
        fact = "it pulls the weights toward 0 harder than the data pulls them away"
        none = Remedy(dict.fromkeys(penalties, 0.0))
        yield _suspect("weight-decay", str(Remedy(penalties)), fact, [none], True)


def _rate_too_high(own: History) -> Suspect:
    lr, usual = own.options.lr, _usual_rate(own)
    rates = [rate for rate in reversed(_RATES) if rate <= min(lr / 2, 10 * usual)][:4]
    rates += [float(f"{lr / times:.1g}") for times in (10, 1000) if lr and len(rates) < 2]
    # On all rows at once, a loss that is not overshooting hardly ever rises.
    rises = sum(max(after - before, 0) for before, after in pairwise(own.loss))
    is_jumpy = not own.options.batch_size and rises > _UNUSUAL * sum(own.loss[:1])
    stands_out = lr > 2 * _UNUSUAL * usual or is_jumpy or has_grown(own.loss) or own.divergence
    fact = "its steps overshoot"
    return _suspect("learning-rate-high", f"lr={lr:g}", fact, _each("lr", rates), bool(stands_out))


def _rate_too_low(own: History) -> Suspect:
    lr, usual = own.options.lr, _usual_rate(own)
    rates = _each("lr", [rate for rate in _RATES if max(2 * lr, usual / 30) <= rate <= 15 * usual])
    fact = f"its steps are too short to get there in {own.options.epochs:,} epochs"
    return _suspect("learning-rate-low", f"lr={lr:g}", fact, rates, _slowness(own) > _UNUSUAL)


def _too_few_epochs(own: History) -> Suspect:
    epochs = own.options.epochs
    longer = _each("epochs", [n for n in _EPOCHS if n >= 3 * epochs][:3] or [5 * epochs])
    if own.out_of_patience:
        longer = [Remedy({"patience": None}) | remedy for remedy in [Remedy(), *longer]]
    fact = "it stopped before it got there"
    stands_out = _shortness(own) > _UNUSUAL and not has_grown(own.loss)
    return _suspect("too-few-epochs", f"{own.epochs:,} epochs", fact, longer, stands_out)


def _slowness(own: History) -> float:
    """How many times lower the rate is than the usual one."""
    return _usual_rate(own) / own.options.lr if own.options.lr else math.inf


def _shortness(own: History) -> float:
    """How many times fewer updates it had than is usual."""
    rows, epochs = len(own.task.X), own.options.epochs if own.divergence else own.epochs
    return _USUAL_UPDATES / (epochs * math.ceil(rows / (own.options.batch_size or rows)))


def _unlucky_start(own: History) -> Iterator[Suspect]:
    if not own.scaling and (largest := abs(own.task.X).max()) > 5:
        fact = f"they reach {largest:.3g}, but starting weights suit inputs of about size 1"
        yield _suspect("unscaled-inputs", "the inputs", fact, [Remedy({"scale": True})])
    if _hidden(own) or own.task.output != "linear":
        fact = "from this start it gets stuck, and from another it does not"
        yield _suspect("local-minimum", "the starting weights", fact, _STARTS)


def _never_settles(own: History) -> Suspect:
    fact = (
        "it corrects each mistake in full, so unless a line gets every row right it never settles"
    )
    return _suspect("learning-rate-high", "the perceptron rule", fact, [_by_descent(own)])


def _too_small(own: History) -> Suspect:
    hidden, fact = _hidden(own), "it has too few units to bend as the data does"
    if not hidden:
        shape = "line" if own.task.X.shape[1] <= 2 else "flat plane"
        fact = f"with no hidden layer, each neuron draws one {shape}, and this data needs more"
    wider = [[max(width, 2) * times for width in hidden or [2]] for times in (2, 8)]
    shapes = [shape for shape in wider if max(shape) <= 128] + [_ROOMY] * (len(hidden) < 2)
    remedies = [Remedy(network={"hidden": shape}) | _by_descent(own) for shape in shapes]
    return _suspect("too-small", "the network", fact, remedies)


def _by_descent(own: History) -> Remedy:
    """Gradient descent as `fit` has it by default, if the run was by the perceptron rule."""
    if not own.task.counts_mistakes:
        return Remedy()
    return Remedy(_changes(own, lr=Options.lr, epochs=Options.epochs), _free_output(own))


def _changes(own: History, **options: object) -> dict[str, Any]:
    return {name: new for name, new in options.items() if getattr(own.options, name) != new}


def _suspect(
    kind: str, where: str, fact: str, remedies: list[Remedy], stands_out: bool = False
) -> Suspect:
    return Suspect(Finding(kind, where, fact, ""), remedies, stands_out)


def _each(option: str, choices: list[Any]) -> list[Remedy]:
    return [Remedy({option: choice}) for choice in choices]


def _penalties(own: History) -> dict[str, float]:
    sizes = {name: getattr(own.options, name) for name in ("weight_decay", "l1", "l2")}
    return {name: size for name, size in sizes.items() if size}


def _can_be_rebuilt(own: History) -> bool:
    """Of any other Module, only the settings can be changed."""
    return type(own.net) in (Neuron, Layer, Perceptron, MLP) and is_standard(own.net)


def _hidden(own: History) -> list[int]:
    net: Any = own.net
    return [len(layer) for layer in net.grid()[:-1]]


def _free_output(own: History) -> dict[str, str]:
    """An output that has a slope, and can reach any quantity."""
    task = own.task
    if task.output in _BENDING:
        return {"output": _BENDING[task.output]}
    is_bounded = task.output == "relu" or any(data_checks.unreachable_targets(task))
    return {"output": "linear"} if is_bounded else {}
