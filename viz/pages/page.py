"""`Page`: one file with its data, its script and its style."""

import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from micrograd_mlp.files import PathLike, write_atomically
from micrograd_mlp.graph.markup import Markup, markup

from ..diagram.picture import Picture
from .bundling import FOLDER, bundle, style

type Json = dict[str, Any]

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
_HINT = "This is a still picture. For the page itself, run the cell again or trust the notebook."


@dataclass(frozen=True, repr=False)
class Page:
    """An offline page. Save it, or let a notebook show it."""

    title: str
    html: str
    still: Callable[[], Picture] = field(compare=False)
    """What a notebook shows where it runs no scripts."""
    height: int
    """The most that it takes in a notebook, in pixels."""

    def save(self, path: PathLike) -> Path:
        """Write the page to a `.html` file, and return its path."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"cannot write a page to {path}: end the name with .html")
        return write_atomically(path, self.html)

    def _repr_html_(self) -> str:
        """A frame keeps the page's keys apart from the notebook's, and fits between its toolbars.

        An untrusted notebook removes the frame and the style, which uncovers the still picture.
        """
        size = f"width: 100%; height: clamp(340px, 100vh - 190px, {self.height}px)"
        picture = b64encode(self.still().svg.encode()).decode()
        return markup(t"""\
<style>iframe + .micrograd-hint {{ display: none; }}</style>
<iframe title="{self.title}" srcdoc="{self.html}" style="display: block; {size}; border: 0">
</iframe>
<div class="micrograd-hint">
<img alt="{self.title}" src="data:image/svg+xml;base64,{picture}"><p>{_HINT}</p>
</div>""")

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """An export to PDF takes the still picture."""
        return self.still()._repr_mimebundle_() | {"text/html": self._repr_html_()}

    def __repr__(self) -> str:
        return f"<page {self.title!r}: save it as .html, or show it in a trusted notebook>"


def make_page(kind: str, title: str, data: Json, still: Callable[[], Picture], height: int) -> Page:
    """The page whose script is `{kind}.js`. That gets `data` from `shell.js`."""
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    encoded = encoded.replace("<", "\\u003c")  # so that no label can end the script
    styles = style() + (FOLDER / "shell.css").read_text() + (FOLDER / f"{kind}.css").read_text()
    html = markup(t"""\
<!DOCTYPE html>
<html lang="en" class="micrograd">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{Markup(_POLICY)}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{Markup(styles)}</style>
</head>
<body>
<main><h1>{title}</h1></main>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json">{Markup(encoded)}</script>
<script type="module">
{Markup(bundle(FOLDER / f"{kind}.js"))}</script>
</body>
</html>
""")
    return Page(title, str.__str__(html), still, height)
