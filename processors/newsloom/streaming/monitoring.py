"""The worker's only listener: /metrics, /healthz and /readyz. It never waits for an agent or for Kafka."""

import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from newsloom.errors import SettingsError
from newsloom.settings.service import Service
from newsloom.streaming.metrics import Metrics

_TEXT = "text/plain; charset=utf-8"


@contextmanager
def serving(service: Service, metrics: Metrics) -> Iterator[int]:
    """Serves on threads of its own, and yields the port."""
    try:
        server = _Server(service.metrics_host, service.metrics_port, metrics)
    except OSError as error:
        raise SettingsError(
            f"cannot serve metrics on {service.metrics_host}:{service.metrics_port}: {error.strerror}; "
            "check metrics_host, and give each worker on a machine its own metrics_port"
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), name="monitoring", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    # A connection that finds the queue full is tried again only after a second.
    request_queue_size = 128

    def __init__(self, host: str, port: int, metrics: Metrics) -> None:
        self.metrics = metrics
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            raise  # The thread's end is logged.


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        status, content_type, body = _answer(self.path.partition("?")[0], self.server.metrics)
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_: object) -> None:
        pass


def _answer(path: str, metrics: Metrics) -> tuple[HTTPStatus, str, bytes]:
    agents = metrics.health.items()
    if path == "/metrics":
        return HTTPStatus.OK, CONTENT_TYPE_PLAIN_0_0_4, generate_latest(metrics.registry)
    if path == "/healthz":
        problems = [(role, problem) for role, health in agents if (problem := health.problem())]
    elif path == "/readyz":
        problems = [(role, "is joining its group or loading") for role, health in agents if not health.ready]
    else:
        return HTTPStatus.NOT_FOUND, _TEXT, b"see /metrics, /healthz and /readyz\n"
    if problems:
        lines = "".join(f"the {role} agent {problem}\n" for role, problem in problems)
        return HTTPStatus.SERVICE_UNAVAILABLE, _TEXT, lines.encode()
    return HTTPStatus.OK, _TEXT, b"ok\n"
