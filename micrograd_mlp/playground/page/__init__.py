"""The page's HTML, CSS and JavaScript. It is the same in every host, but for its first script."""

import json
from collections.abc import Mapping
from pathlib import Path

from ...graph.markup import Markup, markup
from ...viz import pages

_FOLDER = Path(__file__).parent

# The page may ask its own host and no other. That also binds code in the Python tab.
_POLICY = (
    "default-src 'none'; connect-src 'self'; img-src data:; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline' 'unsafe-eval' blob: data:; worker-src data:"
)


def script(entry: str) -> str:
    return pages.bundle(_FOLDER / entry)


def style() -> str:
    return pages.style() + (_FOLDER / "playground.css").read_text()


def body() -> str:
    return (_FOLDER / "playground.html").read_text()


def document(entry: str, data: object = None, parts: Mapping[str, str] | None = None) -> str:
    """A whole page that runs `entry`, with `data` as JSON and `parts` as text for it to find."""
    as_json = Markup(json.dumps(data).replace("<", "\\u003c"))  # so that nothing ends the script
    inline = [
        t'<script type="text/plain" data-name="{name}">{text}</script>\n'
        for name, text in (parts or {}).items()
    ]
    return markup(t"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>micrograd playground</title>
<style>body {{ margin: 0 }}
{Markup(style())}</style>
</head>
<body>
<noscript>The playground needs JavaScript.</noscript>
<main class="micrograd playground">{Markup(body())}</main>
<script type="application/json" data-data>{as_json}</script>
<script type="module">{Markup(script(entry))}</script>
{inline}</body>
</html>
""")
