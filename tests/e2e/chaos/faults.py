"""Causes faults, and lists those that hit. One that lasts has a thread, so that faults overlap."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain

from chaos import forge, provider
from chaos.evidence import LEASE, Fault
from chaos.killer import Killer, children
from chaos.load import deal
from chaos.site import try_asking
from harness import processes
from harness.waiting import until

# In a cluster these faults are absences, and each lasts for a time between two of these bounds.
ABSENCES = ("node", "freeze", "partition", "database")
BOUNDS = [(LEASE + 1, LEASE + 3), (1, LEASE)] + [(0, 0.5)] * 5
MAX_ABSENCES = 2  # With more at once, a cluster would seldom have work for a fault to meet.
# A target is then spared for as long as its fault has lasted, so that the next fault meets work.
LONGEST_REST = 3
VARIETIES = {
    "node": ("at work", "at work", "starting"),
    "freeze": ("stopped",),
    "partition": ("from all", "from all", "from the database", "from its peers"),
    "database": ("restart", "restart", "freeze"),
    "disk": ("full", "full", "nearly full"),
    "forge": forge.SPELLS,
    "provider": provider.SPELLS,
}


class Faults:
    """Owns the nodes' processes."""

    def __init__(self, site, load, dice):
        self._site, self._load, self._dice = site, load, dice
        self._killer = Killer(site, dice)
        self._varieties = {kind: deal(dice, deck) for kind, deck in VARIETIES.items()}
        # The first absence of a node is long, so that even a short trial loses one.
        self._bounds = chain(BOUNDS[:1], deal(dice, BOUNDS))
        self._database_bounds = deal(dice, BOUNDS)
        self._threads = ThreadPoolExecutor(16)
        self._lasting = {}  # The future of the latest fault, by what it has struck.
        self._mended_at = {}  # When each of those was in order again.
        self._spared_until = {}
        self.done = []

    def start_nodes(self):
        list(self._threads.map(self._start, self._site.nodes))

    @property
    def count(self):
        """A fault that still lasts is counted, although it may yet turn out to have missed."""
        return len(self.done) + sum(not future.done() for future in self._lasting.values())

    def strike(self, kind):
        """Tries one fault, unless its target has one already, or has just had one."""
        node = self._dice.choice(self._site.nodes)
        if kind in ("node", "freeze", "partition"):
            # An idle node has no worker to adopt or to lose, so it is mostly spared.
            busy = [it for it in self._site.nodes if self._killer.has_a_worker(it)]
            if busy or self._dice.random() < 0.3:
                self._begin(kind, self._dice.choice(busy or [node]))
        elif kind in VARIETIES:
            self._begin(kind, node)
        elif kind == "actor":
            if node not in self._site.away:
                self._note(kind, self._killer.kill_actor(node), node)
        else:
            kill = self._killer.kill_keeper if kind == "keeper" else self._killer.kill_worker
            self._note(kind, kill())

    def await_mending(self):
        """Waits for every fault to end, and then raises what went wrong with any."""
        lasting = list(self._lasting.values())
        errors = [error for future in lasting if (error := future.exception())]
        self._lasting.clear()
        if errors:
            raise errors[0]

    def revive_dead_nodes(self):
        for node in self._site.nodes:
            if node.node.poll() is not None:
                self._start(node)

    def _note(self, kind, detail, node=None, began=None):
        if detail:
            now = time.time()
            self.done.append(Fault(kind, detail, node and node.name, began or now, now))

    def _begin(self, kind, node):
        node = None if kind in ("database", "forge", "provider") else node
        target = ("node" if kind == "freeze" else kind, node)
        absences = sum(it[0] in ABSENCES and not f.done() for it, f in self._lasting.items())
        is_crowded = kind in ABSENCES and absences >= MAX_ABSENCES
        if is_crowded or time.time() < self._spared_until.get(target, 0):
            return
        if earlier := self._lasting.get(target):
            earlier.result()
        variety, seconds = next(self._varieties[kind]), self._duration(kind)
        cause = {
            "node": partial(self._kill_node, node),
            "freeze": partial(self._freeze, node),
            "partition": partial(self._partition, node),
            "database": self._upset_database,
            "disk": partial(self._fill_disk, node),
            "forge": self._load.forge.suffer,
            "provider": self._load.provider.weather.hold,
        }[kind]

        def last():
            began = time.time()
            try:
                if cause(variety, seconds) is not False:
                    self._note(kind, variety, node, began)
            finally:
                now = self._mended_at[target] = time.time()
                self._spared_until[target] = now + min(now - began, LONGEST_REST)

        self._mended_at[target] = self._spared_until[target] = float("inf")
        self._lasting[target] = self._threads.submit(last)

    def _duration(self, kind):
        if self._site.is_cluster and kind in ABSENCES:
            bounds = self._database_bounds if kind == "database" else self._bounds
            return self._dice.uniform(*next(bounds))
        return self._dice.choice([0, 0.1, 0.3, 1.5]) * self._dice.uniform(0.5, 1)

    @contextmanager
    def _absence(self, node):
        self._site.away.add(node)
        try:
            yield
        finally:
            self._site.away.discard(node)

    def _start(self, node):
        """A node does not start without its database or on a full disk. It is then started again,
        as its service manager would do."""
        needs = [("database", None), ("partition", node), ("disk", node)]
        spawned_at = time.time()
        node.spawn_node()

        def answers():
            nonlocal spawned_at
            if (code := node.node.poll()) is None:
                return try_asking(node, "GET", "/v1/node")
            # A link that was cut takes a moment to find its neighbours again.
            had_cause = any(self._mended_at.get(need, 0) + 1 > spawned_at for need in needs)
            assert had_cause, f"{node.name} exited with {code} while it started"
            spawned_at = time.time()
            node.spawn_node()
            return None

        until(answers, f"{node.name} to answer")

    def _kill_node(self, node, variety, seconds):
        with self._absence(node):
            node.kill_node()
            self._keep_down(node, seconds)
            if variety == "starting":
                node.spawn_node()
                time.sleep(random.uniform(0, 0.06))
                node.node.kill()
                node.node.wait()
            self._start(node)

    def _keep_down(self, _node, seconds):
        time.sleep(seconds)

    def _freeze(self, node, _, seconds):
        with self._absence(node):
            node.node.send_signal(signal.SIGSTOP)
            time.sleep(seconds)
            node.node.send_signal(signal.SIGCONT)

    def _partition(self, host, variety, seconds):
        peers = [other.address for other in self._site.nodes if other is not host]
        blocked = {"from the database": [self._site.postgres.address], "from its peers": peers}
        with self._absence(host):
            for address in blocked.get(variety, []):
                host.block(address)
            if variety not in blocked:
                host.cut_off()
            time.sleep(seconds)
            for address in blocked.get(variety, []):
                host.unblock(address)
            host.reconnect()

    def _upset_database(self, variety, seconds):
        postgres = self._site.postgres
        if variety == "restart":
            postgres.crash()
            time.sleep(seconds)
            postgres.start()
            return
        postgres.process.send_signal(signal.SIGSTOP)
        backends = children(postgres.process.pid)
        processes.send_to_all(backends, signal.SIGSTOP)
        time.sleep(seconds)
        processes.send_to_all([*backends, postgres.process.pid], signal.SIGCONT)

    def _fill_disk(self, node, variety, seconds):
        """Troupe frees its caches when the disk is low, so the disk is filled again and again."""
        disk, deadline = self._site.disks[node], time.monotonic() + seconds + 0.2
        leaving = 0 if variety == "full" else random.randrange(disk.free() // 8 + 1)
        while time.monotonic() < deadline:
            disk.fill(leaving)
            time.sleep(0.05)
        disk.make_room()
