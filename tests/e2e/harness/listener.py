"""Provides clients of the public listener. Its tests have a network of their own, so the port is
free."""

import http.client
import re
from contextlib import closing

from harness.waiting import TIMEOUT

PORT = 8740
LISTEN = f"127.0.0.1:{PORT}"


def fetch(path, method="GET", body=None, host="127.0.0.1", headers=()):
    """Returns the response, with its body as `text`."""
    with closing(http.client.HTTPConnection(host, PORT, timeout=TIMEOUT)) as connection:
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def is_dropped(client):
    """Sends one more byte, as a slow client would."""
    try:
        client.send(b"x")
    except OSError:
        return True
    return False


def metrics():
    """Returns the value of each series, by its name and labels as they are written."""
    series = re.findall(r"^([^#].*) (\S+)$", fetch("/metrics").text, re.MULTILINE)
    return {name: float(value) for name, value in series}
