"""What happens to a function that is not compiled: a refusal, or a run on plain Values."""

import warnings

from ..engine.checks import users_frame

SLOW = 2.0  # seconds


class TraceError(ValueError):
    """A function does something that a trace would freeze, so it has to run on plain Values."""


class PlainValuesWarning(UserWarning):
    """`backend="auto"` did not compile a function. The result is right, but slow to come."""


class PlainValues:
    """The decision to run on plain Values. `reason` is empty if they were asked for."""

    def __init__(self, reason: str = "", way_out: str = "") -> None:
        self.reason, self._way_out, self._is_told = reason, way_out, not reason

    def hint(self, seconds: float) -> None:
        """Warn, once, if the job takes or will take long enough for it to matter."""
        if seconds > SLOW:
            self.warn()

    def warn(self) -> None:
        """Say why, unless that has been said."""
        if not self._is_told:
            self._is_told = True
            warnings.warn(
                f"running on plain Values, which is slow, because {self.reason}. {self._way_out}"
                "To accept that without this warning, pass backend='scalar'",
                PlainValuesWarning,
                stacklevel=users_frame()[0],
            )


def for_users_code(part: str) -> PlainValues:
    """Why "auto" does not compile `part`, such as "the loss"."""
    return PlainValues(
        f"{part} has code of your own",
        "If that code does the same arithmetic for every row, pass backend='compiled'. ",
    )


def fall_back(backend: str, error: TraceError) -> PlainValues:
    """Under "auto", go on with plain Values. A backend that was asked for by name refuses."""
    if backend != "auto":
        raise TraceError(
            f"backend={backend!r} cannot run this function: {error}. "
            "Use backend='scalar' or 'auto', which run it on plain Values"
        ) from error.__cause__
    return PlainValues(str(error))
