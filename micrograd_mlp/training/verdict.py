"""What can be said of a run from its scores and its curves. Why it went so is for `diagnose`."""

from typing import TYPE_CHECKING

import numpy as np

from .measuring import gradient_of

if TYPE_CHECKING:
    from .history import History

ENOUGH_EXPLAINED = 0.99


def is_solved(history: History) -> bool:
    """Whether every label is right, or 99% of the variance is explained."""
    scores = history.scores
    if history.corrections:  # each unit has to be right, and not only the class that they choose
        return scores.loss == 0
    return scores.wrong == 0 or (scores.r2 is not None and scores.r2 >= ENOUGH_EXPLAINED)


def has_stopped_falling(history: History) -> bool:
    """Whether the last tenth of the epochs is within 1% of the tenth before it."""
    if history.out_of_patience and not history.validation_loss:
        return True
    losses = history.loss
    span = min(len(losses) // 10, 1000)
    before, after = sum(losses[-2 * span : -span]), sum(losses[-span:])
    return span > 0 and abs(before - after) <= 0.01 * abs(before)


def overfits_since(history: History) -> int | None:
    """The epoch of the lowest validation loss, if that has risen since, as the training loss fell.

    The rise has to have stopped the run, or else to last through its final tenth, and to be over
    5% of the lowest loss and 1% of the first.
    """
    held_out, training = history.validation_loss, history.loss
    if len(held_out) < 2:
        return None
    best = int(np.argmin(held_out))
    lately = slice(-max(len(held_out) // 10, 1), None)
    rise = min(held_out[lately]) - held_out[best]
    is_clear = rise > max(0.05 * abs(held_out[best]), 0.01 * abs(held_out[0]))
    has_risen = is_clear or (history.out_of_patience and held_out[-1] > held_out[best])
    has_fallen = np.mean(training[lately]) < training[best]
    return history.curve_epochs[best] if has_risen and has_fallen else None


def message(history: History) -> str:
    """How it ended, how well it does, and where to ask why."""
    sentences = [_how_it_ended(history), _how_well(history)]
    if scores := history.validation_scores:
        sentences.append(f"On the validation rows it has {scores.headline}.")
    if (epoch := history.overfits_since) is not None:
        sentences.append(
            f"It overfits: since epoch {epoch:,} the validation loss has risen, "
            "while the training loss fell."
        )
    if history.corrections and not history.converged:
        sentences.append(history.corrections.why_not_converged(history.task, history.epochs))
    elif not history.converged:
        sentences.append(_trend(history))
    if (epoch is not None or not history.converged) and not history.interrupted:
        sentences.append("To find out why, call diagnose(history).")
    return " ".join(filter(None, sentences))


def _how_it_ended(history: History) -> str:
    if history.interrupted:
        return f"Interrupted after {history.epochs:,} epochs."
    if history.stopped_by_callback:
        return f"The callback stopped it after {history.epochs:,} epochs."
    if history.out_of_patience:
        best = history.epochs - (history.options.patience or 0)
        return f"Stopped early: no better loss since epoch {best:,}."
    return ""


def _how_well(history: History) -> str:
    scores = history.scores
    if scores.wrong == 0:
        return f"It gets every training row right ({scores.headline})."
    if scores.wrong:
        return (
            f"It gets {scores.wrong:,} of {scores.rows:,} training rows wrong ({scores.headline})."
        )
    if scores.r2 is None:
        return f"It ends at {scores.headline}; only your loss knows whether that solves the task."
    share = "over" if scores.r2 >= ENOUGH_EXPLAINED else "under"
    return f"It explains {share} 99% of the variance of the targets ({scores.headline})."


def _trend(history: History) -> str:
    losses = history.loss
    if not losses:
        return ""
    is_flat = has_stopped_falling(history) or losses[0] == history.final_loss
    if is_flat and not gradient_of(history.task, history.measuring_backend)[1].any():
        return "The loss cannot fall: no gradient reaches any weight."
    if history.final_loss > 2 * losses[0] > 0:
        return f"The loss has grown, from {losses[0]:.4g} to {history.final_loss:.4g}."
    return "The loss has levelled off." if history.levelled_off else "The loss is still moving."
