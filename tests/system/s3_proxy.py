"""A loopback proxy in front of the mock of S3, which spoils the requests that a test picks."""

import http.client
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.server.spoil(self):
            self.forward()

    @property
    def is_download(self):
        return "versionId=" in self.path

    def forward(self, cut_off=False):
        mock = http.client.HTTPConnection(self.server.mock)
        mock.request("GET", self.path, headers=dict(self.headers))
        reply = mock.getresponse()
        body = reply.read()
        mock.close()
        self.answer(reply.status, body[: len(body) // 2] if cut_off else body, reply.getheaders())
        return True

    def refuse(self, status, code):
        body = f"<Error><Code>{code}</Code><Message>CANARY</Message></Error>".encode()
        return self.answer(status, body)

    def stall(self):
        time.sleep(2)
        return True

    def answer(self, status, body, headers=()):
        self.send_response_only(status)
        for name, value in headers or [("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def log_message(self, *_):
        pass


@contextmanager
def s3_proxy(mock_url):
    """Set its `spoil` to a function of a Request, which returns True if it has answered."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Request) as server:
        server.mock, server.spoil = urlsplit(mock_url).netloc, lambda _: False
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # Killed clients hang up.
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
