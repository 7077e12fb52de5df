"""How the compiler says no."""

import warnings

from ..engine.checks import users_frame


class TraceError(ValueError):
    """A function does something that a trace would freeze, so it has to run on plain Values."""


class PlainValuesWarning(UserWarning):
    """`backend="auto"` could not compile a function. The result is right, but slow to come."""


def fall_back(backend: str, error: TraceError) -> str:
    """Under "auto", warn and give the reason. A backend that was asked for by name refuses."""
    if backend != "auto":
        raise TraceError(
            f"backend={backend!r} cannot run this function: {error}. "
            "Use backend='scalar' or 'auto', which run it on plain Values"
        ) from error.__cause__
    warnings.warn(
        f"running on plain Values, which is slow, because {error}. "
        "To accept that without this warning, pass backend='scalar'",
        PlainValuesWarning,
        stacklevel=users_frame()[0],
    )
    return str(error)
