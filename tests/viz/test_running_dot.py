"""Graphviz is quiet, can be stopped, and gives the same in this process and in a child."""

import os
import random
import signal
import subprocess
import sys
import threading

import pytest

from micrograd_mlp import Value
from micrograd_mlp.viz import draw
from micrograd_mlp.viz.diagram.layout import run_graphviz


def tangle(steps):
    rng = random.Random(0)
    values = [Value(0.5)]
    for _ in range(steps):
        values.append(values[-1] - rng.choice(values))
    return values[-1]


@pytest.fixture
def children(monkeypatch):
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def test_a_child_gives_the_same_picture_and_neither_prints(monkeypatch, children, capfd):
    y = tangle(20)
    here = draw(y).svg
    assert not children
    monkeypatch.setattr(run_graphviz, "_MOST_IN_PROCESS", 0)
    assert draw(y).svg == here and children
    assert capfd.readouterr() == ("", "")


def test_a_users_file_named_like_a_library_does_not_reach_the_child(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert draw(tangle(60), "scalar", direction="LR").level == "scalar"


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_long_layout_and_leaves_nothing_running(children):
    rng = random.Random(0)
    minutes_of_work = [f"{rng.randrange(i)} -> {i}" for i in range(1, 1000) for _ in range(4)]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    ctrl_c = threading.Timer(1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            ctrl_c.start()
            run_graphviz.run_dot(minutes_of_work, "pos")
    finally:
        ctrl_c.cancel()
        signal.signal(signal.SIGINT, before)
    assert [child.wait(10) for child in children] == [-signal.SIGKILL]


def test_a_layout_past_the_time_limit_is_stopped(monkeypatch, children):
    monkeypatch.setattr(run_graphviz, "MOST_SECONDS", 0.001)
    with pytest.raises(ValueError, match=r'did not finish .* use level="auto"'):
        draw(tangle(300), "scalar")
    assert [child.returncode not in (None, 0) for child in children] == [True]


def test_too_many_long_edges_are_refused_but_auto_draws_them():
    y = tangle(1500)
    with pytest.raises(ValueError, match=r'100,000 columns .* use level="auto"'):
        draw(y, "scalar")
    assert draw(y).width < 1200


@pytest.mark.parametrize("steps", [1, 400])
def test_if_pygraphviz_cannot_load_the_error_names_the_system_packages(monkeypatch, steps):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(ImportError, match=r"libglib2\.0-0 libx11-6 libxext6 libxrender1"):
        draw(tangle(steps), "scalar")
