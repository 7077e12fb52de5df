"""What might keep a run from learning, in the order in which to try it.

More units or another start cure many troubles by brute force or by luck, so what the evidence
points to comes first, then settings far from the usual, and only then those two.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ... import optim
from ...nn import blueprint
from ...training import History
from . import data_checks
from .examination import examine_network
from .finding import Finding
from .record import has_grown
from .remedy import Remedy, copy_with, has_biases

_RATES = (1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 2.0, 5.0)
_EPOCHS = (50, 500, 2000, 5000)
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


def suspects(own: History) -> list[Suspect]:
    """Every suspect that applies to this run."""
    settings = list(_in_the_settings(own))
    is_ours = blueprint(own.net) is not None
    listed = [*_seen_at_the_start(own), *_left_out_of_the_network(own)] if is_ours else []
    # Plain descent is slow through sigmoids, but that is no fault unless they are many.
    listed += [suspect for suspect in settings if suspect.stands_out]
    listed += [s for s in settings if not s.stands_out and s.finding.kind == "too-few-epochs"]
    listed += _unlucky_start(own) if is_ours else []
    listed += [suspect for suspect in settings if suspect not in listed]
    listed += _too_small(own) if is_ours else []
    return [suspect for suspect in listed if suspect.remedies]


def best_effort(own: History) -> Remedy:
    """A roomy network with sound settings, which shows how much there is to learn in the data."""
    batches = math.ceil(len(own.task.X) / 256)
    options: dict[str, Any] = {"optimizer": "adam", "lr": 0.02, "epochs": max(1000 // batches, 10)}
    options |= {"batch_size": 256 if batches > 1 else None, "reduction": "mean", "patience": None}
    options |= dict.fromkeys(_penalties(own), 0.0)
    if blueprint(own.net) is None:
        return Remedy(options)
    hidden = _hidden(own)
    roomy = hidden if 2 <= len(hidden) <= 4 and min(hidden) > 24 else [24, 24]
    network = {"hidden": roomy, "activation": "tanh", "bias": True} | _free_output(own)
    return Remedy(options | {"scale": True}, network)


def usual_rate(own: History) -> float:
    """A rate that suits this optimizer on data of about unit size."""
    formula, rows = own.options.update().formula, len(own.task.X)
    if formula is optim.adam:
        return 0.02
    rate = (0.1 if own.task.output == "linear" else 0.5) / (1 if formula is optim.descend else 8)
    return rate / (min(own.options.batch_size or rows, rows) if own.task.reduction == "sum" else 1)


def _seen_at_the_start(own: History) -> Iterator[Suspect]:
    """What is wrong before the first update is no symptom of training."""
    net: Any = copy_with(own.net, own.start)
    task = replace(own.task, net=net)
    if own.scaling:
        task = replace(own.scaling.of_task(task), loss=task.loss)
        task = (
            task
            if net.is_as_drawn()
            else replace(task, net=copy_with(net, own.scaling.unfold(own.start)))
        )
    hidden, scaled = _hidden(own), [Remedy({"scale": True})]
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
            {"activation": "tanh"},
            {"hidden": hidden, "activation": "relu"},
            {"hidden": hidden[:2], "activation": "tanh"},
        ],
    }
    found = {f.kind: f for f in reversed(list(examine_network(task, own.measuring_backend)))}
    for kind, finding in reversed(found.items()):
        remedies = [Remedy(network=change) for change in changes.get(kind, [])]
        yield Suspect(finding, scaled if kind.startswith("unscaled") else remedies, True)


def _left_out_of_the_network(own: History) -> Iterator[Suspect]:
    net: Any = own.net
    if not has_biases(net):
        fact = "without a bias, every neuron's line has to go through the origin"
        yield _suspect("no-bias", "the network", fact, [Remedy(network={"bias": True})], True)


def _in_the_settings(own: History) -> Iterator[Suspect]:
    options, rows = own.options, len(own.task.X)
    if penalties := _penalties(own):
        fact = "it pulls the weights toward 0 harder than the data pulls them away"
        none = Remedy(dict.fromkeys(penalties, 0.0))
        yield _suspect("weight-decay", str(Remedy(penalties)), fact, [none], True)

    lr, usual, where = options.lr, usual_rate(own), f"lr={options.lr:g}"
    lower = [rate for rate in reversed(_RATES) if rate <= min(lr / 2, 10 * usual)][:4]
    lower += [float(f"{lr / times:.1g}") for times in (10, 1000) if lr and len(lower) < 2]
    is_too_high = lr > _UNUSUAL * usual or (has_grown(own.loss) and lr > usual / _UNUSUAL)
    high = _suspect(
        "learning-rate-high",
        where,
        "its steps overshoot",
        _each("lr", lower),
        is_too_high or bool(own.divergence),
    )

    higher = [rate for rate in _RATES if max(2 * lr, usual / 30) <= rate <= 15 * usual]
    too_slow = usual / lr if lr else math.inf
    fact = f"its steps are too short to get there in {options.epochs:,} epochs"
    low = _suspect("learning-rate-low", where, fact, _each("lr", higher), too_slow > _UNUSUAL)

    longer = [n for n in _EPOCHS if n >= 3 * options.epochs][:3] or [5 * options.epochs]
    remedies = _each("epochs", longer)
    if own.out_of_patience:
        remedies = [Remedy({"patience": None}) | remedy for remedy in [Remedy(), *remedies]]
    too_short = _USUAL_UPDATES / (own.epochs or 1) / math.ceil(rows / (options.batch_size or rows))
    fact = "it was still learning when it stopped"
    short = _suspect(
        "too-few-epochs", f"{own.epochs:,} epochs", fact, remedies, too_short > _UNUSUAL
    )
    yield from (
        [high]
        if own.divergence
        else [high, low, short]
        if too_slow > too_short
        else [high, short, low]
    )


def _unlucky_start(own: History) -> Iterator[Suspect]:
    X = own.task.X
    if not own.scaling and abs(X).max() > 5:
        fact = f"they reach {abs(X).max():.3g}, but starting weights suit inputs of about size 1"
        yield _suspect("unscaled-inputs", "the inputs", fact, [Remedy({"scale": True})])
    if _hidden(own) or own.task.output != "linear":
        fact = "from this start, every way leads down into a dip that is not the lowest"
        yield _suspect("local-minimum", "the starting weights", fact, _STARTS)


def _too_small(own: History) -> Iterator[Suspect]:
    hidden, task = _hidden(own), own.task
    fact = "it has too few units to bend as the data does"
    if not hidden:
        shape = "line" if task.X.shape[1] <= 2 else "flat plane"
        fact = f"with no hidden layer, each neuron draws one {shape}, and this data needs more"
    widths = [[max(width, 2) * times for width in hidden or [2]] for times in (2, 8)]
    shapes = [shape for shape in widths if max(shape) <= 128] + (
        [[24, 24]] if len(hidden) < 2 else []
    )
    by_descent = _free_output(own) if task.counts_mistakes else {}
    remedies = [Remedy(network={"hidden": shape} | by_descent) for shape in shapes]
    if by_descent:  # the perceptron rule's rate and length mean nothing to gradient descent
        remedies = [remedy | Remedy({"lr": 0.05, "epochs": 500}) for remedy in remedies]
    yield _suspect("too-small", "the network", fact, remedies)


def _suspect(
    kind: str, where: str, fact: str, remedies: list[Remedy], stands_out: bool = False
) -> Suspect:
    return Suspect(Finding(kind, where, fact, ""), remedies, stands_out)


def _each(option: str, choices: list[Any]) -> list[Remedy]:
    return [Remedy({option: choice}) for choice in choices]


def _penalties(own: History) -> dict[str, float]:
    sizes = {name: getattr(own.options, name) for name in ("weight_decay", "l1", "l2")}
    return {name: size for name, size in sizes.items() if size}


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
