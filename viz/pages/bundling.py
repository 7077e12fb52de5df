"""Joins JavaScript modules into one, since a page in a file or a notebook cannot import any."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\./|painters/)([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|const|class) (\w+))", re.MULTILINE)


def style() -> str:
    """The painters' stylesheet. It applies within an element of the class `micrograd`."""
    return "".join(
        (FOLDER / "painters" / name).read_text() for name in ("style.css", "stepper.css")
    )


def bundle(entry: Path) -> str:
    """One module that does what `entry` does, with what it imports from `./` and `painters/`."""
    names: dict[Path, str] = {}
    modules: list[str] = []

    def linked(path: Path) -> str:
        def link(found: re.Match[str]) -> str:
            folder = path.parent if found[2] == "./" else FOLDER / "painters"
            return f"const {found[1]} = {include(folder / found[3])};"

        return _IMPORT.sub(link, path.read_text())

    def include(path: Path) -> str:
        if path not in names:
            names[path] = f"$module{len(names)}"
            text = linked(path)
            exports = ", ".join(name for _, name in _EXPORT.findall(text))
            body = _EXPORT.sub(r"\1", text)
            modules.append(
                f"const {names[path]} = (() => {{\n{body}return {{ {exports} }};\n}})();"
            )
        return names[path]

    main = linked(entry)
    return "\n".join([*modules, main])
