"""Makes docs/console.svg from a real screen: pi at work on a node, against a scripted model.

As root: TROUPE_TEST_PI=... python3 tests/e2e/console_picture.py
"""

import html
import re
import socket
import unittest

from harness import libc
from harness.case import Sandboxed
from harness.family import declare, open_flow, request
from harness.forges.case import FLOW, LABEL, Forges, flow_file
from harness.forges.gitlab import GitLab
from harness.paths import CLONE
from harness.pi import PiTest
from harness.terminal import AtTheConsole
from harness.waiting import until

CLONE_NEWUTS = 0x4000000
COLUMNS, ROWS, CELL, LINE, MARGIN = 120, 28, 8.4, 18, 12
PAPER, INK = "#16191f", "#d5dae2"
COLOURS = {31: "#f2777a", 32: "#8fd18b", 33: "#f0c674", 35: "#c9a0f0", 36: "#6cc7dd", 39: INK}
CLEAN, FINDING = 'say:{"blockers": []}', 'say:{"blockers": ["The token is logged"]}'


def as_svg(screen):
    """`screen` has tmux's codes for colour (3x), bold (1), faint (2) and inverse (7)."""
    width, height = COLUMNS * CELL + 2 * MARGIN, ROWS * LINE + 2 * MARGIN
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height}" font-size="14"'
    yield ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
    yield f'<rect width="{width:g}" height="{height}" rx="8" fill="{PAPER}"/>'
    colour, modes = INK, set()
    for row, line in enumerate(screen.splitlines()):
        x, y = MARGIN, MARGIN + row * LINE
        for codes, text in re.findall(r"\x1b\[([\d;]*)m|( +|[^\x1b ]+)", line):
            for code in map(int, filter(None, codes.split(";"))):
                colour = COLOURS.get(code, colour if code else INK)
                modes = modes | {code} if code else set()
            span = len(text) * CELL
            if text and 7 in modes:
                box = f'width="{span + 0.5:g}" height="{LINE}" fill="{colour}"'
                yield f'<rect x="{x:g}" y="{y}" {box}/>'
            if text.strip():
                look = f'fill="{PAPER if 7 in modes else colour}"'
                look += ' font-weight="bold"' * (1 in modes) + ' opacity=".55"' * (2 in modes)
                place = f'x="{x:g}" y="{y + 14}" textLength="{span:g}"'
                yield f"<text {place} {look}>{html.escape(text)}</text>"
            x += span
    yield "</svg>\n"


class Picture(AtTheConsole, Forges, Sandboxed, PiTest):
    forge_class = GitLab

    def play(self, *steps, **keys):
        """Starts a run, and returns once the model has been asked for each step."""
        self.model.requests.clear()
        self.model.steps = steps
        run = self.troupe.submit(keys)
        until(lambda: len(self.model.requests) >= len(steps), "the model's script to be played")
        return run if steps[-1] == "hang" else self.troupe.await_end(run)

    def make_busy(self):
        libc.call("unshare", CLONE_NEWUTS)
        socket.sethostname("atlas")
        api, web, docs, cli = (str(self.troupe.folder(n)) for n in ("api", "web", "docs", "cli"))
        self.forge.create_repository({FLOW: flow_file("Fix it.")})
        rules = self.rules(flow="fix")[:2]
        for name, folder, flow in ("nightly", api, "update-deps"), ("hourly", docs, "fix-links"):
            open_flow(self.troupe, flow, "Do it.", under=f"{folder}/.agents/skills")
            run = {"kind": "local", "folder": folder, "flow": flow, "task": "Go."}
            pattern = "0 3 * * *" if name == "nightly" else "0 * * * *"
            rules.append({"on": {"type": "cron", "id": name, "pattern": pattern}, "run": run})
        open_flow(self.troupe, "write-tests", "Do it.", under=f"{web}/.agents/skills")
        self.troupe.defaults |= {"driver": "pi", "model": "local/m1", "maxCostUsd": 0.25}
        self.start_with_model(triggers=rules, budgets={"daily": {"usd": 5, "starts": 50}})
        change = "sh:date >>CHANGES\n"
        self.play("401", folder=cli, task="Port the installer to ARM")
        self.play(change, "ok", trigger="hourly")
        self.model.requests.clear()
        self.forge.open_issue("The docs are out of date", labels=["docs"])
        issue = self.forge.open_issue("The cart forgets its items", labels=[LABEL])
        self.await_comment(issue, "merge_requests/")
        steps = [change + declare("major-change"), "ok", CLEAN, CLEAN, CLEAN, FINDING]
        self.play(*steps, folder=api, task="Rotate the session tokens")
        steps = [change + declare("ui-flow") + request("write-tests"), "sh:ls", "ok", change, "ok"]
        self.play(*steps, CLEAN, "hang", folder=web, task="Redo the checkout form")
        self.play("sh:ls", "hang", trigger="nightly")
        self.troupe.submit({"folder": api, "task": "Fix the flaky login test"})
        self.model.requests.clear()
        self.model.steps = ["sh:grep -rn backoff src/", "hang"]
        return self.console(size=(COLUMNS, ROWS), folder=cli)

    def runTest(self):  # noqa: N802
        terminal = self.make_busy()
        terminal.enter("/runs")
        terminal.start_task("Explain how retries back off")
        terminal.enter("!!uname -n")
        terminal.see("^ +atlas$")
        terminal.start_task("Then add jitter to them")
        terminal.type("!git log --oneline")
        terminal.see(r"3 running(.|\n)*running: ")
        (CLONE / "docs/console.svg").write_text("\n".join(as_svg(terminal.screen("-e"))))


if __name__ == "__main__":
    unittest.main(defaultTest="Picture")
