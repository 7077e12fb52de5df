"""A saved file is what `open(path, "w")` would have made of it."""

import os
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from micrograd_mlp.files import write_atomically

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX rights, links and pipes")
NOBODY = 65534


@pytest.fixture
def folder():
    """A folder of an ordinary user, whom the test runs as, since root may write anything."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        with tempfile.TemporaryDirectory() as name:
            yield Path(name)
    finally:
        os.seteuid(user)


@pytest.fixture
def old(folder):
    (folder / "old").write_text("old")
    return folder / "old"


def test_a_new_file_has_ordinary_rights_and_is_made_in_its_own_folder(folder, monkeypatch):
    seen = []  # on Windows, a file keeps the rights of the folder that it was made in
    monkeypatch.setattr(os, "fsync", lambda _: seen.extend(p.is_file() for p in folder.iterdir()))
    ours = write_atomically(folder / ("long" * 63), "new")
    (folder / "plain").write_text("new")
    assert ours.stat().st_mode == (folder / "plain").stat().st_mode and seen == [True]


def test_an_old_file_keeps_its_rights(old):
    old.chmod(0o640)
    assert stat.S_IMODE(write_atomically(old, "new").stat().st_mode) == 0o640


def test_a_read_only_file_is_refused_by_name_and_stays(old):
    old.chmod(0o444)
    with pytest.raises(PermissionError) as refusal:
        write_atomically(old, "new")
    assert refusal.value.filename == str(old)
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]


def test_a_file_in_a_read_only_folder_can_be_written_but_not_made(old):
    old.parent.chmod(0o555)
    assert write_atomically(old, "new").read_text() == "new"
    with pytest.raises(PermissionError, match="another"):
        write_atomically(old.parent / "another", "new")


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_stays_a_link(old, link):
    link(old.parent / "link", old)
    write_atomically(old.parent / "link", "new")
    assert old.read_text() == "new" and len(list(old.parent.iterdir())) == 2


def test_a_named_pipe_is_written_into(folder):
    os.mkfifo(pipe := folder / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, "∂")
    assert os.read(reader, 99).decode() == "∂" and pipe.is_fifo()
    os.close(reader)


def test_threads_that_write_one_file_leave_one_whole_text(folder):
    texts = [letter * 100_000 for letter in "abcdefgh"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_atomically, [folder / "file"] * len(texts), texts))
    assert (folder / "file").read_text() in texts and len(list(folder.iterdir())) == 1
