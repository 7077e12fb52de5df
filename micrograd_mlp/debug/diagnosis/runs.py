"""The diagnosis of a whole training run: by trials where those are safe, or by its record."""

import copy
from collections.abc import Iterator
from dataclasses import replace

from ...compiler.fallback import TraceError
from ...compiler.networks import is_pure_loss
from ...engine import Value
from ...engine.backward import computed_nodes
from ...nn import blueprint
from ...training import History
from ...training.measuring import gradient_function
from ...training.not_finite import first_not_finite
from ...training.task import Task
from . import graph_checks, loop_checks
from .evidence import Evidence
from .examination import examine_run, faults_in_graph, parameter_names
from .experiment import WORTHWHILE, Experiment, one_answer
from .finding import Finding, Findings, listing
from .overfitting import overfitting
from .record import read_record, scores_at_hand
from .recorder import LoopHistory
from .remedy import Remedy, copy_with
from .trials import Trials, score_of
from .wording import compared

_FAULTS_OF_CODE = ("double-softmax", "disconnected")
_SAME_AS_THE_LOOP = 0.1  # how near a trial with no change has to come to a loop's own score


def diagnose_run(history: History, pure: bool, effort: float, progress: bool | None) -> Findings:
    """See `diagnose`."""
    if history.task is None:
        raise ValueError("this history lost its network when it was pickled: diagnose the original")
    if not history.epochs and not history.divergence:
        raise ValueError("no epoch has been recorded yet: train first, or call diagnose(net, X, y)")
    if len(set(history.net.parameters())) != len(history.start):
        raise ValueError("the network has changed shape since this run: train it again first")
    if obstacle := _why_no_trials(history, pure):
        return _without_trials(history, obstacle)

    trials = Trials(_private_copy(history), effort, progress)
    try:
        findings = _by_trials(trials, history)
    finally:
        trials.bar.close()
    if not findings and (since := history.overfits_since):
        findings.note = (
            f"No change did clearly better, but it has overfitted since epoch {since:,}."
        )
    findings.note = f"{findings.note} {_what_was_left_out(trials)}".strip()
    return findings


def _without_trials(history: History, obstacle: str) -> Findings:
    findings = list(read_record(history))
    if not findings and scores_at_hand(history) and history.converged:
        return Findings()
    return Findings(findings, f"This is from the evidence alone, with no trials: {obstacle}.")


def _why_no_trials(history: History, pure: bool) -> str:
    task, is_known = history.task, _is_known_to_be_pure(history.task)
    if not (is_known or pure or history.backend in ("numpy", "native")):
        return (
            "running your own code again might change something. If it is pure, call "
            "diagnose(history, pure=True)"
        )
    try:
        twin = replace(task, net=copy.deepcopy(task.net))
    except TypeError:
        return "the network cannot be copied"
    used = list(twin.net.parameters())
    if not is_known:  # a function may hold weights of its own, as a penalty does
        loss = twin.sample_loss(task.X[0].tolist(), task.targets[0].tolist())
        used += [v for node in computed_nodes(loss) for v in node.operands]
    if not set(task.net.parameters()).isdisjoint(used):
        return "a copy would still use the original's weights"
    if task.decision is None and task.targets.shape[1] != task.nout:
        return "only your loss knows what a good answer is"
    return ""


def _is_known_to_be_pure(task: Task) -> bool:
    return blueprint(task.net) is not None and is_pure_loss(task.loss)


def _private_copy(history: History) -> History:
    """The run with a network of its own, and with the options that would repeat it."""
    task = replace(history.task, net=copy_with(history.net, history.weights))
    validation = history.validation_task and replace(history.validation_task, net=task.net)
    was_cut_short = history.divergence or history.out_of_patience
    epochs = max(history.epochs, history.options.epochs) if was_cut_short else history.epochs
    options = replace(history.options, epochs=epochs, restarts=0, backend=_quickest_backend(task))
    own = replace(
        history, task=task, validation_task=validation, options=options, backend_reason=""
    )
    if isinstance(own, LoopHistory):
        own.options = loop_checks.options_like(own)
    return own


def _quickest_backend(task: Task) -> str:
    if _is_known_to_be_pure(task):
        return "auto"
    try:
        gradient_function(task, "compiled")
    except TraceError:  # pure, but it looks at its numbers
        return "scalar"
    return "compiled"


def _by_trials(trials: Trials, history: History) -> Findings:
    own = trials.own
    if isinstance(own, LoopHistory) and (slips := list(loop_checks.slips(own, may_run=True))):
        return Findings(_with_a_sound_loop(slip, trials) for slip in slips)
    if faults := list(_faults_of_code(history, own)):
        return Findings(faults)
    if own.converged:
        return Findings(overfitting(trials))

    experiment = Experiment(trials)
    if isinstance(own, LoopHistory) and (experiment.has_room or experiment.causes()):
        if slip := loop_checks.left_out_of_the_update(own):  # every trial would move them all
            return Findings([_with_a_sound_loop(slip, trials)])
        control = trials.run(Remedy())
        if control is None or abs(score_of(control) - score_of(own)) > _SAME_AS_THE_LOOP:
            return _without_trials(history, "they cannot imitate the updates of your loop")
    if findings := experiment.causes() or [*overfitting(trials), *one_answer(trials)]:
        return Findings(findings)
    is_poor = score_of(own) < (own.scores.baseline or 0.0) - WORTHWHILE
    seen = examine_run(own, own.weights) if experiment.has_room or is_poor else []
    return Findings(seen, experiment.what_was_tried())


def _faults_of_code(history: History, own: History) -> Iterator[Finding]:
    """A loop has shown us its own loss. For `fit`, the user's code is known to be safe to run."""
    graph = history.graph
    if graph is not None and _no_rate_can_help(graph, own):
        yield from graph_checks.not_finite(Evidence(graph))
    elif graph is not None and isinstance(own, LoopHistory):
        yield from faults_in_graph(Evidence(graph), parameter_names(history.task))
    elif own.options.backend != "auto":
        yield from (f for f in examine_run(own, own.weights) if f.kind in _FAULTS_OF_CODE)


def _no_rate_can_help(graph: Value, own: History) -> bool:
    """Whether a slope is infinite, or a result is before any training, and not by an overflow."""
    node, is_slope = first_not_finite(graph) or (None, False)
    is_modest = node is not None and all(abs(number) < 1e9 for number in node.held)
    return is_modest and (is_slope or not own.epochs)


def _with_a_sound_loop(slip: Finding, trials: Trials) -> Finding:
    """`fit` is the loop without the slip."""
    own, trial = trials.own, trials.run(Remedy())
    if trial is None or trial.divergence or trial.final_loss >= own.final_loss:
        return slip
    proof = compared(own, trial, Remedy())
    return replace(slip, evidence=f"{slip.evidence}. {proof}", trial=trial)


def _what_was_left_out(trials: Trials) -> str:
    cuts = []
    if trials.epochs < trials.own.options.epochs:
        cuts.append(f"trials ran for {trials.epochs:,} epochs only")
    if trials.left_out:
        cuts.append(f"these were left out: {listing(list(trials.left_out))}")
    more = "diagnose(history, effort=10) does ten times the work"
    return f"To save time, {', and '.join(cuts)}; {more}." if cuts else ""
