"""An HTTP server on loopback, for a forge to answer through."""

import json
import threading
import time
import traceback
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

GIT_PATHS = ("/info/refs", "/git-upload-pack", "/git-receive-pack")


@dataclass
class Request:
    method: str
    path: str  # Still encoded.
    query_text: str
    headers: Message
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(self.query_text, keep_blank_values=True))

    @property
    def is_for_git(self):
        return self.path.endswith(GIT_PATHS)

    def json(self):
        assert "json" in self.headers.get("Content-Type", ""), "the body is not declared as JSON"
        return json.loads(self.body)


@dataclass
class Response:
    status: int
    body: object = b""  # Anything but bytes is sent as JSON.
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def serve(self):
        path, _, query = self.path.partition("?")
        response = self.server.respond(
            Request(self.command, path, query, self.headers, self.read_body())
        )
        body, headers = response.body, response.headers
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            headers = {"Content-Type": "application/json; charset=utf-8", **headers}
        self.send_response(response.status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve  # noqa: N815

    def date_time_string(self, _=None):
        return super().date_time_string(time.time() + self.server.clock_offset)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Whatever `answer` raises, a failed assertion for one, is added to `complaints`."""

    def __init__(self, answer, complaints):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.clock_offset = 0  # The forge's clock is this many seconds ahead.
        self._answer, self._complaints = answer, complaints
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def respond(self, request):
        self.requests.append(request)
        try:
            return self._answer(request)
        except Exception:
            self._complaints.append(f"{request.method} {request.path}: {traceback.format_exc()}")
            return Response(500)

    def handle_error(self, *_):
        """Only a client that went away gets here."""

    def close(self):
        self.shutdown()
        self.server_close()
