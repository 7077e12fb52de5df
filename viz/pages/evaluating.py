"""Running a network on the same rows again and again, while only its weights change."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from micrograd_mlp.compiler import TraceError, batched
from micrograd_mlp.compiler.tracing.tracer import Tracer
from micrograd_mlp.engine import Value
from micrograd_mlp.engine.checks import quietly
from micrograd_mlp.tables import Array


def evaluator(
    function: Callable[[list[Value]], list[Value]], X: Array, is_pure: bool
) -> Callable[[], Array]:
    """Gives `function` of each row at the present weights. A nan is painted, and not warned of."""
    run: Callable[[], Array] = partial(batched(function, "scalar"), X)
    if is_pure:
        with quietly(), suppress(TraceError):
            run = partial(Tracer(function, for_gradient=False).trace([X]).evaluate, "numpy", [X])
    return quietly()(run)
