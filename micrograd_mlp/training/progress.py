"""A progress bar for long work that someone is watching."""

import sys
import time
from typing import Any

_PATIENCE = 1.0  # seconds of work before a bar is worth showing


class Progress:
    """`wanted` is True, False, or None for "in a terminal or notebook, once it takes a while"."""

    def __init__(self, epochs: int, wanted: bool | None) -> None:
        watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._enabled = watched if wanted is None else wanted
        self._due = time.monotonic() + (0 if wanted else _PATIENCE)
        self._epochs = epochs
        self._bar: Any = None

    def show(self, losses: list[float], restarts: int) -> None:
        """Bring the bar up to date with the current run."""
        if not self._enabled or time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            # A notebook paints standard error red.
            stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
            self._bar = tqdm(total=self._epochs, initial=len(losses), unit="epoch", file=stream)
        if len(losses) < self._bar.n:
            self._bar.reset()
        self._bar.set_description_str(f"restart {restarts}" if restarts else "fit", refresh=False)
        self._bar.set_postfix_str(f"loss {losses[-1]:.4g}", refresh=False)
        self._bar.update(len(losses) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
