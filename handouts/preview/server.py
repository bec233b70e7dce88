"""Serves a watched sheet to this machine alone."""

from __future__ import annotations

import errno
import mimetypes
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs, urlsplit

from .. import pictures
from ..errors import Complaint
from ..formats.web import render
from ..pipeline.request import MAX_PAPERS, read_variants
from ..settings import Settings
from .page import View
from .watched import Watched

ADDRESS = "127.0.0.1"
USUAL_PORT = 8642

_SECONDS_WAITED = 20  # for a change, before the page has to ask again
_OWN_ASSETS = ("preview/preview.css", "preview/preview.js")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_TYPES = mimetypes.MimeTypes()  # not the system's, which on Windows may call a script plain text


def serve(path: Path, port: int | None, seed: str) -> None:
    """Until it is interrupted. With no port, it takes the usual one, or else any that is free."""
    watched = Watched(path, seed)
    with _listening(watched, port) as server, TemporaryDirectory(prefix="handouts-") as drawn:
        pictures.cache_folder = Path(drawn)
        try:
            print(f"Previewing {path} at http://{ADDRESS}:{server.server_port}/", flush=True)
            print("Press Ctrl-C to stop.", flush=True)
            server.serve_forever()
        finally:
            pictures.cache_folder = None


def _listening(watched: Watched, port: int | None) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(
            (ADDRESS, USUAL_PORT if port is None else port), partial(_Handler, watched)
        )
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listening(watched, 0)
        raise Complaint(f"Port {port} cannot be used: {error.strerror}. Choose another.") from None


class _Handler(BaseHTTPRequestHandler):
    server: ThreadingHTTPServer

    def __init__(self, watched: Watched, *connection: Any) -> None:
        self.watched = watched
        with suppress(ConnectionError):  # a tab has been closed
            super().__init__(*connection)

    def do_GET(self) -> None:
        # Any site can point its own name at this address, and would then be shown the key.
        port = self.server.server_port
        own = [
            f"{name}{end}"
            for name in (ADDRESS, "localhost")
            for end in (f":{port}", "")[: 1 + (port == 80)]
        ]
        if [host.lower() for host in self.headers.get_all("Host", [])] not in ([x] for x in own):
            return self.send_error(HTTPStatus.FORBIDDEN, f"Open http://{ADDRESS}:{port}/")
        target = urlsplit(self.path)
        query = {key: values[-1] for key, values in parse_qs(target.query).items()}
        name = target.path.removeprefix("/")
        if name in ("", "students"):
            try:
                variant = read_variants(query["variant"]) if "variant" in query else None
            except Complaint:
                return self.send_error(HTTPStatus.BAD_REQUEST, f"Variants are 1 to {MAX_PAPERS}")
            return self._send("page.html", self.watched.page(View(not name, variant)))
        if name == "changed":
            changed = self.watched.has_changed(query.get("since", ""), _SECONDS_WAITED)
            return self._send("changed.json", b"true" if changed else b"false")
        content = render(name, Settings()) if name in _OWN_ASSETS else self.watched.file(name)
        return (
            self.send_error(HTTPStatus.NOT_FOUND) if content is None else self._send(name, content)
        )

    def _send(self, name: str, content: bytes) -> None:
        kind = _TYPES.guess_type(name)[0] or "application/octet-stream"
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8" if "text/" in kind else kind)
        self.send_header("Content-Length", str(len(content)))
        for header, value in _HEADERS.items():
            self.send_header(header, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *arguments: Any) -> None:
        """The terminal stays quiet: the page tells of every fault."""
