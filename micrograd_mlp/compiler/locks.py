"""A lock that is safe to have around when a process forks."""

import os
import threading


def fork_safe_lock() -> threading.Lock:
    """A fork waits for it. Otherwise the child would find it held, by a thread that it lacks."""
    lock = threading.Lock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock
