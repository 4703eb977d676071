from harness import namespaces
from harness.case import TroupeTest
from harness.model_replies import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS
from harness.scripted_model import ScriptedModel

KEY = "dummy-key-for-a-scripted-model"
PRICES = {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 0}
CALL_COST = (INPUT_TOKENS * 3 + CACHED_TOKENS * 0.3 + OUTPUT_TOKENS * 15) / 1e6


class ModelTest(TroupeTest):
    """Has a network of its own, with only a scripted model in it. That is `local/m1`."""

    def setUp(self):
        namespaces.keep_only_loopback()
        super().setUp()
        self.model = ScriptedModel()
        self.addCleanup(self.model.close)

    def start_with_model(self, *steps, api="openai-chat", **config):
        self.model.steps = steps
        self.troupe.env["LOCAL_KEY"] = KEY
        local = {
            "api": api,
            "url": self.model.url + ("" if api == "anthropic-messages" else "/v1"),
            "key": {"env": "LOCAL_KEY"},
            "models": {"m1": PRICES},
        }
        self.troupe.settings.setdefault("providers", {})["local"] = local
        self.troupe.configure(**config)
        self.troupe.start_node()

    def caller(self, script, **keys):
        """Returns the keys of a shell job that can `call_model`."""
        return self.job(script, **{"model": "local/m1", "retryDelay": "10ms", **keys})

    def assert_paid_for(self, record, calls):
        """Both the model server and the record must have counted this many."""
        self.assertEqual(len(self.model.requests), calls)
        usage = record["usage"]
        self.assert_has(usage, turns=calls, estimated=False)
        self.assert_has(usage, inputTokens=calls * INPUT_TOKENS, outputTokens=calls * OUTPUT_TOKENS)
        self.assertAlmostEqual(usage["costUsd"], calls * CALL_COST)
