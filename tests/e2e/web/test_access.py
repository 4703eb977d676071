"""Who may see and do what through the listener."""

import json
import re

from harness import openapi
from harness.forges.base import OWNER, STRANGER
from harness.forges.case import FLOW, PHRASE, Forges, flow_file
from harness.model import CALL_COST, ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until
from harness.web import URL, GiteaWithLogin, Visitor, create_token

NEVER = "0 0 1 1 *"
FILES = {"README": "Plants\n", FLOW: flow_file("Fix it.")}
QUERY = "?attempt=1&stream=stdout&offset=0"
ALLOWED = {
    "viewer": {"anyone", "view", "view-run", "view-node"},
    "operator": {"anyone", "view", "view-run", "view-node", "operate", "operate-run"},
    "neighbour": {"anyone", "view", "view-run", "operate", "operate-run"},
}


class Access(Forges, ModelTest):
    """The neighbour may write to the pond, and like anyone can read the garden."""

    forge_class = GiteaWithLogin

    def setUp(self):
        super().setUp()
        self.forge.create_repository(FILES)
        self.forge.api("PATCH", f"/repos/{self.forge.repository}", {"private": False})
        self.pond = self.forge.create_sibling("pond", FILES)
        self.pond.grant(STRANGER, "write")
        self.forge.let_sign_in(STRANGER)
        script = "call_model >/dev/null; echo dug; echo dug >>README; report Dug.; exit 2"
        job = {"driver": "generic-shell", "executable": str(self.board.program("job", script))}
        job |= {"flow": "fix", "model": "local/m1", "maxCostUsd": 1, "attempts": 1}

        def cron(name, **place):
            return {"on": {"type": "cron", "id": name, "pattern": NEVER}, "run": job | place}

        def comments(name, forge):
            on = {"type": "comment", "id": name, "phrase": PHRASE, "repos": [forge.repository]}
            return self.rule(on, **job)

        self.troupe.add_flow("fix", "Fix it.")
        self.triggers = [
            comments("garden-asked", self.forge),
            comments("pond-asked", self.pond),
            cron("upkeep", repository=f"{OWNER}/*", task="Weed."),
            cron("garden-nightly", repository=self.forge.repository, task="Mow."),
            cron("cellar-nightly", folder=".", task="Sweep."),
        ]
        self.web = {"url": URL, "login": "forgejo", "admins": [OWNER.upper()]}
        self.start_with_model("ok", triggers=self.triggers, web=self.web)
        self.neighbour = Visitor()
        self.assertEqual(self.neighbour.sign_in(STRANGER, "/rules").address, f"{URL}/rules")

    def start_runs(self):
        """Returns a run in the garden, one in the pond, and one in a folder."""
        self.forge.comment(self.forge.open_issue("A hidden shed for Äpfel"), PHRASE)
        self.pond.comment(self.pond.open_issue("A jetty"), PHRASE)
        self.troupe.submit({"trigger": "cellar-nightly"})
        found = {run.get("repository"): run["id"] for run in self.await_runs(3)}
        return found[self.forge.repository], found[self.pond.repository], found[None]

    def calls(self, run):
        for (method, path), operation in openapi.operations().items():
            if not path.startswith("/v1/session"):
                target = re.sub(r"{\w+}", run, path) + (QUERY if path.endswith("/log") else "")
                yield method, target, operation["x-permission"]

    def test_each_route_is_open_only_to_its_roles_and_repositories(self):
        garden, pond, cellar = self.start_runs()
        callers = {
            role: Visitor(create_token(self.troupe, role)) for role in ("viewer", "operator")
        }
        callers["neighbour"] = self.neighbour
        admin = Visitor(create_token(self.troupe, "admin"))
        before = self.troupe.runs()

        for method, target, permission in self.calls(garden):
            with self.subTest(target=target):
                self.assertEqual(Visitor().ask(method, target)[0], 401)
                for name, caller in callers.items():
                    if permission not in ALLOWED[name]:
                        self.assertEqual(caller.ask(method, target)[0], 403, name)
                if permission == "owner":
                    self.assertEqual(admin.ask(method, target)[0], 403)
                if permission.startswith("view"):
                    self.assertIn(callers["viewer"].ask(method, target)[0], (200, 404))

        # Another's run, a prefix of any id, and a run that does not exist all look the same.
        for run in (garden, cellar, pond[:8], "0" * 16):
            calls = [call for call in self.calls(run) if call[2].endswith("-run")]
            for method, target, _ in [*calls, ("GET", f"/v1/runs?before={run}", "")]:
                status, answer = self.neighbour.ask(method, target)
                said = f'no run\'s id starts with "{run}"; `troupe runs` lists them'
                self.assertEqual((status, answer["error"]["message"]), (404, said), target)

        free = self.job("true")
        for name in ("operator", "neighbour"):
            for path, body in [
                ("/v1/runs", free),
                ("/v1/runs", [{"trigger": "upkeep"}]),
                ("/v1/runs", {"trigger": "upkeep", "task": "Mine."}),
                ("/v1/runs", {"setupOnly": True}),
                ("/v1/resume", {}),
                (f"/v1/runs/{pond}/continue", {"usd": 1.01}),
            ]:
                self.assertEqual(callers[name].ask("POST", path, body)[0], 403, (name, body))
        for path in ("/v1/runs", "/v1/resume"):
            for rule in ("garden-nightly", "cellar-nightly", "pond-asked", "garden-nightl"):
                status, answer = self.neighbour.ask("POST", path, {"trigger": rule})
                self.assertEqual(status, 404)
                self.assertNotIn("upkeep", answer["error"]["message"])
        self.assertEqual(
            self.neighbour.ask("POST", "/v1/runs", {"trigger": "upkeep", "key": "k"})[0], 403
        )
        self.assertEqual(self.neighbour.ask("GET", "/v1/runs?node=other")[0], 403)
        self.assertEqual(
            [it.fetch("/metrics").status for it in (Visitor(), self.neighbour)], [401, 403]
        )
        self.assertIn("troupe_", callers["viewer"].fetch("/metrics").text)
        self.assertEqual(callers["viewer"].ask("GET", "/v1/runs?limit=1001")[0], 400)
        self.assertEqual(self.troupe.runs(), before)

        self.assertEqual(callers["viewer"].get(f"/v1/runs/{pond}")["actions"], [])
        self.assertEqual(self.neighbour.get(f"/v1/runs/{pond}")["actions"][0], "retry")
        status, later = callers["operator"].ask("POST", f"/v1/runs/{cellar}/continue", {"usd": 1})
        self.assertEqual(status, 201)
        self.assert_has(self.troupe.show(later["id"])["timeline"][0], who="token operator")
        self.assertEqual(admin.ask("POST", f"/v1/runs/{garden}/continue", {"usd": 2})[0], 201)
        self.assertEqual(admin.ask("POST", "/v1/runs", free)[0], 201)

    def test_lists_totals_search_and_events_keep_to_ones_own_repositories(self):
        events, everything = self.neighbour.events(), Visitor(create_token(self.troupe, "viewer"))
        garden, pond, cellar = self.start_runs()
        self.assertIn(
            f"({URL}/runs/{pond})", self.pond.comments(self.pond.issues()[0].subject)[-1].body
        )
        told = [self.neighbour.get("/v1/session"), events.seen]
        for method, target, permission in self.calls(pond):
            if permission in ("view", "view-run"):
                told.append(self.neighbour.ask(method, target))
                self.assertEqual(told[-1][0], 200, target)
        for by in ("day", "trigger", "flow", "model", "repository"):
            told.append(self.neighbour.get(f"/v1/costs?by={by}"))
            self.assertEqual([group["runs"] for group in told[-1]], [1], by)
            self.assertAlmostEqual(told[-1][0]["costUsd"], CALL_COST)
            self.assertEqual(sum(it["runs"] for it in everything.get(f"/v1/costs?by={by}")), 3)

        def found(visitor, query):
            return [run["id"] for run in visitor.get(f"/v1/runs?{query}")]

        for query in (
            "search=HIDDEN+%C3%A4pfel",
            "repository=Owner%2Fgarden",
            "trigger=garden-asked",
        ):
            self.assertEqual(
                (found(everything, query), found(self.neighbour, query)), ([garden], [])
            )
        self.assertEqual(found(self.neighbour, "search=owner/pond%231"), [pond])
        self.assertEqual(found(everything, "search=%25") + found(everything, "search=j_tty"), [])
        self.assertEqual(
            [it["run"]["id"] for it in self.neighbour.get("/v1/inbox")["items"]], [pond]
        )
        rules = self.neighbour.get("/v1/triggers")
        self.assertEqual([rule["id"] for rule in rules], ["pond-asked", "upkeep"])
        self.assertEqual(self.neighbour.get("/v1/deliveries?decision=fired")[0]["run"], pond)

        # The stream has ended at each new repository, as it does for the page, which opens another.
        events.await_end()
        told.append(events.seen)
        events, all_events = self.neighbour.events(), everything.events()
        self.troupe.call("retry", garden)
        all_events.until(lambda event: garden in event["runs"])
        status, (fired,) = self.neighbour.ask("POST", "/v1/runs", {"trigger": "upkeep"})
        self.assertEqual((status, fired["repository"]), (201, self.pond.repository))
        self.assertTrue(events.until(lambda event: fired["id"] in event["runs"]))
        self.assert_has(self.troupe.await_end(fired["id"])["timeline"][0], who=STRANGER)
        told += [events.seen, self.neighbour.get("/v1/triggers")]
        for secret in ("garden", "shed", "cellar", garden, cellar, str(self.scratch)):
            self.assertNotIn(secret, json.dumps(told))

    def test_rights_end_with_write_access_and_with_the_config(self):
        self.pond.comment(self.pond.open_issue("A jetty"), PHRASE)
        (record,) = self.await_runs()
        path = f"/v1/runs/{record['id']}"
        self.neighbour.get(path)
        self.pond.grant(STRANGER, "read")
        # This call changes nothing, so it can be repeated until the forge has been asked again.
        until(lambda: self.neighbour.ask("POST", f"{path}/undo")[0] == 403, "the right to end")
        self.assertEqual(self.neighbour.ask("GET", path)[0], 404)
        self.assertEqual(self.neighbour.get("/v1/session")["user"]["repositories"], [])

        def reload(**web):
            self.troupe.configure(triggers=self.triggers, web=web)
            self.troupe.call("reload")

        reload(**self.web | {"admins": [STRANGER]})
        self.assertEqual(self.neighbour.get("/v1/session")["user"]["role"], "admin")
        events = self.neighbour.events()
        reload(url=URL)
        events.await_end()
        self.assertEqual(self.neighbour.ask("GET", "/v1/runs")[0], 401)

    def test_a_name_that_passes_to_another_repository_opens_nothing_of_the_first(self):
        garden = self.start_runs()[0]
        self.assertEqual(self.neighbour.get("/v1/session")["user"]["repositories"], ["owner/pond"])
        self.forge.api("PATCH", f"/repos/{self.forge.repository}", {"name": "old-garden"})
        successor = self.forge.create_sibling("garden", kind="empty")
        successor.grant(STRANGER, "write")
        self.neighbour.sign_in(STRANGER)
        self.assertEqual(self.neighbour.ask("GET", f"/v1/runs/{garden}")[0], 404)
        for path in ("runs", "deliveries", "costs"):
            self.assertNotIn("owner/garden", str(self.neighbour.get(f"/v1/{path}?by=repository")))
        (fired,) = self.neighbour.ask("POST", "/v1/runs", {"trigger": "garden-nightly"})[1]
        self.assertEqual(self.neighbour.get(f"/v1/runs/{fired['id']}")["id"], fired["id"])


class AccessOnPostgres(OnPostgres, Access):
    test_each_route_is_open_only_to_its_roles_and_repositories = None
    test_rights_end_with_write_access_and_with_the_config = None
