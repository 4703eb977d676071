"""A client of the control API."""

import http.client
import json
import os
import socket

from harness.waiting import TIMEOUT


class Connection(http.client.HTTPConnection):
    def __init__(self, state, timeout=TIMEOUT):
        super().__init__("troupe", timeout=timeout)
        self._state = state

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        # The folder's own path may be too long for a socket.
        folder = os.open(self._state, os.O_PATH)
        try:
            self.sock.connect(f"/proc/self/fd/{folder}/node.sock")
        finally:
            os.close(folder)

    def ask(self, method, path, body=None):
        """Returns the status and the JSON of the answer. A body of bytes is sent as it is."""
        payload = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        self.request(method, path, payload, {"Content-Type": "application/json"})
        response = self.getresponse()
        return response.status, json.load(response)
