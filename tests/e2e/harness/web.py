"""Provides clients of the API on the listener, and a Gitea that people sign in through."""

import http.client
import json
import queue
import re
import threading
from contextlib import closing, suppress
from html import unescape
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urljoin, urlsplit

from harness import openapi
from harness.forges.base import OWNER
from harness.forges.gitea import Gitea
from harness.listener import LISTEN
from harness.waiting import TIMEOUT

URL = f"http://{LISTEN}"
PASSWORD = "dummy-Password-1"


def create_token(troupe, role, name=None, *options):
    return troupe.call("token", "create", name or role, "--role", role, *options).stdout.strip()


class Events:
    """Reads a stream of server-sent events. None stands for its end."""

    def __init__(self, response):
        self._arrived, self.seen = queue.Queue(), []
        threading.Thread(target=self._read, args=[response], daemon=True).start()

    def _read(self, response):
        with suppress(OSError), response:
            for line in response:
                if line.startswith(b"data:"):
                    self._arrived.put(json.loads(line[5:]))
        self._arrived.put(None)

    def until(self, is_wanted):
        while (event := self._arrived.get(timeout=TIMEOUT)) is not None:
            openapi.check(("GET", "/v1/events"), 200, event)
            self.seen.append(event)
            if is_wanted(event):
                break
        return event

    def await_end(self):
        self.until(lambda _: False)


class Visitor:
    """Keeps cookies as a browser does, and holds each answer of the API against its description."""

    def __init__(self, token=None, url=URL):
        self.url, self.cookies, self.succeeded = url, {}, set()
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def _send(self, method, target, body, headers):
        address = urlsplit(urljoin(self.url, target))
        jar = self.cookies.setdefault(address.netloc, SimpleCookie())
        cookies = "; ".join(f"{name}={it.value}" for name, it in jar.items() if it.value)
        usual = {"Cookie": cookies} | self.headers
        if method == "POST":
            usual["Origin"] = f"http://{address.netloc}"
        sent = {name: value for name, value in (usual | dict(headers)).items() if value}
        connection = http.client.HTTPConnection(address.netloc, timeout=TIMEOUT)
        connection.request(method, f"{address.path}?{address.query}".rstrip("?"), body, sent)
        response = connection.getresponse()
        for cookie in response.headers.get_all("Set-Cookie", []):
            jar.load(cookie)
        response.address = address.geturl()
        return connection, response

    def fetch(self, target, method="GET", body=None, headers=()):
        """Returns the response, with its body as `text`. A header of None is left out."""
        connection, response = self._send(method, target, body, headers)
        with closing(connection):
            is_stream = response.headers["Content-Type"] == "text/event-stream"
            response.text = "" if is_stream else response.read().decode()
            return response

    def browse(self, target, **form):
        """Opens an address or posts a form to it, and follows redirects."""
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        page = self.fetch(target, "POST", urlencode(form), headers) if form else self.fetch(target)
        location = page.headers["Location"]
        return self.browse(urljoin(page.address, location)) if location else page

    def ask(self, method, target, body=None, headers=()):
        """Returns the status, and the JSON or else the text."""
        response = self.fetch(target, method, None if body is None else json.dumps(body), headers)
        operation = openapi.operation_for(method, target)
        if response.status < 400:
            self.succeeded.add(operation)
        if response.headers["Content-Type"] != "application/json":
            return response.status, response.text
        value = json.loads(response.text)
        if operation:
            openapi.check(operation, response.status, value)
        return response.status, value

    def get(self, target):
        status, value = self.ask("GET", target)
        assert status == 200, f"{target}: {status} {value}"
        return value

    def events(self):
        """Returns the stream, once its first event has come."""
        response = self._send("GET", "/v1/events", None, {})[1]
        assert response.status == 200, response.read()
        events = Events(response)
        assert events.until(lambda _: True)["everything"]
        return events

    def follow_link(self, link):
        """Does what the page does with a link from `troupe web`."""
        return self.ask("POST", "/v1/session", {"code": link.strip().partition("#")[2]})

    def _submit(self, page, action, **typed):
        hidden = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
        form = {name: unescape(value) for name, value in hidden}
        return self.browse(urljoin(page.address, action), **form | typed)

    def sign_in(self, user, path="/"):
        """Goes through Gitea's forms where they come, and returns the last page."""
        page = self.browse(f"/auth/login?{urlencode({'next': path})}")
        if "/user/login" in page.address:
            page = self._submit(page, "/user/login", user_name=user, password=PASSWORD)
        if "/login/oauth/authorize" in page.address:
            page = self._submit(page, "/login/oauth/grant", granted="true")
        return page


class GiteaWithLogin(Gitea):
    """Troupe and browsers reach it at the same address, so no server of the test is in between."""

    def __init__(self, folder):
        super().__init__(folder)
        self.url = f"http://{self._address}"
        order = {"name": "Troupe", "confidential_client": True}
        order["redirect_uris"] = [f"{URL}/auth/callback"]
        self._application = self.api("POST", "/user/applications/oauth2", order, OWNER)

    def server_settings(self):
        return {"ROOT_URL": f"http://{self._address}/"}

    def sections(self):
        """The default algorithm would take seconds to make its key."""
        return {"oauth2": {"ENABLED": "true", "JWT_SIGNING_ALGORITHM": "HS256"}}

    def settings(self):
        oauth = {"id": self._application["client_id"], "secret": {"env": "OAUTH_SECRET"}}
        return super().settings() | {"url": self.url, "oauth": oauth}

    def environment(self):
        return super().environment() | {"OAUTH_SECRET": self._application["client_secret"]}

    def let_sign_in(self, user):
        self.set_password(user, PASSWORD)
