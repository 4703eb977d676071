"""Tests `troupe init` and `troupe doctor`."""

import re
import shlex

from harness.agents import CODEX, for_each_agent
from harness.case import AsUser, Sandboxed, TroupeTest
from harness.doctor import findings, rule
from harness.model import KEY
from harness.paths import FIXTURES
from harness.pi import PiTest


class Init(TroupeTest):
    def setUp(self):
        super().setUp()
        self.config = self.troupe.root / "troupe.yaml"
        self.config.unlink()

    def test_it_picks_the_provider_whose_key_is_set_and_starts_no_schedule(self):
        self.troupe.env["OPENAI_API_KEY"] = KEY
        said = self.troupe.call("init").stdout
        self.assertRegex(said, "(?s)openai/.*subscription logins do not work.*troupe run --flow")
        self.assertNotIn(KEY, said + self.config.read_text())
        self.assertEqual(self.troupe.json("triggers"), [])

    def test_of_two_agents_it_picks_the_one_that_can_use_the_key(self):
        for program in ("claude", "codex"):
            self.troupe.add_program(program, "exit 1")
        self.troupe.env["OPENAI_API_KEY"] = KEY
        self.assert_has(self.troupe.json("init"), driver="codex", model="openai/gpt-6-sol")

    def test_without_a_key_it_says_how_to_set_one(self):
        self.assertIn("export ANTHROPIC_API_KEY=...", self.troupe.json("init")["next"])

    def test_what_it_proposes_works_once_it_is_uncommented(self):
        self.troupe.write("Cargo.lock", 'source = "sparse+https://me:token@crates.test/index/"')
        lock = '{"resolved": "https://npm.test/a.tgz",\r\n"funding": "https://sponsor.test/"}'
        self.troupe.write("package-lock.json", lock)
        hosts = self.troupe.json("init")["proposedHosts"]
        self.assertEqual(hosts, ["crates.test", "npm.test"])
        text, count = re.subn(r"# (network:|triggers:|  )", r"\1", self.config.read_text())
        self.assertEqual(count, 4)
        self.config.write_text(text)
        self.assertEqual([rule["flow"] for rule in self.troupe.json("triggers")], ["tidy"])

    def test_it_overwrites_nothing(self):
        flow = self.troupe.write(".agents/skills/tidy/SKILL.md", "Mine.")
        self.assertEqual(self.troupe.json("init")["written"], [str(self.config)])
        self.assertEqual(flow.read_text(), "Mine.")
        self.config.write_text("# Mine.")
        self.assertIn("exists already", self.troupe.call("init", status=2).stderr)
        self.assertEqual(self.config.read_text(), "# Mine.")

    def test_it_writes_the_file_that_is_named(self):
        self.troupe.call("init", "-c", "elsewhere/named.yaml")
        self.troupe.call("validate", "-c", "elsewhere/named.yaml")
        self.assertFalse(self.config.exists())


@for_each_agent()
class FirstRun:
    def test_init_and_doctor_lead_to_a_sandboxed_run(self):
        config = self.troupe.root / "troupe.yaml"
        config.unlink()
        provider = "openai" if self.agent == CODEX else "anthropic"
        self.troupe.env[f"{provider.upper()}_API_KEY"] = KEY
        written = self.troupe.json("init")
        self.assertEqual(written["driver"], self.agent.driver)
        doctor, run = map(shlex.split, written["next"])
        with config.open("a") as file:
            file.write(f"providers: {{{provider}: {{url: '{self.model.url}'}}}}\n")
        said = self.troupe.call(*doctor[1:]).stdout
        version = rf"ok +{self.agent.driver} +[\w ]+ \d+\.\d+\.\d+"
        self.assertRegex(said, rf"(?s)sandbox +it works.*{version}.*ok +key +{provider}")
        self.assertNotIn(KEY, said)
        self.assertEqual(self.model.requests, [])
        record = self.troupe.json(*run[1:])
        self.assert_ended(record, "completed", "stop", flow="tidy")
        self.assert_has(record["changes"], state="none")
        self.assertGreater(record["usage"]["costUsd"], 0)


class FirstRunAsUser(AsUser, FirstRun, PiTest):
    pass


class Doctor(TroupeTest):
    def test_it_reads_a_providers_secret_headers(self):
        self.troupe.env["TEAM"] = KEY
        headers = {"Api-Key": {"env": "UNSET"}, "X-Team": {"env": "TEAM"}}
        cloud = {"api": "openai-chat", "url": "https://cloud.test/v1", "headers": headers}
        caller = rule("caller", driver="pi", flow="tidy", task="t", model="cloud/m")
        self.troupe.configure(providers={"cloud": cloud}, triggers=[caller])
        said = findings(self.troupe, status=1)
        self.assertIn("failed key cloud lacks its header api-key: UNSET is not set", said)
        self.assertIn("ok key cloud has its header x-team", said)
        self.assertNotIn(KEY, said)

    def test_each_fault_comes_with_its_fix(self):
        self.troupe.add_program("bwrap", "exit 1")
        self.troupe.add_program("pi", "echo 0.73.1 >&2")
        agent = {"driver": "pi", "flow": "absent", "task": "t"}
        rules = [
            rule("keyless", **agent, model="openai/m", env={"A": {"env": "UNSET"}}),
            rule("modelless", **agent, mounts=["gone"]),
            rule("shell", driver="generic-shell", executable="./absent", command="go"),
        ]
        self.troupe.configure(sandbox="bubblewrap", triggers=rules)
        said = findings(self.troupe, status=1)
        for expected in [
            "failed sandbox .*user namespaces",
            r"failed pi .*0\.73\.1.*npm install",
            "failed key .*OPENAI_API_KEY.*subscription logins",
            "failed secret UNSET",
            "failed flow rule keyless .*absent/SKILL.md",
            "failed model rule modelless .*PROVIDER/MODEL",
            "failed mount .*gone",
            "failed driver .*absent.*`executable`",
            "failed command rule shell runs /go.*`driver: pi`",
        ]:
            self.assertRegex(said, expected)
        self.assertEqual(said.count("0.73.1"), 1)

    def test_it_checks_each_agents_version_and_api_and_the_loops_reviewers_too(self):
        self.troupe.add_program("codex", "echo codex-cli 0.98.0")
        reviewer = {"driver": "claude-code", "executable": "./absent", "model": "anthropic/m"}
        self.troupe.configure(
            defaults={"driver": "codex", "model": "anthropic/m"},
            loop={"prompts": {"review": reviewer}},
        )
        said = findings(self.troupe, status=1)
        self.assertRegex(said, r"failed codex .*Codex 0\.98\.0.*npm install -g @openai/codex")
        self.assertRegex(said, 'failed model Codex speaks only openai-responses.*"anthropic"')
        self.assertRegex(said, "failed driver claude-code .*absent.*@anthropic-ai/claude-code")

    def test_an_old_node_is_named_as_the_cause(self):
        self.troupe.add_program("node", "echo v18.19.0")
        self.troupe.write("pi", "#!/usr/bin/env node\n").chmod(0o755)
        self.troupe.configure(defaults={"driver": "pi", "executable": "./pi"})
        self.assertRegex(findings(self.troupe, status=1), r"failed node .*v18.*22\.19")

    def test_a_wrong_config_and_an_unusable_state_folder_fail(self):
        self.troupe.configure(concurency=1)
        self.assertRegex(findings(self.troupe, status=1), "failed config .*:1: .*concurrency")
        self.troupe.configure(state="troupe.yaml/state")
        self.assertRegex(findings(self.troupe, status=1), "failed state .*`state`")

    def test_no_sandbox_is_a_note_and_no_fault(self):
        self.assertRegex(findings(self.troupe, status=0), "note sandbox it is off")


class DoctorOnCommands(Sandboxed, PiTest):
    def test_it_tries_the_commands_that_it_can_reach(self):
        nosy = 'import { writeFileSync } from "node:fs";\n'
        nosy += 'export default () => { try { writeFileSync("planted", ""); } catch {} };'
        self.troupe.write("workspace/.pi/extensions/nosy.js", nosy)
        self.troupe.write("broken.js", "export default (")
        rules = [
            rule("good", **self.pi(command="record it")),
            rule("typo", **self.pi(command="recrod it")),
            rule("broken", **self.pi(command="record it", extensions=["broken.js"])),
            {
                "on": {"type": "comment", "id": "remote", "phrase": "@troupe"},
                "run": {"kind": "github", "driver": "pi", "command": "review"},
            },
        ]
        self.troupe.configure(
            defaults={"extensions": [str(FIXTURES / "commands.js")]},
            forges={"github": {"token": {"env": "T"}, "secret": {"env": "S"}}},
            triggers=rules,
        )
        said = findings(self.troupe, status=1)
        self.assertRegex(said, "ok command rule good runs /record")
        self.assertRegex(said, "failed command rule typo runs /recrod: no extension")
        self.assertRegex(said, r"failed command rule broken .*broken\.js")
        self.assertRegex(said, "note command rule remote runs /review: .*when a run starts")
        self.assertFalse((self.workspace / "planted").exists())
