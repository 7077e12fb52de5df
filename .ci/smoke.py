"""Uses an installed micrograd_mlp as a student would. It runs on any platform."""

import _thread
import contextlib
import json
import os
import platform
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from importlib.metadata import files
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

import numpy as np

import micrograd_mlp
from micrograd_mlp import MLP, Value, datasets, fit, predict
from micrograd_mlp.viz import draw
from micrograd_mlp.viz.diagram.layout.run_graphviz import run_dot

COMMAND = next(file.locate() for file in files("micrograd_mlp") if file.stem == "micrograd-mlp")


def network():
    return MLP(2, [8, 8, 1], activation="tanh", output="sigmoid", seed=0)


def pictures_are_drawn():
    y = (Value(-3.0, label="wé") * Value(2.0) + 6.5).tanh()
    y.backward()
    picture = draw(y)
    assert "0.4621" in "".join(ElementTree.parse(picture.save("y.svg")).getroot().itertext())
    assert picture.save("y.png").read_bytes().startswith(b"\x89PNG")


def a_large_layout_runs_in_a_child_process():
    assert run_dot(["phase=1", *(f"{i} -> {i + 1}" for i in range(700))], "rank")["700"] == "700"


def ctrl_c_stops_a_long_layout():
    rng = random.Random(0)
    minutes_of_work = [f"{rng.randrange(i)} -> {i}" for i in range(1, 1000) for _ in range(4)]
    threading.Timer(1, _thread.interrupt_main).start()
    start = time.monotonic()
    with contextlib.suppress(KeyboardInterrupt):
        run_dot(minutes_of_work, "pos")
    assert 0.5 < time.monotonic() - start < 30


def compiled_code_trains_as_plain_values_do():
    X, y = datasets.moons(40)
    compiled, scalar = (
        fit(network(), X, y, epochs=5, batch_size=10, seed=0, backend=backend).loss
        for backend in ("numpy" if "--no-extras" in sys.argv else "native", "scalar")
    )
    np.testing.assert_allclose(compiled, scalar, rtol=1e-9)
    assert compiled[-1] < compiled[0]


def a_saved_network_loads_the_same():
    X, _ = datasets.moons(10)
    Path("réseau.json").write_text("an older file")
    micrograd_mlp.save(network(), "réseau.json")
    assert predict(micrograd_mlp.load("réseau.json"), X).tolist() == predict(network(), X).tolist()


def a_pipe_gets_readable_text():
    printed = subprocess.check_output([COMMAND, "draw", "w * x", "w=2", "x=3"])
    assert "∂y/∂w = 3" in printed.decode(), printed


def a_closed_pipe_loses_no_file():
    reader, writer = os.pipe()
    os.close(reader)
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    subprocess.run([COMMAND, "xor", "--out", "xor"], stdout=writer, env=unbuffered, check=True)
    os.close(writer)
    assert len(os.listdir("xor")) >= 6


def a_lab_is_written_and_marked():
    def marked(name, *options):
        done = subprocess.run([COMMAND, "check", name, *options], stdout=subprocess.PIPE)
        return done.returncode, done.stdout.decode()

    subprocess.run([COMMAND, "lab", "engine"], stdout=subprocess.DEVNULL, check=True)
    assert marked("lab_engine.py")[0] == 1
    shutil.copy(Path(__file__).parents[1] / "tests/exercises/solutions/engine.py", "lab_engine.py")
    assert marked("lab_engine.py")[0] == 0
    Path("lab_engine.py").write_text("while True: pass")
    status, report = marked("lab_engine.py", "--seconds", "2")
    assert status == 1 and "endless loop" in report, report


def the_playground_serves_its_page_and_trains():
    # Not COMMAND, which on Windows is a launcher: killing that could leave the server running.
    command = [sys.executable, "-m", "micrograd_mlp", "playground", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip().partition("#")[0]
            fetch = build_opener(ProxyHandler({})).open
            assert b"Train" in fetch(address).read()
            reply = fetch(address.replace("/?", "/ask?tab=1&new=1&"), b'{"do": "step"}')
            assert json.load(reply)["frame"]["epoch"] == "1"
        finally:
            server.kill()


CHECKS = [
    pictures_are_drawn,
    a_large_layout_runs_in_a_child_process,
    ctrl_c_stops_a_long_layout,
    compiled_code_trains_as_plain_values_do,
    a_saved_network_loads_the_same,
    a_pipe_gets_readable_text,
    a_closed_pipe_loses_no_file,
    a_lab_is_written_and_marked,
    the_playground_serves_its_page_and_trains,
]

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C
    print(platform.system(), platform.machine(), "Python", platform.python_version())
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for check in CHECKS:
            start = time.monotonic()
            check()
            print(f"ok: {check.__name__} ({time.monotonic() - start:.1f} s)", flush=True)
