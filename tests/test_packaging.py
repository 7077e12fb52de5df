import configparser
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support import need

ROOT = Path(__file__).parent.parent


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_importing_loads_nothing_heavy():
    loaded = run("import sys, micrograd_mlp; print(*sys.modules)").stdout.split()
    heavy = {
        "numpy",
        "matplotlib",
        "graphviz",
        "pygraphviz",
        "llvmlite",
        "sklearn",
        "torch",
        "tqdm",
    }
    assert "micrograd_mlp.nn" in loaded and not heavy & set(loaded)


@pytest.mark.parametrize(
    ("module", "use", "line"),
    [
        ("torch", "import micrograd_mlp.torch", "pip install torch"),
        ("sklearn", "import micrograd_mlp.sklearn", "pip install scikit-learn"),
        (
            "llvmlite",
            "from micrograd_mlp import *; predict(Neuron(1), [1], backend='native')",
            "pip install llvmlite",
        ),
    ],
)
def test_a_missing_extra_gives_the_line_that_installs_it(module, use, line):
    error = run(f"import sys; sys.modules[{module!r}] = None; {use}").stderr
    assert line in error.splitlines()[-1]


def test_every_package_is_shipped(monkeypatch):
    monkeypatch.chdir(ROOT)
    distribution = need("setuptools").Distribution()
    distribution.parse_config_files()
    distribution.set_defaults()
    found = [
        path.parent.relative_to(ROOT)
        for name in ("micrograd_mlp", "viz")
        for path in (ROOT / name).rglob("__init__.py")
    ]
    names = {".".join(("micrograd_mlp",) * (path.parts[0] == "viz") + path.parts) for path in found}
    assert names <= set(distribution.packages)


@pytest.mark.parametrize(
    ("system", "machine", "has_a_wheel"),
    [
        *(("linux", machine, True) for machine in ("x86_64", "aarch64")),
        *(("darwin", machine, True) for machine in ("x86_64", "arm64")),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("linux", "armv7l", False),
        ("emscripten", "wasm32", False),
        ("freebsd14", "amd64", False),
    ],
)
def test_pygraphviz_is_required_only_where_it_has_a_wheel(system, machine, has_a_wheel):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    required = map(Requirement, setup["options"]["install_requires"].strip().splitlines())
    there = {"sys_platform": system, "platform_machine": machine}
    names = [each.name for each in required if not each.marker or each.marker.evaluate(there)]
    assert names.count("pygraphviz") == has_a_wheel
