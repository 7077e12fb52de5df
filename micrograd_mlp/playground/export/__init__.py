"""The playground as a static site, and as one file that works offline. Both run on Pyodide."""

import gzip
from base64 import b64encode
from pathlib import Path

from ...files import PathLike, write_atomically
from ..core import Playground
from ..page import document, script
from .parts import gather


def export(folder: PathLike, link: str = "") -> tuple[Path, Path]:
    """Write `index.html` with its parts, and `playground.html`, and return those two paths.

    `link` is what the page opens when its address names nothing, such as "preset=xor".
    """
    folder = Path(folder).expanduser()
    if folder.is_file():
        raise ValueError(f"the export needs a folder, but {folder} is a file")
    # The page paints this first reply while Python is still starting.
    start = {"link": link, "reply": Playground(link).answer({"do": "look"})}
    parts, licences = gather()
    packed = {name: gzip.compress(content, mtime=0) for name, content in parts.items()}
    for_python = [name for name in parts if name != "editor.json"]
    data = {
        "start": start,
        "worker": script("worker.js"),
        "parts": for_python,
        "licences": licences,
    }

    (folder / "parts").mkdir(parents=True, exist_ok=True)
    for name, content in packed.items():
        # Not ".gz", which some hosts would unpack on the way.
        write_atomically(folder / "parts" / f"{name}.bin", content)
    write_atomically(folder / "LICENSES.txt", licences)
    inline = {name: b64encode(content).decode() for name, content in packed.items()}
    return (
        write_atomically(folder / "index.html", document("exported.js", data)),
        write_atomically(folder / "playground.html", document("exported.js", data, inline)),
    )
