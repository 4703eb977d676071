"""Keeps a node busy across its boots, and remembers what it has acknowledged."""

import itertools
from collections import deque

from harness.family import open_flow, request
from harness.forges.case import FLOW, LABEL, flow_file
from harness.forges.github import GitHub
from harness.listener import LISTEN
from harness.project import OPEN_STATES, has_settled
from power import work
from power.folder_user import FolderUser

SLOTS = 4
MAX_BACKLOG = 2  # This many runs may be open besides those in the users' folders.
RECENT = 40  # No run stays open while this many newer ones are made.


class RepeatingForge(GitHub):
    """Sends a delivery again until it is acknowledged, and never after that."""

    checks_description = False

    def __init__(self, folder, acknowledged):
        super().__init__(folder)
        self.webhook_url = f"http://{LISTEN}/webhooks/{self.kind}"
        self._acknowledged, self.unsent = acknowledged, deque()

    def deliver(self, delivery):
        self.unsent.append(delivery)

    def send_all(self):
        while self.unsent and super().deliver(self.unsent[0]) == 202:
            self._acknowledged.add(self.unsent.popleft().id)


class Load:
    def __init__(self, troupe, board, machine, evidence, dice):
        self.machine, self._board, self._evidence, self._dice = machine, board, evidence, dice
        self._numbers = itertools.count(1)
        self._kinds = itertools.cycle([self._webhook, self._in_scratch, self._hosted])
        self._undos = itertools.cycle([True, False, False])
        self._unanswered = None
        self.is_ordering = True
        self.forge = RepeatingForge(troupe.home.parent / "forge", evidence.delivery_ids)
        self.forge.create_repository({FLOW: flow_file("Fix it."), **work.files_after([])})
        self.users = [
            FolderUser(machine.folders / name, self, evidence, is_tracked=name == "tracked")
            for name in ("plain", "tracked")
        ]
        open_flow(troupe, "next", board.script(work.script()), under="skills")
        agent = board.program("agent.sh", work.script())  # A forge's job gets prose for a prompt.
        fix = {"kind": "github", "driver": "generic-shell", "executable": str(agent), "flow": "fix"}
        troupe.env |= self.forge.environment()
        troupe.defaults |= {"attempts": 2, "retryDelay": "10ms"}
        troupe.settings |= {
            "concurrency": SLOTS,
            "listen": LISTEN,
            "forges": {"github": self.forge.settings()},
            "exec": {"policy": "allow"},
        }
        troupe.configure(triggers=[{"on": {"type": "label", "any": [LABEL]}, "run": fix}])

    def step(self):
        """Does what can be done without waiting. Returns whether all work has ended."""
        runs = self.recent_runs()
        self.forge.send_all()
        for user in self.users:
            user.step()
        if self._unanswered:
            self.submit(self._unanswered)
            self._unanswered = None
        backlog = [run for run in runs if not has_settled(run) and not run["folder"]]
        deliveries = self.machine.ask("GET", "/v1/deliveries?decision=pending")[1]
        if self.is_ordering and len(backlog) + len(deliveries) < MAX_BACKLOG:
            next(self._kinds)()
        if self._collect_execs() and self.is_ordering and self._dice.random() < 0.2:
            self._exec()
        return (
            not self.is_ordering
            and all(user.is_idle() for user in self.users)
            and not (self.forge.unsent or deliveries)
            and self._evidence.exec_names <= self._evidence.exec_results.keys()
            and self._is_at_rest(self.recent_runs())
        )

    def _is_at_rest(self, runs):
        """A parent without a folder looks settled before its outbox is read."""
        return all(map(has_settled, runs)) and not any(map(self._awaits_child, runs))

    def _awaits_child(self, run):
        if run["state"] != "completed" or not self._evidence.orders.get(run["id"]):
            return False
        timeline = self.machine.ask("GET", f"/v1/runs/{run['id']}")[1]["timeline"]
        events = [entry["event"] for entry in timeline]
        return events.count("follow-up-due") > events.count("outbox-read")

    def recent_runs(self):
        runs = self.machine.ask("GET", f"/v1/runs?limit={RECENT}")[1]
        for run in runs:
            refusals = [it["message"] for it in run["attempts"] if it["state"] == "refused"]
            assert not refusals, f"{run['id']} was refused: {refusals[0]}"
            if run["state"] not in OPEN_STATES:
                self._evidence.verdicts.setdefault(run["id"], run["state"])
        return runs

    def wants_undo(self):
        return next(self._undos)

    def new_order(self, more="", has_child=None, **keys):
        has_child = self._dice.random() < 0.4 if has_child is None else has_child
        code = self._dice.choice([0] * 9 + [2])
        keys |= {"key": f"order-{next(self._numbers)}", "retryLost": self._dice.random() < 0.5}
        if has_child:
            more += request("next")
            keys["skillsDir"] = "skills"
        return self._board.job(work.script(more, code), **keys)

    def submit(self, order):
        status, record = self.machine.ask("POST", "/v1/runs", order)
        assert status in (200, 201), f"{order['key']} was refused: {record}"
        self._evidence.orders[record["id"]] = 1 if "skillsDir" in order else 0
        return record["id"]

    def _in_scratch(self):
        self._unanswered = self.new_order(has_child=True)

    def _hosted(self):
        self._unanswered = self.new_order(work.COMMIT, repository=self.forge.repository)

    def _webhook(self):
        self._evidence.issues.append(self.forge.open_issue("A shed", labels=[LABEL]).number)

    def _exec(self):
        name = f"exec-{next(self._numbers)}"
        script = f"PF_TASK_ID={name}\n" + self._board.script(
            f'note start 1; sleep 0.05; echo {name}; note end "1 0"'
        )
        body = {"id": name, "argv": ["/bin/sh", "-c", script], "timeout": "1h"}
        status, answer = self.machine.ask("POST", "/v1/execs", body)
        assert status == 202, f"{name} was refused: {answer}"
        self._evidence.exec_names.add(name)

    def _exec_result(self, name):
        status, result = self.machine.ask("GET", f"/v1/execs/{name}/result?waitMs=0")
        assert status != 404, f"the acknowledged {name} is gone"
        return result if result.get("event") else None

    def _collect_execs(self):
        """Returns whether each has ended."""
        results = self._evidence.exec_results
        for name in self._evidence.exec_names - results.keys():
            if result := self._exec_result(name):
                results[name] = result
        return self._evidence.exec_names <= results.keys()
