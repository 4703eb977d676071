"""The manual agrees with the program, and with itself."""

import json
import re
import shlex
from pathlib import Path

from harness.case import TroupeTest, attempt_file
from harness.pages import Page, pages
from harness.paths import CLONE
from harness.project import REGISTRY

# A block in any other language fails until a check is written for it, or it is listed here.
NOT_READ_BY_TROUPE = {"cmake", "cpp", "dockerfile", "ini", "js", "mermaid", "promql"}
COMMAND_LINE = re.compile(r"(?:^ *|`|: |sudo -u \w+ )troupe ((?:\\\n|[^\n`#;&|>])+)", re.MULTILINE)


class StateDiagram(TroupeTest):
    def test_it_is_the_table_of_transitions(self):
        table = (CLONE / "actors/runs/transitions.cpp").read_text()
        page = (CLONE / "docs/architecture.md").read_text()
        drawn = {
            (start, event, end)
            for start, end, events in re.findall(r"(\w+) --> (\w+): (.+)", page)
            for event in events.split(", ")
        }
        self.assertIn(("running", "complete", "completed"), drawn)
        self.assertEqual(drawn, set(re.findall(r"\{(\w+), (\w+), (\w+)\},", table)))


class Blocks(TroupeTest):
    """Each fenced block goes to the part of the program that would read it."""

    def test_troupe_accepts_every_file_that_the_manual_shows(self):
        checked = set()
        for number, block in enumerate(block for page in pages() for block in page.blocks()):
            with self.subTest(block.place):
                if check := self.check_for(block):
                    self.begin_project(f"block-{number}")
                    check(block.text)
                    checked.add(check.__name__)
        self.assertLessEqual({"config", "manifest", "triggers_file"}, checked)

    def check_for(self, block):
        def has(key):
            return re.search(rf'^[{{ ]*"?{key}"?:', block.text, re.MULTILINE)

        match block.language:
            case "yaml" | "json" if has("runtime_drivers"):
                return self.registry
            case "yaml" | "json" if has("schema_version"):
                return self.exit_marker if '"exit_code"' in block.text else self.manifest
            case "json" if has("mcpServers"):
                return self.mcp_client
            case "json" if has("triggers"):
                return self.triggers_file
            case "yaml" | "json":
                return self.config
            case "markdown":
                return self.flow if block.text.startswith("---") else self.ledger
            case "" | "text":
                self.assertNotRegex(block.text, r"\A[\w-]+:\s", "mark it as yaml")
            case language:
                self.assertIn(language, NOT_READ_BY_TROUPE | {"sh"})  # CommandLines reads sh.
        return None

    def begin_project(self, name):
        """It has the files and folders that the manual's configs name."""
        self.troupe.root = self.scratch / name
        self.troupe.configure()
        self.troupe.add_flow("tidy", "Tidy up.")
        self.troupe.write("prompts/licence.md", "Check the licences.")
        self.troupe.write("triggers.json", {"triggers": []})
        (self.troupe.home / "code").mkdir(exist_ok=True)

    def config(self, text):
        self.troupe.write("troupe.yaml", text)
        self.troupe.call("validate")

    def triggers_file(self, text):
        self.troupe.write("triggers.json", text)
        forge = {"url": "https://example.org/acme", "token": {"env": "A"}, "secret": {"env": "B"}}
        rules = json.loads(text)["triggers"]
        forges = {rule["run"]["kind"]: forge for rule in rules if rule["on"]["type"] != "cron"}
        self.troupe.configure(triggers="triggers.json", forges=forges, defaults={"driver": "pi"})
        self.assertEqual(len(self.troupe.json("triggers")), len(rules))

    def manifest(self, text):
        self.troupe.call(
            "runtime-driver", "validate", "--driver", self.troupe.write("a.yaml", text)
        )

    def registry(self, text):
        folder = self.troupe.write(REGISTRY, text).parent
        for driver, path in re.findall(r"id: ([\w-]+), path: ([^\s,}]+)", text):
            stub = {"schema_version": 1, "id": driver, "title": driver, "kind": "manual"}
            self.troupe.write(folder / path, stub)
        self.troupe.call("validate")

    def exit_marker(self, text):
        run = self.troupe.json("run", "--driver", "manual", "--task", "Wait.", status=None)
        attempt_file(run, "job/exit.json").write_text(text)
        self.assert_has(self.troupe.json("collect", run["id"]), state="completed")

    def mcp_client(self, text):
        (server,) = json.loads(text)["mcpServers"].values()
        args = [Path(arg).name for arg in server["args"]]
        self.assertEqual(server["command"], "troupe")
        self.troupe.call(*args)

    def flow(self, text):
        self.troupe.write(".agents/skills/shown/SKILL.md", text)
        self.troupe.call("run", "--driver", "test-echo-worker", "--flow", "shown", "--task", "Go.")

    def ledger(self, text):
        self.troupe.write("DECISIONS.md", text)
        self.assertTrue(self.troupe.json("decisions", "list"))


class CommandLines(TroupeTest):
    def options_by_command(self, *words):
        """Reads the options from the program's own help, for this command and all below it."""
        own, _, below = self.troupe.call(*words, "--help").stdout.partition("\nSubcommands:\n")
        listed = re.findall(r"^  (-\S+)", own, re.MULTILINE)
        found = {words: [set(names.split(",")) for names in listed]}
        for name in re.findall(r"^  ([a-z][\w-]*)", below, re.MULTILINE):
            found |= self.options_by_command(*words, name)
        return found

    def test_every_command_and_option_is_in_the_manual(self):
        manual = "".join(page.text for page in pages())
        reference = Page(CLONE / "docs/commands.md").text
        commands = self.options_by_command()
        self.assertIn(("loop", "run"), commands)
        for words, options in commands.items():
            with self.subTest(words):
                unknown = [
                    names
                    for names in options
                    if not any(re.search(rf"[\s`\[]{name}(?![\w-])", manual) for name in names)
                ]
                self.assertEqual(unknown, [])
                if words:
                    self.assertTrue(re.search(rf"`({words[0]} )?{words[-1]}\b", reference))

    def test_the_shell_blocks_use_only_commands_and_options_that_exist(self):
        commands = self.options_by_command()
        blocks = [block for page in pages() for block in page.blocks() if block.language == "sh"]
        lines = [(block, line) for block in blocks for line in COMMAND_LINE.findall(block.text)]
        self.assertTrue(lines)
        for block, line in lines:
            with self.subTest(block.place, line=line):
                words = tuple(shlex.split(line.partition(" -- ")[0]))
                command = next(words[:n] for n in (2, 1, 0) if words[:n] in commands)
                self.assertTrue(command or words[0].startswith("-"), "no such command")
                used = {word for word in words if word.startswith("-")}
                self.assertEqual(used.difference(*commands[command]), set())


class Links(TroupeTest):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in pages():
            for file, anchor in page.links():
                with self.subTest(page.name, file=file.name, anchor=anchor):
                    self.assertTrue(file.exists())
                    if anchor:
                        self.assertIn(anchor, Page(file).anchors())

    def test_the_readme_leads_to_every_page(self):
        linked = {file for file, _ in Page(CLONE / "README.md").links()} | {CLONE / "README.md"}
        self.assertEqual([page.name for page in pages() if page.file not in linked], [])
