"""Serves the repositories in the current folder through git's own smart-HTTP backend.

It prints its port, demands the Authorization header in its argument, and logs each path to
`requests`. A file named `fault` says how it misbehaves: an HTTP status, `stall`, `read-only`,
`old-protocol`, or `lose-answer`, which takes a push and then fails until the file is removed.
"""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FAULT = Path("fault")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with Path("requests").open("a") as log:
            print(self.path, file=log)
        fault = FAULT.read_text().strip() if FAULT.exists() else ""
        sent = self.headers.get("Authorization")
        body = self.read_body()
        if sent != sys.argv[1]:
            self.answer(401, [("WWW-Authenticate", 'Basic realm="git"')], f"bad: {sent}".encode())
        elif fault.isdigit():
            self.answer(int(fault), [("Location", "/elsewhere" + self.path)], sent.encode())
        elif fault == "read-only" and "receive-pack" in self.path:
            self.answer(403, [], b"")
        elif fault == "stall":
            self.rfile.read(1)  # This waits until the client hangs up.
        else:
            headers, output = self.backend(body, fault)
            if fault == "lose-answer" and self.path.endswith("/git-receive-pack"):
                FAULT.write_text("502")
            else:
                self.answer(int(headers.pop("Status", "200")[:3]), headers.items(), output)

    def do_POST(self):
        self.do_GET()

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def backend(self, body, fault):
        path, _, query = self.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(Path.cwd()),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": "" if fault == "old-protocol" else self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "troupe",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        ran = subprocess.run(
            ["git", "http-backend"], input=body, env=env, capture_output=True, check=False
        )
        head, _, output = ran.stdout.partition(b"\r\n\r\n")
        return dict(line.split(": ", 1) for line in head.decode().splitlines()), output

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in {"Content-Type": "text/plain", **dict(headers)}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
os.close(1)
sys.stdin.read()  # The server ends with the test.
