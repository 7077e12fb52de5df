"""`micrograd-mlp playground`: serve the playground, or export it."""

import argparse
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from ..playground.core import Playground
from ..playground.presets import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, default=0, metavar="N", help="(default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--preset", choices=PRESETS, metavar="NAME", help=f"open a lesson: {', '.join(PRESETS)}"
    )
    start.add_argument("--link", default="", help="open what a link from any playground holds")
    parser.add_argument(
        "--export",
        type=Path,
        metavar="DIR",
        help="write DIR/index.html for a static host, and DIR/playground.html as one offline file",
    )


def run(arguments: argparse.Namespace) -> int:
    link = Playground(f"preset={arguments.preset}" if arguments.preset else arguments.link).link()
    if arguments.export:
        _export(arguments.export, link)
    else:
        _serve(arguments.port, link, opens_browser=not arguments.no_browser)
    return 0


def _export(folder: Path, link: str) -> None:
    from ..playground.export import export

    site, single = export(folder, link)
    print(f"Wrote {site}: put its whole folder on any static host.")
    print(f"Wrote {single} ({single.stat().st_size / 1e6:.1f} MB): it opens offline, by itself.")


def _serve(port: int, link: str, opens_browser: bool) -> None:
    from ..playground.hosts.server import Server

    try:
        server = Server(port)
    except OSError as error:
        raise OSError(f"cannot use port {port} ({error.strerror}): leave out --port") from None
    with server, suppress(KeyboardInterrupt):
        address = server.address + (f"#{link}" if link else "")
        print(address, "The playground is at that address. Ctrl-C stops it.", sep="\n", flush=True)
        if opens_browser:  # in a thread, since a browser in the terminal would hold up the server
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()


def _port(text: str) -> int:
    if not (text.isdecimal() and float(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, but got {text!r}")
    return int(text)
