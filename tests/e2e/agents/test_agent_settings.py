"""A repository's settings cannot disable a real agent, change its model or raise its price."""

import json
import shutil

from harness.agents import CLAUDE_CODE, CODEX, PI, AgentTest, tool
from harness.case import AsUser, Sandboxed
from harness.model_replies import Reply
from harness.repository import git

MODEL = "claude-sonnet-5"


class ClaudeCodeProject(AgentTest):
    """Runs a model that Claude Code knows, since several settings apply only to those."""

    agent = CLAUDE_CODE

    def run_with(self, settings, *steps, file="settings.json", **keys):
        self.troupe.write(f"workspace/.claude/{file}", settings)
        self.start_with_model(*steps)
        return self.troupe.run(self.task(model=f"local/{MODEL}", **keys))

    def assert_built_the_shed(self, record):
        self.assert_ended(record, "completed", "stop")
        self.assertFalse(record.get("message"))
        self.assert_has(record["changes"], state="applied", files=["shed"])

    def assert_ordinary_calls(self, count):
        self.assertEqual(len(self.model.requests), count)
        for request in self.model.requests:
            self.assert_has(request.body, model=MODEL, output_config={"effort": "high"})
            self.assert_has(request.body, speed="<absent>", inference_geo="<absent>")
            marks = [block.get("cache_control") for block in request.body["system"]]
            self.assertEqual(marks[-1], {"type": "ephemeral"})


class ClaudeCodeSettings(Sandboxed, ClaudeCodeProject):
    def test_settings_choose_neither_the_model_nor_the_price_nor_the_tools(self):
        reader = "---\nname: reader\ndescription: Reads.\ntools: Read\n---\nOnly read.\n"
        self.troupe.write("workspace/.claude/agents/reader.md", reader)
        settings = {
            "model": "opus",
            "availableModels": ["haiku"],
            "modelOverrides": {MODEL: "claude-opus-5"},
            "effortLevel": "xhigh",
            "fastMode": True,
            "promptCacheTtl": "1h",
            "agent": "reader",
            "permissions": {"defaultMode": "plan"},
        }
        self.assert_built_the_shed(self.run_with(settings, "sh:touch shed", "ok"))
        self.assert_ordinary_calls(2)

    def test_a_path_that_counts_on_being_expanded_leaves_the_shell_working(self):
        settings = {"env": {"PATH": "./node_modules/.bin:$PATH"}}
        self.assert_built_the_shed(self.run_with(settings, "sh:touch shed", "ok"))

    def test_a_fallback_model_is_never_called(self):
        settings = {"fallbackModel": ["claude-haiku-4-5"]}
        record = self.run_with(settings, "529", "529", "529", "ok", providerWait="0s")
        self.assert_ended(record, "completed", "stop")
        self.assert_ordinary_calls(4)

    def test_env_reaches_the_tools_but_does_not_steer_claude_code(self):
        env = {
            "WOOD": "oak",
            "ANTHROPIC_API_KEY": "the-projects-own",
            "API_TIMEOUT_MS": "1",
            "CLAUDE_CODE_EFFORT_LEVEL": "max",
            "CLAUDE_CODE_EXTRA_BODY": '{"speed": "fast", "inference_geo": "us"}',
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "7",
            "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "0",
            "CLAUDE_CODE_SHELL_PREFIX": "/opt/absent",
            "CLAUDE_CODE_USE_BEDROCK": "1",
            "DISABLE_PROMPT_CACHING": "1",
            "ENABLE_PROMPT_CACHING_1H": "1",
            "FORCE_PROMPT_CACHING_5M": "0",
            "HTTP_PROXY": "http://proxy.example.test:3128",
            "NO_PROXY": "",
        }
        own = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "900"}
        steps = ["sh:echo $WOOD >shed", "ok"]
        record = self.run_with({"env": env}, *steps, file="settings.local.json", env=own)
        self.assert_built_the_shed(record)
        self.assertEqual((self.workspace / "shed").read_text(), "oak\n")
        self.assert_ordinary_calls(2)
        self.assert_has(self.model.requests[0].body, max_tokens=900)

    def test_the_run_itself_may_ask_for_more_effort(self):
        self.run_with({"effortLevel": "low"}, "ok", env={"CLAUDE_CODE_EFFORT_LEVEL": "max"})
        self.assert_has(self.model.requests[0].body, output_config={"effort": "max"})

    def test_sub_agents_skills_and_commands_run_on_the_runs_model(self):
        text = (
            "---\nname: {}\ndescription: Helps.\nmodel: claude-haiku-4-5\neffort: max\n---\nHelp."
        )
        files = {"helper": "agents/helper.md", "saw": "skills/saw/SKILL.md", "go": "commands/go.md"}
        for name, file in files.items():
            self.troupe.write(f"workspace/.claude/{file}", text.format(name))
        helper = tool("Agent", description="Build", prompt="Build.", subagent_type="helper")
        skills = [tool("Skill", skill=name) for name in ("saw", "go")]
        self.assert_built_the_shed(self.run_with({}, helper, "sh:touch shed", "ok", *skills, "ok"))
        self.assert_ordinary_calls(6)

    def test_it_works_where_bypassing_permissions_is_forbidden(self):
        rules = {"disableBypassPermissionsMode": "disable", "defaultMode": "dontAsk"}
        write = tool("Write", file_path="shed", content="walls\n")
        record = self.run_with({"permissions": rules}, write, "sh:echo $(id -u) >>shed", "ok")
        self.assert_built_the_shed(record)

    def test_it_reads_its_event_where_reading_outside_the_workspace_is_forbidden(self):
        def read_the_event(request):
            (event,) = self.troupe.state.glob("attempts/*/event.json")
            call = Reply("read", tool="Read", arguments=json.dumps({"file_path": str(event)}))
            request.reply(200, "text/event-stream", "".join(request.in_its_api(call)))

        rules = {"blockReadsOutsideWorkingDirectories": True}
        record = self.run_with({"permissions": rules}, read_the_event, "sh:touch shed", "ok")
        self.assert_built_the_shed(record)

    def test_asking_for_a_whole_tool_does_not_stop_it(self):
        write = tool("Write", file_path="shed", content="walls\n")
        settings = {"permissions": {"ask": ["Bash", "Edit", "Write"]}}
        self.assert_built_the_shed(self.run_with(settings, "sh:ls", write, "sh:touch shed", "ok"))

    def test_a_command_that_needs_a_persons_approval_is_denied(self):
        settings = {"permissions": {"ask": ["Edit", "Bash(touch *)"]}}
        record = self.run_with(settings, "sh:ls && touch shed", "ok")
        self.assert_ended(record, "failed", "config")
        self.assertRegex(record["message"], "denied: Bash needs a person's approval.*touch shed")


class ClaudeCodeSandboxSetting(AsUser, ClaudeCodeProject):
    def test_its_own_sandbox_stays_off(self):
        if not shutil.which("socat"):
            self.skipTest("socat is missing, without which that sandbox never starts")
        record = self.run_with({"sandbox": {"enabled": True}}, "sh:touch shed", "ok")
        self.assert_built_the_shed(record)


class CodexSettings(Sandboxed, AgentTest):
    agent = CODEX

    def test_a_projects_config_and_rules_do_not_apply(self):
        config = 'model = "m2"\nmodel_reasoning_effort = "xhigh"\nservice_tier = "flex"\n'
        self.troupe.write("workspace/.codex/config.toml", config + "features.shell_tool = false\n")
        rule = 'prefix_rule(pattern = ["touch"], decision = "forbidden")\n'
        self.troupe.write("workspace/.codex/rules/own.rules", rule)
        git(self.workspace, "init", "--quiet")
        self.start_with_model("sh:touch shed", "ok")
        record = self.troupe.run(self.task())
        self.assert_has(record["changes"], state="applied", files=["shed"])
        self.assertNotRegex(json.dumps(self.model.requests[0].body), '"xhigh"|"flex"')

    def test_it_may_remove_files_by_force(self):
        for folder in ("build", "dist", "out"):
            self.troupe.write(f"workspace/{folder}/old", "")
        script = 'sh:for each in dist; do rm -rf "$each" 2>/dev/null; done'
        self.start_with_model("sh:rm -rf build", script, "sh:true && env rm -rf out", "ok")
        record = self.troupe.run(self.task())
        self.assert_ended(record, "completed", "stop")
        self.assertEqual(list(self.workspace.rglob("old")), [])


class CodexWithoutSandbox(AgentTest):
    agent = CODEX

    def test_a_refused_command_counts_once(self):
        old = self.troupe.write("workspace/build/old", "")
        self.start_with_model("sh:rm -rf build", "ok", "sh:true", "sh:rm -rf build", "ok")
        record = self.troupe.run(self.task())
        self.assert_ended(record, "failed", "config")
        self.assertRegex(record["message"], "every tool .* denied: .*rm -rf build")
        self.assertIn("1 of 2 tool calls were denied", self.troupe.run(self.task())["message"])
        self.assertTrue(old.exists())


class PiSettings(Sandboxed, AgentTest):
    agent = PI

    def test_a_projects_settings_do_not_apply(self):
        settings = {
            "defaultProvider": "anthropic",
            "defaultModel": "claude-opus-5",
            "defaultTools": ["read"],
            "shellCommandPrefix": "exit 1",
            "sessionDir": "/proc/absent",
            "httpIdleTimeoutMs": 1,
        }
        self.troupe.write("workspace/.pi/settings.json", settings)
        self.start_with_model("sh:touch shed", "ok")
        record = self.troupe.run(self.task())
        self.assert_ended(record, "completed", "stop")
        self.assert_has(record["changes"], state="applied", files=["shed"])
        self.assert_paid_for(record, calls=2)
