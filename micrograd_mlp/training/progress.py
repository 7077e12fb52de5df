"""A progress bar for long work that someone is watching."""

import sys
import time
from typing import Any

_PATIENCE = 1.0  # seconds of work before a bar is worth showing


class Progress:
    """`wanted` is True, False, or None for "in a terminal or notebook, once it takes a while"."""

    def __init__(self, total: int, wanted: bool | None, unit: str = "epoch") -> None:
        if wanted is None:
            self._enabled = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        else:
            self._enabled = wanted
        self._due = time.monotonic() + (0 if wanted else _PATIENCE)
        self._total, self._unit = total, unit
        self._bar: Any = None

    def show(self, done: int, title: str, note: str = "") -> None:
        """Bring the bar up to date."""
        if not self._enabled or time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            # A notebook paints standard error red.
            stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
            self._bar = tqdm(total=self._total, initial=done, unit=self._unit, file=stream)
        if done < self._bar.n:
            self._bar.reset()
        self._bar.set_description_str(title, refresh=False)
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
