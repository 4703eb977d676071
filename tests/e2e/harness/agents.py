"""Runs the real agents that scripts/test installed, where they can reach only a scripted model."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import processes, users
from harness.case import Sandboxed
from harness.model import ModelTest
from harness.waiting import until


@dataclass(frozen=True)
class Agent:
    driver: str
    program: str
    api: str
    shell: str  # This names the agent's shell tool.
    without_shell: tuple  # These arguments take that tool away.

    @property
    def folder(self):
        """Returns the folder with the program and `node`, or None unless the agent is installed."""
        folder = os.environ.get("TROUPE_TEST_" + self.driver.upper().replace("-", "_"))
        with users.original_rights():
            return Path(folder) if folder and Path(folder, self.program).exists() else None


PI = Agent("pi", "pi", "openai-chat", "bash", ("--tools", "read"))
CLAUDE_CODE = Agent("claude-code", "claude", "anthropic-messages", "Bash", ("--tools", "Read"))
CODEX = Agent("codex", "codex", "openai-responses", "exec_command", ("--disable", "shell_tool"))


def tool(name, **arguments):
    """Returns the step in which the scripted model calls that tool."""
    return f"tool:{name} {json.dumps(arguments)}"


class AgentTest(ModelTest):
    agent: Agent

    def setUp(self):
        super().setUp()
        self.install(self.agent)
        self.workspace = self.troupe.folder("workspace")

    def install(self, agent):
        """Puts the agent where a job finds it."""
        folder = agent.folder
        if not folder:
            self.skipTest(f"{agent.program} is not installed; scripts/test does that, given Node")
        path = self._install_under_home(agent, folder) if self.sandboxed else folder
        self.troupe.env["PATH"] = f"{path}:{self.troupe.env['PATH']}"

    def _install_under_home(self, agent, folder):
        """Installs as nvm and `npm install -g --prefix ~/.local` would. Returns the entries for
        PATH."""
        with users.original_rights():
            node, program = (folder / "node").resolve(), (folder / agent.program).resolve()
            modules = (folder.parent / "node_modules").resolve()
        nvm = self.troupe.home / ".nvm/versions/node/v22"
        prefix = self.troupe.home / (".local" if agent == self.agent else agent.driver)
        if not nvm.exists():
            self.show_folder(node.parents[1], at=nvm)
        self.show_folder(modules, at=prefix / "lib/node_modules")
        (prefix / "bin").mkdir()
        link = prefix / "bin" / agent.program
        link.symlink_to("../lib/node_modules" / program.relative_to(modules))
        return f"{prefix}/bin:{nvm}/bin"

    def start_with_model(self, *steps, api=None, **config):
        super().start_with_model(*steps, api=api or self.agent.api, **config)

    def run_keys(self, **keys):
        """Returns the keys of a run of the agent. A retry, should there be one, comes at once."""
        own = {"driver": self.agent.driver, "folder": str(self.workspace), "retryDelay": "10ms"}
        return own | keys

    def task(self, text="Tidy up.", **keys):
        return self.run_keys(**{"task": text, "model": "local/m1", **keys})

    def assert_only_the_node_is_left(self):
        until(
            lambda: processes.descendants() == [self.troupe.node.pid], "the job's processes to end"
        )


def for_each_agent(*mixins, module=None):
    """Decorates a suite, which is a plain class of tests. Adds a sandboxed test case for each agent
    to the module of that name, or else to the suite's. A mixin can override `install`."""

    def add_cases(suite):
        home = sys.modules[module or suite.__module__]
        for agent in (PI, CLAUDE_CODE, CODEX):
            words = [agent.driver.title().replace("-", ""), *(c.__name__ for c in (suite, *mixins))]
            members = {"agent": agent, "__module__": home.__name__}
            case = type("".join(words), (*mixins, suite, Sandboxed, AgentTest), members)
            setattr(home, case.__name__, case)
        return suite

    return add_cases
