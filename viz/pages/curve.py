"""What `painters/curve.js` paints: the loss over the epochs."""

from collections.abc import Sequence

from micrograd_mlp.training.snapshots import spread

from .page import Json

type Series = tuple[Sequence[int], Sequence[float]]
"""Numbers of epochs done, and the value at each."""

_MOST_POINTS = 800


def curve_data(
    training: Series,
    held_out: Series | None = None,
    kept: int | None = None,
    counts: bool = False,
    held_out_name: str = "held out",
) -> Json:
    """`kept` is the epoch whose weights were kept. `counts` are the perceptron rule's mistakes."""
    series = [{"line": "training", "text": "training", **_thinned(*training)}]
    if held_out and len(held_out[0]):
        series.append({"line": "validation", "text": held_out_name, **_thinned(*held_out)})
    values = [value for one in series for value in one["values"]]
    low, high = min(values, default=0), max(values, default=0)
    is_logarithmic = not counts and low > 0 and high > 100 * low
    legend = [{"line": one["line"], "text": one["text"]} for one in series]
    if kept is not None:
        legend.append({"line": "kept", "text": f"kept: epoch {kept:,}"})
    title = "Mistakes during each epoch" if counts else "Loss"
    return {
        "title": title + ", on a logarithmic scale" * is_logarithmic,
        "across": "epochs done",
        "series": series,
        "legend": legend if len(legend) > 1 else [],
        "lastEpoch": max([1, *(epoch for one in series for epoch in one["epochs"][-1:])]),
        "kept": kept,
        "isLogarithmic": is_logarithmic,
        "isCount": counts,
    }


def _thinned(epochs: Sequence[int], values: Sequence[float]) -> Json:
    shown = [i for i in spread(_MOST_POINTS, len(values) - 1) if abs(values[i]) < 1e300]
    return {
        "epochs": [int(epochs[i]) for i in shown],
        "values": [float(f"{values[i]:.5g}") for i in shown],
    }
