import os
from pathlib import Path

from harness import namespaces
from harness.case import TroupeTest
from harness.scripted_model import ScriptedModel

KEY = "dummy-key-for-a-scripted-model"
PRICES = {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 0}


class PiTest(TroupeTest):
    """Runs the pi that scripts/test installed, where it can reach only a scripted model."""

    def setUp(self):
        folder = os.environ.get("TROUPE_TEST_PI")
        if not folder or not Path(folder, "pi").exists():
            self.skipTest("pi is not installed; scripts/test does that, given Node 22.19 or newer")
        namespaces.keep_only_loopback()
        super().setUp()
        self.troupe.env["PATH"] = f"{folder}:{self.troupe.env['PATH']}"
        self.workspace = self.troupe.folder("workspace")
        self.model = ScriptedModel()
        self.addCleanup(self.model.close)

    def start_with_model(self, *steps, api="openai-chat", path="/v1", **config):
        self.model.steps = steps
        self.troupe.env["LOCAL_KEY"] = KEY
        local = {
            "api": api,
            "url": self.model.url + path,
            "key": {"env": "LOCAL_KEY"},
            "models": {"m1": PRICES},
        }
        self.troupe.start_node(providers={"local": local}, **config)

    def pi(self, **keys):
        """The keys of a pi run. A retry, should there be one, comes at once."""
        return {"driver": "pi", "folder": str(self.workspace), "retryDelay": "10ms", **keys}
