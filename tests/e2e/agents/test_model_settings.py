"""The real agents get what the config says of a model, and work with other providers' models."""

import base64
import json

from harness.agents import CLAUDE_CODE, CODEX, PI, AgentTest, for_each_agent, tool
from harness.case import Sandboxed, attempt_file
from harness.model import PRICES
from harness.model_replies import Reply, chat_stream
from harness.scripted_model import ANSWER

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


class WithModels:
    def start_with(self, models, *steps, names=("other",)):
        """Each name becomes a provider with these models, on the scripted server."""
        url = self.model.url + ("" if self.agent == CLAUDE_CODE else "/v1")
        provider = {"api": self.agent.api, "url": url, "models": models}
        self.troupe.settings["providers"] = dict.fromkeys(names, provider)
        self.start_with_model(*steps)

    def request_of(self, model, **keys):
        """Returns the body of the last request of a run, which has to complete."""
        self.record = self.troupe.run(self.task(model=model, **keys))
        self.assert_ended(self.record, "completed", "stop")
        return self.model.requests[-1].body


@for_each_agent()
class OtherProviders(WithModels):
    def test_a_models_id_may_hold_slashes_and_colons(self):
        """pi has its own idea of a provider called openrouter, and Codex of one called ollama."""
        ids = {"openrouter": "qwen/qwen3-coder:free", "ollama": "qwen3:high"}
        self.start_with(dict.fromkeys(ids.values(), PRICES), "ok", names=ids)
        for provider, model in ids.items():
            self.assertEqual(self.request_of(f"{provider}/{model}")["model"], model)
            self.assert_has(self.record["usage"], turns=1, estimated=False)


@for_each_agent()
class OwnRetries:
    """The gateway is told not to wait, so the agent has to recover by itself."""

    def answer(self, request):
        """Claude Code repeats a broken call without streaming."""
        if request.body.get("stream"):
            events = request.in_its_api(Reply("again", text=ANSWER))
            request.reply(200, "text/event-stream", "".join(events))
            return
        content, usage = [{"type": "text", "text": ANSWER}], {"input_tokens": 9, "output_tokens": 9}
        message = {"id": "msg_again", "type": "message", "role": "assistant", "model": "m1"}
        message |= {"content": content, "usage": usage, "stop_reason": "end_turn"}
        request.reply(200, "application/json", json.dumps(message))

    def breaking_off(self, last_event):
        def step(request):
            events = request.in_its_api(Reply("broken", text="Half"))
            begun = events[: {PI: 1, CODEX: 2, CLAUDE_CODE: 3}[self.agent]]
            request.reply(200, "text/event-stream", "".join(begun) + last_event)

        return step

    def test_it_recovers_from_a_503_a_cut_stream_and_an_error_in_a_stream(self):
        def overloaded(request):
            body = {"error": {"message": "Overloaded", "code": "server_is_overloaded"}}
            request.reply(503, "application/json", json.dumps(body))

        error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        event = f"event: error\ndata: {json.dumps(error)}\n\n"
        faults = [overloaded, self.breaking_off(""), self.breaking_off(event)]
        self.start_with_model(*(step for fault in faults for step in (fault, self.answer)))
        for number in range(1, len(faults) + 1):
            record = self.troupe.run(self.task(providerWait="0s", attempts=1))
            self.assert_ended(record, "completed", "stop", report=ANSWER)
            self.assertEqual(len(self.model.requests), 2 * number)


class PiModels(WithModels, Sandboxed, AgentTest):
    agent = PI

    def test_another_provider_gets_only_common_fields_until_compat_says_otherwise(self):
        compat = {"supportsStore": True, "maxTokensField": "max_completion_tokens"}
        told = {"maxOutputTokens": 900, "reasoning": True, "compat": compat}
        self.start_with({"told": told}, "ok", names=["mistral"])
        plain = self.request_of("mistral/plain")
        common = {"model", "messages", "tools", "stream", "stream_options", "max_tokens"}
        self.assertEqual(set(plain), common)
        sent = self.request_of("mistral/told")
        self.assert_has(sent, store=False, max_completion_tokens=900, reasoning_effort="medium")
        self.assertEqual(sent["messages"][0]["role"], "system")

    def test_a_compat_that_pi_cannot_take_is_named(self):
        """pi exits on a provider that it does not know, and goes on with one that it knows."""
        names = ["other", "mistral"]
        self.start_with({"m": {"compat": {"supportsStore": "maybe"}}}, "ok", names=names)
        for name in names:
            record = self.troupe.run(self.task(model=f"{name}/m"))
            self.assert_refused(record, "config")
            self.assertIn("the model's compat.supportsStore: must be boolean", record["message"])

    def test_only_a_model_that_takes_images_gets_one(self):
        (self.workspace / "dot.png").write_bytes(PIXEL)
        look = tool("read", path="dot.png")
        self.start_with({"sees": {"input": ["text", "image"]}}, look, "ok", look, "ok")
        self.assertIn("image_url", str(self.request_of("other/sees")["messages"]))
        self.assertNotIn("image_url", str(self.request_of("other/blind")["messages"]))

    def test_a_small_window_is_compacted_only_when_it_is_nearly_full(self):
        """Each reply reports 1,050 tokens."""
        models = {"roomy": {"contextWindow": 8000}, "tight": {"contextWindow": 1200}}
        talk = ["sh:seq 3000", "sh:seq 3000", "ok"]
        self.start_with(models, *talk, *talk)
        for model, compacts in (("roomy", False), ("tight", True)):
            self.request_of(f"other/{model}")
            events = attempt_file(self.record, "stdout.log").read_text()
            self.assertEqual("compaction_start" in events, compacts, model)

    def test_a_built_in_model_keeps_its_price_and_its_thinking_level(self):
        models = {"claude-sonnet-5": {"maxOutputTokens": 5000}}
        self.troupe.settings["providers"] = {"anthropic": {"url": self.model.url, "models": models}}
        self.troupe.env["ANTHROPIC_API_KEY"] = "dummy"
        self.start_with_model("ok")
        sent = self.request_of("anthropic/claude-sonnet-5:low")
        self.assert_has(sent, max_tokens=5000, output_config={"effort": "low"})
        self.assertGreater(self.record["usage"]["costUsd"], 0)

    def test_gemini_gets_its_thought_signatures_back(self):
        signature = {"google": {"thought_signature": "c2lnbmVk"}}

        def signed_call(request):
            events = "".join(chat_stream(Reply("c", tool="bash", arguments='{"command": "true"}')))
            signed = events.replace('"id":', f'"extra_content": {json.dumps(signature)}, "id":')
            request.reply(200, "text/event-stream", signed)

        self.start_with({}, signed_call, "sh:true", "ok")
        messages = self.request_of("other/gemini-3.8-flash")["messages"]
        first, second = (
            call["extra_content"] for m in messages for call in m.get("tool_calls", [])
        )
        self.assertEqual(first, signature)
        self.assertRegex(second["google"]["thought_signature"], "^skip_")


class ClaudeCodeModels(WithModels, Sandboxed, AgentTest):
    agent = CLAUDE_CODE

    def test_it_gets_the_window_the_output_limit_and_no_reasoning(self):
        told = {"contextWindow": 64000, "maxOutputTokens": 900, "reasoning": False}
        self.start_with({"told": told}, "ok")
        self.assertLessEqual({"thinking", "output_config"}, set(self.request_of("other/plain")))
        sent = self.request_of("other/told")
        self.assert_has(sent, max_tokens=900, thinking="<absent>", output_config="<absent>")
        self.assertIn('"contextWindow":64000', attempt_file(self.record, "stdout.log").read_text())
        own = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "700"}
        self.assert_has(self.request_of("other/told", env=own), max_tokens=700)


class CodexModels(WithModels, Sandboxed, AgentTest):
    agent = CODEX

    def test_it_asks_for_reasoning_as_the_config_says(self):
        self.start_with({"deep": {"reasoning": True}, "flat": {"reasoning": False}}, "ok")
        self.assert_has(self.request_of("other/deep")["reasoning"], effort="medium")
        self.assertFalse(self.request_of("other/flat").get("reasoning"))

    def test_it_compacts_once_the_window_is_full(self):
        """Each reply reports 1,050 tokens, and the summary takes one more call."""
        self.start_with({"tight": {"contextWindow": 1100}}, "sh:true", "ok", "sh:true", "ok")
        for model, turns in (("roomy", 2), ("tight", 3)):
            self.request_of(f"other/{model}")
            self.assert_has(self.record["usage"], turns=turns)
