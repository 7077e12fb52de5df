"""Writing a file without ever leaving half of one."""

import os
import shutil
import tempfile
from pathlib import Path

PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, content: str | bytes) -> Path:
    """Replace the file at `path` in one step, so that a failure leaves the old one whole."""
    given = Path(path).expanduser()
    target = given.resolve()  # write through a link, not over it
    if not target.parent.is_dir():
        raise ValueError(f"cannot write {given}: the folder {given.parent} does not exist")
    if target.is_dir():
        raise ValueError(f"cannot write {given}: it is a folder, so add a file name")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    return given
