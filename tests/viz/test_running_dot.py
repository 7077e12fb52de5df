"""Graphviz is quiet, can be stopped, and gives the same in this process and in a child."""

import _thread
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
import venv
from pathlib import Path

import pytest
from support import need, need_program

from micrograd_mlp import MLP, Value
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
@pytest.mark.parametrize("system", ["posix", "windows"])
def test_ctrl_c_stops_a_long_layout_and_leaves_nothing_running(children, system):
    rng = random.Random(0)
    minutes_of_work = [f"{rng.randrange(i)} -> {i}" for i in range(1, 1000) for _ in range(4)]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    ctrl_c = threading.Timer(1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    if system == "windows":  # where Ctrl-C sets a flag, and wakes no one
        ctrl_c = threading.Timer(1, _thread.interrupt_main)
    start = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            ctrl_c.start()
            run_graphviz.run_dot(minutes_of_work, "pos")
    finally:
        ctrl_c.cancel()
        signal.signal(signal.SIGINT, before)
    assert [child.wait(10) for child in children] == [-signal.SIGKILL]
    assert time.monotonic() - start < run_graphviz.MOST_SECONDS / 2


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
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ImportError, match=r"libglib2\.0-0 libx11-6 libxext6 libxrender1"):
        draw(tangle(steps), "scalar")


@pytest.mark.parametrize(
    ("system", "line"), [("win32", "winget install"), ("darwin", "brew install")]
)
def test_the_advice_is_for_this_system(monkeypatch, system, line):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    monkeypatch.setattr("shutil.which", lambda _: None)
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(ImportError, match=line) as advice:
        run_graphviz.run_dot(["a -> b"], "pos")
    assert "apt-get" not in str(advice.value)


@pytest.mark.parametrize("level", ["scalar", "neuron", "layer"])
def test_without_pygraphviz_an_installed_dot_draws_the_same(monkeypatch, children, level):
    dot = need_program("dot")
    y = MLP(2, [2, 1], seed=0)([1, 0])
    expected = draw(y, level).svg
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert draw(y, level).svg == expected
    assert {child.args[0] for child in children} == {dot}


def test_a_given_graphviz_does_all_the_work_at_any_size(monkeypatch, children):
    graph = need("pygraphviz").AGraph
    y = tangle(60)
    expected = draw(y, "scalar").svg
    children.clear()
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    run_graphviz.use_graphviz(
        lambda dot: graph(string=dot).draw(format="json0", prog="dot").decode()
    )
    try:
        assert draw(y, "scalar").svg == expected and not children
    finally:
        run_graphviz.use_graphviz(None)


def test_packages_added_to_sys_path_by_hand_draw_large_pictures(tmp_path):
    venv.create(tmp_path, symlinks=True)
    code = f"""
import sys
sys.path[:0] = {[str(Path(__file__).parents[2]), *sys.path]!r}
from micrograd_mlp.viz.diagram.layout.run_graphviz import run_dot
print(run_dot(["phase=1", *(f"{{i}} -> {{i + 1}}" for i in range(700))], "rank")["700"])
"""
    bare = shutil.which("python", path=tmp_path / ("Scripts" if os.name == "nt" else "bin"))
    printed = subprocess.check_output([bare, "-c", code], env=os.environ | {"PATH": ""})
    assert printed.split() == [b"700"]
