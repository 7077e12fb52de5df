"""Sharing a batch's rows, or its large products, among the processor's cores.

Which numbers are added to which is fixed beforehand, so the result does not depend on how many
threads there are. A part takes microseconds, far too little to wake a sleeping thread for. So each
worker watches a mailbox while native code runs, and the main thread takes back any part that has
not been started by the time that its own is done.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
from numpy.typing import NDArray

from ..machine import CACHE_LINE
from .code import Code, Register, Variable, Whole
from .frame import Frame
from .layout import Layout

MOST_THREADS = 4
WEIGHTS_WORTH_SHARING = 40_000  # with fewer, moving numbers between cores costs more than it saves

_EMPTY, _POSTED, _TAKEN, _CLOSED = range(4)  # the states of a mailbox
_THREADS, _JOB, _ROWS, _ROWS_BEFORE = range(4)  # the cells of the notice that all threads read


def as_function(frame: Frame, write: Callable[..., None], among_threads: bool) -> None:
    """Make `write(frame, part=, parts=)` a function, and call it for each part."""
    module, layout = frame.code.module, frame.layout
    job = Code(module, f"job{len(module)}", "ptr", "i64", "i64", "i64", "i64")
    _, rows, rows_before, part, parts = job.parameters
    division = {"part": part, "parts": parts} if among_threads else {}
    write(Frame(job, layout).for_block(rows, rows_before), **division)
    job.finish()
    if not among_threads:
        frame.code.call(f"@{job.name}", frame.memory, frame.rows, frame.rows_before, 0, 1)
        return
    if "work" not in module:
        _write_hand_out(Frame(Code(module, "hand_out", "ptr"), layout))
        _write_work(Frame(Code(module, "work", "ptr", "i64"), layout))
    notice = notice_of(layout)
    frame.store(notice + _JOB, Register(frame.code, "ptr", 0, f"@{job.name}"))
    frame.store(notice + _ROWS, frame.rows)
    frame.store(notice + _ROWS_BEFORE, frame.rows_before)
    frame.code.call("@hand_out", frame.memory)


def notice_of(layout: Layout) -> int:
    """The notice's first cell. The mailboxes follow it, each on a cache line of its own."""
    return layout.cells_for("notice", MOST_THREADS * CACHE_LINE)


def _write_hand_out(frame: Frame) -> None:
    code, threads = frame.code, frame.load(notice_of(frame.layout) + _THREADS, 0)
    for part in code.loop(1, threads):
        _set(frame, part, _POSTED)
    _do_part(frame, 0)
    for part in code.loop(1, threads):
        with code.when(_claim(frame, part, _EMPTY)):
            _do_part(frame, part)
        _wait_while(frame, part, _TAKEN)
    code.finish()


def _write_work(frame: Frame) -> None:
    code, part = frame.code, frame.code.parameters[1]
    top = code.label()
    state = _wait_while(frame, part, _EMPTY)
    with code.when(_claim(frame, part, _TAKEN)):
        _do_part(frame, part)
        _set(frame, part, _EMPTY)
    code.repeat_from(top, state.differs(_CLOSED))
    code.finish()


def _do_part(frame: Frame, part: Whole) -> None:
    notice = notice_of(frame.layout)
    threads, job, rows, rows_before = (frame.load(notice + cell, 0) for cell in range(4))
    function = job.converted("inttoptr", "ptr").name
    frame.code.call(function, frame.memory, rows, rows_before, part, threads)


def _mailbox(frame: Frame, part: Whole) -> Register:
    return frame.code.address(frame.memory, part * CACHE_LINE + notice_of(frame.layout))


def _set(frame: Frame, part: Whole, state: int) -> None:
    frame.code.line(f"store atomic i64 {state}, {_mailbox(frame, part)} release, align 8")


def _claim(frame: Frame, part: Whole, state: int) -> Register:
    """Take a part that is posted. Only one thread can succeed."""
    swap = f"cmpxchg {_mailbox(frame, part)}, i64 {_POSTED}, i64 {state} acq_rel acquire"
    return frame.code.emit("i1", 0, f"extractvalue {frame.code.emit('{i64, i1}', 0, swap)}, 1")


def _wait_while(frame: Frame, part: Whole, state: int) -> Register:
    """An idle worker soon offers its core to other programs. The main thread holds on longer."""
    code, looks = frame.code, Variable(frame.code.whole(0))
    top = code.label()
    found = code.emit("i64", 0, f"load atomic i64, {_mailbox(frame, part)} acquire, align 8")
    looks.set(looks.get() + 1)
    with code.when((looks.get() % (2**14 if state == _EMPTY else 2**17)).equals(0)):
        code.module["yield_core"] = "declare i32 @yield_core()"
        code.emit("i32", 0, "call i32 @yield_core()")
    code.repeat_from(top, found.equals(state))
    return found


def thread_count() -> int:
    """One for each core that this process may use, within `OMP_NUM_THREADS` if that is set."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    limit = int(allowed) if allowed.isdecimal() else MOST_THREADS
    return max(1, min(os.process_cpu_count() or 1, MOST_THREADS, limit))


@contextmanager
def in_threads(
    work: Callable[[int], object], count: int, stop: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Run `work(1)` to `work(count - 1)` beside the block. Then call `stop`, and wait for them."""
    started = []
    try:
        for part in range(1, count):
            thread = threading.Thread(target=work, args=[part], daemon=True)
            thread.start()
            started.append(thread)
        yield
    finally:
        stop()
        for thread in started:
            thread.join()


def workers(
    work: Callable[[int], object], notice: NDArray[np.int64], count: int
) -> AbstractContextManager[None]:
    """Have `count - 1` threads watch their mailboxes for as long as the block lasts."""
    mailboxes = notice[CACHE_LINE : MOST_THREADS * CACHE_LINE : CACHE_LINE]
    notice[_THREADS], mailboxes[:] = count, _EMPTY
    return in_threads(work, count, stop=lambda: mailboxes.fill(_CLOSED))
