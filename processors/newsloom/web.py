"""A small HTTP server for local pages, which other sites can neither read nor drive."""

import ipaddress
import logging
import socket
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from pathlib import PurePath
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

from newsloom.errors import NewsloomError

MAX_BODY_BYTES = 1024 * 1024

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Request:
    query: Mapping[str, str]
    body: bytes


@dataclass(frozen=True, slots=True)
class Response:
    body: bytes
    media_type: str
    status: int = HTTPStatus.OK


class HttpError(Exception):
    """Raised by a route to answer `{"error": message}` with this status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


Route = Callable[[Request], Response]


def json_response(value: object, status: int = HTTPStatus.OK) -> Response:
    return Response(msgspec.json.encode(value), "application/json", status)


def static_file(package: str, name: str) -> Route:
    """A route that serves one HTML, CSS, JavaScript or SVG file of an installed package."""
    response = Response((resources.files(package) / name).read_bytes(), _MEDIA_TYPES[PurePath(name).suffix])
    return lambda request: response


class PageServer(ThreadingHTTPServer):
    """Serves `routes`, keyed like `"GET /"` or `"POST /api/undo"`. Port 0 takes a free one.

    Routes run on several threads at once. One that raises `NewsloomError` or `msgspec.DecodeError`
    answers 400. A POST must be JSON. Pages can use no inline script or style. The server answers to
    IP addresses, `localhost`, `host` and `allowed_hosts`, and has no login.
    """

    def __init__(
        self,
        routes: Mapping[str, Route],
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        allowed_hosts: Collection[str] = (),
        max_body_bytes: int = MAX_BODY_BYTES,
    ) -> None:
        self.routes = routes
        self.max_body_bytes = max_body_bytes
        self.names = {name.lower() for name in ("localhost", host, *allowed_hosts)}
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError) as error:
            raise NewsloomError(f"cannot listen on {host}, port {port}: {error}") from None
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}/"

    @contextmanager
    def in_background(self) -> Iterator[str]:
        """Serves on a thread, yields the URL, and closes the server afterwards."""
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield self.url
        finally:
            self.shutdown()
            self.server_close()

    def server_bind(self) -> None:
        # HTTPServer's own also looks its name up in DNS, which can take seconds.
        TCPServer.server_bind(self)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 30

    def do_GET(self) -> None:
        try:
            self._check_host()
            self._check_site()
            response = self._route()
        except HttpError as error:
            response = json_response({"error": str(error)}, error.status)
        except (NewsloomError, msgspec.DecodeError) as error:
            response = json_response({"error": str(error)}, HTTPStatus.BAD_REQUEST)
        except Exception:
            _log.exception("a request failed")
            response = json_response({"error": "see the server's log"}, HTTPStatus.INTERNAL_SERVER_ERROR)
        self.send_response(response.status)
        self.send_header("Content-Type", f"{response.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(response.body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_POST = do_GET

    def _check_host(self) -> None:
        # DNS rebinding needs a name that the other site controls, so any bare address is safe.
        try:
            name = urlsplit(f"//{self.headers.get('Host', '')}").hostname or ""
            if name not in self.server.names:
                ipaddress.ip_address(name)
        except ValueError:
            raise HttpError(HTTPStatus.FORBIDDEN, "this server does not answer to that host name") from None

    def _check_site(self) -> None:
        host = self.headers["Host"]
        own_origin = self.headers.get("Origin") in (None, f"http://{host}", f"https://{host}")
        own_site = self.headers.get("Sec-Fetch-Site") in (None, "same-origin", "none")
        followed_link = self.command == "GET" and self.headers.get("Sec-Fetch-Dest") == "document"
        if not own_origin or not (own_site or followed_link):
            raise HttpError(HTTPStatus.FORBIDDEN, "requests from other sites are refused")

    def _route(self) -> Response:
        path, _, query = self.path.partition("?")
        route = self.server.routes.get(f"{self.command} {path}")
        if route is None:
            raise HttpError(HTTPStatus.NOT_FOUND, "there is no such page")
        return route(Request(dict(parse_qsl(query)), self._body() if self.command == "POST" else b""))

    def _body(self) -> bytes:
        # No form can send this type, and a script on another site must first ask, which fails.
        if self.headers.get_content_type() != "application/json":
            raise HttpError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the body must be application/json")
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise HttpError(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
        if float(length) > self.server.max_body_bytes:
            limit = self.server.max_body_bytes
            raise HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is over {limit} bytes")
        return self.rfile.read(int(length))

    def log_message(self, format: str, *args: Any) -> None:
        pass
