"""The worker's only listener: /metrics, /healthz and /readyz."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from newsloom.errors import SettingsError
from newsloom.settings.service import Service
from newsloom.streaming.metrics import Metrics

_STALLED_SECONDS = 300


@contextmanager
def serving(service: Service, metrics: Metrics) -> Iterator[int]:
    """Serves on a thread of its own, and yields the port."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, content_type, body = _answer(self.path.partition("?")[0], metrics)
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer((service.metrics_host, service.metrics_port), Handler)
    except OSError as error:
        raise SettingsError(
            f"cannot serve metrics on {service.metrics_host}:{service.metrics_port}: {error.strerror}; "
            "give each worker on a machine its own metrics_port"
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, name="monitoring", daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _answer(path: str, metrics: Metrics) -> tuple[int, str, bytes]:
    if path == "/metrics":
        return 200, CONTENT_TYPE_LATEST, generate_latest(metrics.registry)
    if path == "/healthz":
        well = time.monotonic() - min(metrics.progressed_at.values()) < _STALLED_SECONDS
    elif path == "/readyz":
        well = all(metrics.ready.values())
    else:
        return 404, "text/plain", b"not found\n"
    return (200, "text/plain", b"yes\n") if well else (503, "text/plain", b"no\n")
