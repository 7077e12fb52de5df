"""The calls and the defaults that the docs print are those of the code."""

import ast
import importlib
import inspect
import re
from functools import reduce
from pathlib import Path

import pytest
from support import need

from micrograd_mlp import MLP, Neuron, Trainer, Value, batched, datasets, fit, losses, optim
from micrograd_mlp.debug import Debugger, Remedy, diagnose
from micrograd_mlp.viz import draw

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
ROOMS = ["", ".losses", ".datasets", ".debug", ".viz", ".exercises", ".playground"]
NOT_OURS = {"help", "len", "open", "partial", "print", "str", "sum", "math", "table", "frame", "a"}
NOT_PYTHON = {"fold", "matmul", "matmul_t", "outer", "sum_rows", "where"}  # instructions, and `m`
OF_OTHER_LIBRARIES = {'Value(data, (a,), "op")', ".render()"}
MATHEMATICS = {"log(0)"}
WITH_SETTINGS = {  # examples, whose keywords are not the defaults
    'Activation("elu", alpha=2)',
    "diagnose(history, pure=True)",
    'd.run(until="y.z")',
    "fit(..., validation=0.1, patience=10)",
}


@pytest.fixture(scope="module")
def scope():
    """What the docs mean by each name. A bare method is looked for on a few objects in turn."""
    v, net = Value(1.0) * 2, MLP(2, [1], seed=0)
    names = {"v": v, "d": Debugger(v), "net": net, "f": batched(sum), "optim": optim}
    names |= {"trainer": Trainer(net, *datasets.xor()), "from_torch": lambda model: None}
    for owner in [Remedy(), draw(v), Neuron(2), net, v]:
        methods = [name for name, _ in inspect.getmembers(type(owner), inspect.isfunction)]
        names |= {f".{name}": getattr(owner, name) for name in methods}
    for room in ROOMS:
        module = importlib.import_module("micrograd_mlp" + room)
        names |= {name: getattr(module, name) for name in module.__all__}
    return names


def printed_calls():
    for page in PAGES:
        for text in re.findall(r"`([\w.]+\([^`\n]*\))`", page.read_text()):
            name = re.match(r"\.?(\w+)", text)[1]
            if name not in NOT_OURS | NOT_PYTHON and text not in OF_OTHER_LIBRARIES | MATHEMATICS:
                yield text


@pytest.mark.parametrize("text", sorted(set(printed_calls())))
def test_a_printed_call_fits_its_function(text, scope):
    call = ast.parse(text.lstrip(".").replace(", ...)", ")"), mode="eval").body
    first, *rest = ast.unparse(call.func).split(".")
    function = scope[first if first in scope and text[0] != "." else f".{first}"]
    signature = inspect.signature(reduce(getattr, rest, function))
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    is_whole = (call.args or keywords) and "..." not in text  # `name()` only names a function
    (signature.bind if is_whole else signature.bind_partial)(*call.args, **keywords)
    for name, value in keywords.items():
        if text not in WITH_SETTINGS and not isinstance(value, ast.Name):
            assert signature.parameters[name].default == ast.literal_eval(value), name


def test_the_two_with_several_forms_run_as_printed():
    assert Value(2, label="").label == ""
    assert diagnose(losses.mse(Value(1), 0), parameters=()) == []


def estimator():
    return need("sklearn") and importlib.import_module("micrograd_mlp.sklearn").MLPClassifier


@pytest.mark.parametrize(
    ("page", "function"),
    [("training", lambda: fit), ("pictures", lambda: draw), ("other-libraries", estimator)],
)
def test_a_table_of_options_has_every_one_with_its_default(page, function):
    text = (ROOT / f"docs/{page}.md").read_text()
    (table,) = re.findall(r"^\| \w+ \| Default \|.*?\n.*?\n(.*?)\n\n", text, re.M | re.S)
    printed = {}
    for line in table.splitlines():
        names, defaults = (re.findall("`(.*?)`", cell) for cell in line.split("|")[1:3])
        defaults *= len(names) if len(defaults) == 1 else 1
        printed |= zip(names, map(ast.literal_eval, defaults), strict=False)
    parameters = inspect.signature(function()).parameters.values()
    assert printed == {p.name: p.default for p in parameters if p.default is not p.empty}


@pytest.mark.parametrize("room", [*ROOMS, ".optim", ".nn", ".compiler", ".training"])
def test_an_editor_can_read_every_public_signature(room):
    """An annotation that only the type checker can resolve must be in quotes."""
    module = importlib.import_module("micrograd_mlp" + room)
    for item in (getattr(module, name) for name in module.__all__):
        members = inspect.getmembers(item) if inspect.isclass(item) else [("", item)]
        for name, member in members:
            if inspect.isfunction(member) and not name.startswith("_"):
                assert isinstance(inspect.signature(member), inspect.Signature)
