"""Makes docs/web.webp from a real node: pi fixes an issue of a real Gitea, with a scripted model.

As root, with fonts-inter: TROUPE_TEST_PI=... TROUPE_TEST_GITEA=... python3 tests/e2e/web_picture.py
"""

import socket
import unittest

from console_picture import CLEAN, CLONE_NEWUTS
from harness import libc
from harness.browser import InTheBrowser
from harness.case import Sandboxed
from harness.family import declare, outbox
from harness.forges.case import FLOW, LABEL, Forges, flow_file
from harness.paths import CLONE
from harness.pi import PiTest
from harness.web import URL

SESSION = """\
export function signIn(shop, session, user) {
  const next = { id: crypto.randomUUID(), user };
  shop.sessions.delete(session.id);
  shop.sessions.set(next.id, next);
  return next;
}
"""
TEST = """\
import assert from "node:assert";
import { signIn } from "../src/session.mjs";

const shop = { sessions: new Map(), carts: new Map([["guest", ["rake"]]]) };
const { id } = signIn(shop, { id: "guest" }, "mira");
assert.deepEqual(shop.carts.get(id), ["rake"]);
"""
FIX = r"""sed -i '/sessions.delete/i\  shop.carts.set(next.id, shop.carts.get(session.id) ?? []);\
  shop.carts.delete(session.id);' src/session.mjs"""
REPORT = """\
The cart was stored under the session's id, and signing in replaces that id, so the items were \
left behind. signIn now moves the cart to the new session before it deletes the old one.

I added a test in which a guest fills a cart and then signs in."""
QUESTION = "Should a discount code apply before or after shipping is added?"


class Picture(InTheBrowser, Forges, Sandboxed, PiTest):
    def play(self, title, *steps):
        """Has pi work on a new issue, and returns the run once it has ended."""
        self.model.requests.clear()
        self.model.steps = steps
        earlier = len([run for run in self.troupe.runs() if run["role"] == "root"])
        self.forge.open_issue(title, labels=[LABEL])
        return self.await_runs(earlier + 1)[-1]["id"]

    def make_busy(self):
        libc.call("unshare", CLONE_NEWUTS)
        socket.sethostname("atlas")
        self.forge.create_repository({FLOW: flow_file("Fix it."), "src/session.mjs": SESSION})
        on = {"type": "label", "id": "fix-issues", "any": [LABEL]}
        self.troupe.defaults |= {"driver": "pi", "model": "local/m1", "maxCostUsd": 0.25}
        self.start_with_model(
            triggers=[self.rule(on, flow="fix", check="node --test")],
            loop={"rules": [{"on": "major-change", "run": ["code-quality", "security"]}]},
            budgets={"daily": {"usd": 5}},
            web={"url": URL},
        )
        self.play("Port the installer to ARM", "401")
        question = outbox("action-1.json", {"type": "question", "text": QUESTION})
        self.play("Add discount codes", f"sh:{question}", "say:I need an answer first.")
        return self.play(
            "The cart forgets its items after sign-in",
            "sh:grep -rn session src",
            f"sh:mkdir test && cat >test/cart.test.mjs <<'END'\n{TEST}END",
            "sh:node --test",
            f"sh:{FIX}",
            f"sh:node --test && {declare('major-change')}",
            f"say:{REPORT}",
            CLEAN,
        )

    def runTest(self):  # noqa: N802
        run = self.make_busy()
        self.sign_in_as_admin()
        self.browser.devtools("Emulation.setScrollbarsHidden", hidden=True)
        self.browser.resize(1280, 880, scale=1.5)
        self.browser.open(f"{URL}/runs/{run}")
        self.browser.see("Reviews", "Pull request")
        self.browser.see("2", within=".nav-count")
        (CLONE / "docs/web.webp").write_bytes(self.browser.picture(format="webp", quality=88))


if __name__ == "__main__":
    unittest.main(defaultTest="Picture")
