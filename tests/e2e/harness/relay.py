"""Passes TCP connections on, and can break them at a chosen moment."""

import contextlib
import select
import socket
import threading


class Relay:
    """`meddle` sees what a client sends. It may answer "swallow", so that the server never gets it
    and both wait, or "deafen", so that the server does, and the client loses the connection."""

    def __init__(self, listener, target, meddle=lambda _: None):
        self.port = listener.getsockname()[1]
        self._listener, self._target, self._meddle = listener, target, meddle
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with client, contextlib.suppress(OSError), socket.create_connection(self._target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    return
                verdict = self._meddle(data) if source is client else None
                if verdict != "swallow":
                    (server if source is client else client).sendall(data)
                if verdict == "deafen":
                    server.recv(65536)
                    return
