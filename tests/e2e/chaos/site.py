"""Sets up the nodes of a trial, and makes calls that may meet a fault."""

import http.client
import random
import shutil
from contextlib import closing

from chaos.evidence import CLUSTER_FAULTS, KILLS, LEASE, TROUBLES, Entry, Shape
from harness.api import Connection
from harness.listener import PORT
from harness.namespaces import SmallDisk
from harness.waiting import TIMEOUT, until

PATIENCE = 3  # A call that may be repeated is given up after this many seconds.
ROOM = 32  # A disk has this many MiB for a round. More would make it slow to fill.
JOURNAL = """SELECT at, kind, COALESCE(run_id, ''), message FROM journal
WHERE kind IN ('tick-skipped', 'ended', 'corrected', 'node-lost') ORDER BY seq"""


def try_asking(node, method, path, body=None, patience=PATIENCE):
    """Returns the status and the answer, or None if the request may or may not have taken
    effect."""
    try:
        with closing(Connection(node.state, patience)) as connection:
            status, answer = connection.ask(method, path, body)
    except (OSError, http.client.HTTPException, ValueError):
        return None
    return None if status in (503, 507) else (status, answer)


class Site:
    """Holds one Project, or the Hosts of a Cluster, with any PostgreSQL that they use."""

    def __init__(self, nodes, postgres=None):
        self.nodes, self.postgres = nodes, postgres
        self.is_cluster = len(nodes) > 1
        self.sandboxed = nodes[0].settings.get("sandbox") != "none"
        self.disks = {}  # The SmallDisk of each node.
        self.away = set()  # These nodes are down, frozen or cut off just now.
        if postgres:  # No power is lost here, and a restart would spend its time on syncing.
            postgres.query("ALTER SYSTEM SET fsync = off")
        for node in nodes:
            if not self.is_cluster:
                node.name, node.address = "single", "127.0.0.1"
            if postgres:
                node.settings["cluster"] |= {"name": node.name, "lease": f"{LEASE}s"}
            node.settings["listen"] = f"{node.address}:{PORT}"

    @property
    def shape(self):
        faults = KILLS + TROUBLES + (("database",) if self.postgres else ())
        faults += CLUSTER_FAULTS if self.is_cluster else ()
        return Shape(tuple(node.name for node in self.nodes), self.sandboxed, faults)

    def mount_disks(self):
        """Gives each state a disk of its own. No thread may have started."""
        for node in self.nodes:
            self.disks[node] = SmallDisk(node.home.parent / "disk", 2 * ROOM, inodes=500_000)
            node.state = self.disks[node].folder / "state"

    def grow_disks(self):
        """Keeps the room above the mark at which runs are held, which is a tenth of the disk."""
        for disk in self.disks.values():
            if disk.free() < (ROOM << 20) + shutil.disk_usage(disk.folder).total // 10:
                disk.grow(ROOM)

    def unmount_disks(self):
        for disk in self.disks.values():
            disk.unmount()

    def share_port(self, port):
        """Shows the nodes a server on the trial's loopback."""
        for host in self.nodes if self.is_cluster else []:
            host.share_port(port)

    def any_node(self):
        """Callers mostly avoid a node that is away, as a load balancer would."""
        present = [node for node in self.nodes if node not in self.away]
        return random.choice(present if present and random.random() < 0.97 else self.nodes)

    def insist(self, method, path, body=None, patience=PATIENCE):
        """Asks one node after another. `body` may be a function of the node."""

        def ask():
            node = self.any_node()
            return try_asking(node, method, path, body(node) if callable(body) else body, patience)

        return until(ask, f"an answer to {method} {path}")

    def get(self, path):
        """Reads while no fault lasts."""
        status, answer = self.insist("GET", path, patience=TIMEOUT)
        assert status == 200, f"GET {path} was answered with {status}: {answer}"
        return answer

    def journal(self):
        """The API shows only the rows that belong to a run, so this reads the database."""
        if self.postgres:
            rows = [line.split("|", 3) for line in self.postgres.query(JOURNAL).splitlines()]
        else:
            rows = self.nodes[0].query(JOURNAL)
        return [Entry(int(at) / 1000, *rest) for at, *rest in rows]
