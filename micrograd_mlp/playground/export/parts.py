"""What the exported page loads: Python, NumPy, this package, Graphviz and the editor."""

import json
from importlib.resources import files
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from .downloads import PINS, Files, npm_package, wheel

_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_UNUSED_FOLDERS = {"tests", "include", "f2py", "_pyinstaller", "_examples", "__pycache__"}
_SOURCE_SUFFIXES = {".py", ".html", ".css", ".js", ".toml"}


def gather() -> tuple[Files, str]:
    """The parts by name, and the text of their licences."""
    pyodide, viz, numpy = npm_package("pyodide"), npm_package("@viz-js/viz"), wheel("numpy")
    editor = {name: npm_package(name) for name, pin in PINS["npm"].items() if "module" in pin}
    modules = {name: editor[name][PINS["npm"][name]["module"]].decode() for name in editor}
    with ZipFile(BytesIO(pyodide["python_stdlib.zip"])) as archive:
        standard_library = {path: archive.read(path) for path in archive.namelist()}
    parts = {
        **{name: pyodide[name] for name in _PYODIDE_FILES},
        "python_stdlib.zip": _zipped(standard_library),
        "packages.zip": _zipped(_needed_to_run(numpy) | _this_package()),
        "viz.js": viz["dist/viz.js"],
        "editor.json": json.dumps(modules).encode(),
    }
    return parts, _licences(numpy, editor)


def _needed_to_run(package: Files) -> Files:
    return {
        path: content
        for path, content in package.items()
        if path.endswith((".py", ".so")) and _UNUSED_FOLDERS.isdisjoint(PurePosixPath(path).parts)
    }


def _this_package() -> Files:
    """In a checkout `viz` lies beside the package, so it is asked for by its own name."""
    found = {}
    for package in ("micrograd_mlp", "micrograd_mlp.viz"):
        folder = Path(str(files(package).joinpath("__init__.py"))).parent
        for path in folder.rglob("*"):
            if path.suffix in _SOURCE_SUFFIXES:
                inside = PurePosixPath(*package.split("."), *path.relative_to(folder).parts)
                found[str(inside)] = path.read_bytes()
    return found


def _zipped(contents: Files) -> bytes:
    """Not compressed, since one gzip over the whole is smaller; undated, so that exports agree."""
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for path in sorted(contents):
            archive.writestr(ZipInfo(path), contents[path])
    return buffer.getvalue()


def _licences(numpy: Files, editor: dict[str, Files]) -> str:
    texts = npm_package("spdx-license-list")

    def standard(licence: str) -> str:
        return str(json.loads(texts[f"licenses/{licence}.json"])["licenseText"])

    def mit(holder: str) -> str:
        return standard("MIT").replace("<year> <copyright holders>", holder)

    def versioned(name: str) -> str:
        return f"{name} {PINS['npm'][name]['version']}"

    sections = {
        "micrograd_mlp": mit("the micrograd_mlp authors"),
        f"{versioned('pyodide')}, unchanged. Its source: https://github.com/pyodide/pyodide": (
            standard("MPL-2.0")
        ),
        "Python, inside Pyodide": standard("Python-2.0.1"),
        "Emscripten's runtime, inside Pyodide and Viz.js": mit("the Emscripten authors"),
        versioned("@viz-js/viz"): mit("Michael Daines"),
        "Graphviz, inside Viz.js. Its source: https://www.graphviz.org": standard("EPL-2.0"),
        "Expat, inside Viz.js": mit("Thai Open Source Software Center Ltd, and Expat maintainers"),
    }
    for path, text in numpy.items():
        if ".dist-info/licenses/" in path:
            sections[path.replace(".dist-info/licenses/", ": ")] = text.decode()
    for name, package in editor.items():
        sections[versioned(name)] = package["LICENSE"].decode()
    return "\n".join(f"{'=' * 80}\n{title}\n\n{text.strip()}\n" for title, text in sections.items())
