"""Each lab has a solution that passes, and typical wrong ones that get the right hint."""

import runpy
from pathlib import Path
from types import ModuleType

import pytest
from matplotlib import pyplot

from micrograd_mlp.cli import main
from micrograd_mlp.exercises.labs import LABS, parts, starter
from micrograd_mlp.exercises.labs.child import attempt

REPAIRS = [
    ("rows - rows.mean(axis=0)", "(rows - rows.mean(axis=0)) / rows.std(axis=0)"),
    ('init="zeros"', 'init="auto"'),
    ('activation="linear"', 'activation="tanh"'),
    ("loss.backward()", "net.zero_grad(); loss.backward()"),
    ("LEARNING_RATE = 0.001", "LEARNING_RATE = 1.0"),
]


def changed(source, *changes):
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return source


def solution(lab):
    if lab == "broken":
        return changed(starter(lab), *REPAIRS)
    return (Path(__file__).parent / "solutions" / f"{lab}.py").read_text()


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(capsys):
    def check(source, *options, name="lab_engine.py"):
        Path(name).write_bytes(source if isinstance(source, bytes) else source.encode())
        return main(["check", name, *options]), capsys.readouterr().out

    return check


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_fails_as_it_comes_and_passes_when_solved(lab, check, capsys):
    assert main(["lab", lab, "--out", "new"]) == 0
    assert main(["check", f"new/lab_{lab}.py"]) == 1
    assert "0 of 5 parts pass" in (out := capsys.readouterr().out) and "Error:" not in out
    status, out = check(solution(lab), name="renamed (1) é.py")
    assert status == 0 and "5 of 5 parts pass" in out, out


@pytest.mark.parametrize("lab", LABS)
def test_the_experiment_at_the_end_of_a_lab_draws_its_picture(lab, tmp_path):
    experiment = starter(lab)[starter(lab).index('\nif __name__ == "__main__"') :]
    Path("lab.py").write_text(solution(lab) + experiment * (lab != "broken"))
    runpy.run_path("lab.py", run_name="__main__")
    pyplot.close("all")
    assert list(tmp_path.glob(f"lab_{lab}.*g"))


ZEROING = "        for p in net.parameters():\n            p.grad = 0.0\n"
FORWARD = "        error = loss(net, rows, targets)\n"
LOOP = "    for _ in range(epochs):\n"
WRONG = {
    "engine": [
        (1, "factor.data * out.grad", "factor.data", "upstream"),
        (1, "factor if isinstance(factor, Value) else Value(factor)", "factor", "plain number"),
        (1, '"*")\n', '"*")\n        return\n', "no return"),
        (2, "reversed(order)", "order", "topological"),
        (2, "(self, factor), ", "(), ", "remember every operand"),
        (
            2,
            "self):\n        order, seen = [], set()",
            "self, order=[], seen=set()):",
            "earlier call",
        ),
        (2, "visit(operand)", "operand.backward()", "topological"),
        (3, "(exponent - 1)", "exponent", "local derivative"),
        (4, "math.exp(self.data)", "math.exp(self)", "takes plain numbers"),
        (5, "-self + other", "self - other", "reflected"),
        (5, "-self + other", "other - self", "calls itself"),
    ],
    "perceptron": [
        (1, "True)) + b", "True))", "bias is left out"),
        (2, ">= 0", "> 0", "exactly 0"),
        (3, "target - output(w, b, x)", "output(w, b, x) - target", "wrong way"),
        (3, "b + lr * error", "b", "bias learns too"),
        (3, "error * xi", "error", "its own input"),
        (4, "break", "pass", "stop there"),
        (4, "count = 0", "count = sum(mistakes[-1:])", "afresh"),
        (5, "([1, 1], -1.5)", "([1, 1], -0.5)", "but XOR is 0"),
        (5, "xor_neurons", "my_xor", "has no xor_neurons"),
    ],
    "mlp": [
        (1, "z if self.is_linear else z.tanh()", "z.tanh()", "no activation"),
        (1, "wi * xi", "wi.data * xi", "no gradient flows"),
        (1, "[*self.w, self.b]", "self.w", "then the bias"),
        (2, "sizes[i],", "nin,", "the layer before"),
        (2, "i == last", "False", "last layer should be linear"),
        (2, "for layer in self.layers for", "for layer in self.layers[1:] for", "every parameter"),
        (3, " / len(rows)", "", "the sum"),
        (3, "net(x)[0] - t", "net(x)[0].data - t", "not as a Value"),
        (4, "-= lr", "+= lr", "uphill"),
        (4, "p.data -=", "p -=", "Nothing moved"),
        (4, ZEROING, "", "plus the old one"),
        (4, LOOP + FORWARD, FORWARD[4:] + LOOP, "repeats the first"),
        (5, "[4, 1]", "[1]", "more hidden"),
    ],
    "matrices": [
        (1, "X @ W.T", "X @ W", "shapes do not fit"),
        (2, "E.sum(axis=1, keepdims=True)", "E.sum()", "add up to 1"),
        (2, "Z - Z.max(axis=1, keepdims=True)", "Z - Z.max()", "too large"),
        (2, ".mean()", ".sum()", "not their mean"),
        (3, "dZ / len(P)", "dZ", "how much does each row count"),
        (3, "P.copy()", "P", "a copy"),
        (4, "dZ.T @ X", "X.T @ dZ", "shape (2, 5), not (5, 2)"),
        (4, "dZ.sum(", "dZ.mean(", "in dZ already"),
        (4, "1 - A**2", "1 - np.tanh(A) ** 2", "through tanh already"),
        (5, "W1, tanh_backward(A, dA)", "W1, dA", "dW1"),
    ],
    "broken": [
        (1, *REPAIRS[0][::-1], "typical sizes"),
        (1, "/ rows.std(axis=0)", "/ rows.std()", "typical sizes"),
        (2, *REPAIRS[1][::-1], "start alike"),
        (3, *REPAIRS[2][::-1], "straight line"),
        (4, *REPAIRS[3][::-1], "plus the old one"),
        (
            4,
            "net.zero_grad(); loss.backward()",
            "loss.backward(); net.zero_grad()",
            "Nothing moved",
        ),
        (5, *REPAIRS[4][::-1], "creeps"),
        (5, "RATE = 1.0", "RATE = 300", "jumps"),
    ],
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("lab", "part", "old", "new", "hint"), [(lab, *row) for lab in WRONG for row in WRONG[lab]]
)
def test_a_typical_mistake_gets_its_hint_in_its_own_part(lab, part, old, new, hint):
    exec(changed(solution(lab), (old, new)), vars(student := ModuleType("lab")))
    *earlier, (status, message) = (attempt(each, student) for each in parts(lab)[:part])
    assert earlier == [("passed", "")] * (part - 1)
    assert status == "not yet" and hint in " ".join(message.split()), message
    lines = {line.strip() for line in solution(lab).splitlines() if len(line.strip()) > 25}
    assert not any(line in message for line in lines)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1\ndef broken(:\n", ["Line 2:  def broken(:", "cannot read"]),
        ("def f():\n    x = 1\n      y = 2\n", ["Line 3", "same spaces"]),
        ("import math\nmath.sqr(2)", ["Line 2", "Did you mean"]),
        ("input()", ["Nobody can type"]),
        ("raise SystemExit(0)", ["ends the program"]),
        ("import os; os._exit(0)", ["Python ended"]),
        ("raise ValueError('\\x1b[2J')", ["ValueError: \ufffd[2J"]),
        ("", ["has no Value", "See part 1 first"]),
        ("x = 1".encode("utf-16"), ["SyntaxError"]),
    ],
)
def test_a_file_that_does_not_run_gets_a_kind_message(check, source, words):
    status, out = check(source)
    assert status == 1 and "Traceback" not in out and all(word in out for word in words), out


@pytest.mark.parametrize("loop", ["while True: print('again')", "sum(iter(int, 1))"])
def test_an_endless_loop_is_stopped_and_pointed_at(check, loop):
    source = changed(solution("engine"), ("visit(self)", loop))
    status, out = check(source, "--seconds", "2", name="übung.py")
    assert status == 1 and f"in backward:  {loop}" in out and "endless loop" in out
    assert "passed   Part 1" in out and "not run  Part 3" in out


def test_a_file_from_another_editor_passes(check):
    source = "\ufeff" + solution("engine").replace("\n", "\r\n") + "print('é')"
    assert check(source)[0] == 0


def test_the_network_lab_runs_on_the_students_own_engine(check):
    Path("lab_engine.py").write_text(solution("engine"))
    source = changed(solution("mlp"), ("from micrograd_mlp import", "from lab_engine import"))
    assert check(source, name="lab_mlp.py")[0] == 0


def test_work_is_never_overwritten(capsys):
    assert main(["lab", "engine"]) == main(["lab", "engine"]) == 0
    Path("lab_engine.py").write_text("# mine")
    assert main(["lab", "engine"]) == 2 and Path("lab_engine.py").read_text() == "# mine"


def test_the_labs_are_listed_and_bad_input_is_refused(capsys):
    assert main(["lab"]) == 0 and capsys.readouterr().out.startswith("engine")
    Path("notes.py").write_text("x = 1")
    for arguments in (
        ["lab", "nope"],
        ["check", "absent.py"],
        ["check", "notes.py"],
        ["check", "."],
    ):
        assert main(arguments) == 2
