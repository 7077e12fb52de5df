"""Serves the playground to this computer alone. A request is data for the core, and never code."""

import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from ..core import MOST_REQUEST_BYTES, Playground
from ..page import document

_MOST_TABS = 16


class Server(ThreadingHTTPServer):
    """Listens on loopback. With port 0, the system picks a free one."""

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.token = secrets.token_urlsafe(16)
        self.address = f"http://127.0.0.1:{self.server_port}/?token={self.token}"
        self.page = document("served.js").encode()
        self._tabs: dict[str, Playground] = {}  # the one that was used last comes last
        self._turn = threading.Lock()

    def ask(self, tab: str, is_new: bool, request: bytes) -> str | None:
        """The reply of this tab's playground; None if that was dropped to make room."""
        with self._turn:
            if not (playground := Playground() if is_new else self._tabs.pop(tab, None)):
                return None
            self._tabs = dict([*self._tabs.items(), (tab, playground)][-_MOST_TABS:])
            return playground.ask(request)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"  # one connection for all the frames
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self) -> None:
        if self._admits("/"):
            self._send(HTTPStatus.OK, "text/html", self.server.page)

    def do_POST(self) -> None:
        if not self._admits("/ask"):
            return
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "The request must state its length.")
        elif float(length) > MOST_REQUEST_BYTES:
            limit = f"A request may hold {MOST_REQUEST_BYTES:,} bytes at most."
            self._refuse(HTTPStatus.CONTENT_TOO_LARGE, limit)
        elif reply := self.server.ask(
            self._query("tab"), bool(self._query("new")), self.rfile.read(int(length))
        ):
            self._send(HTTPStatus.OK, "application/json", reply.encode())
        else:
            self._refuse(HTTPStatus.GONE, "This tab's run was dropped: reload the page.")

    def _admits(self, path: str) -> bool:
        """Host and Origin keep other web sites out, and the token keeps out other users."""
        host, port = self.headers.get("Host"), self.server.server_port
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            self._refuse(HTTPStatus.FORBIDDEN, "The playground answers only at 127.0.0.1.")
        elif self.headers.get("Origin") not in (None, f"http://{host}"):
            self._refuse(HTTPStatus.FORBIDDEN, "The playground answers only its own page.")
        elif not secrets.compare_digest(self._query("token").encode(), self.server.token.encode()):
            advice = "Open the address that `micrograd-mlp playground` printed, with its token."
            self._refuse(HTTPStatus.FORBIDDEN, advice)
        elif urlsplit(self.path).path != path:
            self._refuse(HTTPStatus.NOT_FOUND, "There is nothing at this address.")
        else:
            return True
        return False

    def _query(self, name: str) -> str:
        return dict(parse_qsl(self.path.partition("?")[2])).get(name, "")

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self.close_connection = True  # its body may be unread
        self._send(status, "text/plain", reason.encode())

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed in the middle of a frame
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Thirty lines a second would bury the address."""
