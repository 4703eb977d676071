"""Drives troupe-gateway as its keeper and runner do, against a provider that follows a script."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import processes
from harness.paths import BUILD
from harness.waiting import TIMEOUT

PROGRAM = BUILD / "libexec/troupe/troupe-gateway"
KEY, TOKEN = "sk-test-0123456789", "job-token"
PRICE = {"input": 10, "output": 100, "cache_read": 1, "cache_write": 20}
CHAT = "/v1/chat/completions"


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


FIRST = event({"choices": [{"delta": {"content": "Hello"}, "finish_reason": None}]})
FINISH = event({"choices": [{"delta": {}, "finish_reason": "stop"}]})
USAGE = event({"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 50}})
DONE = b"data: [DONE]\n\n"
STREAM = (FIRST, FINISH, USAGE, DONE)
STREAM_USD = 0.01


def upstream(url, api="openai-chat", **more):
    """Unless `provider_wait` is given, in milliseconds, no outage is waited out."""
    anthropic = api == "anthropic-messages"
    key = {"name": "x-api-key"} if anthropic else {"name": "authorization", "prefix": "Bearer "}
    headers = [key | {"value": KEY, "is_secret": True}]
    return {
        "api": api,
        "url": url,
        "headers": headers,
        "token": TOKEN,
        "models": {"m": PRICE},
    } | more


class Gateway:
    def __init__(self, plan, env=None):
        self.runner, theirs = socket.socketpair()
        with theirs:
            # Only a shell can put the socket at descriptor 3 without running Python after a fork.
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", 'exec "$0" 3<&2 2>/dev/null', PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=theirs,
                env=env or {},
            )
        with self.process.stdin as plan_pipe:
            plan_pipe.write(json.dumps(plan).encode())
        self.address = None
        self.written = b""

    def listen(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            socket.send_fds(self.runner, [b"."], [listener.fileno()])
            self.address = listener.getsockname()
        os.set_blocking(self.process.stdout.fileno(), False)
        return self

    def connect(self):
        return http.client.HTTPConnection(*self.address, timeout=TIMEOUT)

    def send(self, path=CHAT, headers=None, connection=None, **fields):
        connection = connection or self.connect()
        body = json.dumps({"model": "m", "stream": True, **fields})
        connection.request("POST", path, body, headers or {"Authorization": f"Bearer {TOKEN}"})
        return connection

    def call(self, *args, **fields):
        """Returns the whole reply, with its `body`."""
        with contextlib.closing(self.send(*args, **fields)) as connection:
            reply = connection.getresponse()
            reply.body = reply.read()
            return reply

    def send_raw(self, data):
        """Returns all that comes back until the gateway closes the connection."""
        with socket.create_connection(self.address, TIMEOUT) as connection:
            connection.sendall(data)
            with connection.makefile("rb") as answer:
                return answer.read()

    def lines(self):
        """Returns all that has been written so far, without waiting."""
        self.written += self.process.stdout.read() or b""
        return self.written.split(b"\n")[:-1]

    def meter(self):
        return json.loads([b"null", *filter(None, self.lines())][-1])

    def peak_memory(self):
        return processes.peak_memory(self.process.pid)

    def end(self):
        """Returns the last meter."""
        self.runner.close()
        if (status := self.process.wait(TIMEOUT)) != 0:
            raise AssertionError(f"the gateway ended with {status}")
        return self.meter()


def answer(parts=STREAM, status=200, headers=None, whole=True):
    """Makes a step of a provider's script. Among the parts, an Event is waited for."""

    def step(request):
        request.send_response(status)
        for name, value in {"Transfer-Encoding": "chunked", **(headers or {})}.items():
            request.send_header(name, value)
        request.end_headers()
        for part in parts:
            if isinstance(part, threading.Event):
                part.wait()
            else:
                request.wfile.write(b"%x\r\n%b\r\n" % (len(part), part))
        request.close_connection = not whole
        if whole:
            request.wfile.write(b"0\r\n\r\n")

    return step


def error(status, headers=None, **fields):
    return answer([json.dumps({"error": fields}).encode()], status, headers)


def long_stream(megabytes):
    """Half of the stream is small events, and half is a single one."""
    small = FIRST * (2**20 // len(FIRST) + 1)
    half = megabytes // 2
    large = [b'data: {"choices": [{"delta": {"content": "', *[b"x" * 2**20] * half, b'"}}]}\n\n']
    return [*[small] * half, *large, FINISH, USAGE, DONE]


def drain(reply):
    return sum(map(len, iter(lambda: reply.read(2**20), b"")))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = {"path": self.path, "headers": self.headers, "body": body}
        self.server.take_step({**seen, "peer": self.client_address})(self)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    """Takes one step a request, and the last repeats."""

    request_queue_size = 128

    def __init__(self, *steps, address=("127.0.0.1", 0), tls=None):
        super().__init__(address, _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{address[0]}:{self.server_port}/v1"
        self.steps = steps or [answer()]
        self.requests = []
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take_step(self, request):
        with self._lock:
            self.requests.append(request)
            return self.steps[min(len(self.requests), len(self.steps)) - 1]

    def handle_error(self, *_):
        """The gateway hangs up on purpose."""
