"""Keeps the nodes busy with every kind of work, and remembers what they have acknowledged."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from chaos import jobs
from chaos.evidence import (
    CHILDREN,
    FINAL_FAILURE,
    HOSTED_RULE,
    LEDGERS,
    SLOTS,
    Acknowledged,
    Event,
    Order,
    read_notes,
)
from chaos.forge import RoughForge
from chaos.provider import Provider
from chaos.site import try_asking
from harness.family import declare, request
from harness.project import has_settled
from harness.repository import commit_everything

MAX_BACKLOG = 2 * SLOTS
PACE = 0.35  # This many seconds pass between two orders.


def deal(dice, deck):
    """Draws from a shuffled deck, again and again, so that each card comes soon."""
    while True:
        yield from dice.sample(deck, len(deck))


class Load:
    def __init__(self, site, board, dice):
        self._site, self._board, self._dice = site, board, dice
        self._numbers, self._preparations = itertools.count(1), itertools.count()
        self._answered = set()
        self.acknowledged, self.exec_places, self.events = Acknowledged(), {}, []
        self.provider = Provider()
        self.forge = RoughForge(board.folder.parent / "forge", site, self.acknowledged.deliveries)
        site.share_port(self.provider.server_port)
        site.share_port(self.forge.server.server_port)
        files = dict.fromkeys(LEDGERS, "")
        self.forge.create_repository(files)
        self.polled = self.forge.create_sibling("polled", files)
        self.hosted = self.forge.create_sibling("hosted", files)
        self.folders = []
        for node in site.nodes:
            self._folder(node, "one")
            commit_everything(self._folder(node, "tracked"))
        self.rules = jobs.Rules(site, board, self.forge, self.provider, self.polled, self.hosted)
        # An event comes by a webhook, by a poll, or both ways.
        self._ways = deal(dice, [(self.forge, True), (self.polled, True), (self.polled, False)])
        self._orders = deal(dice, self._deck())

    def close(self):
        self.forge.close()
        self.provider.close()

    def _deck(self):
        deck = [self._plain, self._retried, self._exec, self._exec_in_attempt] * 2
        deck += [self._chain, self._reviewed, self._hosted, self._questioning, self._pull]
        deck += [partial(self._issue, "fixing"), partial(self._issue, "acting")]
        # Without a sandbox there is no set-up, and unpublished changes cannot be continued.
        deck += [self._prepared, partial(self._issue, "asking")] if self._site.sandboxed else []
        return [*deck, self._answer_latest]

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
            runs = self._site.insist("GET", "/v1/status")[1]["runs"]
            if runs["queued"] + runs["held"] + runs["running"] < MAX_BACKLOG:
                next(self._orders)()

    # Runs

    def _folder(self, node, name):
        folder = node.root / name
        if folder not in self.folders:
            self.folders.append(folder)
            for ledger in LEDGERS:
                node.write(folder / ledger, "")
        return folder

    def _script(self, kind, work, codes=(0, 0)):
        return jobs.script(kind, self._dice.choice([0, 0.02, 0.7, 1.5, 3]), work, codes)

    def _submit(self, kind, work="", codes=(0, 0), folder=None, **keys):
        order = Order(kind, f"run-{next(self._numbers)}", retry_lost=self._dice.random() < 0.5)
        keys |= {"key": order.key, "retryLost": order.retry_lost}
        body = self._board.job(self._script(kind, jobs.SIGN + work, codes), **keys)

        def body_for(node):
            return body | ({"folder": str(self._folder(node, folder))} if folder else {})

        status, record = self._site.insist("POST", "/v1/runs", body_for)
        assert status in (200, 201), f"{order.key} was refused: {record}"
        self.acknowledged.runs[record["id"]] = order

    def _any_folder(self):
        return self._dice.choice([None, None, "one", "tracked"])

    def _plain(self):
        codes = self._dice.choice([(0, 0), (0, 0), (FINAL_FAILURE, 0)])
        self._submit("plain", jobs.CALL * 2, codes, self._any_folder(), model="local/m1")

    def _retried(self):
        codes = self._dice.choice([(3, 0), (9, 137)])
        self._submit("retried", jobs.CALL, codes, self._any_folder(), model="local/m1")

    def _chain(self):
        requests = "".join(request("next", number=number + 1) for number in range(CHILDREN))
        self._submit("chain", requests, folder=self._any_folder(), skillsDir=self.rules.skills)

    def _reviewed(self):
        self._submit("reviewed", declare("ui-flow"), folder=self._any_folder())

    def _hosted(self):
        self._submit("hosted", repository=self.hosted.repository)
        # Three kills in a row may have paused the rule.
        self._site.insist("POST", "/v1/resume", {"trigger": HOSTED_RULE})

    def _prepared(self):
        """Two runs in a row share a layer. Each has its own check, so no result is remembered."""
        number = next(self._preparations)
        layer = number // 2
        setup = jobs.script("setup", 0, jobs.INSTALL.format(layer))
        check = jobs.script("check", 0.3, f"{jobs.AGREE} # {number}", failure=1)
        place = {"repository": self.hosted.repository} if layer % 2 else {"folder": "tracked"}
        steps = {"setup": self._board.script(setup), "check": self._board.script(check)}
        self._submit("prepared", jobs.USE_LAYER.format(layer), **steps, **place)

    def _questioning(self):
        """The run has a folder to itself, where its kept changes meet no conflict."""
        program = self._board.folder / "asking.sh"
        self._submit("asking", folder=f"own-{next(self._numbers)}", executable=str(program))

    def _answer_latest(self):
        runs = self._site.insist("GET", "/v1/runs?roots=true&limit=30")[1]
        self.answer_questions(runs, has_webhook=self._dice.random() < 0.5)

    def answer_questions(self, runs, has_webhook=True):
        """Returns whether any of these runs was still to be answered."""
        asking = [run for run in runs if run["awaitsAnswer"] and run["id"] not in self._answered]
        for run in filter(has_settled, asking):
            self._answered.add(run["id"])
            self._comment_on(run, has_webhook) if run.get("issue") else self._continue(run)
        return bool(asking)

    def _continue(self, run):
        status, record = self._site.insist("POST", f"/v1/runs/{run['id']}/continue")
        assert status in (200, 201), f"{run['id']} was not continued: {record}"
        self.acknowledged.runs[record["id"]] = Order("asking", None, retry_lost=False)

    # Events

    def _cause(self, deed, act, way):
        forge, has_webhook = way
        subject = self.forge.do(lambda: act(forge), has_webhook)
        self.events.append(Event(forge.repository, subject.number, deed, has_webhook))

    def _issue(self, label):
        self._cause(label, lambda it: it.open_issue("A shed", labels=[label]), next(self._ways))

    def _pull(self):
        branch, files = f"plan-{next(self._numbers)}", {"plan": "A shed\n"}
        self._cause("reviewing", lambda it: it.open_pull(branch, files), next(self._ways))

    def _comment_on(self, run, has_webhook):
        def answer(forge):
            subject = forge.items[run["issue"]].subject
            forge.comment(subject, "@troupe Use oak.")
            return subject

        is_polled = run["repository"] == self.polled.repository
        way = (self.polled, has_webhook) if is_polled else (self.forge, True)
        self._cause("answer", answer, way)

    # Execs

    def _exec(self, host=None):
        name = f"exec-{next(self._numbers)}"
        script = self._script("exec", f"echo {name}", (self._dice.choice([0, 3]), 0))
        script = f"PF_TASK_ID={name} PF_WORKER_ATTEMPT=1\n{self._board.script(script)}"
        body = {"id": name, "argv": ["/bin/sh", "-c", script], "timeout": "1h"}
        self.exec_places[name] = host or self._site.any_node().name
        if host:
            body |= {"run": host.job, "attempt": host.number}
        elif self._site.is_cluster:
            body |= {"node": self.exec_places[name]}
        # One node is needed for an exec, so the load does not wait until that is back.
        ask = partial(try_asking, method="POST", path="/v1/execs", body=body)
        status, answer = ask(self._site.any_node()) or ask(self._site.any_node()) or (None, None)
        if status == 202:
            self.acknowledged.execs.add(name)
        elif status:  # The attempt may have ended meanwhile, or the node be lost.
            may_miss = host or self._site.is_cluster
            assert status == 409 and may_miss, f"{name} was refused: {answer}"

    def _exec_in_attempt(self):
        notes = read_notes(self._board.entries()[-SLOTS:])
        others = ("exec", "setup")  # These are no attempts.
        starts = [note.by for note in notes if note.event == "start" and note.value not in others]
        self._exec(starts[-1] if starts else None)
