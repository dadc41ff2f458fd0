"""A proxy on loopback in front of moto, through which a test makes S3 misbehave."""

import http.client
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote

from servers import aws_settings

UNAVAILABLE, GLACIER = (503, "ServiceUnavailable"), (403, "InvalidObjectState")


class Request(NamedTuple):
    method: str
    path: str
    start: int  # of the range

    def fetches(self, name):
        return self.method == "GET" and self.path.endswith(name)


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        start = re.match(r"bytes=(\d+)", self.headers.get("Range", ""))
        request = Request(self.command, unquote(self.path), int(start[1]) if start else 0)
        if refusal := self.server.before(request):
            status, headers, data = refusal[0], [], f"<Error><Code>{refusal[1]}</Code></Error>".encode()
        else:
            upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream)
            upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
            answer = upstream.getresponse()
            status, headers, data = answer.status, answer.getheaders(), answer.read()
            upstream.close()
            data = self.server.after(request, data) or data
        length = dict(headers).get("Content-Length", 0) if self.command == "HEAD" else len(data)
        with suppress(OSError):
            self.send_response_only(status)
            for name, value in [*headers, ("content-length", length)]:
                if name not in ("Content-Length", "Connection", "Transfer-Encoding"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else data)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


class FlakyStore(ThreadingHTTPServer):
    """`before(request)` may return a refusal, and `after(request, data)` other data. Commands run in `env`."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream = upstream
        self.env = aws_settings(self.server_port) | {"AWS_MAX_ATTEMPTS": "1"}
        self.behave()

    def behave(self):
        self.before = self.after = lambda *_: None

    def handle_error(self, *_):
        """Clients get killed."""


@contextmanager
def flaky_store(upstream):
    with FlakyStore(upstream) as store:
        threading.Thread(target=store.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield store
        finally:
            store.shutdown()
