"""docs/openapi.yaml is true, and the calls for the page's overviews say what has happened."""

import json
import re

from harness import openapi
from harness.case import Sandboxed
from harness.forges.github import GitHub
from harness.forges.schedules import Schedules
from harness.model import CALL_COST, ModelTest
from harness.paths import CLONE
from harness.postgres import OnPostgres
from harness.waiting import until
from harness.web import URL, Visitor, create_token

ASK = json.dumps({"type": "question", "text": "Oak or pine?"})
# These need a cluster, a node that was started on demand, or the socket. Other tests make them.
NOT_MADE_HERE = ("drain", "undrain", "remove", "yield", "local", "link")


class Description(Sandboxed, Schedules, ModelTest):
    forge_class = GitHub

    def test_it_has_each_route_with_its_permission(self):
        tables = ["app/node/control/routes.cpp", "app/node/listener/listener.cpp"]
        source = "".join((CLONE / table).read_text() for table in tables)
        routes = re.findall(r'{"(\w+)", "(/v1/[^"]+)",\s+\w+(?:,\s+Permission::(\w+))?}', source)
        described = [
            (method, re.sub(r"{\w+}", "*", path), operation["x-permission"].replace("-", "_"))
            for (method, path), operation in openapi.operations().items()
        ]
        self.assertCountEqual(routes, described)

    def test_each_call_answers_as_described(self):
        self.troupe.settings |= {"web": {"url": URL}, "budgets": {"weekly": {"usd": 50}}}
        self.troupe.settings |= {"dispatch": {"roots": ["."]}, "exec": {"policy": "ask"}}
        self.troupe.defaults |= {"driver": "test-echo-worker", "maxCostUsd": 1}
        self.troupe.write(
            ".agents/skills/go/SKILL.md", "---\nname: go\nai-trigger: allow\n---\nGo.\n"
        )
        self.start_upkeep("call_model; call_model; date +%N >ledger", model="local/m1")
        self.admin = Visitor(create_token(self.troupe, "admin"))
        self.check_rule_results()
        self.check_inbox()
        self.call_the_rest()
        missed = set(openapi.operations()) - self.admin.succeeded
        self.assertEqual([it for it in missed if not it[1].endswith(NOT_MADE_HERE)], [])

    def post(self, path, body=None):
        status, answer = self.admin.ask("POST", f"/v1/{path}", body)
        self.assertLess(status, 300, answer)
        return answer

    def check_rule_results(self):
        for fate, end in [
            ("merged", self.forge.merge_pull),
            ("closed", self.forge.close_pull),
            ("open", id),
        ]:
            (started,) = self.post("runs?skipped=true", {"trigger": "upkeep"})["runs"]
            self.assertEqual(self.troupe.await_end(started["id"])["changes"]["fate"], "open")
            end(self.forge.pulls()[-1].subject)
            self.await_fate(started, fate)
        (results,) = self.admin.get("/v1/results")
        self.assert_has(results, trigger="upkeep", open=1, merged=1, closed=1, mergedShare=0.5)
        self.assertAlmostEqual(results["costPerMergedUsd"], 6 * CALL_COST)
        weekly = self.admin.get("/v1/budgets")[1]
        self.assert_has(weekly, window="weekly", limit={"usd": 50, "starts": None})
        self.assertAlmostEqual(weekly["spent"]["usd"], 6 * CALL_COST)
        record = self.admin.get(f"/v1/runs/{started['id']}")
        self.assert_has(record, title="Remove dead code.", model="local/m1")
        marks = [mark["costUsd"] for mark in record["spending"]]
        self.assertEqual((marks[0], marks), (0, sorted(marks)))
        self.assertAlmostEqual(marks[-1], 2 * CALL_COST)
        self.assertEqual(
            self.admin.get(f"/v1/runs?search={record['changes']['pullRequest']}")[0]["id"],
            record["id"],
        )

    def check_inbox(self):
        def run(name, script, **keys):
            keys = self.caller(script, folder=str(self.troupe.folder(name)), attempts=1, **keys)
            return self.troupe.await_end(self.post("runs", keys)["id"])["id"]

        def inbox():
            items = self.admin.get("/v1/inbox")["items"]
            return [(it["kind"], it["run"] and it["run"]["id"], it["actions"][:1]) for it in items]

        done = run("done", "touch shed")
        failed = run("failed", "exit 2")
        capped = run("capped", "call_model; call_model; sleep 60", maxTurns=1)
        blocked = run("blocked", "touch shed", check={"run": "test ! -e shed", "repairs": 0})
        asking = run("asking", f"action '{ASK}'")
        busy = self.post(
            "runs",
            self.job(
                "note ready; await go; echo mine >shed", folder=str(self.troupe.folder("kept"))
            ),
        )["id"]
        self.board.await_notes("ready")
        self.assertEqual(self.admin.get(f"/v1/runs/{busy}")["actions"], ["say", "cancel"])
        self.troupe.write("kept/shed", "theirs")
        self.board.open("go")
        self.troupe.await_end(busy)
        manual = self.post("runs", {"driver": "manual", "task": "Dig."})["id"]
        self.troupe.await_event(manual, "manual-required")
        self.post("execs", {"argv": ["true"], "id": "e"})
        self.post(f"runs/{done}/undo")
        self.troupe.await_end(done)
        self.assertEqual(
            inbox(),
            [
                ("question", asking, ["answer"]),
                ("exec", None, []),
                ("manual", manual, ["collect"]),
                ("blocked", blocked, ["continue"]),
                ("kept", busy, ["apply"]),
                ("limit", capped, ["continue"]),
                ("failed", failed, ["retry"]),
            ],
        )
        self.assertEqual(self.admin.ask("POST", f"/v1/runs/{asking}/dismiss")[0], 409)
        for path in (
            f"{asking}/cancel",
            f"{blocked}/apply",
            *(f"{it}/dismiss" for it in (busy, capped, failed)),
        ):
            self.post(f"runs/{path}")
        self.post(f"runs/{manual}/collect", {"status": "completed"})
        self.post("execs/e/resolve", {"decision": "allow-once"})
        self.troupe.await_idle()
        self.assertEqual(inbox(), [])
        self.post(f"runs/{failed}/retry")
        until(lambda: inbox() == [("failed", failed, ["retry"])], "the new failure to be listed")
        self.post(f"runs/{failed}/continue")
        self.assertNotIn(failed, str(inbox()))
        self.run_with_changes = blocked

    def call_the_rest(self):
        hanging = self.post("runs", [self.job("hang")])[0]["id"]
        self.troupe.await_start(hanging)
        self.post(f"runs/{hanging}/say", {"text": "Hello."})
        self.post("execs", {"argv": ["true"], "id": "f"})
        self.post("tokens", {"name": "t", "role": "viewer"})
        self.post("dispatch", {"folder": ".", "flow": "go", "task": "Go."})
        self.post("reviews", {"folder": ".", "events": [{"kind": "minor-change"}], "diff": ""})
        self.post("prune", {"runs": [], "endedBefore": "2020-01-01T00:00:00Z"})
        self.admin.follow_link(self.troupe.call("web").stdout)
        for path in (
            "execs/f/cancel",
            "tokens/t/revoke",
            "pause",
            "resume",
            "reload",
            "session/end",
        ):
            self.post(path)
        self.post("resume", {"trigger": "upkeep"})
        names = {"runs": self.run_with_changes, "execs": "e", "actors": "store"}
        names["deliveries"] = self.admin.get("/v1/deliveries")[0]["id"]
        for method, path in openapi.operations():
            if method == "GET":
                target = re.sub(r"(\w+)/{\w+}", lambda it: f"{it[1]}/{names[it[1]]}", path)
                self.admin.get(f"{target}?attempt=1&stream=stdout&offset=0")
        self.post("actors/janitor/kill")


class DescriptionOnPostgres(OnPostgres, Description):
    test_it_has_each_route_with_its_permission = None
