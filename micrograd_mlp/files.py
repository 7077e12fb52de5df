"""Writing a file without ever leaving half of one."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

type PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, content: str | bytes) -> Path:
    """Write as `open(path, "w")` would, but in one step, so a failure leaves the old file whole.

    What a new file cannot stand in for, such as a named pipe, is written directly.
    """
    given = Path(path).expanduser()
    target = given.resolve()  # write through a link, not over it
    if not target.parent.is_dir():
        raise ValueError(f"cannot write {given}: the folder {given.parent} does not exist")
    if target.is_dir():
        raise ValueError(f"cannot write {given}: it is a folder, so add a file name")
    data = content.encode() if isinstance(content, str) else content
    if given.is_file() or not given.exists():
        with suppress(PermissionError):  # the direct write then succeeds, or names the right file
            if _replace(target, data):
                return given
    given.write_bytes(data)
    return given


def _replace(target: Path, data: bytes) -> bool:
    """Rename a draft to `target`, unless that would change its owner or part it from a link."""
    # Not from `tempfile`, whose files and folders only their owner may read.
    draft = target.with_name(f".writing-{os.urandom(8).hex()}")
    file = draft.open("xb")
    try:
        with file:
            if target.exists():
                target.open("ab").close()  # renaming would get past a read-only file
                if _owner_and_links(target) != _owner_and_links(draft):
                    return False
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _owner_and_links(path: Path) -> tuple[int, int, bool]:
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_nlink > 1
