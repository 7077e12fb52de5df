"""Lets a command finish its work when nobody reads what it prints, as behind `| head`."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


@contextmanager
def outliving_the_reader() -> Iterator[None]:
    """Within this, what is printed to a closed pipe is dropped."""
    sys.stdin = sys.stdin or io.StringIO()  # a stream is None if it was closed from the start
    out, err = (_Output(stream or io.StringIO()) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        try:
            yield
        finally:
            out.flush()


class _Output:
    """Stands in for a text stream."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._unless_closed():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unless_closed():
            self._stream.flush()

    @contextmanager
    def _unless_closed(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in _READER_HAS_LEFT:
                raise
            with open(os.devnull, "r+b") as nothing:
                os.dup2(nothing.fileno(), self._stream.fileno())
                os.dup2(nothing.fileno(), 0)  # the input ends too, or a prompt would go on unseen
