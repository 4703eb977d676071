"""Drives Debian's Chromium through chromedriver, which speaks WebDriver: JSON over HTTP."""

import base64
import http.client
import json
import shutil
import subprocess
import unittest
from contextlib import closing, suppress

from harness.ports import free_port
from harness.waiting import TIMEOUT, until

ENTER, ESCAPE = "\ue007", "\ue00c"
OPTIONS = [
    "--headless",
    "--no-sandbox",  # Chromium does not start as root without this.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--window-size=1280,900",
]
TEXT_OF = (
    "return [...document.querySelectorAll(arguments[0])].map((it) => it.innerText).join('\\n')"
)
FIND_CONTROL = """
const [name, within] = arguments;
const controls = document.querySelectorAll(`:is(${within}) :is(a, button, label)`);
const names = (it) => [it.innerText.trim(), it.innerText.split("\\n")[0].trim(), it.title];
return [...controls].find((it) => !it.disabled && names(it).includes(name));
"""


class BrowserError(AssertionError):
    pass


class Browser:
    def __init__(self, folder):
        program = shutil.which("chromedriver")
        if not program:
            raise unittest.SkipTest("chromium-driver is not installed; scripts/test does that")
        folder.mkdir()
        self._port, self._session = free_port(), ""
        self._driver = subprocess.Popen(
            [program, f"--port={self._port}"],
            env={"PATH": "/usr/bin:/bin", "HOME": str(folder), "TMPDIR": str(folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        until(self._is_ready, "chromedriver to answer")
        wanted = {
            "goog:chromeOptions": {"args": OPTIONS},
            "goog:loggingPrefs": {"browser": "WARNING"},
        }
        started = self._ask("POST", "/session", capabilities={"alwaysMatch": wanted})
        self._session = f"/session/{started['sessionId']}"

    def _is_ready(self):
        with suppress(ConnectionError):
            return self._ask("GET", "/status")["ready"]

    def _ask(self, method, path, **body):
        with closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=TIMEOUT)) as link:
            link.request(
                method, self._session + path, json.dumps(body) if method == "POST" else None
            )
            answer = link.getresponse()
            value = json.load(answer)["value"]
        if answer.status != 200:
            raise BrowserError(value["message"])
        return value

    def close(self):
        self._ask("DELETE", "")
        self._driver.terminate()
        self._driver.wait(TIMEOUT)

    def _until(self, attempt, what):
        """Tries again while the page changes under the attempt. A failure quotes the page."""
        errors = [None]

        def succeeds():
            try:
                return attempt()
            except BrowserError as error:
                errors[0] = error

        try:
            return until(succeeds, what)
        except AssertionError as error:
            raise AssertionError(f"{error} ({errors[0]}) at {self.url}:\n{self.text()}") from None

    def _on(self, element, verb, **body):
        """Returns whether there was an element to act on."""
        for name in (element or {}).values():
            self._ask("POST", f"/element/{name}/{verb}", **body)
        return bool(element)

    def run(self, script, *arguments):
        return self._ask("POST", "/execute/sync", script=script, args=arguments)

    def devtools(self, command, **parameters):
        return self._ask("POST", "/goog/cdp/execute", cmd=command, params=parameters)

    def open(self, url):
        self._ask("POST", "/url", url=url)

    @property
    def url(self):
        return self._ask("GET", "/url")

    def text(self, within="body"):
        """Returns the visible text of the elements that a CSS selector picks."""
        return self.run(TEXT_OF, within)

    def see(self, *texts, within="body"):
        def shows_all():
            shown = self.text(within)
            return all(text in shown for text in texts)

        self._until(shows_all, f"{texts} in {within}")

    def see_no(self, text, within="body"):
        self._until(lambda: text not in self.text(within), f"'{text}' to leave {within}")

    def click(self, name, within="body"):
        """Clicks the link, button or label that has this text or title."""
        self._until(lambda: self._on(self.run(FIND_CONTROL, name, within), "click"), f"'{name}'")

    def type(self, field, text):
        find = "return document.querySelector(arguments[0])"
        self._until(lambda: self._on(self.run(find, field), "value", text=text), field)

    def press(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._ask("POST", "/actions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def resize(self, width, height, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.devtools("Emulation.setDeviceMetricsOverride", mobile=width < 500, **size)

    def picture(self, **options):
        return base64.b64decode(self.devtools("Page.captureScreenshot", **options)["data"])

    def complaints(self):
        """Returns the errors and warnings that were logged since the last call, such as those of a
        script or of the security policy. Failed requests are left out, since tests cause them."""
        logged = self._ask("POST", "/se/log", type="browser")
        return [entry["message"] for entry in logged if entry["source"] != "network"]


class InTheBrowser:
    """Mix this into a ModelTest, whose network of its own keeps Chromium on loopback. A test fails
    if the page has logged an error."""

    def setUp(self):
        super().setUp()
        self.browser = Browser(self.scratch / "browser")
        self.addCleanup(self.browser.close)

    def tearDown(self):
        super().tearDown()
        self.assertEqual(self.browser.complaints(), [])

    def sign_in_as_admin(self):
        """Opens the link that `troupe web` prints, and returns it."""
        command = self.troupe.spawn("web")
        self.addCleanup(command.communicate)
        self.addCleanup(command.kill)
        link = command.stdout.readline().strip()
        self.site = link.partition("/login")[0]
        self.browser.open(link)
        self.browser.see("Inbox", within="h1")
        return link

    def act(self, button, confirmation, text=None, within="main"):
        """Clicks a button, and goes through its dialog."""
        self.browser.click(button, within)
        if text:
            self.browser.type("[role=dialog] textarea", text)
        self.browser.click(confirmation, "[role=dialog]")
        self.browser.see_no(confirmation, "[role=dialog]")
