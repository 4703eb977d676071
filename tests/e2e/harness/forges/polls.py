"""A node that polls its forge."""

import re
import time

from harness.waiting import until


class Polls:
    """Mix this in before Forges. The node polls each second, and has no listener unless the test
    has webhooks too."""

    has_webhooks = False

    def setUp(self):
        super().setUp()
        self.forge_settings = self.troupe.settings["forges"][self.forge.kind]
        self.forge_settings |= {"repos": [self.forge.repository], "poll": "1s"}
        if not self.has_webhooks:
            del self.forge_settings["secret"], self.troupe.settings["listen"]
            self.forge.webhook_url, self.forge.has_webhook = None, False

    def start_with_model(self, *steps, **config):
        super().start_with_model(*steps, **config)
        if "repos" in self.forge_settings:
            self.await_polls(1)
            self.next_second()

    def next_second(self):
        """Forges count in whole seconds, so only this makes a deed later than the one before."""
        second = int(self.forge.now())
        until(lambda: int(self.forge.now()) > second, "the next second")

    def poller(self):
        name = f"{self.forge.kind}-poller"
        return next(it["detail"] for it in self.troupe.json("actors") if it["name"] == name)

    def await_polls(self, count=2):
        """Waits until each repository can have been polled that many more times."""

        def progress():
            found = re.match(r"repositories: (\d+), polls: (\d+)", self.poller())
            return (int(found[1]), int(found[2])) if found else (0, 0)

        _, before = progress()

        def is_done():
            time.sleep(0.1)
            repositories, polls = progress()
            return repositories and polls >= before + count * repositories

        until(is_done, f"{count} polls")

    def decided(self):
        if "repos" in self.forge_settings:
            self.await_polls()
        return super().decided()

    def unheard(self, deed):
        """Does the deed while the node is down."""
        self.troupe.stop_node()
        result = deed()
        self.troupe.start_node()
        return result
