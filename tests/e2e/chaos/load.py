"""Keeps a node busy with every kind of work, and remembers what it has acknowledged."""

import http.client
import itertools
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from chaos.evidence import (
    ATTEMPTS,
    CHILDREN,
    LEDGERS,
    PASSES,
    SLOTS,
    Acknowledged,
    Order,
    read_notes,
)
from harness.family import declare, open_flow, request
from harness.forges.case import FLOW, LABEL, flow_file
from harness.forges.github import GitHub
from harness.listener import LISTEN
from harness.repository import commit_everything
from harness.waiting import until

MAX_BACKLOG = 2 * SLOTS
PACE = 0.08  # This many seconds pass between two orders.

# The helper never ends by itself, so after a kill it is for Troupe to end. Files are written first,
# so that a lost attempt leaves all that a completed one does.
SCRIPT = """note start "$PF_WORKER_ATTEMPT {kind}"
setsid sleep 3600 &
{files}
sleep {seconds}
kill -9 $!
wait
code=$((PF_WORKER_ATTEMPT == 1 ? {codes[0]} : {codes[1]}))
note end "$PF_WORKER_ATTEMPT $code"
exit $code"""
SIGN = f'mkdir -p copy; echo "$PF_TASK_ID-$PF_WORKER_ATTEMPT" | tee -a {" ".join(LEDGERS)}\n'


def try_asking(troupe, method, path, body=None):
    """Returns the status and the answer, or None if the request may or may not have taken
    effect."""
    try:
        status, answer = troupe.ask(method, path, body)
    except (OSError, http.client.HTTPException, ValueError):
        return None
    return None if status == 503 else (status, answer)


def insist(troupe, method, path, body=None):
    return until(lambda: try_asking(troupe, method, path, body), f"an answer to {method} {path}")


class PatientForge(GitHub):
    """Keeps the deliveries that nobody took, to send them again."""

    checks_description = False  # A trial may run as a user who cannot read it.

    def __init__(self, folder, taken):
        super().__init__(folder)
        self.webhook_url = f"http://{LISTEN}/webhooks/{self.kind}"
        self._taken, self._missed = taken, deque()

    def deliver(self, delivery):
        status = super().deliver(delivery)
        if status == 202:
            self._taken.add(delivery.id)
        else:
            self._missed.append(delivery)
        return status

    def redeliver(self):
        """Returns whether none is left."""
        while self._missed and self.deliver(self._missed.popleft()) == 202:
            pass
        return not self._missed


class Load:
    def __init__(self, troupe, board, dice):
        self._troupe, self._board, self._dice = troupe, board, dice
        self._numbers = itertools.count(1)
        self._orders = self._deal()
        self.acknowledged = Acknowledged()
        self.forge = PatientForge(troupe.home.parent / "forge", self.acknowledged.deliveries)
        self.forge.create_repository({FLOW: flow_file("Fix it.")})
        self.hosted = self.forge.create_sibling("hosted", {"README": "A garden\n"})
        self.folders = [troupe.folder(name) for name in ("one", "two", "tracked")]
        for folder, ledger in itertools.product(self.folders, LEDGERS):
            troupe.write(folder / ledger, "")
        commit_everything(self.folders[-1])
        open_flow(troupe, "next", self._script("child", 0.1, SIGN), under="skills")
        self._configure()

    def _configure(self):
        agent = self._board.folder / "agent.sh"  # A forge's job gets prose for a prompt.
        agent.write_text("#!/bin/sh\n" + self._script("webhook", 0.2, SIGN))
        agent.chmod(0o755)
        fix = {"kind": "github", "driver": "generic-shell", "executable": str(agent), "flow": "fix"}
        self._troupe.add_flow("tick", self._script("cron", 0.3), under="skills")
        tick = self._board.job("", flow="tick", skillsDir="skills")
        self._on_label = {"on": {"type": "label", "id": "labelled", "any": [LABEL]}, "run": fix}
        self._on_time = {
            "on": {"type": "cron", "id": "tick", "pattern": "* * * * * *"},
            "run": tick,
        }
        self._troupe.add_flow("upkeep", "Tidy up.", under="skills")
        upkeep = self._board.folder / "upkeep.sh"
        upkeep.write_text("#!/bin/sh\n" + self._script("upkeep", 0.2, SIGN))
        upkeep.chmod(0o755)
        on_hosted = {"repository": f"{self.hosted.owner}/host*", "whileOpen": "update"}
        on_hosted |= {"executable": str(upkeep), "flow": "upkeep", "skillsDir": "skills"}
        upkeep_rule = {
            "on": {"type": "cron", "id": "upkeep", "pattern": "* * * * * *"},
            "run": fix | on_hosted | {"task": "Tidy up."},
        }
        review = self._script("pass", 0.1, """report '{"blockers": []}'""")
        self._troupe.env |= self.forge.environment()
        self._troupe.defaults |= {"attempts": ATTEMPTS, "retryDelay": "10ms"}
        self._troupe.settings |= {
            "concurrency": SLOTS,
            "listen": LISTEN,
            "forges": {"github": self.forge.settings()},
            "exec": {"policy": "allow"},
            "loop": {"prompts": {prompt: {"text": review} for prompt in PASSES}},
        }
        self._troupe.configure(triggers=[self._on_label, self._on_time, upkeep_rule])

    def end_schedule(self):
        self._troupe.configure(triggers=[self._on_label])
        status, answer = insist(self._troupe, "POST", "/v1/reload")
        assert status == 200, f"the reload was refused: {answer}"

    @contextmanager
    def flowing(self):
        """Orders come from another thread. The last of them needs a node that answers."""
        enough = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            flow = thread.submit(self._flow, enough)
            try:
                yield
            finally:
                enough.set()
        flow.result()

    def _flow(self, enough):
        while not enough.wait(PACE):
            self.forge.redeliver()
            if self._has_room():
                next(self._orders)()

    def _has_room(self):
        runs = insist(self._troupe, "GET", "/v1/status")[1]["runs"]
        return runs["queued"] + runs["running"] < MAX_BACKLOG

    def _deal(self):
        """Work is drawn from a shuffled deck, so that each kind comes soon."""
        deck = [self._plain, self._retried, self._exec, self._exec_in_attempt] * 2
        deck += [self._chain, self._reviewed, self._webhook, self._hosted]
        while True:
            self._dice.shuffle(deck)
            yield from deck

    def _script(self, kind, seconds=None, files="", codes=(0, 0)):
        seconds = seconds or self._dice.choice([0, 0.02, 0.1, 0.3, 0.6])
        return self._board.script(
            SCRIPT.format(kind=kind, files=files, seconds=seconds, codes=codes)
        )

    def _plain(self):
        self._submit("plain", codes=self._dice.choice([(0, 0), (0, 0), (2, 0)]))

    def _retried(self):
        self._submit("retried", codes=self._dice.choice([(3, 0), (9, 137)]))

    def _chain(self):
        requests = [request("next", number=number + 1) for number in range(CHILDREN)]
        self._submit("chain", "".join(requests), skillsDir="skills")

    def _reviewed(self):
        self._submit("reviewed", declare("ui-flow"))

    def _hosted(self):
        self._submit("hosted", repository=self.hosted.repository)
        # Three kills in a row may have paused the rule.
        insist(self._troupe, "POST", "/v1/resume", {"trigger": "upkeep"})

    def _submit(self, kind, outbox="", codes=(0, 0), **keys):
        order = Order(kind, f"run-{next(self._numbers)}", retry_lost=self._dice.random() < 0.5)
        if self._dice.random() < 0.5 and "repository" not in keys:
            keys["folder"] = str(self._dice.choice(self.folders))
        keys |= {"key": order.key, "retryLost": order.retry_lost}
        keys["task"] = self._script(kind, files=SIGN + outbox, codes=codes)
        status, record = insist(self._troupe, "POST", "/v1/runs", self._board.job("", **keys))
        assert status in (200, 201), f"{order.key} was refused: {record}"
        self.acknowledged.runs[record["id"]] = order

    def _webhook(self):
        self.forge.open_issue("A shed", labels=[LABEL])

    def _exec(self, host=None):
        name = f"exec-{next(self._numbers)}"
        script = self._script("exec", files=f"echo {name}", codes=(self._dice.choice([0, 3]), 0))
        argv = ["/bin/sh", "-c", f"PF_TASK_ID={name} PF_WORKER_ATTEMPT=1\n{script}"]
        place = {"run": host.job, "attempt": host.number} if host else {}
        body = {"id": name, "argv": argv, "timeout": "1h", **place}
        status, answer = insist(self._troupe, "POST", "/v1/execs", body)
        if not (host and status == 409):  # The attempt has ended meanwhile.
            assert status == 202, f"{name} was refused: {answer}"
            self.acknowledged.execs[name] = host

    def _exec_in_attempt(self):
        notes = read_notes(self._board.entries()[-SLOTS:])
        starts = [note.by for note in notes if note.event == "start" and note.value != "exec"]
        self._exec(starts[-1] if starts else None)
