import io
import os
import subprocess
import sys

import pytest
from support import need

from micrograd_mlp import MLP, losses
from micrograd_mlp.cli import main
from micrograd_mlp.debug import Debugger

STEP = ["step", "tanh(w*x + bias)", "w=-3", "x=2", "bias=6.5"]


@pytest.fixture
def typed(monkeypatch, capsys, tmp_path):
    """What the prompt prints after the last of these commands."""
    monkeypatch.chdir(tmp_path)

    def run(*commands, debugger=None):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(commands) + "\n"))
        assert (debugger.interact() if debugger else main(STEP)) in (0, None)
        return capsys.readouterr().out.split("(step) ")[-2].partition("\n")[2]

    return run


@pytest.fixture
def terminal():
    children = []

    def start(**variables):
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        command = [sys.executable, ["-m", "micrograd_mlp", *STEP]]
        children.append(need("pexpect").spawn(*command, env=environment, encoding="utf-8"))
        children[-1].expect_exact("(step) ")
        return children[-1]

    yield start
    for child in children:
        child.close(force=True)


def press(child, keys):
    child.send(keys)
    child.expect_exact("\n(step) ")
    return child.before


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([""], "[1/9 forward] v1 = w·x = -3·2 = -6"),
        (["step 2", ""], "[4/9 backward]"),
        (["j 5", "back", ""], "[3/9 forward] y = tanh(v2)"),
        (["back"], "At the start"),
        (["c backward", "n", "n"], "[7/9 backward]"),
        (["b w", "c"], "[8/9 backward] from v1 back to w"),
        (["b 2", "c"], "[2/9 forward]"),
        (["b w", "clear", "c"], "The pass is complete"),
        (["watch bias", "c"], "watch: bias = 6.5, ∂y/∂bias ≈ 0.7864"),
        (["p w y"], "w = -3, ∂y/∂w is not known yet\n  y is not computed yet"),
        (["x"], "x = 2"),
        (["why w"], "y → v2 → v1 → w   0.7864 · 1 · 2 ≈ 1.573"),
        (["s", "where"], "[1/9 forward]"),
        (["s", "list"], "-> [1/9 forward]"),
        (["update 0.1 w"], "w ← w - lr·grad = -3 - 0.1·1.573 ≈ -3.157"),
        (["help"], "not-finite"),
        (["help c"], "continue [PLACE]"),
        (["dance"], "type help"),
        (["!x"], "type help"),
        (["p bais"], "try bias"),
        (["why"], "name a Value"),
        (["step -1"], "whole number"),
        (["jump 99"], "from 0 to 9"),
        (["b 99"], "from 1 to 9"),
        (["update w"], "learning rate comes first"),
        (["draw nowhere/y.svg"], "does not exist"),
    ],
)
def test_commands(typed, commands, expected):
    assert expected in typed(*commands)


def test_the_end_gives_the_result_and_the_gradients(typed):
    shown = typed("continue")
    for line in ["y ≈ 0.4621", "∂y/∂w ≈ 1.573", "∂y/∂x ≈ -2.359", "∂y/∂bias ≈ 0.7864"]:
        assert line in shown


def test_draw_shows_only_the_gradients_that_have_arrived(typed, tmp_path):
    assert typed("c w", "draw") == "Wrote step-8.svg\n"
    picture = (tmp_path / "step-8.svg").read_text(encoding="utf-8")
    assert "1.573" in picture and "2.359" not in picture


def test_a_large_network_does_not_flood_the_terminal(typed):
    net = MLP(2, [16, 16, 1], seed=0)
    d = Debugger(lambda: losses.mse(net([1, 2]), 0))
    assert "h1_16 = relu(h1_16.z)" in typed("next layer", debugger=d)
    assert "losses.mse(net([1, 2]), 0)" in typed("where", debugger=d)
    assert typed("step 100000", debugger=d).count("\n") < 100


def test_a_pipe_gets_no_colour_and_ends_with_its_input():
    command = [sys.executable, "-m", "micrograd_mlp", *STEP]
    done = subprocess.run(command, input=b"s\nc", capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"1.573" in done.stdout and b"\x1b" not in done.stdout


def test_html_writes_a_page_and_asks_nothing(tmp_path, capsys):
    assert main([*STEP, "--html", str(tmp_path / "y.html")]) == 0
    assert "0.7864" in (tmp_path / "y.html").read_text(encoding="utf-8")
    assert main([*STEP, "--html", str(tmp_path / "y.py")]) == 2
    assert ".html" in capsys.readouterr().err


def test_a_terminal_has_colour_history_completion_and_ctrl_c(terminal):
    child = terminal()
    assert "\x1b[1;34m[1/9 forward]" in press(child, "step\r")
    assert "[2/9 forward]" in press(child, "\r")
    assert "bias = 6.5" in press(child, "pri\t bi\t\r")
    assert "Breakpoints: not-finite" in press(child, "break not-\t\r")
    assert "bias = 6.5" in press(child, "\x1b[A\x1b[A\r")
    child.send("half a line")
    child.expect_exact("half a line")
    child.sendintr()
    child.expect_exact("(step) ")
    assert "[3/9 forward]" in press(child, "s\r")
    child.sendeof()
    assert "Traceback" not in child.read()
    assert child.wait() == 0


def test_no_color(terminal):
    child = terminal(NO_COLOR="1")
    shown = press(child, "s\r")
    assert "[1/9 forward]" in shown and "\x1b[1;" not in shown
    child.sendline("quit")
    child.read()
    assert child.wait() == 0


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_a_closed_stream_ends_the_prompt_quietly(stream, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("step\n"))
    monkeypatch.setattr(sys, stream, None)  # as Python sets it after `<&-` or `>&-`
    assert main(STEP) == 0
    assert capsys.readouterr().err == ""


def test_idle_gets_no_colour_codes(monkeypatch):
    class IdleOutput(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys, "stdin", io.StringIO("step\n"))
    monkeypatch.setattr(sys, "stdout", IdleOutput())
    main(STEP)
    assert "[1/9 forward]" in sys.stdout.getvalue() and "\x1b" not in sys.stdout.getvalue()
