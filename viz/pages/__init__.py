"""Interactive pages that are one file each, and need no network. Their numbers come from Python.

Every page is `shell.html`, `page.css` and `player.js`, and the three files that bear its own name.
"""

import html
import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from micrograd_mlp.files import PathLike, write_atomically

from .bundling import bundle, style

__all__ = ["Page", "bundle", "make_page", "style"]


@dataclass(frozen=True, repr=False)
class Page:
    """An offline page. Save it, or let a notebook show it."""

    title: str
    html: str

    def save(self, path: PathLike) -> Path:
        """Write the page to a `.html` file, and return its path."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"cannot write a page to {path}: end the name with .html")
        return write_atomically(path, self.html)

    def _repr_html_(self) -> str:
        # A frame of its own keeps its ids, styles and keys apart from the notebook's.
        return (
            f'<iframe title="{html.escape(self.title)}" srcdoc="{html.escape(self.html)}" '
            'style="display: block; width: 100%; height: 640px; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<page {self.title!r}: save it as .html, or show it in a trusted notebook>"


def make_page(kind: str, title: str, data: dict[str, Any], picture: str = "") -> Page:
    """The page of this kind. Its script finds `data` in `DATA`; `picture` is trusted SVG."""
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    text = Template(_read("shell.html")).substitute(
        title=html.escape(title),
        style=_read("page.css") + _read(f"{kind}.css"),
        body=Template(_read(f"{kind}.html")).substitute(picture=picture),
        data=encoded.replace("<", "\\u003c"),  # so that no label can end the script
        script=_read("player.js") + _read(f"{kind}.js"),
    )
    return Page(title, text)


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text()
