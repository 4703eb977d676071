"""Provides a GitHub that lags and fails, and that sends a webhook until a node has taken it."""

import http.client
import random
import threading
import time
from collections import deque
from contextlib import closing

from chaos.site import PATIENCE
from chaos.weather import Weather
from harness.forges.github import GitHub
from harness.forges.server import Response
from harness.listener import PORT

SPELLS = ("down", "slow", "lost answers", "stale lists", "rate limit")
# A rate limit ends in this many seconds. Its time and the answer's are both rounded to seconds.
RESET = 0.1


class RoughForge(GitHub):
    checks_description = False  # A trial may run as a user who cannot read it.

    def __init__(self, folder, site, taken):
        """`taken` gets the id of each delivery that a node has acknowledged."""
        super().__init__(folder)
        self.weather = Weather()
        self.rate.limit = 10**9
        self.server.requests = deque(maxlen=1000)
        self._site, self._taken = site, taken
        self._unsent, self._closed = deque(), threading.Event()
        self._unheard = threading.local()
        threading.Thread(target=self._send_webhooks, daemon=True).start()

    def close(self):
        self._closed.set()
        super().close()

    @property
    def has_sent_all(self):
        return not self._unsent

    def do(self, deed, has_webhook):
        """Returns what the deed does. Without a webhook, only a poll can find it."""
        self._unheard.now = not has_webhook
        try:
            return deed()
        finally:
            self._unheard.now = False

    def deliver(self, delivery):
        if not getattr(self._unheard, "now", False):
            self._unsent.append(delivery)

    def _send_webhooks(self):
        while not self._closed.wait(0.05):
            while self._unsent and self._post(self._unsent[0]) == 202:
                self._taken.add(self._unsent.popleft().id)

    def _post(self, delivery):
        address = self._site.any_node().address
        try:
            with closing(http.client.HTTPConnection(address, PORT, PATIENCE)) as connection:
                connection.request("POST", "/webhooks/github", delivery.body, delivery.headers)
                return connection.getresponse().status
        except (OSError, http.client.HTTPException):
            return None

    def suffer(self, spell, seconds):
        """Works like Weather.hold. A rate limit lasts until the last time that it has named."""
        has_hit = self.weather.hold(spell, seconds)
        time.sleep(RESET + 2 if has_hit and spell == "rate limit" else 0)
        return has_hit

    def answer_in_the_weather(self, request):
        if self.weather.meet("down"):
            return self.outage_response()
        if not request.is_for_git and self.weather.meet("rate limit"):
            return self.rate_limit_response(RESET)
        response = self.answer(request)
        is_push = request.path.endswith("/git-receive-pack")
        if (is_push or self.writes(request)) and self.weather.meet("lost answers"):
            return Response(502)
        if self.weather.meet("slow"):
            time.sleep(random.uniform(0.2, 1))
        return response

    def _shows(self, deed_time, lag):
        return deed_time <= self.now() - lag or not self.weather.meet("stale lists")
