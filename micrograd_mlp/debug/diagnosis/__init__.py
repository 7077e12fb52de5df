"""Why does it not learn?"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...engine import Value
from ...engine.checks import as_float, quietly
from ...engine.recording import require_gradients
from ...graph.names import caller_variables
from ...nn import Module
from ...training import History
from ...training.task import Loss, make_task
from .examination import examine_graph, examine_network, stand_in_for
from .finding import Finding, Findings
from .recorder import Recorder
from .remedy import Remedy
from .runs import diagnose_run

__all__ = ["Finding", "Recorder", "Remedy", "diagnose"]


def diagnose(
    subject: History | Module | Value,
    X: Any = None,
    y: Any = None,
    *,
    loss: str | Loss = "auto",
    parameters: Iterable[Value] = (),
    pure: bool = False,
    effort: float = 1,
    progress: bool | None = None,
) -> Findings:
    """Say what keeps a network from learning, with the likeliest cause first. It changes nothing.

    `diagnose(history)` tries remedies on copies. `pure=True` is your word that code of your own
    may be run for that, `effort` multiplies the budget of work, and `progress` is as in `fit`.

    `diagnose(net, X, y)` only looks at a network on its data, and `diagnose(value, parameters)` at
    a graph of your own, and at whether it depends on all those parameters.

    >>> from micrograd_mlp import Neuron, datasets, fit
    >>> history = fit(Neuron(2, "sigmoid", seed=0), *datasets.xor())
    >>> finding = diagnose(history)[0]
    >>> finding.kind, finding.trial.accuracy
    ('too-small', 1.0)
    """
    with quietly(), np.errstate(all="ignore"):  # what these would warn of becomes a finding
        if isinstance(subject, Value) and y is None:
            listed = parameters if X is None else X
            return Findings(examine_graph(subject, listed, caller_variables()))
        require_gradients("diagnose")
        if isinstance(subject, History) and X is None and y is None:
            if not 0 < as_float(effort, "effort") < math.inf:
                raise ValueError(f"effort must be finite and above 0, but got {effort}")
            return diagnose_run(subject, pure, effort, progress)
        if isinstance(subject, (History, Value)) or X is None or y is None:
            raise TypeError(
                "call diagnose(history), with what fit returned or with recorder.history; or "
                f"diagnose(net, X, y); or diagnose(value). Got {type(subject).__name__}"
            )
        task = make_task(stand_in_for(subject), X, y, loss, check_range=False)
        return Findings(examine_network(task))
